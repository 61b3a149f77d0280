/* The CPU's loop over targets. near_loops.h has the text. */
#ifndef SVANTE_PAIRS_NEAR_KERNEL_H
#define SVANTE_PAIRS_NEAR_KERNEL_H

#include "core/kernels.h"
#include "pairs/near.h"

struct near_kernels {
    /* first is a multiple of CLUSTER. */
    void (*sum_targets)(const struct near_job *job, const struct pair_law *law,
                        int32_t first, int32_t end);
};

DECLARE_KERNELS(near_kernels, 32);
DECLARE_KERNELS(near_kernels, 64);

#endif
