/* Forward differentiation, one input at a time. NO_TERM is a slope of 0. */
#include "ode/derive.h"

#include <stdlib.h>
#include <string.h>

static term_id times(struct graph *graph, term_id a, term_id b)
{
    return graph_binary(graph, OP_MULTIPLY, a, b);
}

static term_id over(struct graph *graph, term_id a, term_id b)
{
    return graph_binary(graph, OP_DIVIDE, a, b);
}

static term_id plus(struct graph *graph, term_id a, term_id b)
{
    if (a == NO_TERM || b == NO_TERM)
        return a == NO_TERM ? b : a;
    return graph_binary(graph, OP_ADD, a, b);
}

static term_id negated(struct graph *graph, term_id a)
{
    return graph_unary(graph, OP_NEGATE, a);
}

static term_id minus(struct graph *graph, term_id a, term_id b)
{
    if (a == NO_TERM || b == NO_TERM)
        return a == NO_TERM ? negated(graph, b) : a;
    return graph_binary(graph, OP_SUBTRACT, a, b);
}

/* Half of the difference of the neighbouring orders. */
static term_id bessel_slope(struct graph *graph, const struct term *term)
{
    const term_id one = graph_constant(graph, 1.0), x = term->operand[1];
    const term_id size = graph_unary(
        graph, OP_FLOOR, graph_unary(graph, OP_ABS, term->operand[0]));
    const term_id order =
        graph_select(graph,
                     graph_binary(graph, OP_LESS, term->operand[0],
                                  graph_constant(graph, 0.0)),
                     negated(graph, size), size);

    return times(
        graph, graph_constant(graph, 0.5),
        minus(
            graph,
            graph_binary(graph, term->operation, minus(graph, order, one), x),
            graph_binary(graph, term->operation, plus(graph, order, one), x)));
}

/* The derivative of a function of one operand. */
static term_id function_slope(struct graph *graph, enum operation operation,
                              term_id self, term_id a)
{
    const term_id one = graph_constant(graph, 1.0);
    const double sign = operation == OP_ACOS || operation == OP_ERFC ? -1 : 1;

    switch (operation) {
    case OP_SQRT:
        return over(graph, graph_constant(graph, 0.5), self);
    case OP_EXP:
        return self;
    case OP_LOG:
        return over(graph, one, a);
    case OP_LOG10:
        return over(graph, graph_constant(graph, M_LOG10E), a);
    case OP_SIN:
        return graph_unary(graph, OP_COS, a);
    case OP_COS:
        return negated(graph, graph_unary(graph, OP_SIN, a));
    case OP_TAN:
        return plus(graph, one, times(graph, self, self));
    case OP_ASIN:
    case OP_ACOS:
        return over(
            graph, graph_constant(graph, sign),
            graph_unary(graph, OP_SQRT, minus(graph, one, times(graph, a, a))));
    case OP_ATAN:
        return over(graph, one, plus(graph, one, times(graph, a, a)));
    case OP_SINH:
        return graph_unary(graph, OP_COSH, a);
    case OP_COSH:
        return graph_unary(graph, OP_SINH, a);
    case OP_TANH:
        return minus(graph, one, times(graph, self, self));
    case OP_ERF:
    case OP_ERFC:
        return times(
            graph, graph_constant(graph, sign * M_2_SQRTPI),
            graph_unary(graph, OP_EXP, negated(graph, times(graph, a, a))));
    case OP_ABS:
        return graph_select(
            graph, graph_binary(graph, OP_LESS, a, graph_constant(graph, 0.0)),
            graph_constant(graph, -1.0), one);
    default:
        return NO_TERM; /* a step */
    }
}

static term_id power_slope(struct graph *graph, term_id self, term_id base,
                           term_id exponent, const term_id *slope)
{
    term_id sum = NO_TERM;

    if (slope[0] != NO_TERM) {
        const term_id lower =
            graph_binary(graph, OP_POWER, base,
                         minus(graph, exponent, graph_constant(graph, 1.0)));

        sum = times(graph, times(graph, exponent, lower), slope[0]);
    }
    if (slope[1] != NO_TERM)
        sum = plus(graph, sum,
                   times(graph,
                         times(graph, self, graph_unary(graph, OP_LOG, base)),
                         slope[1]));
    return sum;
}

