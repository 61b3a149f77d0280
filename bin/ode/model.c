#include "model.h"

#include <stdlib.h>

static const struct vocabulary words = {
    .time = "t",
    .done = "ok",
    .event = "event",
    .events = "met the event",
    .variable = "the model has no variable",
    .input = "the model has no variable or parameter"};

static svante_status add_quantities(struct tool *tool, svante_ode_model *model,
                                    svante_ode_quantity quantity,
                                    enum column_kind kind,
                                    struct columns *columns)
{
    int64_t count = 0;

    CALL(tool, svante_ode_model_get_count(model, quantity, &count));
    for (int64_t k = 0; k < count; k++) {
        const char *name = NULL;
        double value = 0.0;

        CALL(tool,
             svante_ode_model_describe(model, quantity, k, &name, &value));
        TRY(columns_add(tool, columns, kind, name, value));
    }
    return SVANTE_OK;
}

svante_status columns_of_model(struct tool *tool, svante_ode_model *model,
                               struct columns *columns)
{
    int64_t total = 0;

    for (svante_ode_quantity quantity = SVANTE_ODE_VARIABLE;
         quantity <= SVANTE_ODE_AUXILIARY; quantity++) {
        int64_t count = 0;

        CALL(tool, svante_ode_model_get_count(model, quantity, &count));
        total += count;
    }
    TRY(columns_begin(tool, &words, total, columns));
    TRY(add_quantities(tool, model, SVANTE_ODE_VARIABLE, KIND_VARIABLE,
                       columns));
    TRY(add_quantities(tool, model, SVANTE_ODE_PARAMETER, KIND_PARAMETER,
                       columns));
    TRY(columns_add_own(tool, columns));
    return add_quantities(tool, model, SVANTE_ODE_AUXILIARY, KIND_AUXILIARY,
                          columns);
}

static svante_status bind_kind(struct tool *tool, svante_ode *ode,
                               const struct columns *columns,
                               enum column_kind kind, svante_ode_array array)
{
    void **arrays = NULL;

    TRY(column_arrays(tool, first_column(columns, kind),
                      count_columns(columns, kind), &arrays));

    const svante_status status = svante_ode_bind_components(
        ode, array, arrays, SVANTE_DOUBLE, SVANTE_HOST, sizeof(double));

    free(arrays);
    return tool_check(tool, status);
}

static svante_status bind_quantities(struct tool *tool, void *ode,
                                     const struct columns *columns)
{
    const struct column *parameters = first_column(columns, KIND_PARAMETER);

    TRY(bind_kind(tool, ode, columns, KIND_VARIABLE, SVANTE_ODE_STATE));
    TRY(bind_kind(tool, ode, columns, KIND_PARAMETER, SVANTE_ODE_PARAMETERS));
    TRY(bind_kind(tool, ode, columns, KIND_AUXILIARY, SVANTE_ODE_AUXILIARIES));
    for (int k = 0; k < count_columns(columns, KIND_PARAMETER); k++)
        if (!parameters[k].data)
            CALL(tool, svante_ode_set_parameter(ode, k, parameters[k].value));
    return SVANTE_OK;
}

svante_status solver_of_model(struct tool *tool, svante_ode_model *model,
                              struct solver *solver)
{
    CALL(tool, svante_ode_create(model, &solver->ode));
    solver->bind = bind_quantities;
    solver->user = solver->ode;
    return SVANTE_OK;
}
