/* XPPAUT's operators and functions in terms of the graph's operations. */
#include "ode/xpp_scope.h"

static term_id opposite(struct graph *graph, term_id truth)
{
    return graph_binary(graph, OP_SUBTRACT, graph_constant(graph, 1.0), truth);
}

static term_id greater(struct graph *graph, term_id a, term_id b)
{
    return graph_binary(graph, OP_LESS, b, a);
}

static term_id at_least(struct graph *graph, term_id a, term_id b)
{
    return opposite(graph, graph_binary(graph, OP_LESS, a, b));
}

static term_id at_most(struct graph *graph, term_id a, term_id b)
{
    return at_least(graph, b, a);
}

static term_id unequal(struct graph *graph, term_id a, term_id b)
{
    return opposite(graph, graph_binary(graph, OP_EQUAL, a, b));
}

static term_id both(struct graph *graph, term_id a, term_id b)
{
    const term_id zero = graph_constant(graph, 0.0);

    return graph_select(graph, a, unequal(graph, b, zero), zero);
}

static term_id either(struct graph *graph, term_id a, term_id b)
{
    const term_id second = unequal(graph, b, graph_constant(graph, 0.0));

    return graph_select(graph, a, graph_constant(graph, 1.0), second);
}

static term_id heaviside(struct graph *graph, term_id a, term_id unused)
{
    (void)unused;
    return at_least(graph, a, graph_constant(graph, 0.0));
}

static term_id signum(struct graph *graph, term_id a, term_id unused)
{
    const term_id zero = graph_constant(graph, 0.0);
    const term_id positive = greater(graph, a, zero);

    (void)unused;
    return graph_binary(graph, OP_SUBTRACT, positive, greater(graph, zero, a));
}

static term_id ceiling(struct graph *graph, term_id a, term_id unused)
{
    (void)unused;
    return graph_unary(
        graph, OP_NEGATE,
        graph_unary(graph, OP_FLOOR, graph_unary(graph, OP_NEGATE, a)));
}

static term_id minimum(struct graph *graph, term_id a, term_id b)
{
    return graph_select(graph, greater(graph, a, b), b, a);
}

static term_id maximum(struct graph *graph, term_id a, term_id b)
{
    return graph_select(graph, greater(graph, a, b), a, b);
}

#define DIRECT(name, operands, operation)    \
    {                                        \
        name, operands, OP_##operation, NULL \
    }
#define COMPOSED(name, operands, compose)    \
    {                                        \
        name, operands, OP_CONSTANT, compose \
    }

const struct infix *xpp_infix_at(const char *text)
{
    /* Each stands before any that it starts with. */
    static const struct infix operators[] = {
        {DIRECT("+", 2, ADD), BINDS_AS_SUM, RANK_SUM},
        {DIRECT("-", 2, SUBTRACT), BINDS_AS_SUM, RANK_SUM},
        {DIRECT("**", 2, POWER), BINDS_AS_POWER, RANK_POWER},
        {DIRECT("*", 2, MULTIPLY), BINDS_AS_PRODUCT, RANK_PRODUCT},
        {DIRECT("/", 2, DIVIDE), BINDS_AS_PRODUCT, RANK_PRODUCT},
        {DIRECT("^", 2, POWER), BINDS_AS_POWER, RANK_POWER},
        {COMPOSED("<=", 2, at_most), BINDS_AS_POWER, RANK_COMPARISON},
        {DIRECT("<", 2, LESS), BINDS_AS_POWER, RANK_COMPARISON},
        {COMPOSED(">=", 2, at_least), BINDS_AS_POWER, RANK_COMPARISON},
        {COMPOSED(">", 2, greater), BINDS_AS_POWER, RANK_COMPARISON},
        {DIRECT("==", 2, EQUAL), BINDS_AS_POWER, RANK_COMPARISON},
        {COMPOSED("!=", 2, unequal), BINDS_AS_POWER, RANK_COMPARISON},
        {COMPOSED("&&", 2, both), BINDS_AS_PRODUCT, RANK_AND},
        {COMPOSED("&", 2, both), BINDS_AS_PRODUCT, RANK_AND},
        {COMPOSED("||", 2, either), BINDS_AS_SUM, RANK_OR},
        {COMPOSED("|", 2, either), BINDS_AS_SUM, RANK_OR}};

    /* Most operands end so. */
    if (*text == ')' || *text == ',')
        return NULL;
    for (int i = 0; i < COUNT_OF(operators); i++) {
        const char *name = operators[i].builtin.name;

        if (name[0] == text[0] && (!name[1] || name[1] == text[1]))
            return &operators[i];
    }
    return NULL;
}

const struct builtin *xpp_find_builtin(struct span name)
{
    static const struct builtin functions[] = {
        DIRECT("exp", 1, EXP),          DIRECT("sin", 1, SIN),
        DIRECT("cos", 1, COS),          DIRECT("tan", 1, TAN),
        DIRECT("sqrt", 1, SQRT),        DIRECT("ln", 1, LOG),
        DIRECT("log", 1, LOG),          DIRECT("log10", 1, LOG10),
        DIRECT("asin", 1, ASIN),        DIRECT("acos", 1, ACOS),
        DIRECT("atan", 1, ATAN),        DIRECT("atan2", 2, ATAN2),
        DIRECT("sinh", 1, SINH),        DIRECT("cosh", 1, COSH),
        DIRECT("tanh", 1, TANH),        DIRECT("erf", 1, ERF),
        DIRECT("erfc", 1, ERFC),        DIRECT("besselj", 2, BESSEL_J),
        DIRECT("bessely", 2, BESSEL_Y), DIRECT("abs", 1, ABS),
        DIRECT("flr", 1, FLOOR),        DIRECT("mod", 2, MOD),
        COMPOSED("heav", 1, heaviside), COMPOSED("sign", 1, signum),
        COMPOSED("ceil", 1, ceiling),   COMPOSED("min", 2, minimum),
        COMPOSED("max", 2, maximum)};

    for (int i = 0; i < COUNT_OF(functions); i++)
        if (xpp_is_word(name, functions[i].name))
            return &functions[i];
    return NULL;
}

term_id xpp_apply(struct graph *graph, const struct builtin *builtin, term_id a,
                  term_id b)
{
    if (builtin->compose)
        return builtin->compose(graph, a, b);
    if (builtin->operands == 1)
        return graph_unary(graph, builtin->operation, a);
    return graph_binary(graph, builtin->operation, a, b);
}
