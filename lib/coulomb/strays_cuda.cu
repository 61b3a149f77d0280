// The loops of strays.h on the GPU. Mostly there are none, so the grids are
// small and return at once.
#include "core/reduce.cuh"
#include "coulomb/strays_math.h"

namespace
{

__global__ void __launch_bounds__(SUM_THREADS)
    sum_parts(const __grid_constant__ strays_job job)
{
    follow_chain();

    const int32_t *arrived = job.control->arrived;
    const int sources = strays_in(&job, arrived, STRAY_SOURCES),
              targets = strays_in(&job, arrived, STRAY_TARGETS);

    if (thread_index() == 0)
        count_strays(&job);
    for (int64_t n = thread_index(); n < sources; n += thread_count())
        job.ranked[stray_rank(&job, sources, int(n))] =
            job.list[STRAY_SOURCES][n];
    for (int64_t item = blockIdx.x; item < int64_t(targets) * job.parts;
         item += gridDim.x) {
        const int n = int(item / job.parts), part = int(item % job.parts);
        green_sums sums = {};

        sum_stray_part(&job, n, part, int(threadIdx.x), SUM_THREADS, &sums);
        block_reduce<SUM_THREADS>(sums, [](green_sums *a, const green_sums *b) {
            merge_green_sums(a, b);
        });
        if (threadIdx.x == 0)
            partial_sums(&job, targets, n)[part] = sums;
    }
}

__global__ void __launch_bounds__(SUM_THREADS)
    add_items(const __grid_constant__ strays_job job)
{
    follow_chain();

    const int64_t items = stray_items(&job);
    Sums<SYMMETRIC> virial = {};

    for (int64_t item = thread_index(); item < items; item += thread_count())
        add_stray_item(&job, item, virial.value);
    if (items ? grid_sum(virial, job.scratch) : thread_index() == 0)
        publish_strays(&job, virial.value);
}

svante_status sum(backend *on, const strays_job *job)
{
    const DeviceScope scope(on);
    const Grid grid = {unsigned(state_of(on)->multiprocessors), SUM_THREADS};

    TRY(launch_chained(on, sum_parts, grid, *job));
    return launch_chained(on, add_items, grid, *job);
}

} // namespace

extern "C" const strays_ops svante_cuda_strays = {sum};
