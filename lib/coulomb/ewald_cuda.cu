// The reciprocal sum on the GPU.
#include "coulomb/ewald_cuda.cuh"
#include "mesh/mesh.h"

namespace
{

using namespace one_lane;

constexpr int BLOCKS_PER_MULTIPROCESSOR = 8;
constexpr int FEWEST_SOURCES = 32;
constexpr int SLICES = 16; // warps that share the segments for some targets

template <bool DIPOLES>
__global__ void __launch_bounds__(WAVE_THREADS)
    fill_blocks(const __grid_constant__ ewald_job job)
{
    const int segments = int(job.waves.segments);
    const int number = int(thread_index());
    const int64_t count = job.sources.count;
    wave_block block = {};

    if (number < segments)
        block.segment = segment_at(&job.waves, number);
    sum_factors<DIPOLES>(job.waves, block.segment, job.sources.atoms,
                         job.sources.wide, count * blockIdx.y / gridDim.y,
                         count * (blockIdx.y + 1) / gridDim.y, block.factor,
                         job.sources.moments);
    if (number < segments)
        job.blocks[int64_t(blockIdx.y) * segments + number] = block;
}

// Adds the other parts to the first.
__global__ void __launch_bounds__(SUM_THREADS)
    weigh_blocks(const __grid_constant__ ewald_job job)
{
    const int64_t segments = int64_t(job.waves.segments);
    Sums<SYMMETRIC> virial = {};

    for (int64_t wave = thread_index(); wave < segments * SEGMENT;
         wave += thread_count()) {
        wave_block *block = job.blocks + wave / SEGMENT;
        const int n = int(wave % SEGMENT);
        double factor[2] = {};

        if (n >= block->segment.length)
            continue;
        for (int part = 0; part < job.source_parts; part++)
            for (int k = 0; k < 2; k++)
                factor[k] += block[part * segments].factor[n][k];
        weigh_wave(&job.waves, &block->segment, n, factor, virial.value);
        for (int k = 0; k < 2; k++)
            block->factor[n][k] = factor[k];
    }
    if (grid_sum(virial, job.scratch))
        for (int k = 0; k < SYMMETRIC; k++)
            job.virial[k] = virial.value[k];
}

template <bool DIPOLES>
__global__ void __launch_bounds__(WARP *SLICES)
    probe_blocks(const __grid_constant__ ewald_job job)
{
    constexpr int ROWS = (1 + DIPOLES) * MESH_ROWS;
    __shared__ double of_slice[SLICES][ROWS][WARP];
    const int lane = int(threadIdx.x % WARP), slice = int(threadIdx.x / WARP);
    const int64_t slot = int64_t(blockIdx.x) * WARP + lane,
                  last = job.targets.count - 1;
    const wave_atom atom =
        wave_atom_of(job.waves, sorted_atom(&job.targets, smaller(slot, last)));
    double moment[MOMENT_ROWS], sum[2 * MESH_ROWS] = {}, total = 0.0;

    if (DIPOLES)
        wave_moments(&job.waves, job.targets.moments, job.targets.wide,
                     smaller(slot, last), moment);
    for (int number = slice; number < int(job.waves.segments); number += SLICES)
        if (job.blocks[number].segment.length > 0)
            add_from_block(&atom, DIPOLES ? moment : nullptr,
                           &job.blocks[number], sum, sum + MESH_ROWS);
    UNROLL
    for (int row = 0; row < ROWS; row++)
        of_slice[slice][row][lane] = sum[row];
    __syncthreads();

    const int row = slice % MESH_ROWS;

    if (slice >= ROWS || slot > last)
        return;
    for (int other = 0; other < SLICES; other++)
        total += of_slice[other][slice][lane];
    set_value(slice < MESH_ROWS ? job.to : job.pull, job.targets.wide,
              slot * MESH_ROWS + (row < 3 ? job.waves.axis[row] : MESH_VALUE),
              row < 3 ? 2 * M_PI * total : total);
}

int64_t segment_blocks(const ewald_job *job)
{
    return divide_up(int64_t(job->waves.segments), WAVE_THREADS);
}

int32_t source_parts(const backend *on, const ewald_job *job)
{
    return int32_t(smaller(
        divide_up(job->sources.count, FEWEST_SOURCES),
        divide_up(BLOCKS_PER_MULTIPROCESSOR * state_of(on)->multiprocessors,
                  segment_blocks(job))));
}

svante_status sum(backend *on, const ewald_job *job)
{
    const DeviceScope scope(on);
    const dim3 grid(unsigned(segment_blocks(job)), unsigned(job->source_parts));

    TRY(launch_on(on,
                  job->sources.moments ? fill_blocks<true> : fill_blocks<false>,
                  {grid, WAVE_THREADS}, *job));
    TRY(launch(on, weigh_blocks,
               sum_blocks(int64_t(job->waves.segments) * SEGMENT), SUM_THREADS,
               *job));
    return launch(
        on, job->targets.moments ? probe_blocks<true> : probe_blocks<false>,
        divide_up(job->targets.count, WARP), WARP * SLICES, *job);
}

} // namespace

extern "C" const ewald_ops svante_cuda_ewald = {source_parts, sum};
