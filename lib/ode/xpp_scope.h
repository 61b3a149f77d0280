/* What the parts of the .ode reader share. Text goes through them in this
 * order: lines, arrays, statements and options, formulas. */
#ifndef SVANTE_ODE_XPP_SCOPE_H
#define SVANTE_ODE_XPP_SCOPE_H

#include "core/growing.h"
#include "core/number.h"
#include "ode/xpp.h"

#include <string.h>

#define MAX_NAMED 10000 /* parameters, and auxiliaries */
#define MAX_SYMBOLS 200000
#define MAX_ARGUMENTS 20
#define MAX_NESTING 200
#define MAX_WARNINGS 50
#define NAME_BUCKETS (1 << 15)

enum statement {
    STATEMENT_DEFINITION, /* has no keyword */
    STATEMENT_PARAMETERS,
    STATEMENT_NUMBERS,
    STATEMENT_STARTS,
    STATEMENT_AUXILIARY,
    STATEMENT_OPTIONS,
    STATEMENT_BLOCK_START,
    STATEMENT_BLOCK_END,
    STATEMENT_BOUNDARY,
    STATEMENT_IGNORED,
    STATEMENT_DONE
};

/* Without its keyword, its comment and the blanks that separate nothing. */
struct line {
    enum statement statement;
    int64_t number;
    const char *text;
};

/* Part of a string. */
struct span {
    const char *text;
    size_t length;
};

/* For %.*s, cut to a length that suits a message. */
#define QUOTED(span) (int)smaller((int64_t)(span).length, 40), (span).text

struct formula {
    const char *text;
    int64_t line;
};

enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_PARAMETER,
    SYMBOL_NUMBER,
    SYMBOL_DERIVED,
    SYMBOL_FIXED,
    SYMBOL_FUNCTION,
    SYMBOL_AUXILIARY
};

/* The lists along which shift() counts, each in the order of the text. */
enum family {
    FAMILY_CONSTANTS,
    FAMILY_FIXED,
    FAMILY_VARIABLES,
    FAMILY_AUXILIARIES,
    FAMILY_FUNCTIONS,
    FAMILY_COUNT
};

struct symbol {
    const char *name;
    enum symbol_kind kind;
    enum family family;
    int place; /* in its family */
    int index; /* among the model's quantities, if it is one */
    struct formula formula;
    int64_t start_line; /* where a variable last got a start value */
    const struct span *arguments;
    int argument_count;
    term_id term; /* what the name stands for; NO_TERM until it is needed */
    bool in_progress, called;
    struct symbol *next_in_bucket;
};

struct start {
    struct span name;
    struct formula value;
    bool of_range; /* x[a..b](0)=, which XPPAUT works out, and applies last */
};

struct xpp_scope {
    /* These four last for one call. There is no reader for an event. */
    struct xpp_model *model;
    struct text_reader *reader;
    const struct xpp_warnings *warnings;
    struct message *message;

    int64_t line; /* that messages name */
    int64_t work;
    int depth;
    struct {
        const char *format;
        int64_t line;
    } warned[MAX_WARNINGS];
    int warning_count;

    struct kept *kept;
    struct growing lines;  /* struct line */
    struct growing starts; /* struct start */
    struct growing values; /* of the first terms, for the file's parameters */
    struct growing expansion;
    struct growing families[FAMILY_COUNT]; /* struct symbol * */
    struct symbol *buckets[NAME_BUCKETS];
    int symbol_count;
    struct formula first_time, total_time, step;
};

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

/* xpp_scope.c: messages, limits and memory */

/* Starts a call of the reader afresh. */
void xpp_begin(struct xpp_model *model, struct text_reader *reader,
               const struct xpp_warnings *warnings, struct message *message);

PRINTF_LIKE(2, 3)
void xpp_explain(struct xpp_scope *scope, const char *format, ...);
#define REFUSE(scope, ...) \
    (xpp_explain(scope, __VA_ARGS__), SVANTE_ERROR_FORMAT)

/* Once for each format and line. */
PRINTF_LIKE(2, 3)
void xpp_warn(struct xpp_scope *scope, const char *format, ...);

/* Counts work, in about the time it takes to read a character, and refuses a
 * model that needs too much of it or too many terms. */
svante_status xpp_spend(struct xpp_scope *scope, size_t work);

/* A copy, followed by a zero byte, that lasts as long as the scope. */
svante_status xpp_keep(struct xpp_scope *scope, const void *data, size_t bytes,
                       void **copy);
