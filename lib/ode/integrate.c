/* A call that integrates: its checks and its global steps. */
#include "core/clock.h"
#include "ode/solver.h"

#include <string.h>

/* The second limit is for RKC, whose steps can have a thousand stages. */
#define DEFAULT_MAX_STEPS 1e6
#define DEFAULT_CALLS_PER_STEP 100

#define RESOLVED_STEPS 1e15

struct call {
    int64_t count;
    double start, end;
    double step; /* 0 for one go */
    svante_ode_output_callback output;
    void *user;
    int64_t *failed;
};

static svante_status check_call(svante_ode *ode, const struct call *call)
{
    struct message *message = &ode->context->message;
    const double *options = ode->options;

    if (call->count < 0 || call->count > INT32_MAX)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the number of systems, %" PRId64 ", is outside 0..%d",
                    call->count, INT32_MAX);
    if (!isfinite(call->end - call->start))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the times from %g to %g are not finite", call->start,
                    call->end);
    if (options[SVANTE_ODE_MAX_STEP] > 0 &&
        options[SVANTE_ODE_MAX_STEP] < options[SVANTE_ODE_MIN_STEP])
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the longest step, %g, is less than the shortest, %g",
                    options[SVANTE_ODE_MAX_STEP], options[SVANTE_ODE_MIN_STEP]);
    for (int option = SVANTE_ODE_MAX_STEP; option <= SVANTE_ODE_FIXED_STEP;
         option++)
        if (options[option] > 0 &&
            fabs(call->end - call->start) > RESOLVED_STEPS * options[option])
            return FAIL(
                message, SVANTE_ERROR_ARGUMENT,
                "steps of %g are lost in the rounding of times from %g to %g",
                options[option], call->start, call->end);
    return call->count > 0 ? check_bindings(ode, call->count) : SVANTE_OK;
}

/* Sets the times of the batch, and the limits that depend on them. */
static void aim_batch(const svante_ode *ode, const struct call *call,
                      double start, double end, struct ode_batch *batch)
{
    struct ode_job *job = &batch->job;
    const double forced = job->fixed_step > 0 ? job->fixed_step : job->max_step;

    job->start = start;
    job->earliest = call->step > 0 ? fmin(start, end) : -INFINITY;
    job->latest = call->step > 0 ? fmax(start, end) : INFINITY;
    job->max_steps = ode->options[SVANTE_ODE_MAX_STEPS] > 0
                         ? ode->options[SVANTE_ODE_MAX_STEPS]
                         : DEFAULT_MAX_STEPS + fabs(end - start) / forced;
    job->max_rate_calls = ode->options[SVANTE_ODE_MAX_STEPS] > 0
                              ? INFINITY
                              : DEFAULT_CALLS_PER_STEP * job->max_steps;
    batch->columns[COLUMN_END].column.value = end;
}

/* What a kernel leaves alone has to come back from a GPU as it was. */
static void send_all(struct ode_batch *batch)
{
    for (int k = 0; k < batch->column_count; k++)
        batch->columns[k].use |= COLUMN_IS_READ;
}

static double longest_step(const svante_ode *ode, const struct call *call)
{
    if (ode->options[SVANTE_ODE_FIXED_STEP] > 0)
        return INFINITY;
    if (ode->options[SVANTE_ODE_MAX_STEP] > 0)
        return ode->options[SVANTE_ODE_MAX_STEP];
    /* Watching for pulses must not make a long span endless. */
    return fmax(ode->model->watchful_step,
                fabs(call->end - call->start) / DEFAULT_MAX_STEPS);
}

static struct ode_batch make_batch(svante_ode *ode, const struct call *call)
{
    const double *options = ode->options;
    const bool fixed = options[SVANTE_ODE_FIXED_STEP] > 0;
    struct ode_batch batch = {
        .job = {.atol = ode->atol,
                .count = call->count,
                .rtol = ode->rtol,
                .min_step = fixed ? 0 : options[SVANTE_ODE_MIN_STEP],
                .max_step = longest_step(ode, call),
                .fixed_step = options[SVANTE_ODE_FIXED_STEP],
                .crossing = ode->crossing},
        .columns = memcpy(ode->batch_columns, ode->columns,
                          (size_t)ode->column_count * sizeof *ode->columns),
        .column_count = ode->column_count,
        .method = ode->method};

