/* The bonded terms on the CPU's threads. */
#include "dynamics/bonded_math.h"

#define TERMS_PER_THREAD 1024
#define PARTICLES_PER_THREAD 4096

static void sum_range(const void *job, int64_t first, int64_t end, double *sums)
{
    for (int64_t index = first; index < end; index++)
        sum_term(job, index, sums);
}

static svante_status sum(struct backend *backend, const struct bonded_job *job)
{
    double sums[TERM_SUMS];

    parallel_sum(backend, sum_range, job, job->terms, TERMS_PER_THREAD,
                 TERM_SUMS, sums);
    for (int k = 0; k < TERM_SUMS; k++)
        job->stage.books->term_sums[k] += sums[k];
    if (!job->force)
        return SVANTE_OK;

#pragma omp parallel for num_threads( \
    threads_for(backend, job->particles, PARTICLES_PER_THREAD))
    for (int64_t i = 0; i < job->particles; i++)
        gather_corners(job, i);
    return SVANTE_OK;
}

const struct bonded_ops cpu_bonded_ops = {.sum = sum};
