/* The sums of dipolar.h on the CPU's threads. */
#include "core/cpu.h"
#include "dipolar/dipolar_kernel.h"

#define ATOMS_PER_THREAD 4096

static const struct dipolar_kernels *const kernels[2][VECTOR_LEVELS] = {
    KERNELS_BY_LEVEL(dipolar_kernels, 32),
    KERNELS_BY_LEVEL(dipolar_kernels, 64)};

static svante_status sort_moments(struct backend *backend,
                                  const struct moments_job *job)
{
#pragma omp parallel for num_threads( \
    threads_for(backend, job->sorted.count, ATOMS_PER_THREAD))
    for (int64_t slot = 0; slot < job->sorted.count; slot++)
        sort_moment(job, slot);
    return SVANTE_OK;
}

static svante_status sum_near(struct backend *backend,
                              const struct near_job *job,
                              const struct screened_law *law)
{
    const struct screened_task task = {job, law};

    near_share_out(backend, job,
                   kernels[job->sources.wide][backend->vector_level]->sum_near,
                   &task);
    return SVANTE_OK;
}

static svante_status sum_direct(struct backend *backend,
                                const struct direct_job *job)
{
    near_share_out(
        backend, &job->near,
        kernels[job->near.sources.wide][backend->vector_level]->sum_direct,
        job);
    return SVANTE_OK;
}

const struct dipolar_ops cpu_dipolar_ops = {.sort_moments = sort_moments,
                                            .sum_near = sum_near,
                                            .sum_direct = sum_direct};
