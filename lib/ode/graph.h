/* Formulas as a graph in which each distinct term stands once, after its
 * operands. */
#ifndef SVANTE_ODE_GRAPH_H
#define SVANTE_ODE_GRAPH_H

#include "core/message.h"
#include "ode/operations_math.h"

#define MAX_TERMS (1 << 21)

typedef int32_t term_id;

#define NO_TERM (-1)

/* Bits: what a term depends on. */
enum {
    ON_TIME = 1,
    ON_STATE = 2,
    ON_PARAMETERS = 4
};

struct term {
    enum operation operation;
    term_id operand[3]; /* NO_TERM where there is none */
    double value; /* a constant's; the index of a variable or a parameter */
    unsigned depends;
};

/* All zeros is an empty graph. */
struct graph {
    struct term *terms;
    int32_t count, capacity;
    int32_t *table; /* by hash; twice the capacity */
    /* The first failure to grow. Every new term is NO_TERM from then on, as is
     * any with NO_TERM for an operand, so one check covers a whole formula. */
    svante_status status;
};

void graph_free(struct graph *graph);

/* Words graph->status, and returns it. */
svante_status graph_check(const struct graph *graph, struct message *message);

/* Leaves the first terms, and forgets any failure. */
void graph_take_back(struct graph *graph, int32_t count);

term_id graph_constant(struct graph *graph, double value);

/* OP_TIME, whose index is 0, OP_VARIABLE or OP_PARAMETER. */
term_id graph_input(struct graph *graph, enum operation kind, int index);

/* These fold constants, and turn small whole powers into products. */
term_id graph_unary(struct graph *graph, enum operation operation, term_id a);
term_id graph_binary(struct graph *graph, enum operation operation, term_id a,
                     term_id b);

/* condition != 0 ? then : otherwise */
term_id graph_select(struct graph *graph, term_id condition, term_id then,
                     term_id otherwise);

/* Whether a term is a constant, and if so which. */
bool graph_is_constant(const struct graph *graph, term_id term, double *value);

/* Of a term that has operands, given the values of the terms before it. */
double operation_value(const struct term *term, const double *values);

/* Extends the marks, one for each term, to all that the marked ones need. */
void graph_mark_operands(const struct graph *graph, bool *marks);

int operand_count(enum operation operation);

#endif
