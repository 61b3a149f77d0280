/* Formulas, by recursive descent straight into the graph. */
#include "ode/xpp_parser.h"

#define WORK_OF_OPERAND 4

struct operand {
    term_id term;
    const struct infix *outermost; /* NULL if it is enclosed or has none */
};

static const char *peek(struct parser *parser)
{
    parser->at += *parser->at == ' ';
    return parser->at;
}

bool xpp_accept(struct parser *parser, char c)
{
    if (*peek(parser) != c)
        return false;
    parser->at++;
    return true;
}

static svante_status refuse_rest(struct parser *parser, const char *wanted)
{
    if (!*peek(parser))
        return REFUSE(parser->scope, "the formula ends where %s belongs",
                      wanted);
    return REFUSE(parser->scope, "the formula has \"%.20s\" where %s belongs",
                  parser->at, wanted);
}

svante_status xpp_expect(struct parser *parser, char c)
{
    if (xpp_accept(parser, c))
        return SVANTE_OK;
    return refuse_rest(parser, c == '('   ? "("
                               : c == ',' ? "a comma"
                                          : "an operator or )");
}

int xpp_argument_place(const struct parser *parser, struct span name)
{
    const int count = parser->function ? parser->function->argument_count : 0;

    for (int i = 0; i < count; i++)
        if (xpp_same_name(parser->function->arguments[i], name))
            return i;
    if (name.length == 4 && xpp_starts_with(name, "arg") &&
        is_digit(name.text[3]) && name.text[3] - '1' < count &&
        !xpp_find(parser->scope, name, false))
        return name.text[3] - '1';
    return -1;
}

static svante_status read_sum_index(struct parser *parser, term_id *term)
{
    const struct summation *summation = parser->summation;

    if (!summation && !parser->unused)
        return REFUSE(parser->scope, "i' has no meaning outside a sum");
    if (summation && summation->inner_done)
        xpp_warn(parser->scope,
                 "i' after an inner sum is read as the outer index, though "
                 "XPPAUT would keep the inner one");
    *term = graph_constant(parser->graph, summation ? summation->index : 0);
    return SVANTE_OK;
}

static svante_status refuse_unknown(struct xpp_scope *scope, struct span name)
{
    if (xpp_is_word(name, "nan") || xpp_is_word(name, "inf") ||
        xpp_is_word(name, "infinity"))
        return REFUSE(scope, "the number %.*s is not finite", QUOTED(name));
    if (xpp_find_builtin(name))
        return REFUSE(scope, "the function %.*s needs arguments in parentheses",
                      QUOTED(name));
    return REFUSE(scope, "the name %.*s is unknown", QUOTED(name));
}

/* Warns where mathematics would not apply the inner operator first. */
static void check_grouping(struct xpp_scope *scope, const struct infix *outer,
                           const struct infix *left, const struct infix *right)
{
    const char *name = outer->builtin.name;
    const bool chains =
        outer->rank != RANK_POWER && outer->rank != RANK_COMPARISON;

    if (left &&
        (left->rank < outer->rank || (left->rank == outer->rank && !chains)))
        xpp_warn(scope,
                 "as in XPPAUT, a%sb%sc is read as (a%sb)%sc; add parentheses",
                 left->builtin.name, name, left->builtin.name, name);
    if (right && right->rank < outer->rank)
        xpp_warn(scope,
                 "as in XPPAUT, a%sb%sc is read as a%s(b%sc); add parentheses",
                 name, right->builtin.name, name, right->builtin.name);
}

static void apply_prefix(struct parser *parser, char prefix,
                         struct operand *operand)
{
    const struct infix *inner = operand->outermost;
    struct graph *graph = parser->graph;

    if (prefix == '+')
        return;
    if (inner && (prefix != '-' || inner->rank != RANK_POWER))
        xpp_warn(parser->scope,
                 "as in XPPAUT, %s%sb is read as %s(a%sb); add parentheses",
                 prefix == '-' ? "-a" : "not(a)", inner->builtin.name,
                 prefix == '-' ? "-" : "not", inner->builtin.name);
    operand->outermost = NULL;
    operand->term = prefix == '-' ? graph_unary(graph, OP_NEGATE, operand->term)
                                  : graph_binary(graph, OP_EQUAL, operand->term,
                                                 graph_constant(graph, 0.0));
}

/* Every cycle of calls passes through descend(), which bounds the depth. */
/* NOLINTBEGIN(misc-no-recursion) */

