// Reductions in a fixed order, so that they repeat bit for bit.
#pragma once

#include "core/cuda.cuh"

#include <string.h>

// Merges the values of a warp's lanes into lane 0.
template <class T, class Merge>
__device__ void warp_reduce(T &value, Merge merge)
{
    constexpr int WORDS = sizeof(T) / sizeof(int);
    static_assert(sizeof(T) == WORDS * sizeof(int), "shuffles move words");

#pragma unroll(WORDS <= 8 ? 5 : 1)
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        int words[WORDS];
        T other;

        memcpy(words, &value, sizeof value);
        for (int &word : words)
            word = __shfl_xor_sync(ALL_LANES, word, distance);
        memcpy(&other, words, sizeof other);
        merge(&value, &other);
    }
}

// Merges the values of a block's threads into thread 0.
template <int THREADS, class T, class Merge>
__device__ void block_reduce(T &value, Merge merge)
{
    __shared__ T of_warp[THREADS / WARP];

    warp_reduce(value, merge);
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    if (threadIdx.x == 0)
        for (int warp = 1; warp < THREADS / WARP; warp++)
            merge(&value, &of_warp[warp]);
}

// Scratch for grid_reduce. It starts as zeros, and is left ready for reuse.
template <class T, int BLOCKS = 256> struct GridReduction {
    static constexpr int MAX_BLOCKS = BLOCKS;
    unsigned arrived;
    T of_block[MAX_BLOCKS];
};

// Merges the values of all threads. Returns true in the one that gets the
// total.
template <int THREADS, class T, class Merge, int BLOCKS>
__device__ bool grid_reduce(T &value, const T &neutral, Merge merge,
                            GridReduction<T, BLOCKS> *scratch)
{
    __shared__ bool is_last;

    block_reduce<THREADS>(value, merge);
    if (threadIdx.x == 0) {
        scratch->of_block[blockIdx.x] = value;
        __threadfence();
        is_last = atomicInc(&scratch->arrived, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!is_last)
        return false;
    value = neutral;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
        merge(&value, &scratch->of_block[block]);
    block_reduce<THREADS>(value, merge);
    return threadIdx.x == 0;
}

// A few sums that are reduced together.
template <int WIDTH> struct Sums {
    double value[WIDTH];
};

struct AddSums {
    template <int WIDTH>
    __device__ void operator()(Sums<WIDTH> *into,
                               const Sums<WIDTH> *other) const
    {
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            into->value[k] += other->value[k];
    }
};

constexpr int SUM_THREADS = 256;

// Adds up the sums of all threads, in blocks of SUM_THREADS.
template <int WIDTH> __device__ bool grid_sum(Sums<WIDTH> &sums, void *scratch)
{
    using Scratch = GridReduction<Sums<WIDTH>, MAX_SUM_BLOCKS>;
    static_assert(sizeof(Scratch) <= SUM_SCRATCH_BYTES, "too many sums");

    return grid_reduce<SUM_THREADS>(sums, Sums<WIDTH>{}, AddSums{},
                                    static_cast<Scratch *>(scratch));
}

inline int64_t sum_blocks(int64_t items)
{
    return larger(1, smaller(divide_up(items, SUM_THREADS), MAX_SUM_BLOCKS));
}

__device__ inline int64_t thread_count()
{
    return int64_t(gridDim.x) * blockDim.x;
}

// The sum over the lanes of a warp, in all of them.
template <class T> __device__ T warp_sum(T value)
{
    UNROLL
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

// The sum over this lane and all lower ones.
__device__ inline int running_sum(int value)
{
    UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const int lower = __shfl_up_sync(ALL_LANES, value, distance);

        if (int(threadIdx.x % WARP) >= distance)
            value += lower;
    }
    return value;
}
