/* Models of the caller's functions. */
#include "ode/callback.h"
#include "ode/model.h"

#include <stdlib.h>

#define MAX_PARAMETERS 10000

/* A guess at the work of a call, for each number that it gives. */
#define WORK_PER_RESULT 10.0

static svante_status set_dense_pattern(struct ode_code *code,
                                       struct message *message)
{
    const int32_t n = code->shape.variables;
    const size_t count = (size_t)n * (size_t)n;
    struct derivative *entries = malloc(count * sizeof *entries);

    if (!entries)
        return FAIL_HOST_MEMORY(message, count * sizeof *entries);
    for (int32_t e = 0; e < (int32_t)count; e++)
        entries[e] = (struct derivative){e / n, e % n, NO_TERM};

    const svante_status status =
        code_set_pattern(code, entries, count, message);

    free(entries);
    return status;
}

static svante_status compile(svante_ode_model *model,
                             const struct code_request *request,
                             struct ode_code *code, struct message *message)
{
    struct callbacks *callbacks = code->description = malloc(sizeof *callbacks);
    const int n = model->count[SVANTE_ODE_VARIABLE];

    if (!callbacks)
        return FAIL_HOST_MEMORY(message, sizeof *callbacks);
    *callbacks = *(const struct callbacks *)model->data;
    callbacks->event = request->event.function;
    code->shape =
        (struct ode_shape){.variables = n,
                           .parameters = model->count[SVANTE_ODE_PARAMETER],
                           .timed = true,
                           .has_event = request->event.exists};
    TRY(set_dense_pattern(code, message));
    code->model_reals = callback_reals(&code->shape, callbacks->jacobian);
    code->rates_work = WORK_PER_RESULT * (n + 2);
    code->jacobian_work = callbacks->jacobian
                              ? 2 * code->rates_work + 2.0 * n * n
                              : (n + 1) * code->rates_work;
    return SVANTE_OK;
}

static const struct model_kind callback_kind = {
    compile, NULL, NULL, KERNELS_BY_LEVEL(callback_lanes, 64), free, NULL};

svante_status svante_ode_model_create(svante_context *context,
                                      int64_t variables, int64_t parameters,
                                      svante_ode_function rates,
                                      svante_ode_function jacobian, void *user,
                                      svante_ode_model **model)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;

    struct message *message = &context->message;

    if (!rates)
        return FAIL_NULL(message, rates);
    if (!model)
        return FAIL_NULL(message, model);
    if (variables < 1 || variables > MAX_VARIABLES)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the number of variables, %" PRId64 ", is outside 1..%d",
                    variables, MAX_VARIABLES);
    if (parameters < 0 || parameters > MAX_PARAMETERS)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the number of parameters, %" PRId64 ", is outside 0..%d",
                    parameters, MAX_PARAMETERS);
    if (context->backend.module)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "C functions cannot run on %s; give the model as text, or "
                    "use a context on the CPU",
                    context->device_name);
    if (!context->backend.ops)
        TRY(svante_context_set_device(context, "cpu"));

    struct callbacks *callbacks = malloc(sizeof *callbacks);

    if (!callbacks)
        return FAIL_HOST_MEMORY(message, sizeof *callbacks);
    *callbacks = (struct callbacks){rates, jacobian, NULL, user};
    TRY(model_create(context, &callback_kind, callbacks, (int)variables,
                     model));
    (*model)->count[SVANTE_ODE_PARAMETER] = (int)parameters;
    return SVANTE_OK;
}
