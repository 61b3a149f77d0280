/* A formula whose change of sign stops a system. */
#include "ode/xpp_scope.h"

static bool is_enclosed(const char *text, size_t length)
{
    int depth = 0;
    size_t end = 0;

    do
        depth += (text[end] == '(') - (text[end] == ')');
    while (depth > 0 && ++end < length);
    return *text == '(' && end + 1 == length;
}

static char *strip_parentheses(char *text)
{
    size_t length = strlen(text);

    for (int i = 0; i < MAX_NESTING && is_enclosed(text, length); i++) {
        text++;
        length -= 2;
        text[length] = '\0';
    }
    return text;
}

/* The comparison is split off first, so that v>a+b means what it seems to. */
static svante_status find_comparison(struct xpp_scope *scope, char *text,
                                     char **comparison)
{
    int depth = 0;

    for (char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth != 0 || !is_one_of(*at, "<>=&|"))
            continue;
        if (*comparison || !is_one_of(*at, "<>"))
            return REFUSE(scope, "write a formula that changes sign, or one "
                                 "comparison with <, <=, > or >=");
        *comparison = at;
        at += at[1] == '=';
    }
    return SVANTE_OK;
}

static svante_status read_event(struct xpp_scope *scope, char *text,
                                term_id *term)
{
    char *comparison = NULL;
    term_id left = NO_TERM, right = NO_TERM;

    for (char *at = text; *at; at++)
        if (is_one_of(*at, "\t\r\n"))
            *at = ' ';
    xpp_squeeze(text);
    text = strip_parentheses(text);
    TRY(xpp_refuse_calls(scope, text));
    TRY(find_comparison(scope, text, &comparison));
    if (!comparison)
        return xpp_read_formula(scope, text, term);

    const bool greater = *comparison == '>';

    *comparison = '\0';
    TRY(xpp_read_formula(scope, text, &left));
    TRY(xpp_read_formula(scope, comparison + 1 + (comparison[1] == '='),
                         &right));
    *term = graph_binary(&scope->model->graph, OP_SUBTRACT,
                         greater ? left : right, greater ? right : left);
    return xpp_spend(scope, 1);
}

svante_status xpp_read_event(struct xpp_model *model, const char *text,
                             const struct xpp_warnings *warnings,
                             struct message *message, term_id *term)
{
    struct xpp_scope *scope = model->scope;

    xpp_begin(model, NULL, warnings, message);
    if (strlen(text) > MAX_LINE_BYTES)
        return REFUSE(scope, "it is longer than %zu MiB", MAX_LINE_BYTES >> 20);
    TRY(xpp_expand(scope, span_of(text), NULL));

    const int32_t count = model->graph.count;
    const svante_status status = read_event(scope, scope->expansion.data, term);

    if (status != SVANTE_OK) {
        graph_take_back(&model->graph, count);
        scope->values.used = 0;
    }
    return status;
}
