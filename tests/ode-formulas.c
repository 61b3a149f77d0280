/* A model's operations: their values against the C library's, and their
 * derivatives against differences. */
#include "math/random.h"
#include "ode/derive.h"
#include "support/graph_value.h"
#include "support/ode_case.h"

#include <stdlib.h>
#include <string.h>

#define POINTS 50

static const char *const operation_names[] = {
#define X(name, operands, cost, value) #name,
    FOR_EACH_OPERATION(X)
#undef X
};

static double value_at(const struct graph *graph, term_id term,
                       const double *state)
{
    return graph_value(graph, term, state[2], state, NULL);
}

/* Of x, y and the time, all from 0.1 to 0.9, in operands that mix them. */
static term_id apply_to_mixtures(struct graph *graph, enum operation operation)
{
    const term_id x = graph_input(graph, OP_VARIABLE, 0),
                  y = graph_input(graph, OP_VARIABLE, 1);
    const term_id a =
        graph_binary(graph, OP_MULTIPLY, x, graph_input(graph, OP_TIME, 0));
    const term_id b = graph_binary(graph, OP_MULTIPLY, x, y);
    const term_id signed_a = graph_binary(graph, OP_SUBTRACT, a, b);

    if (operation == OP_SELECT)
        return graph_select(graph, graph_binary(graph, OP_LESS, x, y), a, b);
    if (operation == OP_BESSEL_J || operation == OP_BESSEL_Y)
        return graph_binary(graph, operation, graph_constant(graph, -1.5), b);
    if (operand_count(operation) == 2)
        return graph_binary(graph, operation,
                            operation == OP_MOD ? signed_a : a, b);
    return graph_unary(graph, operation, operation == OP_ABS ? signed_a : a);
}

static double slope_error(const struct graph *graph, term_id term,
                          const struct growing *list, double *state, int column)
{
    const struct derivative *found = (const struct derivative *)list->data;
    const double kept = state[column], step = 1e-6;
    double slope = 0.0;

    for (size_t e = 0; e < list->used / sizeof *found; e++)
        if (found[e].row == 0 && found[e].column == column)
            slope = value_at(graph, found[e].term, state);
    state[column] = kept + step;

    const double above = value_at(graph, term, state);

    state[column] = kept - step;

    const double difference =
        (above - value_at(graph, term, state)) / (2 * step);

    state[column] = kept;
    return fabs(slope - difference) / (1 + fabs(difference));
}

static void derivatives(void)
{
    uint64_t seed = 7;

    for (enum operation operation = 0; operation < OP_CONSTANT; operation++) {
        struct graph graph = {0};
        struct growing list = {0};
        struct message message;
        double sum = 0.0;

        /* Only programs have it. */
        if (operation == OP_MULTIPLY_ADD)
            continue;

        const term_id rates[] = {apply_to_mixtures(&graph, operation),
                                 graph_constant(&graph, 0.0)};

        MUST(derive_rates(&graph, rates, 2, &list, &message));
        for (int point = 0; point < POINTS; point++) {
            double state[3];

            for (int k = 0; k < 3; k++)
                state[k] = 0.1 + 0.8 * random_uniform(&seed);
            for (int column = 0; column < 3; column++)
                sum += slope_error(&graph, rates[0], &list, state, column);
        }
        tap_at_most(sum / POINTS, 1e-8, "the derivatives of %s",
                    operation_names[operation]);
        free(list.data);
        graph_free(&graph);
    }
}

#define FOR_EACH_FORMULA(X)                              \
    X("exp(x)", exp(x))                                  \
    X("ln(x)", log(x))                                   \
    X("log10(x)", log10(x))                              \
    X("sqrt(x)", sqrt(x))                                \
    X("abs(x)", fabs(x))                                 \
    X("-1/x - 3*x", -1 / x - 3 * x)                      \
    X("x^3", (x * x * x))                                \
    X("x^k", pow(x, 0.3))                                \
    X("sin(x)", sin(x))                                  \
    X("tanh(x)", tanh(x))                                \
    X("atan2(x,k)", atan2(x, 0.3))                       \
    X("erf(x)", erf(x))                                  \
    X("flr(x)", floor(x))                                \
    X("max(x,k)", fmax(x, 0.3))                          \
    X("if(x<k)then(2)else(ln(x))", x < 0.3 ? 2 : log(x)) \
    X("heav(ln(x))", x < 0 ? NAN : (double)(x >= 1))

static double error_in_formula(int formula, double x, double got)
{
    const double expected[] = {
#define X(text, value) value,
        FOR_EACH_FORMULA(X)
#undef X
    };

    if (got == expected[formula] || (isnan(got) && isnan(expected[formula])))
        return 0.0;
    return fabs(got - expected[formula]) / (fabs(expected[formula]) + DBL_MIN);
}

static void check_values(svante_context *context, int lanes)
{
    static const char *const texts[] = {
#define X(text, value) text,
        FOR_EACH_FORMULA(X)
#undef X
    };
    static const double extremes[] = {0,      1,     1e-310, 1e-305,
                                      -1e305, 1e305, 699.9,  709,
                                      710,    -720,  -800,   1 + 1e-9};
    enum {
        FORMULAS = COUNT_OF(texts),
        COUNT = 400
    };
    char text[1000] = "par k=0.3\nx'=0\n";
    uint64_t seed = 3;

    for (int f = 0; f < FORMULAS; f++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text),
                       "aux a%d=%s\n", f, texts[f]);

    struct ode_case batch = case_of_text(context, text, COUNT);
    double *got = must_allocate(COUNT * FORMULAS, sizeof *got);

    for (int i = 0; i < COUNT; i++)
        batch.state[i] = i < COUNT_OF(extremes)
                             ? extremes[i]
                             : sinh(14 * random_uniform(&seed) - 7);
    MUST(svante_ode_set_method(batch.ode, SVANTE_ODE_RK));
    MUST(svante_ode_set_option(batch.ode, SVANTE_ODE_GPU_LANES, lanes));
    MUST(svante_ode_bind(batch.ode, SVANTE_ODE_AUXILIARIES, got, SVANTE_DOUBLE,
                         SVANTE_HOST, 0, 0));
    MUST(svante_ode_integrate(batch.ode, COUNT, 0.0, 0.0, NULL));
    for (int f = 0; f < FORMULAS; f++) {
        int wrong = 0;

        for (int i = 0; i < COUNT; i++)
            wrong += !(error_in_formula(f, batch.state[i],
                                        got[i * FORMULAS + f]) < 1e-14);
        tap_ok(wrong == 0, "%s, on %d lanes: %d wrong", texts[f], lanes, wrong);
    }
    free(got);
    case_free(&batch);
}

static void values(svante_context *context)
{
    check_values(context, 1);
    if (runs_on_gpu(context))
        check_values(context, 4);
}

int main(void)
{
    derivatives();
    ON_BOTH(values);
    return tap_done();
}
