/* The Green function of a cell with open axes. The true one is cut off at the
 * faces of the cell, which leaves it periodic, and unchanged between any two
 * points of the hull. Its transform is 4 pi / k^2 times a factor for each wave.
 *
 * A slab's has a closed form. Otherwise 1/r is a sum of Gaussians, each of
 * which is cut off axis by axis. doc/open.md has the formulas. */
#ifndef SVANTE_COULOMB_TRUNCATION_H
#define SVANTE_COULOMB_TRUNCATION_H

#include "core/backend.h"
#include "particles/lattice_math.h"

/* exp(-x) is lost in a double beyond this. */
#define NEGLIGIBLE_EXPONENT 38.0

/* All zeros is that of a cell in bulk. */
struct truncation {
    int32_t open, nodes;
    double half_length; /* of a slab's cell */
    /* For each node: its weight, and its Gaussian exp(-k^2 time). */
    const double *weight, *time;
    const double *along[3]; /* [wave number][node] */
};

struct truncation_factor {
    double value;
    double slope; /* in a slab, by the square of the periodic part of k */
};

/* For a wave other than 0, by its numbers and its vector in the frame. */
SHARED struct truncation_factor
truncation_at(const struct truncation *truncation, const int32_t number[3],
              const double k[3])
{
    struct truncation_factor factor = {1.0, 0.0};

    if (truncation->open == 1) {
        const double periodic = sqrt(square(k[1]) + square(k[2]));
        const double exponent = -periodic * truncation->half_length;
        const double sign = number[0] % 2 ? -1.0 : 1.0;

        factor.value = number[0] % 2 ? 1 + exp(exponent) : -expm1(exponent);
        if (periodic > 0.0)
            factor.slope =
                sign * truncation->half_length * exp(exponent) / (2 * periodic);
    } else if (truncation->open > 1) {
        const double k_sq = dot3(k, k), *row[3];
        double sum = 0.0;

        for (int i = 0; i < 3; i++)
            row[i] = truncation->along[i] +
                     (ptrdiff_t)truncation->nodes *
                         (number[i] < 0 ? -number[i] : number[i]);
        for (int32_t n = 0; n < truncation->nodes; n++) {
            const double exponent = k_sq * truncation->time[n];

            sum += truncation->weight[n] *
                   (row[0][n] * row[1][n] * row[2][n] -
                    (exponent < NEGLIGIBLE_EXPONENT ? exp(-exponent) : 0.0));
        }
        factor.value += k_sq * sum;
    }
    return factor;
}

#ifndef __CUDACC__
/* Makes the tables for wave numbers up to these, in the back end's memory. */
svante_status truncation_upload(struct backend *backend,
                                const struct lattice *lattice,
                                const int32_t highest[3], bool wide,
                                struct buffer *memory,
                                struct truncation *truncation);

/* The mean of the Green function over a cell with open axes, which is what the
 * wave 0 adds. The constant of a slab and of a wire is set here. */
double truncated_mean(const struct lattice *lattice);
#endif

#endif
