/* The solver's life and its settings. */
#include "ode/solver.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_RTOL 1e-6
#define DEFAULT_ATOL 1e-10
#define LEAST_RTOL 1e-14

/* Stands for an atol of 0, which would weigh a variable at 0 infinitely. */
#define NEGLIGIBLE_ATOL 1e-100

const char *svante_ode_method_string(svante_ode_method method)
{
    static const char *const words[METHODS] = {
        "auto", "radau", "rosenbrock", "exp4", "exprb43", "rkc", "rk"};

    return (unsigned)method < METHODS ? words[method] : "unknown";
}

const char *svante_ode_outcome_string(svante_ode_outcome outcome)
{
    static const char *const words[] = {"ok", "event", "not-finite",
                                        "step-too-small", "too-many-steps"};

    return (unsigned)outcome < (unsigned)COUNT_OF(words) ? words[outcome]
                                                         : "unknown";
}

/* The event is part of the model's code, so a new one starts that afresh. */
svante_status take_event(svante_ode *ode, struct ode_event event,
                         svante_ode_crossing crossing)
{
    const struct code_request request = {event, 1, true, false};
    struct ode_code code = {0};

    if ((unsigned)crossing > SVANTE_ODE_FALLING)
        return FAIL(&ode->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown kind of crossing %d", (int)crossing);

    const svante_status status = ode->model->kind->compile(
        ode->model, &request, &code, &ode->context->message);

    if (status != SVANTE_OK) {
        code_free(&code);
        return status;
    }
    code_free(&ode->code);
    gpu_drop_kernels(&ode->gpu);
    ode->code = code;
    ode->gpu.event = event;
    ode->crossing = crossing;
    ode->choice = (struct method_choice){0};
    return SVANTE_OK;
}

static svante_status fill_solver(svante_ode *ode)
{
    const svante_ode_model *model = ode->model;
    const int n = model->count[SVANTE_ODE_VARIABLE];
    const size_t columns = (size_t)ode->column_count;
    const size_t bytes =
        2 * columns * sizeof *ode->columns + (size_t)n * sizeof *ode->atol;
    const void *ops = NULL;

    ode->columns = calloc(1, bytes);
    if (!ode->columns)
        return FAIL_HOST_MEMORY(&ode->context->message, bytes);
    ode->batch_columns = ode->columns + columns;
    ode->atol = (double *)(ode->batch_columns + columns);
    for (int k = 0; k < model->count[SVANTE_ODE_PARAMETER]; k++)
        TRY(svante_ode_model_describe(
            ode->model, SVANTE_ODE_PARAMETER, k, NULL,
            &ode->columns[COMMON_COLUMNS + n + k].column.value));
    TRY(backend_find(&ode->context->backend, NULL, "svante_cuda_ode", &ops));
    ode->gpu.ops = ops;
    TRY(svante_ode_set_tolerances(ode, DEFAULT_RTOL, DEFAULT_ATOL));
    return take_event(ode, (struct ode_event){0}, SVANTE_ODE_EITHER_WAY);
}

svante_status svante_ode_create(svante_ode_model *model, svante_ode **ode)
{
    if (!model)
        return SVANTE_ERROR_ARGUMENT;
    if (!ode)
        return FAIL_NULL(&model->context->message, ode);

    svante_ode *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(&model->context->message, sizeof *made);
    model->users++;
    made->context = model->context;
    made->model = made->gpu.model = model;
    made->gpu.code = &made->code;
    made->column_count = COMMON_COLUMNS;
    for (int kind = 0; kind < QUANTITY_KINDS; kind++)
        made->column_count += model->count[kind];

    const svante_status status = fill_solver(made);

    if (status == SVANTE_OK)
        *ode = made;
    else
        svante_ode_destroy(made);
    return status;
}

void svante_ode_destroy(svante_ode *ode)
{
    if (!ode)
        return;
    if (ode->balancer)
        ode->balancer->release(ode);
    gpu_drop_kernels(&ode->gpu);
    gpu_drop_memory(&ode->gpu);
    buffer_release(&ode->context->backend, &ode->carried_on_device);
    code_free(&ode->code);
    arena_release(&ode->context->backend, &ode->workspace);
    arena_release(&ode->context->backend, &ode->carried);
    arena_release(&ode->context->backend, &ode->backup);
    free(ode->columns);
    svante_ode_model_destroy(ode->model);
    free(ode);
}

svante_status svante_ode_set_method(svante_ode *ode, svante_ode_method method)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)method >= METHODS)
        return FAIL(&ode->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown ODE method %d", (int)method);
    ode->method = method;
    ode->choice = (struct method_choice){0};
    return SVANTE_OK;
}

