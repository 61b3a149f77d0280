#include "support/ode_case.h"

#include <stdlib.h>
#include <string.h>

static void *bind_new(const struct ode_case *batch, svante_ode_array array,
                      svante_type type, int64_t width)
{
    void *data = must_allocate(batch->count * width, sizeof(double));

    MUST(svante_ode_bind(batch->ode, array, data, type, SVANTE_HOST, 0, 0));
    return data;
}

struct ode_case case_of_model(svante_ode_model *model, int64_t count)
{
    struct ode_case batch = {.model = model, .count = count};
    int64_t parameters = 0;

    MUST(svante_ode_create(model, &batch.ode));
    MUST(svante_ode_model_get_count(model, SVANTE_ODE_VARIABLE,
                                    &batch.variables));
    MUST(svante_ode_model_get_count(model, SVANTE_ODE_PARAMETER, &parameters));
    batch.state =
        bind_new(&batch, SVANTE_ODE_STATE, SVANTE_DOUBLE, batch.variables);
    batch.time = bind_new(&batch, SVANTE_ODE_TIME, SVANTE_DOUBLE, 1);
    batch.status = bind_new(&batch, SVANTE_ODE_OUTCOME, SVANTE_INT32, 1);
    batch.accepted = bind_new(&batch, SVANTE_ODE_ACCEPTED, SVANTE_INT64, 1);
    batch.rejected = bind_new(&batch, SVANTE_ODE_REJECTED, SVANTE_INT64, 1);
    batch.rate_calls = bind_new(&batch, SVANTE_ODE_RATE_CALLS, SVANTE_INT64, 1);

    void **components = must_allocate(parameters + 1, sizeof *components);

    components[0] = batch.parameter =
        must_allocate(count, sizeof *batch.parameter);
    MUST(svante_ode_bind_components(batch.ode, SVANTE_ODE_PARAMETERS,
                                    components, SVANTE_DOUBLE, SVANTE_HOST, 0));
    free(components);
    for (int64_t i = 0; i < count && parameters > 0; i++)
        MUST(svante_ode_model_describe(model, SVANTE_ODE_PARAMETER, 0, NULL,
                                       &batch.parameter[i]));
    case_restart(&batch);
    return batch;
}

struct ode_case case_of_text(svante_context *context, const char *text,
                             int64_t count)
{
    svante_ode_model *model = NULL;

    MUST(svante_ode_model_parse(context, text, &model));
    return case_of_model(model, count);
}

struct ode_case case_of_problem(svante_context *context,
                                const struct ode_problem *problem,
                                int64_t count, double rtol)
{
    const struct ode_case batch = case_of_text(context, problem->text, count);

    MUST(svante_ode_set_tolerances(batch.ode, rtol,
                                   rtol * problem->atol_per_rtol));
    for (int64_t i = 0; i < count; i++)
        batch.parameter[i] = problem->parameter;
    return batch;
}

void case_restart(const struct ode_case *batch)
{
    if (batch->count == 0)
        return;
    for (int64_t k = 0; k < batch->variables; k++)
        MUST(svante_ode_model_describe(batch->model, SVANTE_ODE_VARIABLE, k,
                                       NULL, &batch->state[k]));
    for (int64_t k = batch->variables; k < batch->count * batch->variables; k++)
        batch->state[k] = batch->state[k - batch->variables];
}

int64_t case_run(const struct ode_case *batch, svante_ode_method method,
                 double end)
{
    int64_t failed = -1;

    case_restart(batch);
    MUST(svante_ode_set_method(batch->ode, method));
    MUST(svante_ode_integrate(batch->ode, batch->count, 0.0, end, &failed));
    return failed;
}

static bool same_values(const void *a, const void *b, int64_t count,
                        size_t size)
{
    return memcmp(a, b, (size_t)count * size) == 0;
}

bool case_same(const struct ode_case *a, int64_t a_first,
               const struct ode_case *b, int64_t b_first, int64_t count)
{
    const int64_t n = a->variables;

    return same_values(a->state + n * a_first, b->state + n * b_first,
                       n * count, sizeof *a->state) &&
           same_values(a->time + a_first, b->time + b_first, count,
                       sizeof *a->time) &&
           same_values(a->status + a_first, b->status + b_first, count,
                       sizeof *a->status) &&
           same_values(a->rate_calls + a_first, b->rate_calls + b_first, count,
                       sizeof *a->rate_calls);
}

double case_figure(const struct ode_case *batch, svante_ode_figure figure)
{
    double value = NAN;

    MUST(svante_ode_get_figure(batch->ode, figure, &value));
    return value;
}

void case_free(struct ode_case *batch)
{
    svante_ode_destroy(batch->ode);
    svante_ode_model_destroy(batch->model);
    free(batch->state);
    free(batch->time);
    free(batch->parameter);
    free(batch->status);
    free(batch->accepted);
    free(batch->rejected);
    free(batch->rate_calls);
}
