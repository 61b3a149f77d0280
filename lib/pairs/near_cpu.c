/* The short-range sum on the CPU's threads. */
#include "core/cpu.h"
#include "pairs/near_kernel.h"

#define MOST_TARGETS_PER_TASK 256
#define LEAST_TASKS 128
#define SOURCES_PER_THREAD 128

static const struct near_kernels *const kernels[2][VECTOR_LEVELS] = {
    KERNELS_BY_LEVEL(near_kernels, 32), KERNELS_BY_LEVEL(near_kernels, 64)};

void near_share_out(const struct backend *backend, const struct near_job *job,
                    near_task *task, const void *user)
{
    const int64_t count = job->targets.count;
    const int64_t step =
        smaller(WIDE_CLUSTER * divide_up(count, WIDE_CLUSTER * LEAST_TASKS),
                MOST_TARGETS_PER_TASK);

#pragma omp parallel for schedule(dynamic) num_threads(threads_for( \
    backend, larger(job->sources.count, count), SOURCES_PER_THREAD))
    for (int64_t first = 0; first < count; first += step)
        task(user, (int32_t)first, (int32_t)smaller(first + step, count));
}

struct law_task {
    const struct near_kernels *kernels;
    const struct near_job *job;
    const struct pair_law *law;
};

static void sum_targets(const void *user, int32_t first, int32_t end)
{
    const struct law_task *task = user;

    task->kernels->sum_targets(task->job, task->law, first, end);
}

static svante_status sum(struct backend *backend, const struct near_job *job,
                         const struct pair_law *law)
{
    const struct law_task task = {
        kernels[job->sources.wide][backend->vector_level], job, law};

    near_share_out(backend, job, sum_targets, &task);
    return SVANTE_OK;
}

const struct near_ops cpu_near_ops = {.sum = sum};
