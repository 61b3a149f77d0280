/* The fitted parts of MMM1D's pair formulas, in units of the period. */
#ifndef SVANTE_COULOMB_MMM1D_TABLES_H
#define SVANTE_COULOMB_MMM1D_TABLES_H

#include "core/backend.h"

enum {
    NEAR_MAX_ROWS = 28,
    /* Float polynomials of these total degrees have unrolled kernels. */
    MIN_UNROLLED_DEGREE = 2,
    MAX_UNROLLED_DEGREE = 6,
    MAX_UNROLLED_TERMS =
        (MAX_UNROLLED_DEGREE + 1) * (MAX_UNROLLED_DEGREE + 2) / 2,
    MAX_BESSEL_CUTOFF = 1024
};

#define FOR_EACH_UNROLLED_DEGREE(apply) \
    apply(2) apply(3) apply(4) apply(5) apply(6)

/* A pair's potential errs by at most this part of the bound on its force. */
#define POTENTIAL_ERROR_SHARE (1.0 / 6.0)

/* The coefficients of one term of the three near polynomials. */
enum {
    NEAR_RADIAL,
    NEAR_AXIAL,
    NEAR_POTENTIAL,
    NEAR_PARTS,
    NEAR_STRIDE = 4
};

/* The far table opens with the variable of its polynomials, a sum of these. */
enum {
    FAR_PER_RHO,
    FAR_PER_ROOT_RHO,
    FAR_CONSTANT,
    FAR_HEAD = 4
};

/* Coefficients are floats or doubles in the back end's memory, in the order in
 * which Horner's rule reads them. */
struct mmm1d_tables {
    double switch_radius;
    float switch_sq;
    double near_error, far_error; /* bounds on the force between unit charges */

    int unrolled_degree; /* or 0 */
    int near_rows;       /* powers of rho^2 */
    int near_length[NEAR_MAX_ROWS];
    const void *near;
    /* A copy, which a GPU kernel gets as constants. */
    float unrolled[MAX_UNROLLED_TERMS * NEAR_STRIDE]
        __attribute__((aligned(16)));

    /* What the near polynomials leave out, as Chebyshev coefficients from order
     * 0 up. No rows if the bound has to do. */
    int audit_rows;
    int audit_length[NEAR_MAX_ROWS];
    const void *audit;
    double unseen_error; /* bounds what even those leave out */

    int bessel_cutoff;
    const void *far; /* for each p: 1 / (2 pi p), 0, then pairs for K0 and K1 */
    const int *far_length;
    const float *far_reach_sq; /* beyond this rho^2, p and later terms go */
};

#endif
