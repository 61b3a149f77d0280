/* How 1/r is split between the pairs and the waves: each charge is screened by
 * a cloud whose transform is S. Lengths are in units of the cutoff, and x is a
 * wave number. doc/bulk.md has the formulas. */
#ifndef SVANTE_COULOMB_SPLITTING_H
#define SVANTE_COULOMB_SPLITTING_H

#include "pairs/near.h"

#define MAX_DEGREE 28

/* Beyond alpha r = 6, erfc is lost in the rounding of a double. */
#define MAX_SHARPNESS 6.0

struct splitting {
    double sharpness; /* of a Gaussian, alpha times the cutoff; else 0 */
    /* The cloud of a polynomial force ends at the cutoff. Its S is the sum of
     * series[n] j_2n+1(x) / x. */
    int degree;
    double series[MAX_DEGREE + 1];
};

/* S for the device: a polynomial on each unit interval, unless a Gaussian. */
#define SCREENING_TERMS 12
#define MAX_SCREENING_INTERVALS 320

struct screening {
    double decay; /* of a Gaussian, exp(-decay x^2); else 0 */
    int32_t intervals;
    const double *table; /* [interval][power of the offset from its middle] */
};

/* S at x^2, and its derivative by x^2. */
SHARED double screening_at(const struct screening *screening, double x_sq,
                           double *slope)
{
    if (screening->decay > 0.0) {
        const double value = exp(-screening->decay * x_sq);

        *slope = -screening->decay * value;
        return value;
    }

    const double x = sqrt(x_sq), offset = x - floor(x) - 0.5;
    double value = 0.0;

    *slope = 0.0;
    if (!(x < screening->intervals))
        return 0.0;

    const double *term = screening->table + (ptrdiff_t)x * SCREENING_TERMS;

    UNROLL
    for (int n = SCREENING_TERMS - 1; n >= 0; n--) {
        *slope = *slope * offset + value;
        value = value * offset + term[n];
    }
    *slope /= 2 * x;
    return value;
}

/* The Gaussian's share of the potential, and of the field over the separation.
 */
SHARED void gaussian_part(double sharpness, double u_sq, double *potential,
                          double *strength)
{
    const double z = square(sharpness) * u_sq;
    const double peak = M_2_SQRTPI * sharpness * exp(-z);
    double term = 2.0 / 3, sum = 0.0;

    if (z > 1.0) {
        *potential = erf(sqrt(z)) / sqrt(u_sq);
        *strength = (*potential - peak) / u_sq;
        return;
    }
    UNROLL
    for (int k = 0; k < 20; k++) {
        sum += term;
        term *= z * (2.0 / (2 * k + 5));
    }
    *strength = peak * square(sharpness) * sum;
    *potential = peak * (1 + z * sum);
}

#ifndef __CUDACC__
/* j_2n+1(x) / x for n up to the degree. */
void screening_basis(double x, int degree, double *basis);

double screening_exact(const struct splitting *splitting, double x);

/* Minus the coefficient of x^2 in S, which sets the term of the background. */
double screening_spread(const struct splitting *splitting);

/* Puts the table, if any, in memory of the back end. It reaches x if it can. */
svante_status screening_upload(struct backend *backend,
                               const struct splitting *splitting, double x,
                               struct buffer *memory,
                               struct screening *screening);

void tabulate_law(const struct splitting *splitting, bool wide,
                  struct pair_law *law);
#endif

#endif
