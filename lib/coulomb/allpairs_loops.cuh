// The GPU's pair loops. A lane keeps PACK targets in registers. The sources of
// a strip pass round the warp, and each takes the sum of its reactions along.
#pragma once

#include "core/reduce.cuh"
#include "coulomb/allpairs_cuda.cuh"
#include "math/real.cuh"

static_assert(STRIP == WARP && TILE == WARP * PACK, "a warp holds a tile");

constexpr int AUDIT_THREADS = 512;

template <class scalar> struct PairLoops {
    using real = Pack<scalar>;
    using lane_sum = scalar;

#include "coulomb/interaction_math.h"

#include "coulomb/audit_math.h"

    // A strip, twice over, so that no lane has to wrap round.
    struct SharedStrip {
        struct alignas(16) Words {
            scalar word[4];
        } high[2 * STRIP], low[2 * STRIP];
    };

    HOT void share_strip(SharedStrip *shared, const pair_input &input,
                         int strip, int lane, bool careful)
    {
        const scalar *rows = static_cast<const scalar *>(input.source_rows) +
                             row_index(int64_t(strip) * STRIP + lane, 0);

        __syncwarp();
        shared->high[lane] = shared->high[lane + STRIP] = {
            {rows[ROW_X * TILE], rows[ROW_Y * TILE], rows[ROW_Z * TILE],
             rows[ROW_CHARGE * TILE]}};
        if (careful)
            shared->low[lane] = shared->low[lane + STRIP] = {
                {rows[ROW_X_LOW * TILE], rows[ROW_Y_LOW * TILE],
                 rows[ROW_Z_LOW * TILE], 0}};
        __syncwarp();
    }

    HOT void load_tile(target_lanes *target, const void *tiles, int tile,
                       int lane, int first_row, int end_row)
    {
        const scalar *rows = static_cast<const scalar *>(tiles) +
                             row_index(int64_t(tile) * TILE + lane, 0);

        UNROLL
        for (int row = first_row; row < end_row; row++)
            FOR_EACH_LANE (i)
                target->row[row].lane[i] = rows[row * TILE + i * WARP];
    }

    HOT void sum_strip(variant kind, const PairJob &job, int bessel_terms,
                       int tile, int lane, const SharedStrip *shared,
                       target_lanes target, target_sums *on_target,
                       source_sums *on_source, strip_sums *sums)
    {
        if (kind.careful)
            load_tile(&target, job.input.target_rows, tile, lane, ROW_X_LOW,
                      ROWS);
#pragma unroll 1
        for (int step = 0; step < STRIP; step++) {
            const auto high = shared->high[lane + step];
            const auto low = kind.careful ? shared->low[lane + step] : high;
            const source visitor = {{high.word[0], high.word[1], high.word[2],
                                     high.word[3], low.word[0], low.word[1],
                                     low.word[2]}};

            interact(kind, &job.tables, bessel_terms, &target, &visitor,
                     on_target, on_source, sums);
            UNROLL
            for (int row = 0; row < used_rows(kind.potentials); row++)
                on_source->row[row] =
                    __shfl_sync(ALL_LANES, on_source->row[row], lane + 1);
        }
    }

    static __device__ __noinline__ void
    search_clashes(const PairJob &job, int tile, int strip, int lane)
    {
        for (int i = 0; i < TILE; i++)
            if (const uint64_t clash =
                    clash_between(&job.input, int64_t(tile) * TILE + i,
                                  int64_t(strip) * STRIP + lane))
                atomicMax(job.clash, clash);
    }

    // With Newton's third law a tile meets itself and the half of the ring of
    // tiles that follows it.
    HOT int strips_to_meet(const PairJob &job, int tile)
    {
        const int tiles = job.target_tiles;

        if (job.input.targets != TARGET_PARTICLES)
            return int(divide_up(job.input.source_count, STRIP));
        return STRIPS_PER_TILE *
               ((tiles + 1) / 2 + (tiles % 2 == 0 && tile < tiles / 2));
    }

    HOT int nth_strip(const PairJob &job, int tile, int n)
    {
        if (job.input.targets != TARGET_PARTICLES)
            return n;

        const int strip = tile * STRIPS_PER_TILE + n;
        const int strips = job.target_tiles * STRIPS_PER_TILE;

        return strip < strips ? strip : strip - strips;
    }

    template <bool PERIODIC, int DEGREE, bool POTENTIALS>
    HOT tally sum_part(const PairJob &job, int tile, int part,
                       SharedStrip *shared)
    {

        const int lane = threadIdx.x % WARP;
        const int first = part * job.strips_per_part;
        const int end =
            min(first + job.strips_per_part, strips_to_meet(job, tile));
        const box bounds = tile_box(job.input.target_boxes, tile);
        target_lanes target = {};
        target_sums on_target = {};
        tally own = {};
        bool in_range = true;

        load_tile(&target, job.input.target_rows, tile, lane, ROW_X, ROW_X_LOW);
        for (int n = first; n < end; n++) {
            const int strip = nth_strip(job, tile, n);
            const encounter met =
                plan_encounter(&job.input, &job.tables, &bounds, tile, strip);
            source_sums on_source = {};
            strip_sums sums = {};

            share_strip(shared, job.input, strip, lane, met.careful);
            RUN_VARIANT(sum_strip, met, PERIODIC, DEGREE, POTENTIALS, job,
                        met.bessel_terms, tile, lane, shared, target,
                        &on_target, &on_source, &sums);
            tally_strip(&own, &sums, &met, POTENTIALS, job.input.layout->reach,
                        PACK * STRIP);
            if (met.careful &&
                __any_sync(ALL_LANES,
                           may_clash(&job.input, &met, int(sums.touching), 1)))
                search_clashes(job, tile, strip, lane);
            UNROLL
            for (int row = 0; row < used_rows(POTENTIALS); row++)
                if (met.mutual)
                    in_range &= job.sums.add(
                        sum_index(int64_t(strip) * STRIP + lane, row),
                        reaction(&on_source, row));
            // Floats take no more terms than on the CPU.
            if ((n + 1) % STRIPS_PER_TILE != 0 && n + 1 < end)
                continue;
            UNROLL
            for (int row = 0; row < used_rows(POTENTIALS); row++)
                FOR_EACH_LANE (i)
                    in_range &= job.sums.add(
                        sum_index(int64_t(tile) * TILE, row) + i * WARP + lane,
                        on_target.row[row].lane[i]);
            on_target = {};
        }
        if (!in_range)
            own.noise = HUGE_VAL;
        return own;
    }
};

