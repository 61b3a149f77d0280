// What the GPU's loop over pairs has for any formula. Each lane holds the whole
// cluster and meets one neighbour at a time. A file defines REAL_BITS first.
#pragma once

#include "core/reduce.cuh"
#include "math/real.cuh"
#include "pairs/near_cuda.cuh"

#include <type_traits>

namespace
{

using scalar = std::conditional_t<REAL_BITS == 32, float, double>;
using real = Pack<scalar>;
using lane_sum = scalar;

#include "pairs/relative_math.h"

#include "pairs/near_search.cuh"

constexpr int STAYING_BLOCKS = 16, MOST_TURNS = 8;
constexpr int PACKS = CLUSTER / PACK;
constexpr int LANES_PER_TARGET = WARP / CLUSTER;

// Terms that are too large to vouch for, or are NaN, are made known.
HOT void watch(const near_job &job, float size)
{
    if (!(size <= job.ordinary * float(NEAR_COUNTS)))
        atomicAdd(&job.alarms->excess, size / NEAR_COUNTS);
}

// The start of each row of counts.
struct Rows {
    unsigned long long *of[NEAR_ROWS];
};

// A predicate costs less than the branch that the compiler would make.
HOT void add_counts(unsigned long long *sum, float counts, bool wanted)
{
    asm volatile("{ .reg .pred wanted; setp.ne.s32 wanted, %2, 0;"
                 "@wanted red.global.add.u64 [%0], %1; }" ::"l"(
                     __cvta_generic_to_global(sum)),
                 "l"(__float2ll_rn(counts)), "r"(int(wanted)));
}

Rows rows_of(const near_job &job)
{
    Rows rows;

    for (int row = 0; row < NEAR_ROWS; row++)
        rows.of[row] = static_cast<unsigned long long *>(job.sums) +
                       int64_t(row) * job.targets.count;
    return rows;
}

HOT int target_at(int place)
{
    return place ^ int(threadIdx.x / LANES_PER_TARGET);
}

// Lane l keeps target n ^ (l / 4) at place n. Partners in a shuffle then hold
// the same target in opposite halves, so 9 shuffles sum all 8 targets, where 40
// are usual. Returns the total for target l / 4.
HOT scalar sum_over_lanes(real (&packs)[PACKS])
{
    auto at = [&](int n) -> scalar & { return packs[n / PACK].lane[n % PACK]; };

    UNROLL
    for (int half = CLUSTER / 2; half > 0; half /= 2)
        UNROLL
    for (int n = 0; n < half; n++)
        at(n) +=
            __shfl_xor_sync(ALL_LANES, at(n + half), LANES_PER_TARGET * half);
    at(0) += __shfl_xor_sync(ALL_LANES, at(0), 2);
    return at(0) + __shfl_xor_sync(ALL_LANES, at(0), 1);
}

// reactions has the sizes of what this lane has added to the neighbours.
template <bool COUNTED, int ROWS>
HOT void add_to_sums(const near_job &job, const Rows &rows, Range cluster,
                     real (*sum)[PACKS], float reactions)
{
    const int slot = cluster.first + target_at(0);
    const int own_row = int(threadIdx.x % LANES_PER_TARGET);
    scalar total = 0;

    UNROLL
    for (int row = 0; row < ROWS; row++) {
        const scalar of_row = sum_over_lanes(sum[row]);

        total = row == own_row ? of_row : total;
    }

    const bool wanted = own_row < ROWS && slot < cluster.end;
    const int64_t place = int64_t(own_row) * job.targets.count + slot;

    if (COUNTED) {
        const float counts = float(total * scalar(NEAR_COUNTS));

        watch(job, reactions + fabsf(counts));
        add_counts(rows.of[0] + place, counts, wanted);
    } else if (wanted) {
        static_cast<double *>(job.sums)[place] += total;
    }
}

// In a short sum, the many small steps of the mesh beside it set the pace, and
// each would have to wait for blocks of this one to leave. Fewer blocks that
// stay for longer always leave them room.
int64_t near_blocks(const backend *on, const near_job &job)
{
    const int64_t groups = divide_up(job.targets.count, CLUSTER);
    const int64_t staying =
        int64_t(STAYING_BLOCKS) * state_of(on)->multiprocessors;

    return job.counted && groups <= MOST_TURNS * staying
               ? smaller(groups, staying)
               : groups;
}

} // namespace