/* From the slopes of its operands, of which at least one is not 0. */
static term_id term_slope(struct graph *graph, term_id self,
                          const term_id *slope)
{
    const struct term term = graph->terms[self];
    const term_id a = term.operand[0], b = term.operand[1];
    const term_id zero = graph_constant(graph, 0.0);

    switch (term.operation) {
    case OP_ADD:
        return plus(graph, slope[0], slope[1]);
    case OP_SUBTRACT:
        return minus(graph, slope[0], slope[1]);
    case OP_NEGATE:
        return negated(graph, slope[0]);
    case OP_MULTIPLY:
        return plus(graph, times(graph, slope[0], b),
                    times(graph, a, slope[1]));
    case OP_DIVIDE:
        return times(graph,
                     minus(graph, slope[0], times(graph, self, slope[1])),
                     over(graph, graph_constant(graph, 1.0), b));
    case OP_POWER:
        return power_slope(graph, self, a, b, slope);
    case OP_ATAN2:
        return over(
            graph,
            minus(graph, times(graph, b, slope[0]), times(graph, a, slope[1])),
            plus(graph, times(graph, a, a), times(graph, b, b)));
    case OP_BESSEL_J:
    case OP_BESSEL_Y:
        return times(graph, bessel_slope(graph, &term), slope[1]);
    case OP_MOD:
        return minus(
            graph, slope[0],
            times(graph, over(graph, minus(graph, a, self), b), slope[1]));
    case OP_SELECT:
        if (slope[1] == NO_TERM && slope[2] == NO_TERM)
            return NO_TERM;
        return graph_select(graph, a, slope[1] == NO_TERM ? zero : slope[1],
                            slope[2] == NO_TERM ? zero : slope[2]);
    default:
        return times(graph, function_slope(graph, term.operation, self, a),
                     slope[0]);
    }
}

/* Over the terms before an end. A use is 3 times a term, plus the place of an
 * operand in it. */
struct sweep {
    struct graph *graph;
    term_id end;
    int32_t *first_use,
        *next_use;   /* by terms that are needed; -1 ends a list */
    term_id *slopes; /* of those that are marked */
    bool *marks;
};

static void list_uses(const struct sweep *sweep, const term_id *rates,
                      int count)
{
    for (int row = 0; row < count; row++)
        sweep->marks[rates[row]] = true;
    graph_mark_operands(sweep->graph, sweep->marks);
    for (term_id id = 0; id < sweep->end; id++) {
        const term_id *operand = sweep->graph->terms[id].operand;

        sweep->first_use[id] = -1;
        for (int k = 0; k < 3 && sweep->marks[id] && operand[k] != NO_TERM;
             k++) {
            sweep->next_use[3 * id + k] = sweep->first_use[operand[k]];
            sweep->first_use[operand[k]] = 3 * id + k;
        }
    }
}

static term_id slope_of(const struct sweep *sweep, term_id id)
{
    return id != NO_TERM && sweep->marks[id] ? sweep->slopes[id] : NO_TERM;
}

static void set_slope(const struct sweep *sweep, term_id id, term_id slope)
{
    sweep->slopes[id] = slope;
    for (int32_t use = sweep->first_use[id]; use >= 0 && slope != NO_TERM;
         use = sweep->next_use[use])
        sweep->marks[use / 3] = true;
}

/* Visits only the terms that vary with the input, in their order. */
static void follow_input(const struct sweep *sweep, term_id input)
{
    const bool *const end = sweep->marks + sweep->end;

    memset(sweep->marks, false, (size_t)sweep->end);
    if (input == NO_TERM || input >= sweep->end)
        return;
    sweep->marks[input] = true;
    set_slope(sweep, input, graph_constant(sweep->graph, 1.0));
    for (const bool *mark = sweep->marks + input;
         (mark = memchr(mark + 1, true, (size_t)(end - mark - 1)));) {
        const term_id id = (term_id)(mark - sweep->marks);
        const term_id *operand = sweep->graph->terms[id].operand;
        const term_id slope[3] = {slope_of(sweep, operand[0]),
                                  slope_of(sweep, operand[1]),
                                  slope_of(sweep, operand[2])};

        set_slope(sweep, id, term_slope(sweep->graph, id, slope));
    }
}

svante_status derive_rates(struct graph *graph, const term_id *rates, int count,
                           struct growing *derivatives, struct message *message)
{
    const size_t end = (size_t)graph->count;
    const size_t bytes = end * (5 * sizeof(int32_t) + sizeof(bool));
    int32_t *memory = calloc(1, bytes);
    svante_status status = SVANTE_OK;

    if (!memory)
        return FAIL_HOST_MEMORY(message, bytes);

    const struct sweep sweep = {
        graph,        graph->count,     memory,
        memory + end, memory + 4 * end, (bool *)(memory + 5 * end)};

    list_uses(&sweep, rates, count);
    for (int column = 0; column <= count && status == SVANTE_OK; column++) {
        follow_input(&sweep, column < count
                                 ? graph_input(graph, OP_VARIABLE, column)
                                 : graph_input(graph, OP_TIME, 0));
        status = graph_check(graph, message);
        for (int row = 0; row < count && status == SVANTE_OK; row++) {
            const struct derivative found = {row, column,
                                             slope_of(&sweep, rates[row])};

            if (found.term != NO_TERM)
                status =
                    growing_append(derivatives, &found, sizeof found, message);
        }
    }
    free(memory);
    return status;
}
