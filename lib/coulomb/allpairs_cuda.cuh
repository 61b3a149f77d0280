// The launch of the GPU's pair loops, which have a file for each precision.
#pragma once

#include "core/cuda.cuh"
#include "coulomb/encounter_math.h"
#include "math/fixed_sum.cuh"

constexpr int PAIR_WARPS = 4;

// A warp holds one tile of targets, and takes one of the equal parts into which
// that tile's strips are cut.
struct PairJob {
    pair_input input;
    mmm1d_tables tables;
    int target_tiles, parts, strips_per_part;
    FixedSums sums;
    tally *tallies; // one for each block
    audit *audits;  // one for each audited target
    unsigned long long *clash;
    const int *skip;

    __host__ __device__ int64_t blocks() const
    {
        return divide_up(int64_t(target_tiles) * parts, PAIR_WARPS);
    }
};

template <class scalar>
svante_status launch_pairs(backend *on, const PairJob &job, bool potentials);
