// A Lennard-Jones term in mixed precision, the choice of a kernel, and
// delivery.
#define REAL_BITS 32
#include "dynamics/lj_loops.cuh"

namespace
{

template <bool ENERGIES>
__global__ void __launch_bounds__(SUM_THREADS)
    deliver_members(const __grid_constant__ lj_job job)
{
    Sums<PAIR_SUMS> totals = {};

    for (int64_t slot = thread_index(); slot < job.near.targets.count;
         slot += thread_count())
        deliver_member(&job, slot, totals.value);
    if (ENERGIES && grid_sum(totals, job.stage.scratch))
        deliver_totals(&job, totals.value);
}

svante_status meet(backend *on, const lj_job &job)
{
    if (job.near.targets.wide)
        return meet_lj_double(on, job);
    if (job.near.search.images)
        return launch_lj<false, true>(on, job);
    return job.kinds == 1 && !job.near.partners.first
               ? launch_lj<true, false>(on, job)
               : launch_lj<false, false>(on, job);
}

svante_status sum(backend *on, const lj_job *job)
{
    const DeviceScope scope(on);

    TRY(meet(on, *job));
    return launch(on,
                  job->near.potentials ? deliver_members<true>
                                       : deliver_members<false>,
                  sum_blocks(job->near.targets.count), SUM_THREADS, *job);
}

} // namespace

extern "C" const lj_ops svante_cuda_lj = {true, sum};
