/* The CPU's loop over a structure's pairs; batch_loops.c has the text. */
#ifndef SVANTE_COULOMB_BATCH_KERNEL_H
#define SVANTE_COULOMB_BATCH_KERNEL_H

#include "core/kernels.h"
#include "coulomb/batch.h"

struct batch_kernels {
    void (*sum_pairs)(const struct batch_job *job, int64_t structure);
};

DECLARE_KERNELS(batch_kernels, 64);

#endif
