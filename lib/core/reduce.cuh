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

#pragma unroll 1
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
template <class T> struct GridReduction {
    static constexpr int MAX_BLOCKS = 256;
    unsigned arrived;
    T of_block[MAX_BLOCKS];
};

// Merges the values of all threads. Returns true in the one that gets the
// total.
template <int THREADS, class T, class Merge>
__device__ bool grid_reduce(T &value, const T &neutral, Merge merge,
                            GridReduction<T> *scratch)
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

// Reserves memory that has to start as zeros, and that its user leaves so.
inline svante_status reserve_zeroed(backend *on, buffer *memory, size_t bytes)
{
    if (bytes <= memory->bytes)
        return SVANTE_OK;
    TRY(buffer_reserve(on, memory, bytes));
    return on->ops->zero(on, memory->data, memory->bytes);
}
