/* Fits the tables of MMM1D, in units of the period. */
#ifndef SVANTE_COULOMB_MMM1D_FIT_H
#define SVANTE_COULOMB_MMM1D_FIT_H

#include "coulomb/mmm1d_tables.h"
#include "math/chebyshev.h"

/* Everything that the tables depend on. */
struct mmm1d_recipe {
    double switch_radius;
    double error;      /* to aim for, in the force between unit charges */
    double near_error; /* if larger: for the near fit, which is then audited */
    int bessel_cutoff;
    bool wide;
};

enum {
    NEAR_MAX_COLUMNS = 16,
    NEAR_CAPACITY = 2 * NEAR_MAX_ROWS * NEAR_MAX_COLUMNS * NEAR_STRIDE,
    FAR_TERM_CAPACITY = 2 * (CHEBYSHEV_MAX_NODES + 1)
};

/* Each fills in its part of the tables, except the pointers, and returns the
 * number of coefficients that it wrote. */
int fit_near(const struct mmm1d_recipe *recipe, struct mmm1d_tables *tables,
             double *coefficients, int *audit_at);
int fit_far(const struct mmm1d_recipe *recipe, struct mmm1d_tables *tables,
            double *coefficients, int *lengths, float *reach_sq);

/* Tables with the memory that they point to. All zeros to begin with. */
struct fitted_tables {
    struct mmm1d_recipe recipe;
    struct mmm1d_tables tables;
    struct buffer memory;
};

/* Does nothing if they already follow the recipe. */
svante_status refit_tables(struct backend *backend,
                           struct fitted_tables *fitted,
                           const struct mmm1d_recipe *recipe);

#endif
