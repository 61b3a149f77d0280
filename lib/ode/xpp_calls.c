/* Calls of functions, if, sum and shift, all written out in the graph. */
#include "ode/xpp_parser.h"

#define MAX_INDEX 1e9
#define WORK_OF_BESSEL 200 /* folding one of high order is slow */

/* Takes word( after an earlier part of if or sum. */
static svante_status expect_part(struct parser *parser, const char *word,
                                 const char *pattern)
{
    parser->at += *parser->at == ' ';

    const struct span found = xpp_name_at(parser->at);

    parser->at += found.length;
    if (!xpp_is_word(found, word) || !xpp_accept(parser, '('))
        return REFUSE(parser->scope, "%s( is missing: write %s", word, pattern);
    return SVANTE_OK;
}

static svante_status read_enclosed(struct parser *parser, bool unused,
                                   term_id *term)
{
    const bool was_unused = parser->unused;

    parser->unused |= unused;
    TRY(xpp_parse(parser, term));
    parser->unused = was_unused;
    return xpp_expect(parser, ')');
}

static svante_status read_if(struct parser *parser, term_id *term)
{
    static const char pattern[] = "if(a)then(b)else(c)";
    term_id condition = NO_TERM, then = NO_TERM, otherwise = NO_TERM;
    double truth = 0.0;

    TRY(read_enclosed(parser, false, &condition));

    const bool known = graph_is_constant(parser->graph, condition, &truth);

    TRY(expect_part(parser, "then", pattern));
    TRY(read_enclosed(parser, known && truth == 0.0, &then));
    TRY(expect_part(parser, "else", pattern));
    TRY(read_enclosed(parser, known && truth != 0.0, &otherwise));
    *term = graph_select(parser->graph, condition, then, otherwise);
    return SVANTE_OK;
}

/* A bound of sum or the offset of shift, cut to a whole number. One that
 * depends on parameters is fixed at the file's values; *guard then gains a term
 * that is 0 for those and NaN for others, so that no sweep is silently wrong.
 */
static svante_status read_whole(struct parser *parser, const char *what,
                                int *whole, term_id *guard)
{
    struct graph *graph = parser->graph;
    term_id term = NO_TERM;
    double value = 0.0;

    *whole = 0;
    TRY(xpp_parse(parser, &term));
    if (parser->unused)
        return SVANTE_OK;

    const unsigned depends = graph->terms[term].depends;

    if (depends & (ON_TIME | ON_STATE))
        return REFUSE(parser->scope, "%s cannot depend on t or a variable",
                      what);
    TRY(xpp_evaluate(parser->scope, term, &value));
    if (!(fabs(value) <= MAX_INDEX))
        return REFUSE(parser->scope, "%s is too large or not finite", what);
    *whole = (int)value;
    if (!depends)
        return SVANTE_OK;
    xpp_warn(parser->scope,
             "%s is fixed at the file's parameters; a system whose parameters "
             "change it fails as not finite",
             what);

    const term_id moved =
        graph_binary(graph, OP_SUBTRACT, term, graph_constant(graph, value));
    /* Leaves room for a device that rounds in another way. */
    const term_id unmoved =
        graph_binary(graph, OP_LESS, graph_unary(graph, OP_ABS, moved),
                     graph_constant(graph, 1e-6));

    *guard = graph_binary(
        graph, OP_ADD, *guard,
        graph_binary(graph, OP_DIVIDE, graph_constant(graph, 0.0), unmoved));
    return SVANTE_OK;
}

/* By halves, which keeps chains of additions short. */
/* NOLINTNEXTLINE(misc-no-recursion): 31 halvings exhaust any range. */
static svante_status add_up(struct parser *parser, const char *summand,
                            int first, int last, term_id *term)
{
    const int middle = first + (last - first) / 2;
    term_id upper = NO_TERM;

    if (first >= last) {
        *parser->summation = (struct summation){.index = first};
        parser->at = summand;
        return read_enclosed(parser, first > last, term);
    }
    TRY(add_up(parser, summand, first, middle, term));
    TRY(add_up(parser, summand, middle + 1, last, &upper));
    *term = graph_binary(parser->graph, OP_ADD, *term, upper);
    return SVANTE_OK;
}

static svante_status read_sum(struct parser *parser, term_id *term)
{
    term_id guard = graph_constant(parser->graph, 0.0), sum = NO_TERM;
    struct summation summation = {0};
    int first = 0, last = 0;

    TRY(read_whole(parser, "a bound of sum", &first, &guard));
    TRY(xpp_expect(parser, ','));
    TRY(read_whole(parser, "a bound of sum", &last, &guard));
    TRY(xpp_expect(parser, ')'));
    TRY(expect_part(parser, "of", "sum(first,last)of(formula)"));

    struct parser inner = *parser;

    inner.summation = &summation;
    TRY(add_up(&inner, parser->at, first, last, &sum));
    parser->at = inner.at;
    if (parser->summation)
        parser->summation->inner_done = true;
    *term =
        first > last ? guard : graph_binary(parser->graph, OP_ADD, sum, guard);
    return SVANTE_OK;
}

