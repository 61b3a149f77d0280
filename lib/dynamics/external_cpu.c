/* The walls and the field on the CPU's threads. */
#include "dynamics/external_math.h"

#define PARTICLES_PER_THREAD 4096

static void push_range(const void *job, int64_t first, int64_t end,
                       double *sums)
{
    for (int64_t i = first; i < end; i++)
        sum_external(job, i, sums);
}

static svante_status sum(struct backend *backend,
                         const struct external_job *job)
{
    double sums[TERM_SUMS];

    parallel_sum(backend, push_range, job, job->count, PARTICLES_PER_THREAD,
                 TERM_SUMS, sums);
    for (int k = 0; k < TERM_SUMS && job->energies; k++)
        job->stage.books->term_sums[k] += sums[k];
    return SVANTE_OK;
}

const struct external_ops cpu_external_ops = {.sum = sum};