    aim_batch(ode, call, call->start, call->end, &batch);
    return batch;
}

/* Between global steps, each system keeps its outcome and its step size. */
static svante_status provide_carried(svante_ode *ode, struct ode_batch *batch)
{
    struct backend *backend = &ode->context->backend;
    struct bound_column *step = &batch->columns[COLUMN_STEP],
                        *outcome = &batch->columns[COLUMN_OUTCOME];
    const bool on_device = batch->columns[COMMON_COLUMNS].on_device;
    const size_t count = (size_t)batch->job.count;
    const size_t step_bytes = step->column.data ? 0 : count * sizeof(double);
    const size_t bytes =
        step_bytes + (outcome->column.data ? 0 : count * sizeof(int32_t));
    char *memory = NULL;

    if (bytes == 0)
        return SVANTE_OK;
    if (on_device) {
        TRY(buffer_reserve(backend, &ode->carried_on_device, bytes));
        memory = ode->carried_on_device.data;
        TRY(backend->ops->zero(backend, memory, bytes));
    } else {
        TRY(arena_reserve(backend, &ode->carried, bytes));
        memory = memset(ode->carried.data, 0, bytes);
    }
    if (!step->column.data)
        *step = (struct bound_column){
            .column = {memory, sizeof(double), 0.0, SVANTE_DOUBLE},
            .on_device = on_device,
            .use = COLUMN_IS_READ | COLUMN_IS_WRITTEN};
    if (!outcome->column.data)
        *outcome = (struct bound_column){
            .column = {memory + step_bytes, sizeof(int32_t), 0.0, SVANTE_INT32},
            .on_device = on_device,
            .use = COLUMN_IS_WRITTEN};
    return SVANTE_OK;
}

static svante_status run_here(svante_ode *ode, const struct ode_batch *batch,
                              const int64_t *names, struct batch_result *result)
{
    return ode->gpu.ops && !batch->stays_on_host
               ? run_on_gpu(&ode->gpu, batch, result)
               : run_on_cpu(&ode->context->backend, ode->model, &ode->code,
                            batch, names, &ode->workspace, result);
}

const struct private_ode svante_private_ode = {run_here};

static svante_status run_batch(svante_ode *ode, const struct ode_batch *batch,
                               int64_t *failed)
{
    struct batch_result result = {0};
    const svante_status status = ode->balancer
                                     ? ode->balancer->run(ode, batch, &result)
                                     : run_here(ode, batch, NULL, &result);

    ode->figures[SVANTE_ODE_SETUP_SECONDS] += result.setup_seconds;
    TRY(status);
    ode->figures[SVANTE_ODE_CHUNKS] = (double)result.chunks;
    ode->figures[SVANTE_ODE_RETAKEN] =
        fmax(ode->figures[SVANTE_ODE_RETAKEN], (double)result.retaken);
    review_choice(ode, result.retaken);
    *failed = result.failed;
    return SVANTE_OK;
}

/* Progress can cancel a pass that has written some systems, so it starts with a
 * copy of all that it may write. */
static svante_status run_watched(svante_ode *ode, struct ode_batch *batch,
                                 int64_t *failed)
{
    struct backend *backend = &ode->context->backend;
    const size_t each = (size_t)batch->job.count * sizeof(double);
    size_t bytes = (size_t)batch->column_count * sizeof(struct ode_column);

    /* A balancer works on copies anyway. */
    batch->reports = ode->balancer != NULL;
    if (ode->balancer)
        return run_batch(ode, batch, failed);
    for (int k = 0; k < batch->column_count; k++) {
        const struct bound_column *bound = &batch->columns[k];

        if (bound->column.data && bound->on_device)
            return run_batch(ode, batch, failed);
        if (bound->column.data && (bound->use & COLUMN_IS_WRITTEN))
            bytes += each;
    }
    TRY(arena_reserve(backend, &ode->backup, bytes));

    struct ode_column *saved = (struct ode_column *)ode->backup.data;
    char *next = (char *)(saved + batch->column_count);

    for (int k = 0; k < batch->column_count; k++) {
        const struct bound_column *bound = &batch->columns[k];

        saved[k] = (struct ode_column){next, type_size(bound->column.type), 0.0,
                                       bound->column.type};
        if (bound->column.data && (bound->use & COLUMN_IS_WRITTEN))
            next += each;
    }
    copy_columns(backend, batch, saved, COLUMN_IS_WRITTEN, 0, batch->job.count,
                 true);
    batch->reports = true;

    svante_status status = run_batch(ode, batch, failed);

    if (status == SVANTE_OK)
        status = backend_progress(backend, 1.0);
    if (status != SVANTE_OK)
        copy_columns(backend, batch, saved, COLUMN_IS_WRITTEN, 0,
                     batch->job.count, false);
    return status;
}

