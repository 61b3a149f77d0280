// Surveys, sorts and tiles particles on the device.
#include "core/reduce.cuh"
#include "pairs/tiles_math.h"

#include <cub/device/device_radix_sort.cuh>

namespace
{

constexpr int THREADS = 128;

using SurveyReduction = GridReduction<survey>;

__global__ void __launch_bounds__(THREADS)
    survey_particles(const __grid_constant__ tiling_job job,
                     SurveyReduction *scratch, layout *result)
{
    const auto merge = [](survey *a, const survey *b) { merge_surveys(a, b); };
    survey seen = empty_survey();

    for (int64_t i = thread_index(); i < job.sources.count + job.probes.count;
         i += int64_t(gridDim.x) * THREADS)
        survey_particle(&seen, &job, i);
    if (grid_reduce<THREADS>(seen, empty_survey(), merge, scratch))
        make_layout(result, &seen, &job);
}

__global__ void make_keys(const __grid_constant__ frame axes, cloud particles,
                          const layout *__restrict__ plan, uint32_t *keys,
                          int32_t *indices)
{
    const int64_t i = thread_index();

    if (i >= particles.count)
        return;
    keys[i] = sort_key(plan, &axes, particles.position + 3 * i);
    indices[i] = int32_t(i);
}

// A block fills a tile, and a warp a strip.
__global__ void fill_tiles(const __grid_constant__ frame axes, cloud particles,
                           const layout *__restrict__ plan,
                           const int32_t *__restrict__ order, bool wide,
                           void *rows, box *boxes, const int *skip)
{
    if (skip && *skip)
        return;

    const int64_t slot = thread_index();
    box bounds = fill_slot(rows, wide, slot, plan, &axes, &particles, order);

    warp_reduce(bounds, [](box *a, const box *b) { merge_boxes(a, b); });
    bounds.charge_sq /= STRIP;
    if (slot % STRIP == 0)
        boxes[slot / STRIP] = bounds;
}

svante_status sort_cloud(backend *on, tiling *work, const tiling_job *job,
                         const cloud &particles, tiles *sorted)
{
    if (particles.count == 0)
        return SVANTE_OK;

    const size_t slots = size_t(tile_count(particles.count)) * TILE;
    uint32_t *keys = nullptr;
    size_t scratch_bytes = 0;
    const auto indices = [&] {
        return reinterpret_cast<int32_t *>(keys + 2 * slots);
    };
    const auto sort = [&](void *scratch) {
        return cuda_check(on, cub::DeviceRadixSort::SortPairs(
                                  scratch, scratch_bytes, keys, keys + slots,
                                  indices(), data_of<int32_t>(sorted->order),
                                  int(particles.count), 0, key_bits_for(job),
                                  stream_of(on)));
    };

    TRY(tiles_reserve(on, sorted, particles.count, false));
    TRY(sort(nullptr));
    TRY(buffer_reserve(on, &work->sorting,
                       3 * slots * sizeof *keys + scratch_bytes));
    keys = data_of<uint32_t>(work->sorting);
    TRY(launch(on, make_keys, divide_up(particles.count, THREADS), THREADS,
               job->frame, particles, data_of<layout>(work->layout), keys,
               indices()));
    return sort(keys + 3 * slots);
}

svante_status fill_cloud(backend *on, tiling *work, const tiling_job *job,
                         const cloud &particles, tiles *sorted, bool wide,
                         const int *skip)
{
    if (particles.count == 0)
        return SVANTE_OK;
    TRY(tiles_reserve(on, sorted, particles.count, wide));
    return launch(on, fill_tiles, tile_count(particles.count), TILE, job->frame,
                  particles, data_of<layout>(work->layout),
                  data_of<int32_t>(sorted->order), wide, sorted->rows.data,
                  data_of<box>(sorted->boxes), skip);
}

} // namespace

svante_status tiling_sort_cuda(backend *on, tiling *work, const tiling_job *job)
{
    const int64_t count = job->sources.count + job->probes.count;

    TRY(buffer_reserve(on, &work->layout, sizeof(layout)));
    TRY(buffer_reserve_zeroed(on, &work->reduction, sizeof(SurveyReduction)));
    TRY(launch(on, survey_particles,
               smaller(divide_up(count, THREADS), SurveyReduction::MAX_BLOCKS),
               THREADS, *job, data_of<SurveyReduction>(work->reduction),
               data_of<layout>(work->layout)));
    TRY(sort_cloud(on, work, job, job->sources, &work->sources));
    return sort_cloud(on, work, job, job->probes, &work->probes);
}

svante_status tiling_fill_cuda(backend *on, tiling *work, const tiling_job *job,
                               bool wide, const int *skip)
{
    TRY(fill_cloud(on, work, job, job->sources, &work->sources, wide, skip));
    return fill_cloud(on, work, job, job->probes, &work->probes, wide, skip);
}
