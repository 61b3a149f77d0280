// What the two precisions of the short-range sum share on the GPU.
#pragma once

#include "core/cuda.cuh"
#include "pairs/near.h"

// That a multiprocessor can hold.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int MOST_BLOCKS = 32;
#else
constexpr int MOST_BLOCKS = 16;
#endif

svante_status sum_near_double(backend *on, const near_job &job,
                              const pair_law &law);

// Rare, and so kept out of the loop's registers.
static __noinline__ __device__ void
raise_clash(const near_job &job, int target_slot, int source_slot)
{
    if (const unsigned long long code =
            judge_touch(&job, target_slot, source_slot))
        atomicMax(&job.alarms->clash, code);
}