static svante_status tell_caller(struct backend *backend,
                                 const struct call *call, double time,
                                 int64_t done, int64_t steps)
{
    if (call->output && call->output(call->user, time))
        return FAIL(backend->message, SVANTE_ERROR_CANCELLED,
                    "the output callback cancelled the call at time %g", time);
    return steps > 1 ? backend_progress(backend, (double)done / (double)steps)
                     : SVANTE_OK;
}

static svante_status run_steps(svante_ode *ode, const struct call *call,
                               struct ode_batch *batch, int64_t *failed)
{
    struct backend *backend = &ode->context->backend;
    const double span = fabs(call->end - call->start),
                 step = copysign(call->step, call->end - call->start);
    /* A remainder that is only rounding makes no step of its own. */
    const double slack =
        4 * DBL_EPSILON * (fabs(call->start) + fabs(call->end));
    const int64_t steps =
        call->step > 0 ? (int64_t)fmax(1, ceil((span - slack) / call->step))
                       : 1;

    if (steps > 1)
        TRY(agree_on(ode, provide_carried(ode, batch)));
    backend_begin_step(backend, "solving", 0.0, 1.0);
    for (int64_t k = 0; k < steps; k++) {
        const double end =
            k + 1 == steps ? call->end : call->start + (double)(k + 1) * step;

        aim_batch(ode, call, k ? call->start + (double)k * step : call->start,
                  end, batch);
        batch->counts = call->failed && k + 1 == steps;
        batch->job.resumes = k > 0;
        if (k == 1 || batch->columns[COLUMN_SKIP].column.data)
            send_all(batch);
        TRY(steps == 1 && backend->progress->callback
                ? run_watched(ode, batch, failed)
                : run_batch(ode, batch, failed));
        TRY(agree_on(ode, tell_caller(backend, call, end, k + 1, steps)));
    }
    return SVANTE_OK;
}

static svante_status integrate(svante_ode *ode, const struct call *call)
{
    int64_t failed = 0;

    TRY(agree_on(ode, check_call(ode, call)));
    ode->total = call->count;
    if (ode->balancer)
        TRY(ode->balancer->begin(
            ode, call->count,
            (struct ode_times){call->start, call->end, call->step}));
    if (ode->total > 0) {
        const double started = wall_seconds();
        struct ode_batch batch = make_batch(ode, call);

        TRY(settle_method(ode, fabs(call->end - call->start), call->step,
                          &batch));
        ode->figures[SVANTE_ODE_SETUP_SECONDS] += wall_seconds() - started;
        ode->figures[SVANTE_ODE_RETAKEN] = 0;
        TRY(run_steps(ode, call, &batch, &failed));
    }
    if (call->failed)
        *call->failed = failed;
    return SVANTE_OK;
}

svante_status svante_ode_integrate(svante_ode *ode, int64_t count, double start,
                                   double end, int64_t *failed)
{
    return ode ? integrate(ode, &(struct call){count, start, end, 0.0, NULL,
                                               NULL, failed})
               : SVANTE_ERROR_ARGUMENT;
}

static svante_status check_step(struct message *message, double start,
                                double end, double step)
{
    if (!(step > 0 && step < INFINITY))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the global step is %g; it has to be positive and finite",
                    step);
    if (isfinite(end - start) &&
        fmax(fabs(start), fabs(end)) > RESOLVED_STEPS * step)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "a global step of %g is lost in the rounding of times from "
                    "%g to %g",
                    step, start, end);
    return SVANTE_OK;
}

svante_status svante_ode_integrate_steps(svante_ode *ode, int64_t count,
                                         double start, double end, double step,
                                         svante_ode_output_callback output,
                                         void *user, int64_t *failed)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;

    const svante_status status =
        check_step(&ode->context->message, start, end, step);

    if (status != SVANTE_OK)
        return agree_on(ode, status);
    return integrate(
        ode, &(struct call){count, start, end, step, output, user, failed});
}