static svante_status read_chain(struct parser *parser, enum binding binding,
                                struct operand *result);
static svante_status read_operand(struct parser *parser, enum binding binding,
                                  struct operand *result);

static svante_status descend(struct parser *parser, enum binding binding,
                             bool whole_chain, struct operand *result)
{
    struct xpp_scope *scope = parser->scope;

    if (scope->depth > MAX_NESTING)
        return REFUSE(scope,
                      "parentheses, functions and definitions are nested more "
                      "than %d deep",
                      MAX_NESTING);
    scope->depth++;

    const svante_status status = whole_chain
                                     ? read_chain(parser, binding, result)
                                     : read_operand(parser, binding, result);

    scope->depth--;
    return status;
}

svante_status xpp_parse(struct parser *parser, term_id *term)
{
    struct operand result = {NO_TERM, NULL};

    TRY(descend(parser, BINDS_AS_SUM, true, &result));
    *term = result.term;
    return xpp_spend(parser->scope, 1);
}

svante_status xpp_parse_all(struct parser *parser, term_id *term)
{
    TRY(xpp_parse(parser, term));
    return *peek(parser) ? refuse_rest(parser, "an operator") : SVANTE_OK;
}

static svante_status read_definition(struct xpp_scope *scope,
                                     const struct symbol *symbol, term_id *term)
{
    struct graph *graph = &scope->model->graph;
    struct parser parser = {scope, graph, symbol->formula.text,
                            .owner = symbol};
    double value = 0.0;

    if (symbol->kind == SYMBOL_VARIABLE) {
        *term = graph_input(graph, OP_VARIABLE, symbol->index);
    } else if (symbol->kind == SYMBOL_NUMBER) {
        TRY(xpp_read_value(scope, symbol->name, parser.at, 0, &value));
        *term = graph_constant(graph, value);
    } else if (symbol->kind == SYMBOL_PARAMETER) {
        TRY(xpp_read_value(scope, symbol->name, parser.at, 0, &value));
        scope->model->quantities[SVANTE_ODE_PARAMETER][symbol->index] =
            (struct quantity){symbol->name, value, NO_TERM};
        *term = graph_input(graph, OP_PARAMETER, symbol->index);
    } else {
        TRY(xpp_parse_all(&parser, term));
        if (symbol->kind == SYMBOL_DERIVED &&
            graph->terms[*term].depends & (ON_TIME | ON_STATE))
            return REFUSE(scope,
                          "the derived parameter %.40s depends on t or a "
                          "variable; without the ! it would follow them",
                          symbol->name);
    }
    return xpp_spend(scope, 1);
}

svante_status xpp_resolve(struct xpp_scope *scope, struct symbol *symbol)
{
    const int64_t line_of_use = scope->line;
    term_id term = NO_TERM;

    if (symbol->term != NO_TERM)
        return SVANTE_OK;
    if (symbol->in_progress)
        return REFUSE(scope, "%.40s is defined in terms of itself",
                      symbol->name);
    symbol->in_progress = true;
    scope->line = symbol->formula.line;

    const svante_status status = read_definition(scope, symbol, &term);

    scope->line = line_of_use;
    symbol->in_progress = false;
    if (status == SVANTE_OK)
        symbol->term = term;
    return status;
}

svante_status xpp_use_symbol(struct parser *parser, struct symbol *symbol,
                             term_id *term)
{
    const struct symbol *owner = parser->owner;

    if (symbol->kind == SYMBOL_FUNCTION)
        return REFUSE(parser->scope,
                      "the function %.40s needs arguments in parentheses",
                      symbol->name);
    TRY(xpp_resolve(parser->scope, symbol));
    if (owner && owner->kind == SYMBOL_FIXED && symbol->kind == SYMBOL_FIXED &&
        symbol->place > owner->place)
        xpp_warn(parser->scope,
                 "%.40s uses %.40s before its line, %" PRId64 ": it gets the "
                 "current value, though XPPAUT would use an outdated one",
                 owner->name, symbol->name, symbol->formula.line);
    *term = symbol->term;
    return SVANTE_OK;
}

