/* Numbers, and formulas that have to come to a number as the text is read. */
#include "core/number.h"
#include "ode/xpp_scope.h"

#define DIGITS "0123456789"
#define MAX_NUMBER_LENGTH 350
#define WORK_OF_NUMBER 4

size_t xpp_number_length(const char *text)
{
    size_t length = strspn(text, DIGITS);

    if (text[length] == '.' && (length || is_digit(text[1])))
        length += 1 + strspn(text + length + 1, DIGITS);
    if (length && is_one_of(text[length], "eEdD")) {
        const size_t digits = length + 1 + is_one_of(text[length + 1], "+-");

        if (is_digit(text[digits]))
            length = digits + strspn(text + digits, DIGITS);
    }
    return length;
}

svante_status xpp_read_number(struct xpp_scope *scope, struct span text,
                              double *value)
{
    char copy[MAX_NUMBER_LENGTH + 1];

    TRY(xpp_spend(scope, WORK_OF_NUMBER + text.length));
    if (text.length > MAX_NUMBER_LENGTH)
        return REFUSE(scope, "a number has more than %d characters",
                      MAX_NUMBER_LENGTH);
    memcpy(copy, text.text, text.length);
    copy[text.length] = '\0';
    if (!parse_real(copy, value) || !isfinite(*value))
        return REFUSE(scope, "the number %.40s is not finite", copy);
    return SVANTE_OK;
}

static double value_of(const struct xpp_scope *scope, const struct term *term)
{
    const struct xpp_model *model = scope->model;

    switch (term->operation) {
    case OP_CONSTANT:
        return term->value;
    case OP_TIME:
        return model->start;
    case OP_VARIABLE:
        return not_a_number();
    case OP_PARAMETER:
        return model->quantities[SVANTE_ODE_PARAMETER][(int)term->value].value;
    default:
        return operation_value(term, (const double *)scope->values.data);
    }
}

/* Visits a term once however often it is asked. A parameter
 * enters the graph only when its value is known. */
svante_status xpp_evaluate(struct xpp_scope *scope, term_id term, double *value)
{
    const struct graph *graph = &scope->model->graph;

    if (graph_is_constant(graph, term, value))
        return SVANTE_OK;
    for (size_t id = scope->values.used / sizeof *value; id <= (size_t)term;
         id++) {
        const double next = value_of(scope, &graph->terms[id]);

        TRY(growing_append(&scope->values, &next, sizeof next, scope->message));
    }
    *value = ((const double *)scope->values.data)[term];
    return SVANTE_OK;
}

static svante_status read_plain_value(struct xpp_scope *scope, const char *text,
                                      double *value)
{
    const char *fortran = strpbrk(text, "dD");

    if (fortran && strpbrk(fortran, "123456789"))
        xpp_warn(scope,
                 "%.40s is read whole, though XPPAUT would drop an exponent "
                 "written with D",
                 text);
    return xpp_read_number(scope, span_of(text), value);
}

svante_status xpp_read_value(struct xpp_scope *scope, const char *name,
                             const char *text, unsigned freedom, double *value)
{
    const char *digits = text + is_one_of(*text, "+-");
    term_id term = NO_TERM;

    if (*digits && !digits[xpp_number_length(digits)])
        return read_plain_value(scope, text, value);
    TRY(xpp_read_formula(scope, text, &term));

    const unsigned depends = scope->model->graph.terms[term].depends;

    if (depends & ON_STATE ||
        (depends & ON_TIME && !(freedom & VALUE_MAY_USE_TIME)))
        return REFUSE(scope, "the value of %.40s cannot depend on %s", name,
                      depends & ON_STATE ? "a variable" : "t");
    TRY(xpp_evaluate(scope, term, value));
    if (!isfinite(*value))
        return REFUSE(scope, "the value of %.40s is not finite", name);
    if (depends & ON_PARAMETERS)
        xpp_warn(scope,
                 "%.40s is set to %s from the file's parameters, and does not "
                 "follow a sweep of them",
                 name, format_real(*value).text);
    if (!(freedom & VALUE_IS_FORMULA_IN_XPPAUT))
        xpp_warn(scope,
                 "%.40s=%.40s is worked out as %s, though XPPAUT would take "
                 "only a leading number",
                 name, text, format_real(*value).text);
    else if (depends & ON_TIME && scope->model->start != 0.0)
        xpp_warn(scope, "t is read as t0 here, though XPPAUT would take 0");
    return SVANTE_OK;
}
