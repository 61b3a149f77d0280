/* A batch on the CPU's threads, which work on the caller's arrays in place. */
#include "core/clock.h"
#include "core/cpu.h"
#include "ode/batch.h"

#include <omp.h>

/* Fewer tickets at a time would have threads share lines of the cache. */
#define MOST_TICKETS 32
#define TURNS_PER_THREAD 256
#define REPORTS 200
#define CACHE_LINE 128

struct lane_watch {
    struct backend *backend; /* NULL if it does not report */
    int64_t next_report;
    int cancelled;
    double deadline;
};

static void report(struct lane_watch *watch, int64_t taken, int64_t count)
{
    if (!watch->backend || omp_get_thread_num() != 0 ||
        taken < watch->next_report)
        return;
    watch->next_report = taken + divide_up(count, REPORTS);
    if (backend_progress(watch->backend, (double)taken / (double)count) !=
        SVANTE_OK)
        __atomic_store_n(&watch->cancelled, 1, __ATOMIC_RELAXED);
}

/* Some systems are always taken, so that trying again comes to an end. */
static bool is_late(const struct lane_watch *watch, const struct ode_job *job)
{
    return watch->deadline > 0 &&
           __atomic_load_n(&job->tally->taken, __ATOMIC_RELAXED) > 0 &&
           wall_seconds() > watch->deadline;
}

int64_t lane_queue_take(struct lane_queue *queue, const struct ode_job *job)
{
    const bool retaking = job->pass == PASS_RETAKING;
    const int64_t count = retaking ? (int64_t)job->tally->deferred : job->count;

    if (queue->next == queue->end && !retaking && is_late(queue->watch, job))
        return -1;
    if (queue->next == queue->end && queue->end < count) {
        const int64_t taken = (int64_t)__atomic_fetch_add(
            retaking ? &job->tally->retaken : &job->tally->taken,
            (unsigned long long)queue->tickets, __ATOMIC_RELAXED);
        const bool cancelled =
            __atomic_load_n(&queue->watch->cancelled, __ATOMIC_RELAXED);

        queue->next = cancelled ? count : smaller(taken, count);
        queue->end = smaller(queue->next + queue->tickets, count);
        if (!retaking && queue->next < count)
            report(queue->watch, taken, count);
    }
    if (queue->next == queue->end)
        return -1;
    return retaking ? job->deferred[queue->next++] : queue->next++;
}

static size_t whole_lines(size_t bytes)
{
    return (size_t)divide_up((int64_t)bytes, CACHE_LINE) * CACHE_LINE;
}

static int lanes_of(enum vector_level level)
{
    return 1 << level;
}

static size_t thread_bytes(const struct backend *backend,
                           const struct ode_code *code,
                           svante_ode_method method)
{
    const struct ode_shape *shape = &code->shape;
    const int64_t reals =
        code->model_reals + (uses_jacobian(method) ? shape->entries : 0) +
        algebra_reals(shape, method) + (int64_t)MAX_VECTORS * shape->variables;

    return whole_lines((size_t)(reals * lanes_of(backend->vector_level)) *
                       sizeof(double));
}

static int busy_threads(const struct backend *backend, int64_t systems)
{
    return (int)smaller(backend->threads,
                        divide_up(systems, lanes_of(backend->vector_level)));
}

static void run_pass(const struct backend *backend, svante_ode_method method,
                     const struct ode_job *job, int64_t systems, size_t bytes,
                     const struct lane_queue *first_queue)
{
    static const struct lane_method *const kernels[METHODS][VECTOR_LEVELS] = {
        [SVANTE_ODE_RADAU] = KERNELS_BY_LEVEL(radau_lanes, 64),
        [SVANTE_ODE_ROSENBROCK] = KERNELS_BY_LEVEL(rosenbrock_lanes, 64),
        [SVANTE_ODE_EXP4] = KERNELS_BY_LEVEL(exp4_lanes, 64),
        [SVANTE_ODE_EXPRB43] = KERNELS_BY_LEVEL(exprb43_lanes, 64),
        [SVANTE_ODE_RKC] = KERNELS_BY_LEVEL(rkc_lanes, 64),
        [SVANTE_ODE_RK] = KERNELS_BY_LEVEL(rk_lanes, 64)};
    const int threads = busy_threads(backend, systems);

#pragma omp parallel num_threads(threads)
    {
        struct lane_queue queue = *first_queue;

        queue.memory =
            (char *)queue.memory + (size_t)omp_get_thread_num() * bytes;
        queue.tickets = larger(
            1, smaller(MOST_TICKETS, systems / threads / TURNS_PER_THREAD));
        kernels[method][backend->vector_level]->integrate(job, &queue);
    }
}

svante_status run_on_cpu(struct backend *backend, const svante_ode_model *model,
                         const struct ode_code *code,
                         const struct ode_batch *batch, const int64_t *names,
                         struct arena *arena, struct batch_result *result)
{
    const int64_t count = batch->job.count;
    const bool defers = batch->deferring_steps > 0;
    const size_t each = (size_t)larger(
        (int64_t)thread_bytes(backend, code, batch->method),
        defers ? (int64_t)thread_bytes(backend, code, RETAKING_METHOD) : 0);
    const size_t list_at =
        whole_lines((size_t)batch->column_count * sizeof(struct ode_column));
    const size_t teams_at =
        list_at + whole_lines(defers ? (size_t)count * sizeof(int32_t) : 0);
    struct lane_watch watch = {batch->reports ? backend : NULL, 0, 0,
                               batch->deadline};
    _Alignas(CACHE_LINE) struct ode_tally tally = {0};

    TRY(arena_reserve(backend, arena,
                      teams_at + (size_t)busy_threads(backend, count) * each));

    const struct lane_queue queue = {
        .kind = model->kind->lanes[backend->vector_level],
        .model = code->description,
        .shape = &code->shape,
        .model_reals = code->model_reals,
        .memory = arena->data + teams_at,
        .names = names,
        .watch = &watch};

    for (int pass = 0; pass < 1 + (tally.deferred > 0) && !watch.cancelled;
         pass++) {
        struct ode_column *rest = (struct ode_column *)arena->data;
        struct ode_job job = job_for_pass(batch, pass > 0);

        for (int k = 0; k < batch->column_count; k++)
            set_job_column(&job, rest, k, batch->columns[k].column);
        job.columns = rest;
        job.tables = (const int32_t *)code->tables.data;
        job.tally = &tally;
        job.deferred = (int32_t *)(arena->data + list_at);
        run_pass(backend, pass ? RETAKING_METHOD : batch->method, &job,
                 pass ? (int64_t)tally.deferred : count, each, &queue);
    }
    result->failed = (int64_t)tally.failed;
    result->retaken = (int64_t)tally.deferred;
    result->chunks = 1;
    result->left = larger(count - (int64_t)tally.taken, 0);
    return watch.cancelled ? SVANTE_ERROR_CANCELLED : SVANTE_OK;
}