template <class scalar, bool PERIODIC, int DEGREE, bool POTENTIALS>
__global__ void __launch_bounds__(PAIR_WARPS *WARP, sizeof(scalar) == 4 ? 4 : 2)
    sum_pairs(const __grid_constant__ PairJob job)
{
    using Loops = PairLoops<scalar>;
    __shared__ typename Loops::SharedStrip shared[PAIR_WARPS];

    if (job.skip && *job.skip)
        return;

    // The shuffle tells the compiler that the whole warp agrees.
    const int warp = __shfl_sync(ALL_LANES, int(threadIdx.x / WARP), 0);
    const int item = int(blockIdx.x) * PAIR_WARPS + warp;
    tally own = {};

    // A tile's first parts are its nearest and slowest, so they start first.
    if (item / job.target_tiles < job.parts)
        own = Loops::template sum_part<PERIODIC, DEGREE, POTENTIALS>(
            job, item % job.target_tiles, item / job.target_tiles,
            &shared[warp]);
    block_reduce<PAIR_WARPS * WARP>(
        own, [](tally *a, const tally *b) { merge_tallies(a, b); });
    if (threadIdx.x == 0)
        job.tallies[blockIdx.x] = own;
}

// A block audits one target.
template <class scalar>
__global__ void __launch_bounds__(AUDIT_THREADS)
    audit_targets(const __grid_constant__ PairJob job)
{
    using Loops = PairLoops<scalar>;
    using Sums = typename Loops::audit_sums;
    const auto target = Loops::audited_target(&job.input, int(blockIdx.x));
    typename Loops::target_lanes sources = {};
    Sums sums = {};

    for (int tile = threadIdx.x / WARP;
         tile < tile_count(job.input.source_count);
         tile += AUDIT_THREADS / WARP) {
        Loops::load_tile(&sources, job.input.source_rows, tile,
                         threadIdx.x % WARP, ROW_X, ROW_X_LOW);
        Loops::audit_lanes(&job.tables, &sources, &target, &sums);
    }
    block_reduce<AUDIT_THREADS>(sums, [](Sums *a, const Sums *b) {
        for (int row = 0; row < Loops::AUDIT_ROWS; row++)
            a->row[row] += b->row[row];
    });

    if (threadIdx.x == 0)
        job.audits[blockIdx.x] = Loops::audit_of(&sums);
}

template <class scalar, bool POTENTIALS> auto choose_kernel(const PairJob &job)
{
    if (!job.input.periodic)
        return sum_pairs<scalar, false, 0, POTENTIALS>;
    if constexpr (sizeof(scalar) == 4) {
#define IF_DEGREE(d)                       \
    if (job.tables.unrolled_degree == (d)) \
        return sum_pairs<scalar, true, d, POTENTIALS>;
        FOR_EACH_UNROLLED_DEGREE(IF_DEGREE)
    }
    return sum_pairs<scalar, true, 0, POTENTIALS>;
}

template <class scalar>
svante_status launch_pairs(backend *on, const PairJob &job, bool potentials)
{
    if (const int audited = audited_count(&job.input, &job.tables))
        TRY(launch(on, audit_targets<scalar>, audited, AUDIT_THREADS, job));
    return launch(on,
                  potentials ? choose_kernel<scalar, true>(job)
                             : choose_kernel<scalar, false>(job),
                  job.blocks(), PAIR_WARPS * WARP, job);
}