svante_status svante_ode_get_method(svante_ode *ode, svante_ode_method *method)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    if (!method)
        return FAIL_NULL(&ode->context->message, method);
    *method = ode->method == SVANTE_ODE_AUTO ? ode->choice.method : ode->method;
    return SVANTE_OK;
}

svante_status svante_ode_set_precision(svante_ode *ode,
                                       svante_precision precision)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)precision > SVANTE_PRECISION_DOUBLE)
        return FAIL(&ode->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown precision %d", (int)precision);
    if (precision == SVANTE_PRECISION_MIXED)
        return FAIL(&ode->context->message, SVANTE_ERROR_UNSUPPORTED,
                    "an ODE solver cannot be held to mixed precision; auto "
                    "takes it where it suffices");
    ode->precision = precision;
    return SVANTE_OK;
}

/* The stride is 0 for one atol that serves all variables. */
static svante_status set_tolerances(svante_ode *ode, double rtol,
                                    const double *atol, int stride)
{
    struct message *message = &ode->context->message;
    const int n = ode->model->count[SVANTE_ODE_VARIABLE];

    if (!(rtol >= 0 && rtol < 1))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "rtol is %g; it has to be from 0 to under 1", rtol);
    if (rtol > 0 && rtol < LEAST_RTOL)
        return FAIL(message, SVANTE_ERROR_ACCURACY,
                    "rtol %g is lost in rounding; the least is %g", rtol,
                    LEAST_RTOL);
    for (int k = 0; k < n; k++) {
        const double own = atol[k * stride];

        if (!(own >= 0 && own < INFINITY) || own + rtol == 0)
            return FAIL(message, SVANTE_ERROR_ARGUMENT,
                        "atol is %g; it has to be finite and %s", own,
                        rtol > 0 ? "not negative"
                                 : "positive, since rtol is 0");
    }
    for (int k = 0; k < n; k++) {
        const double own = atol[ode->model->order[k] * stride];
        const double used = own > 0 ? fmax(own, DBL_MIN) : NEGLIGIBLE_ATOL;

        if (used != ode->atol[k] || rtol != ode->rtol)
            ode->choice = (struct method_choice){0};
        ode->atol[k] = used;
    }
    ode->rtol = rtol;
    return SVANTE_OK;
}

svante_status svante_ode_set_tolerances(svante_ode *ode, double rtol,
                                        double atol)
{
    return ode ? set_tolerances(ode, rtol, &atol, 0) : SVANTE_ERROR_ARGUMENT;
}

svante_status svante_ode_set_tolerances_by_variable(svante_ode *ode,
                                                    double rtol,
                                                    const double *atol)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    if (!atol)
        return FAIL_NULL(&ode->context->message, atol);
    return set_tolerances(ode, rtol, atol, 1);
}