void xpp_free_scope(struct xpp_scope *scope);

/* xpp_names.c; all of it ignores letter case */

/* Empty if no name starts there. */
struct span xpp_name_at(const char *text);
bool xpp_same_name(struct span a, struct span b);
bool xpp_is_word(struct span name, const char *word);
bool xpp_starts_with(struct span name, const char *prefix);

/* Auxiliaries have names of their own, which may repeat the others. */
struct symbol *xpp_find(const struct xpp_scope *scope, struct span name,
                        bool auxiliary);

/* At the current line. The formula must last as long as the scope. */
svante_status xpp_define(struct xpp_scope *scope, enum symbol_kind kind,
                         struct span name, const char *formula,
                         struct symbol **symbol);
int xpp_family_size(const struct xpp_scope *scope, enum family family);
struct symbol *xpp_member(const struct xpp_scope *scope, enum family family,
                          int place);

/* xpp_lines.c */

/* Fills scope->lines. What is no ODE is refused before any other fault. */
svante_status xpp_read_lines(struct xpp_scope *scope);

/* In place; leaves one blank between words, where it may separate entries. */
void xpp_squeeze(char *text);

/* Takes the next entry of a list off *cursor. False when none is left. */
bool xpp_next_entry(const char **cursor, struct span *entry);

/* xpp_features.c: what is no ODE */

svante_status xpp_refuse_keyword(struct xpp_scope *scope, struct span keyword);
svante_status xpp_refuse_calls(struct xpp_scope *scope, const char *formula);
svante_status xpp_refuse_left_side(struct xpp_scope *scope, const char *text);

/* xpp_arrays.c */

struct range {
    bool given;
    int first, last; /* either may be the greater */
};

/* Leaves *range alone if the text has no [first..last]. */
svante_status xpp_find_range(struct xpp_scope *scope, struct span text,
                             struct range *range);

/* Makes scope->expansion a string with numbers for the brackets of text. j is
 * NULL outside an array. */
svante_status xpp_expand(struct xpp_scope *scope, struct span text,
                         const int *j);

/* xpp_options.c and xpp_statements.c: from scope->lines to symbols */

svante_status xpp_read_options(struct xpp_scope *scope);
void xpp_warn_of_options(struct xpp_scope *scope);
svante_status xpp_read_statements(struct xpp_scope *scope);

/* xpp_operations.c */

/* How tightly XPPAUT binds an operator. */
enum binding {
    BINDS_AS_SUM,
    BINDS_AS_PRODUCT,
    BINDS_AS_POWER
};

/* An operator or a function: one of the graph's, or composed of them. */
struct builtin {
    const char *name;
    int operands;
    enum operation operation;
    term_id (*compose)(struct graph *graph, term_id a, term_id b);
};

struct infix {
    struct builtin builtin;
    enum binding binding;
    enum {
        RANK_OR,
        RANK_AND,
        RANK_COMPARISON,
        RANK_SUM,
        RANK_PRODUCT,
        RANK_POWER
    } rank; /* in mathematics */
};

const struct infix *xpp_infix_at(const char *text);
const struct builtin *xpp_find_builtin(struct span name);
term_id xpp_apply(struct graph *graph, const struct builtin *builtin, term_id a,
                  term_id b);

/* xpp_formula.c and xpp_calls.c */

/* At the current line. */
svante_status xpp_read_formula(struct xpp_scope *scope, const char *text,
                               term_id *term);

/* Sets symbol->term, and a parameter's default. */
svante_status xpp_resolve(struct xpp_scope *scope, struct symbol *symbol);

/* Finds the faults of a function that nothing calls. */
svante_status xpp_check_function(struct xpp_scope *scope,
                                 struct symbol *function);

/* xpp_values.c */

/* Of the unsigned number that starts there, or 0. */
size_t xpp_number_length(const char *text);
svante_status xpp_read_number(struct xpp_scope *scope, struct span text,
                              double *value);

/* With the file's parameters, at its first time; NaN for a variable. */
svante_status xpp_evaluate(struct xpp_scope *scope, term_id term,
                           double *value);

/* Bits: what a value may be, besides a number or a formula of parameters. */
enum {
    VALUE_MAY_USE_TIME = 1,
    VALUE_IS_FORMULA_IN_XPPAUT = 2
};

/* The value of a parameter, a start or an option, at the current line. */
svante_status xpp_read_value(struct xpp_scope *scope, const char *name,
                             const char *text, unsigned freedom, double *value);

#endif
