/* The loops of strays.h on the CPU's threads. */
#include "coulomb/strays_math.h"

#define PAIRS_PER_THREAD 256

static void add_items(const void *job, int64_t first, int64_t end,
                      double *virial)
{
    for (int64_t item = first; item < end; item++)
        add_stray_item(job, item, virial);
}

static svante_status sum(struct backend *backend, const struct strays_job *job)
{
    const int32_t *arrived = job->control->arrived;
    const int32_t sources = strays_in(job, arrived, STRAY_SOURCES),
                  targets = strays_in(job, arrived, STRAY_TARGETS);
    double virial[SYMMETRIC];

    count_strays(job);
    for (int32_t n = 0; n < sources; n++)
        job->ranked[stray_rank(job, sources, n)] = job->list[STRAY_SOURCES][n];

#pragma omp parallel for schedule(dynamic) num_threads(threads_for( \
    backend, targets *(int64_t)job->near.sources.count, PAIRS_PER_THREAD))
    for (int64_t item = 0; item < (int64_t)targets * job->parts; item++) {
        const int32_t n = (int32_t)(item / job->parts),
                      part = (int32_t)(item % job->parts);
        struct green_sums sums = {0};

        sum_stray_part(job, n, part, 0, 1, &sums);
        partial_sums(job, targets, n)[part] = sums;
    }
    parallel_sum(backend, add_items, job, stray_items(job), PAIRS_PER_THREAD,
                 SYMMETRIC, virial);
    publish_strays(job, virial);
    return SVANTE_OK;
}

const struct strays_ops cpu_strays_ops = {.sum = sum};
