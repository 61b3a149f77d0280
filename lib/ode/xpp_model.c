/* From symbols to a model. */
#include "ode/xpp_scope.h"

#include <stdlib.h>

#define DEFAULT_TOTAL 20.0
#define DEFAULT_STEP 0.05

static svante_status allocate_quantities(struct xpp_scope *scope)
{
    struct xpp_model *model = scope->model;

    if (!model->count[SVANTE_ODE_VARIABLE]) {
        scope->line = larger(scope->reader->line_number, 1);
        return REFUSE(scope, "the model has no equations such as x'=-x");
    }
    for (int kind = 0; kind < QUANTITY_KINDS; kind++) {
        const size_t count = (size_t)model->count[kind] + 1;

        model->quantities[kind] = calloc(count, sizeof(struct quantity));
        if (!model->quantities[kind])
            return FAIL_HOST_MEMORY(scope->message,
                                    count * sizeof(struct quantity));
    }
    return SVANTE_OK;
}

/* In the order of the text, so that a chain written in order is not nested. */
static svante_status resolve_family(struct xpp_scope *scope, enum family family)
{
    for (int place = 0; place < xpp_family_size(scope, family); place++)
        TRY(xpp_resolve(scope, xpp_member(scope, family, place)));
    return SVANTE_OK;
}

static svante_status read_option(struct xpp_scope *scope, const char *name,
                                 struct formula option, double *value)
{
    if (!option.text)
        return SVANTE_OK;
    scope->line = option.line;
    return xpp_read_value(scope, name, option.text, 0, value);
}

static svante_status read_times(struct xpp_scope *scope)
{
    struct xpp_model *model = scope->model;
    double total = DEFAULT_TOTAL, step = DEFAULT_STEP;

    TRY(read_option(scope, "dt", scope->step, &step));
    if (step == 0.0)
        return REFUSE(scope, "dt cannot be zero");
    TRY(read_option(scope, "t0", scope->first_time, &model->start));
    TRY(read_option(scope, "total", scope->total_time, &total));
    if (total < 0.0)
        return REFUSE(scope, "total cannot be negative; a negative dt runs "
                             "backwards");
    model->end = model->start + copysign(total, step);
    model->output_step = fabs(step);
    if (!isfinite(model->end))
        return REFUSE(scope, "t0 + total is not finite");
    scope->values.used = 0; /* they were for another first time */
    return SVANTE_OK;
}

static svante_status publish(struct xpp_scope *scope, svante_ode_quantity kind,
                             const struct symbol *symbol, term_id formula)
{
    double value = 0.0;

    if (graph_is_constant(&scope->model->graph, formula, &value) &&
        !isfinite(value))
        return REFUSE(scope, "the formula of %.40s is not finite",
                      symbol->name);
    scope->model->quantities[kind][symbol->index] =
        (struct quantity){symbol->name, 0.0, formula};
    return SVANTE_OK;
}

static svante_status read_rates(struct xpp_scope *scope)
{
    for (int i = 0; i < xpp_family_size(scope, FAMILY_VARIABLES); i++) {
        const struct symbol *variable = xpp_member(scope, FAMILY_VARIABLES, i);
        term_id rate = NO_TERM;

        scope->line = variable->formula.line;
        TRY(xpp_read_formula(scope, variable->formula.text, &rate));
        TRY(publish(scope, SVANTE_ODE_VARIABLE, variable, rate));
    }
    return SVANTE_OK;
}

static svante_status read_auxiliaries(struct xpp_scope *scope)
{
    for (int i = 0; i < xpp_family_size(scope, FAMILY_AUXILIARIES); i++) {
        struct symbol *auxiliary = xpp_member(scope, FAMILY_AUXILIARIES, i);

        scope->line = auxiliary->formula.line;
        TRY(xpp_resolve(scope, auxiliary));
        TRY(publish(scope, SVANTE_ODE_AUXILIARY, auxiliary, auxiliary->term));
    }
    return SVANTE_OK;
}

static svante_status read_start(struct xpp_scope *scope,
                                const struct start *start)
{
    struct symbol *variable = xpp_find(scope, start->name, false);
    struct quantity *variables = scope->model->quantities[SVANTE_ODE_VARIABLE];

    scope->line = start->value.line;
    if (!variable || variable->kind != SYMBOL_VARIABLE)
        return REFUSE(scope,
                      "\"%.*s\" is given a start value, but is no variable "
                      "with an equation",
                      QUOTED(start->name));
    if (variable->start_line > scope->line)
        xpp_warn(scope,
                 "as in XPPAUT, this range overrides the start value of %.40s "
                 "on line %" PRId64,
                 variable->name, variable->start_line);
    variable->start_line = scope->line;
    return xpp_read_value(
        scope, variable->name, start->value.text,
        VALUE_MAY_USE_TIME | (start->of_range ? VALUE_IS_FORMULA_IN_XPPAUT : 0),
        &variables[variable->index].value);
}

/* The last value given to a variable wins. */
static svante_status read_starts(struct xpp_scope *scope, bool of_range)
{
    const struct start *starts = (const struct start *)scope->starts.data;

    for (size_t i = 0; i < scope->starts.used / sizeof *starts; i++)
        if (starts[i].of_range == of_range)
            TRY(read_start(scope, &starts[i]));
    return SVANTE_OK;
}

static svante_status read_model(struct xpp_scope *scope)
{
    TRY(xpp_read_lines(scope));
    TRY(xpp_read_options(scope));
    TRY(xpp_read_statements(scope));
    TRY(allocate_quantities(scope));
    TRY(resolve_family(scope, FAMILY_VARIABLES));
    TRY(resolve_family(scope, FAMILY_CONSTANTS));
    TRY(resolve_family(scope, FAMILY_FIXED));
    TRY(read_times(scope));
    TRY(read_rates(scope));
    TRY(read_auxiliaries(scope));
    TRY(read_starts(scope, false));
    TRY(read_starts(scope, true));
    for (int i = 0; i < xpp_family_size(scope, FAMILY_FUNCTIONS); i++)
        if (!xpp_member(scope, FAMILY_FUNCTIONS, i)->called)
            TRY(xpp_check_function(scope,
                                   xpp_member(scope, FAMILY_FUNCTIONS, i)));
    xpp_warn_of_options(scope);
    return SVANTE_OK;
}

svante_status xpp_read(struct text_reader *reader,
                       const struct xpp_warnings *warnings,
                       struct xpp_model *model)
{
    struct xpp_scope *scope = calloc(1, sizeof *scope);

    *model = (struct xpp_model){.scope = scope};
    if (!scope)
        return FAIL_HOST_MEMORY(reader->message, sizeof *scope);
    xpp_begin(model, reader, warnings, reader->message);
    return read_model(scope);
}

void xpp_free(struct xpp_model *model)
{
    graph_free(&model->graph);
    for (int kind = 0; kind < QUANTITY_KINDS; kind++)
        free(model->quantities[kind]);
    xpp_free_scope(model->scope);
    *model = (struct xpp_model){0};
}
