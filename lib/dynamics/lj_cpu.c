/* A Lennard-Jones term on the CPU's threads. */
#include "dynamics/lj.h"

#define MEMBERS_PER_THREAD 4096

static const struct lj_kernels *const kernels[2][VECTOR_LEVELS] = {
    KERNELS_BY_LEVEL(lj_kernels, 32), KERNELS_BY_LEVEL(lj_kernels, 64)};

static void deliver_range(const void *job, int64_t first, int64_t end,
                          double *totals)
{
    for (int64_t slot = first; slot < end; slot++)
        deliver_member(job, slot, totals);
}

static svante_status sum(struct backend *backend, const struct lj_job *job)
{
    const struct sorted *members = &job->near.targets;
    double totals[PAIR_SUMS];

    near_share_out(backend, &job->near,
                   kernels[members->wide][backend->vector_level]->sum_targets,
                   job);
    parallel_sum(backend, deliver_range, job, members->count,
                 MEMBERS_PER_THREAD, PAIR_SUMS, totals);
    if (job->near.potentials)
        deliver_totals(job, totals);
    return SVANTE_OK;
}

const struct lj_ops cpu_lj_ops = {.sum = sum};
