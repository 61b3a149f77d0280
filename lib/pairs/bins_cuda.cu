// A counting sort on the device.
#include "core/cuda.cuh"
#include "pairs/bins.h"

#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

namespace
{

constexpr int THREADS = 256, SCAN_THREADS = 1024, FEW_BINS = 32 * SCAN_THREADS;

// Until the end, place holds each atom's order of arrival in its bin.
template <bool WIDE>
__global__ void arrive(const __grid_constant__ sort_job job)
{
    follow_chain();

    const int64_t index = thread_index();
    bool finite = true;

    if (index >= job.to.count)
        return;

    const atom64 atom = make_atom(&job, index, WIDE, &finite);

    store_atom(job.unsorted, WIDE, index, atom);
    job.to.place[index] = atomicAdd(&job.bin_size[bin_of(&job.to, atom)], 1);
    if (!finite)
        atomicMax(&job.alarms->bad_position, int(index) + 1);
    if (is_at_brink(&job, atom))
        atomicAdd(&job.alarms->at_brink, 1);
    if (is_stray(&job.lattice, atom))
        if (const int n = atomicAdd(job.strays.count, 1);
            n < job.strays.capacity)
            job.strays.index[n] = int(index);
}

// For few bins, one launch is quicker than the two of a scan by many blocks. A
// block adds up all the bins before its own.
__global__ void __launch_bounds__(SCAN_THREADS)
    scan_few_bins(const __grid_constant__ sort_job job)
{
    follow_chain();

    using Scan = cub::BlockScan<int2, SCAN_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    const int bin = int(thread_index());
    int2 own = {bin <= job.to.bin_count ? job.bin_size[bin] : 0, 0}, before,
         all;

#pragma unroll 8
    for (int earlier = int(threadIdx.x); earlier < bin; earlier += SCAN_THREADS)
        own.y += job.bin_size[earlier];
    Scan(storage).ExclusiveScan(
        own, before, int2{0, 0},
        [](int2 a, int2 b) {
            return int2{a.x + b.x, a.y + b.y};
        },
        all);
    if (bin <= job.to.bin_count)
        job.to.start[bin] = before.x + all.y;
}

template <bool WIDE>
__global__ void move_to_bins(const __grid_constant__ sort_job job)
{
    follow_chain();

    const int64_t index = thread_index();

    if (index >= job.to.count)
        return;

    const atom64 atom = atom_at(job.unsorted, WIDE, index);
    const int arrival = job.to.place[index], bin = bin_of(&job.to, atom);

    job.keys[job.to.start[bin] + arrival] = {top_of(atom.word[2]), int(index)};
    if (arrival == 0)
        job.bin_size[bin] = 0;
}

template <bool WIDE>
__global__ void rank_within_bins(const __grid_constant__ sort_job job)
{
    follow_chain();

    const int64_t index = thread_index();

    if (index >= job.to.count)
        return;

    const atom64 atom = atom_at(job.unsorted, WIDE, index);
    const sort_key key = {top_of(atom.word[2]), int(index)};
    const int bin = bin_of(&job.to, atom);
    const int first = job.to.start[bin], end = job.to.start[bin + 1];
    int slot = first;

#pragma unroll 4
    for (int other = first; other < end; other++)
        slot += comes_before(job.keys[other], key);
    store_atom(job.to.atoms, WIDE, slot, atom);
    job.to.order[slot] = int(index);
    job.to.place[index] = slot;
}

svante_status scan_bytes(backend *on, int32_t length, size_t *bytes)
{
    const DeviceScope scope(on);
    int32_t *none = nullptr;

    return cuda_check(
        on, cub::DeviceScan::ExclusiveSum(nullptr, *bytes, none, none, length));
}

template <bool WIDE> svante_status sort_as(backend *on, const sort_job *job)
{
    const DeviceScope scope(on);
    const Grid grid = {unsigned(divide_up(job->to.count, THREADS)), THREADS};
    size_t bytes = job->scan_bytes;

    TRY(launch_chained(on, arrive<WIDE>, grid, *job));
    if (job->to.bin_count < FEW_BINS)
        TRY(launch_chained(
            on, scan_few_bins,
            {unsigned(job->to.bin_count / SCAN_THREADS + 1), SCAN_THREADS},
            *job));
    else
        TRY(cuda_check(on,
                       cub::DeviceScan::ExclusiveSum(
                           job->scan_space, bytes, job->bin_size, job->to.start,
                           job->to.bin_count + 1, stream_of(on))));
    TRY(launch_chained(on, move_to_bins<WIDE>, grid, *job));
    return launch_chained(on, rank_within_bins<WIDE>, grid, *job);
}

svante_status sort(backend *on, const sort_job *job)
{
    return job->to.wide ? sort_as<true>(on, job) : sort_as<false>(on, job);
}

} // namespace

extern "C" const bins_ops svante_cuda_bins = {scan_bytes, sort, nullptr};
