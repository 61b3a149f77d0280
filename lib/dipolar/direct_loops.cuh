// The GPU's direct sum. A thread keeps a pack of targets, and a block takes its
// part of the sources a tile at a time. The sort has made the block's targets a
// compact box. A tile that stays clear of that box is seen from its centre;
// the others take each separation from the words, and may touch.
#pragma once

#include "dipolar/dipolar_cuda.cuh"

namespace
{

constexpr int DIRECT_THREADS = 128, TILE = 2 * DIRECT_THREADS;
constexpr int BLOCK_TARGETS = PACK * DIRECT_THREADS;
constexpr int DIRECT_BLOCKS = 4; // to a multiprocessor, in mixed precision

struct SourceTile {
    atom_type atom[TILE];
    point place[TILE];
    Moments moments[TILE];
    uint32_t low[3], high[3]; // of the block's targets
};

template <bool CHARGES, bool POTENTIALS> struct Targets {
    const direct_job &job;
    const word_edges &edges;
    SourceTile &tile;
    uint32_t centre[3];
    multipole own;
    real place[3];

    __device__ int slot_of(int i) const
    {
        return int(smaller(int64_t(blockIdx.x) * BLOCK_TARGETS +
                               i * DIRECT_THREADS + threadIdx.x,
                           job.near.targets.count));
    }

    // The last stands in for those beyond it.
    __device__ atom_type atom_of(int i) const
    {
        return static_cast<const atom_type *>(job.near.targets.atoms)[min(
            slot_of(i), job.near.targets.count - 1)];
    }

    __device__ point from_centre(const atom_type &atom) const
    {
        const int32_t no_image[3] = {};

        return relative_point(&edges, atom, centre, false, no_image);
    }

    __device__ Targets(const direct_job &of, const word_edges &by,
                       SourceTile &in)
        : job(of), edges(by), tile(in)
    {
        if (threadIdx.x < 3) {
            tile.low[threadIdx.x] = UINT32_MAX;
            tile.high[threadIdx.x] = 0;
        }
        __syncthreads();
        FOR_EACH_LANE (i)
            UNROLL
        for (int a = 0; a < 3; a++) {
            atomicMin(&tile.low[a], top_word(atom_of(i).word[a]));
            atomicMax(&tile.high[a], top_word(atom_of(i).word[a]));
        }
        __syncthreads();
        UNROLL
        for (int a = 0; a < 3; a++)
            centre[a] = tile.low[a] + (tile.high[a] - tile.low[a]) / 2;
        FOR_EACH_LANE (i) {
            const point seen = from_centre(atom_of(i));

            place[0].lane[i] = seen.x;
            place[1].lane[i] = seen.y;
            place[2].lane[i] = seen.z;
            set_lane(own, i,
                     moments_at(job.near.targets,
                                min(slot_of(i), job.near.targets.count - 1)));
        }
    }

    // Within half of the box's longest side.
    __device__ bool is_close(const point &source) const
    {
        const scalar step[3] = {edges.xa, edges.yb, edges.zc};
        float half[3];

        UNROLL
        for (int a = 0; a < 3; a++)
            half[a] = float(step[a] * (PERIOD * scalar(0x1p-33))) *
                      (float(tile.high[a] - tile.low[a]) + 2);

        const float margin = fmaxf(fmaxf(half[0], half[1]), half[2]);

        return fabs(source.x) <= half[0] + margin &&
               fabs(source.y) <= half[1] + margin &&
               fabs(source.z) <= half[2] + margin;
    }

    // Returns whether the tile needs care.
    __device__ bool load_tile(int first, int count) const
    {
        // A box that has a stray's stand-in is too long to have a centre.
        bool close = job.periodic || tile.high[0] >> 31;

        __syncthreads();
        for (int n = int(threadIdx.x); n < count; n += DIRECT_THREADS) {
            const atom_type atom = static_cast<const atom_type *>(
                job.near.sources.atoms)[first + n];

            tile.atom[n] = atom;
            tile.place[n] = from_centre(atom);
            tile.moments[n] = moments_at(job.near.sources, first + n);
            close |= is_close(tile.place[n]);
        }
        return __syncthreads_or(close);
    }

    __device__ void meet(intake &sums, const real d[3], real inverse,
                         int n) const
    {
        const Moments moments = tile.moments[n];
        const multipole source = spread_over_lanes(moments.row);
        const radial terms = bare_radial(inverse);

        take_in(&sums, {CHARGES, POTENTIALS}, &terms, d, &own, &source);
    }

    __device__ void meet_from_centre(intake &sums, int count) const
    {
        NO_UNROLL
        for (int n = 0; n < count; n++) {
            const point other = tile.place[n];
            const real d[3] = {place[0] - other.x, place[1] - other.y,
                               place[2] - other.z};

            meet(sums, d, real_rsqrt(real_dot(d, d)), n);
        }
    }

    template <bool PERIODIC>
    __device__ void meet_with_care(intake &sums, int first, int count,
                                   const double shift[3]) const
    {
        atom_type atom[PACK];

        FOR_EACH_LANE (i)
            atom[i] = atom_of(i);
        NO_UNROLL
        for (int n = 0; n < count; n++) {
            const atom_type other = tile.atom[n];
            real d[3];

            FOR_EACH_LANE (i) {
                const scalar steps[3] = {
                    steps_apart(atom[i].word[0], other.word[0], PERIODIC),
                    steps_apart(atom[i].word[1], other.word[1], PERIODIC),
                    steps_apart(atom[i].word[2], other.word[2], PERIODIC)};
                const point apart =
                    PERIODIC ? point_at(&edges, steps[0], steps[1], steps[2], 0)
                             : point{edges.xa * steps[0], edges.yb * steps[1],
                                     edges.zc * steps[2], 0};

                d[0].lane[i] = apart.x;
                d[1].lane[i] = apart.y;
                d[2].lane[i] = apart.z;
            }
            UNROLL
            for (int a = 0; a < 3 && PERIODIC; a++)
                d[a] = d[a] + scalar(shift[a]);

            const real u_sq = real_dot(d, d);

            meet(sums, d, spared_inverse(u_sq), n);
            if (has_touch(u_sq))
                FOR_EACH_LANE (i)
                    if (u_sq.lane[i] == 0 &&
                        slot_of(i) < job.near.targets.count)
                        judge_pair(job.near, slot_of(i), first + n);
        }
    }

    // A float's sum of one tile is short enough to keep its digits.
    __device__ void hand_in(const intake &sums, bool is_first) const
    {
        const int64_t count = job.near.targets.count;

        UNROLL
        for (int n = 0; n < (POTENTIALS ? DIRECT_SUMS : DIPOLE_ROWS); n++) {
            const real sum = intake_sum(&sums, &own, n);
            double *to =
                job.partial + (int64_t(blockIdx.y) * DIRECT_SUMS + n) * count;

            FOR_EACH_LANE (i)
                if (slot_of(i) < count)
                    to[slot_of(i)] =
                        sum.lane[i] + (is_first ? 0.0 : to[slot_of(i)]);
        }
    }
};

SHARED int64_t direct_items(const direct_job &job)
{
    return divide_up(job.near.sources.count, TILE) * replica_box(&job);
}

// The parts take the items in turn, and so share the close tiles evenly.
template <bool CHARGES, bool POTENTIALS>
__global__ void
__launch_bounds__(DIRECT_THREADS,
                  sizeof(scalar) == 8 || POTENTIALS ? 2 : DIRECT_BLOCKS)
    sum_parts(const __grid_constant__ direct_job job,
              const __grid_constant__ word_edges edges)
{
    __shared__ SourceTile tile;
    const Targets<CHARGES, POTENTIALS> targets(job, edges, tile);
    const int64_t tiles = divide_up(job.near.sources.count, TILE),
                  items = direct_items(job);

    targets.hand_in(intake{}, true);
    for (int64_t item = blockIdx.y; item < items; item += gridDim.y) {
        const int first = int(item % tiles) * TILE,
                  count = min(job.near.sources.count - first, TILE);
        double shift[3] = {};
        intake sums = {};

        if (job.periodic && !replica_shift(&job, item / tiles, shift))
            continue;
        if (!targets.load_tile(first, count))
            targets.meet_from_centre(sums, count);
        else if (job.periodic)
            targets.template meet_with_care<true>(sums, first, count, shift);
        else
            targets.template meet_with_care<false>(sums, first, count, shift);
        targets.hand_in(sums, false);
    }
}

svante_status launch_parts(backend *on, const direct_job &job)
{
    const dim3 grid(unsigned(divide_up(job.near.targets.count, BLOCK_TARGETS)),
                    unsigned(job.parts));

    return launch_on(on,
                     job.near.potentials ? sum_parts<true, true>
                     : job.charges       ? sum_parts<true, false>
                                         : sum_parts<false, false>,
                     {grid, DIRECT_THREADS}, job, word_edges_of(job.near.edge));
}

} // namespace
