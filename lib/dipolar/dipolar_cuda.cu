// The sums of dipolar.h in mixed precision, and the choice of a kernel.
#define REAL_BITS 32
#include "dipolar/direct_loops.cuh"
#include "dipolar/screened_loops.cuh"

namespace
{

// A direct sum fills the device this often, so that its last blocks count
// little.
constexpr int DIRECT_ROUNDS = 8;

__global__ void __launch_bounds__(SUM_THREADS)
    sort_all(const __grid_constant__ moments_job job)
{
    follow_chain();
    if (thread_index() < job.sorted.count)
        sort_moment(&job, thread_index());
}

// Each row of blocks takes one of the sums.
__global__ void __launch_bounds__(SUM_THREADS)
    add_parts(const __grid_constant__ direct_job job)
{
    const int64_t slot = thread_index(), count = job.near.targets.count;
    const int n = int(blockIdx.y);
    double total = 0.0;

    for (int64_t part = 0; part < job.parts && slot < count; part++)
        total += job.partial[(part * DIRECT_SUMS + n) * count + slot];
    if (n < DIPOLE_ROWS) {
        if (slot < count)
            static_cast<double *>(job.near.sums)[n * count + slot] = total;
        return;
    }
    for (int distance = CLUSTER / 2; distance > 0; distance /= 2)
        total += __shfl_xor_sync(ALL_LANES, total, distance);
    if (slot % CLUSTER == 0 && slot < count)
        job.near.virials[slot / CLUSTER * SYMMETRIC + n - DIPOLE_ROWS] = total;
}

svante_status sort_moments(backend *on, const moments_job *job)
{
    const DeviceScope scope(on);

    return launch_chained(
        on, sort_all,
        {unsigned(divide_up(job->sorted.count, SUM_THREADS)), SUM_THREADS},
        *job);
}

svante_status sum_near(backend *on, const near_job *job,
                       const screened_law *law)
{
    const DeviceScope scope(on);

    return job->sources.wide ? sum_screened_double(on, *job, *law)
                             : launch_screened(on, *job, *law);
}

int32_t direct_parts(const backend *on, const direct_job *job)
{
    const int64_t wanted =
        DIRECT_ROUNDS * DIRECT_BLOCKS * state_of(on)->multiprocessors;

    return int32_t(smaller(
        larger(wanted / divide_up(job->near.targets.count, BLOCK_TARGETS), 1),
        direct_items(*job)));
}

svante_status sum_direct(backend *on, const direct_job *job)
{
    const DeviceScope scope(on);
    const dim3 grid(unsigned(divide_up(job->near.targets.count, SUM_THREADS)),
                    job->near.potentials ? DIRECT_SUMS : DIPOLE_ROWS);

    TRY(job->near.sources.wide ? sum_direct_double(on, *job)
                               : launch_parts(on, *job));
    return launch_on(on, add_parts, {grid, SUM_THREADS}, *job);
}

} // namespace

extern "C" const dipolar_ops svante_cuda_dipolar = {sort_moments, sum_near,
                                                    direct_parts, sum_direct};
