/* The CPU's loop over the pairs of two tiles. allpairs_loops.h has the text,
 * which is compiled for each precision and instruction set. */
#ifndef SVANTE_COULOMB_ALLPAIRS_KERNEL_H
#define SVANTE_COULOMB_ALLPAIRS_KERNEL_H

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

typedef void tile_kernel(const struct tile_pair *pair);

tile_kernel sum_tiles_32_scalar, sum_tiles_64_scalar;
tile_kernel sum_tiles_32_baseline, sum_tiles_64_baseline;
tile_kernel sum_tiles_32_avx2, sum_tiles_64_avx2;
tile_kernel sum_tiles_32_avx512, sum_tiles_64_avx512;

/* The worst clash between a tile and a strip, merged into the findings. */
void search_clashes(const struct tile_pair *pair, int64_t strip);

#endif