static svante_status read_name(struct parser *parser, struct span name,
                               term_id *term)
{
    struct xpp_scope *scope = parser->scope;
    const int place = xpp_argument_place(parser, name);
    struct symbol *symbol = xpp_find(scope, name, false);
    const struct symbol *namesake = NULL;

    if (xpp_is_word(name, "i") && xpp_accept(parser, '\''))
        return read_sum_index(parser, term);
    if (place >= 0) {
        *term = parser->arguments[place];
    } else if (xpp_is_word(name, "t")) {
        *term = graph_input(parser->graph, OP_TIME, 0);
    } else if (xpp_is_word(name, "pi")) {
        *term = graph_constant(parser->graph, M_PI);
    } else {
        if (!symbol || symbol->kind == SYMBOL_FUNCTION) {
            struct symbol *auxiliary = xpp_find(scope, name, true);

            symbol = auxiliary ? auxiliary : symbol;
        }
        if (!symbol)
            return refuse_unknown(scope, name);
        TRY(xpp_use_symbol(parser, symbol, term));
        if (!scope->reader && !parser->function)
            namesake = xpp_find(scope, name, true);
        if (namesake && namesake->term != *term)
            xpp_warn(scope, "%.40s is not read as the auxiliary of that name",
                     symbol->name);
    }
    return SVANTE_OK;
}

static svante_status read_primary(struct parser *parser, term_id *term)
{
    const struct span name = xpp_name_at(peek(parser));
    const struct span number = {parser->at, xpp_number_length(parser->at)};
    double value = 0.0;

    TRY(xpp_spend(parser->scope, WORK_OF_OPERAND + name.length));
    parser->at += name.length + number.length;
    if (number.length) {
        TRY(xpp_read_number(parser->scope, number, &value));
        *term = graph_constant(parser->graph, value);
        return SVANTE_OK;
    }
    if (name.length)
        return xpp_accept(parser, '(') ? xpp_parse_call(parser, name, term)
                                       : read_name(parser, name, term);
    if (!xpp_accept(parser, '('))
        return refuse_rest(parser, "a number, a name or (");
    TRY(xpp_parse(parser, term));
    return xpp_expect(parser, ')');
}

static bool starts_with_not(struct parser *parser)
{
    return xpp_is_word(xpp_name_at(peek(parser)), "not");
}

/* XPPAUT applies the operator before the not, to whatever it has at hand. */
static void check_not_after(struct parser *parser, const char *symbol)
{
    if (starts_with_not(parser))
        xpp_warn(parser->scope,
                 "%snot(a) is read as %s(not(a)), though XPPAUT needs those "
                 "parentheses",
                 symbol, symbol);
}

/* An operand of the operators that bind so. */
static svante_status read_operand(struct parser *parser, enum binding binding,
                                  struct operand *result)
{
    const char first = *peek(parser);

    if (binding == BINDS_AS_SUM)
        return read_chain(parser, BINDS_AS_PRODUCT, result);
    if (is_one_of(first, "+-") || starts_with_not(parser)) {
        parser->at += is_one_of(first, "+-") ? 1 : strlen("not");
        if (first == '-')
            check_not_after(parser, "-");
        TRY(xpp_spend(parser->scope, WORK_OF_OPERAND));
        TRY(descend(parser, binding, false, result));
        apply_prefix(parser, first, result);
        return SVANTE_OK;
    }
    if (binding == BINDS_AS_PRODUCT)
        return read_chain(parser, BINDS_AS_POWER, result);
    result->outermost = NULL;
    return read_primary(parser, &result->term);
}

/* In XPPAUT every operator groups to the left. */
static svante_status read_chain(struct parser *parser, enum binding binding,
                                struct operand *result)
{
    TRY(read_operand(parser, binding, result));
    for (;;) {
        const struct infix *infix = xpp_infix_at(peek(parser));
        struct operand right = {NO_TERM, NULL};

        if (!infix || infix->binding != binding)
            return SVANTE_OK;
        parser->at += strlen(infix->builtin.name);
        if (binding != BINDS_AS_SUM)
            check_not_after(parser, infix->builtin.name);
        TRY(read_operand(parser, binding, &right));
        check_grouping(parser->scope, infix, result->outermost,
                       right.outermost);
        result->term =
            xpp_apply(parser->graph, &infix->builtin, result->term, right.term);
        result->outermost = infix;
    }
}

/* NOLINTEND(misc-no-recursion) */

svante_status xpp_read_formula(struct xpp_scope *scope, const char *text,
                               term_id *term)
{
    struct parser parser = {scope, &scope->model->graph, .at = text};

    return xpp_parse_all(&parser, term);
}