static svante_status read_shift(struct parser *parser, term_id *term)
{
    struct xpp_scope *scope = parser->scope;
    const struct span name = xpp_name_at(parser->at);
    const struct symbol *base = xpp_find(scope, name, false);
    term_id guard = graph_constant(parser->graph, 0.0);
    int offset = 0;

    if (!base || base->kind == SYMBOL_FUNCTION ||
        xpp_argument_place(parser, name) >= 0)
        return REFUSE(scope,
                      "shift needs the name of a variable, a fixed quantity or "
                      "a parameter, not \"%.*s\"",
                      QUOTED(name));
    TRY(xpp_spend(scope, name.length));
    parser->at += name.length;
    TRY(xpp_expect(parser, ','));
    TRY(read_whole(parser, "the offset of shift", &offset, &guard));
    TRY(xpp_expect(parser, ')'));
    *term = guard;
    if (parser->unused)
        return SVANTE_OK;

    const int place = base->place + offset;

    if (place < 0 || place >= xpp_family_size(scope, base->family))
        return REFUSE(scope, "shift(%.40s,%d) is outside the names of its kind",
                      base->name, offset);
    TRY(xpp_use_symbol(parser, xpp_member(scope, base->family, place), term));
    *term = graph_binary(parser->graph, OP_ADD, *term, guard);
    return SVANTE_OK;
}

static svante_status read_arguments(struct parser *parser, struct span name,
                                    int needed, term_id *arguments)
{
    int count = 0;

    if (!xpp_accept(parser, ')')) {
        do {
            term_id argument = NO_TERM;

            TRY(xpp_parse(parser, &argument));
            if (count < needed)
                arguments[count] = argument;
            count++;
        } while (xpp_accept(parser, ','));
        TRY(xpp_expect(parser, ')'));
    }
    if (count != needed)
        return REFUSE(parser->scope, "%.*s takes %d argument%s, not %d",
                      QUOTED(name), needed, needed == 1 ? "" : "s", count);
    return SVANTE_OK;
}

static svante_status expand_function(const struct parser *caller,
                                     struct symbol *function,
                                     const term_id *arguments, term_id *term)
{
    struct xpp_scope *scope = caller->scope;
    const int64_t line_of_call = scope->line;
    struct parser body = *caller;

    if (function->in_progress)
        return REFUSE(scope, "the function %.40s is defined in terms of itself",
                      function->name);
    body.at = function->formula.text;
    body.function = function;
    body.arguments = arguments;
    function->in_progress = function->called = true;
    scope->line = function->formula.line;

    const svante_status status = xpp_parse_all(&body, term);

    scope->line = line_of_call;
    function->in_progress = false;
    return status;
}

svante_status xpp_check_function(struct xpp_scope *scope,
                                 struct symbol *function)
{
    const struct parser caller = {scope, &scope->model->graph, .unused = true};
    term_id arguments[MAX_ARGUMENTS], term = NO_TERM;

    for (int i = 0; i < MAX_ARGUMENTS; i++)
        arguments[i] = graph_constant(caller.graph, 0.0);
    return expand_function(&caller, function, arguments, &term);
}

static svante_status refuse_call(const struct parser *parser, struct span name,
                                 const struct symbol *symbol)
{
    if (!symbol && xpp_argument_place(parser, name) < 0)
        return REFUSE(parser->scope, "the function %.*s is unknown",
                      QUOTED(name));
    if (symbol && symbol->kind == SYMBOL_VARIABLE &&
        xpp_starts_with(span_of(parser->at), "t-"))
        return REFUSE(parser->scope,
                      "%.*s(t-...): a delay equation is not supported",
                      QUOTED(name));
    return REFUSE(parser->scope, "%.*s is not a function; is a * missing?",
                  QUOTED(name));
}

svante_status xpp_parse_call(struct parser *parser, struct span name,
                             term_id *term)
{
    struct symbol *symbol = xpp_find(parser->scope, name, false);
    term_id arguments[MAX_ARGUMENTS] = {NO_TERM, NO_TERM};

    if (symbol && symbol->kind == SYMBOL_FUNCTION) {
        TRY(read_arguments(parser, name, symbol->argument_count, arguments));
        return expand_function(parser, symbol, arguments, term);
    }
    if (xpp_is_word(name, "if"))
        return read_if(parser, term);
    if (xpp_is_word(name, "sum"))
        return read_sum(parser, term);
    if (xpp_is_word(name, "shift"))
        return read_shift(parser, term);

    const struct builtin *builtin = xpp_find_builtin(name);

    if (!builtin)
        return refuse_call(parser, name, symbol);
    TRY(read_arguments(parser, name, builtin->operands, arguments));
    if (builtin->operation == OP_BESSEL_J || builtin->operation == OP_BESSEL_Y)
        TRY(xpp_spend(parser->scope, WORK_OF_BESSEL));
    *term = xpp_apply(parser->graph, builtin, arguments[0], arguments[1]);
    return SVANTE_OK;
}
