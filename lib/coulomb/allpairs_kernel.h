/* The CPU's loop over the pairs of two tiles. allpairs_loops.h has the text,
 * which is compiled for each precision and instruction set. */
#ifndef SVANTE_COULOMB_ALLPAIRS_KERNEL_H
#define SVANTE_COULOMB_ALLPAIRS_KERNEL_H

#include "core/kernels.h"
#include "coulomb/encounter_math.h"

/* What one thread gathers besides the sums. */
struct findings {
    struct tally tally;
    uint64_t clash;
};

struct tile_pair {
    const struct pair_input *input;
    const struct mmm1d_tables *tables;
    bool potentials;
    int64_t target, source;
    double *on_target, *on_source; /* SUM_ROWS rows each */
    struct findings *findings;
};

struct pair_kernels {
    void (*sum_tiles)(const struct tile_pair *pair);
    struct audit (*audit_target)(const struct pair_input *input,
                                 const struct mmm1d_tables *tables, int n);
};

DECLARE_KERNELS(pair_kernels, 32);
DECLARE_KERNELS(pair_kernels, 64);

/* Adds any clash between the target tile and a strip to the findings. */
void search_clashes(const struct tile_pair *pair, int64_t strip);

#endif
