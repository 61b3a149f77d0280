/* The state of reading one formula, which xpp_formula.c (operators and names)
 * shares with xpp_calls.c (all that has arguments). */
#ifndef SVANTE_ODE_XPP_PARSER_H
#define SVANTE_ODE_XPP_PARSER_H

#include "ode/xpp_scope.h"

struct summation {
    int index;       /* i' */
    bool inner_done; /* XPPAUT has one i', which an inner sum overwrites */
};

struct parser {
    struct xpp_scope *scope;
    struct graph *graph;
    const char *at;
    const struct symbol *owner;    /* whose formula led here, or NULL */
    const struct symbol *function; /* whose body this is, or NULL */
    const term_id *arguments;
    struct summation *summation;
    bool unused; /* the value is thrown away, so an index may be anything */
};

/* Whether the next character is c, which is then passed. */
bool xpp_accept(struct parser *parser, char c);
svante_status xpp_expect(struct parser *parser, char c);

/* Up to a comma, a closing parenthesis or the end. */
svante_status xpp_parse(struct parser *parser, term_id *term);

/* All of the text. */
svante_status xpp_parse_all(struct parser *parser, term_id *term);

/* What follows name( */
svante_status xpp_parse_call(struct parser *parser, struct span name,
                             term_id *term);

/* The place of a name among the function's arguments, or -1. */
int xpp_argument_place(const struct parser *parser, struct span name);
svante_status xpp_use_symbol(struct parser *parser, struct symbol *symbol,
                             term_id *term);

#endif