svante_status svante_ode_set_option(svante_ode *ode, svante_ode_option option,
                                    double value)
{
    static const char *const names[OPTIONS] = {
        "the most steps", "the shortest step", "the longest step",
        "the fixed step", "the cap on memory", "the number of GPU lanes"};

    if (!ode)
        return SVANTE_ERROR_ARGUMENT;

    struct message *message = &ode->context->message;

    if ((unsigned)option >= OPTIONS)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown ODE option %d",
                    (int)option);
    if (!(value >= 0) || (isinf(value) && (option == SVANTE_ODE_MIN_STEP ||
                                           option == SVANTE_ODE_FIXED_STEP)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "%s cannot be %g",
                    names[option], value);
    if (option == SVANTE_ODE_MAX_STEPS && value != floor(value))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "%s is %g, which is no count; the longest step is "
                    "SVANTE_ODE_MAX_STEP",
                    names[option], value);
    if (option == SVANTE_ODE_GPU_LANES &&
        (value > 32 || value != floor(value) ||
         ((int)value & ((int)value - 1))))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "%s is %g; use 1, 2, 4, 8, 16 or 32", names[option], value);
    if (value == ode->options[option])
        return SVANTE_OK;
    ode->options[option] = value;
    if (option == SVANTE_ODE_GPU_LANES) {
        ode->gpu.lanes = (int)value;
        gpu_drop_kernels(&ode->gpu);
    } else if (option == SVANTE_ODE_MAX_BYTES) {
        ode->gpu.max_bytes = (size_t)fmin(ceil(value), 1e18);
    } else {
        ode->choice = (struct method_choice){0};
    }
    return SVANTE_OK;
}

void copy_settings(const svante_ode *from, svante_ode *to)
{
    to->balancer = from->balancer;
    to->method = from->method;
    to->precision = from->precision;
    to->rtol = from->rtol;
    memcpy(to->atol, from->atol,
           (size_t)from->code.shape.variables * sizeof *to->atol);
    memcpy(to->columns, from->columns,
           (size_t)from->column_count * sizeof *to->columns);
    for (int option = 0; option < OPTIONS; option++)
        (void)svante_ode_set_option(to, (svante_ode_option)option,
                                    from->options[option]);
}

void copy_findings(svante_ode *from, svante_ode *to)
{
    from->figures[SVANTE_ODE_SETUP_SECONDS] +=
        to->figures[SVANTE_ODE_SETUP_SECONDS];
    memcpy(to->figures, from->figures, sizeof to->figures);
    from->figures[SVANTE_ODE_SETUP_SECONDS] = 0;
    to->choice = from->choice;
}

svante_status svante_ode_set_parameter(svante_ode *ode, int64_t index,
                                       double value)
{
    const char *name = NULL;

    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    TRY(refuse_reactor(ode, "has no parameters"));
    TRY(svante_ode_model_describe(ode->model, SVANTE_ODE_PARAMETER, index,
                                  &name, NULL));
    if (!isfinite(value))
        return FAIL(&ode->context->message, SVANTE_ERROR_DATA,
                    "parameter %" PRId64 "%s%.60s is %g", index,
                    *name ? ", " : "", name, value);
    ode->columns[COMMON_COLUMNS + ode->model->count[SVANTE_ODE_VARIABLE] +
                 index]
        .column.value = value;
    return SVANTE_OK;
}

svante_status svante_ode_set_event(svante_ode *ode, const char *expression,
                                   svante_ode_crossing crossing)
{
    struct ode_event event = {0};

    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    TRY(refuse_reactor(ode, "stops only by svante_reactor_ignite"));
    if (expression && !ode->model->kind->read_event)
        return FAIL(&ode->context->message, SVANTE_ERROR_UNSUPPORTED,
                    "a model of functions has no names; give its event by "
                    "svante_ode_set_event_function");
    if (expression)
        TRY(ode->model->kind->read_event(ode->model, expression, &event));
    return take_event(ode, event, crossing);
}

svante_status svante_ode_set_event_function(svante_ode *ode,
                                            svante_ode_function event,
                                            svante_ode_crossing crossing)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    TRY(refuse_reactor(ode, "stops only by svante_reactor_ignite"));
    if (event && ode->model->kind->read_event)
        return FAIL(&ode->context->message, SVANTE_ERROR_UNSUPPORTED,
                    "a model from text takes its event as text, by "
                    "svante_ode_set_event");
    return take_event(ode, (struct ode_event){event != NULL, NO_TERM, event},
                      crossing);
}

svante_status svante_ode_get_figure(svante_ode *ode, svante_ode_figure figure,
                                    double *value)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)figure >= FIGURES)
        return FAIL(&ode->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown ODE figure %d", (int)figure);
    if (!value)
        return FAIL_NULL(&ode->context->message, value);
    *value = ode->figures[figure];
    return SVANTE_OK;
}
