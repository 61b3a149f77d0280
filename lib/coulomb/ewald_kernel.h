/* The CPU's loops over waves; ewald_loops.c has the text. */
#ifndef SVANTE_COULOMB_EWALD_KERNEL_H
#define SVANTE_COULOMB_EWALD_KERNEL_H

#include "core/kernels.h"
#include "coulomb/ewald.h"

/* Some atoms of either precision. */
struct atom_range {
    const void *atoms;
    bool wide;
    int64_t first, end;
    const void *moments; /* as in struct sorted */
};

struct ewald_kernels {
    /* Fills so many blocks from the first segment on, and adds their virial. */
    void (*fill_blocks)(const struct wave_set *set, struct atom_range sources,
                        int32_t first, int32_t count, struct wave_block *blocks,
                        double *virial);
    /* Adds to [target][4], as ewald_job.to but in doubles from the first on.
     * With moments, likewise to pull. */
    void (*probe_blocks)(const struct wave_set *set, struct atom_range targets,
                         const struct wave_block *blocks, int32_t count,
                         double *to, double *pull);
};

DECLARE_KERNELS(ewald_kernels, 64);

#endif
