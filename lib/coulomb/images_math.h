/* A pair of a small structure with all its images, one pair a lane. */
#ifndef SVANTE_COULOMB_IMAGES_MATH_H
#define SVANTE_COULOMB_IMAGES_MATH_H

#include "coulomb/batch.h"
#include "pairs/law_math.h"

struct image_sums {
    real row[NEAR_ROWS]; /* for unit charges */
    real nearest_sq;
};

/* A fraction's images in order of their distance: on alternate sides. */
HOT real nth_image(real fraction, int n)
{
    const int periods = (n + 1) / 2;

    return fraction +
           with_sign(1.0, fraction) * (double)(n % 2 ? -periods : periods);
}

HOT void meet_image(const struct structure_plan *plan, const struct law *law,
                    const real along[3], real weight, bool nearest,
                    struct image_sums *sums, lane_sum virial[SYMMETRIC])
{
    const double(*edge)[3] = plan->lattice.edge;
    const real d[3] = {
        along[0] * edge[0][0], along[0] * edge[1][0] + along[1] * edge[1][1],
        along[0] * edge[2][0] + along[1] * edge[2][1] + along[2] * edge[2][2]};
    const real u_sq = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const struct pair_terms terms =
        pair_terms_at(law, law->terms, u_sq, true, true);

    if (nearest)
        sums->nearest_sq = u_sq;
    UNROLL
    for (int k = 0; k < 3; k++)
        sums->row[k] = sums->row[k] + terms.strength * d[k];
    sums->row[POTENTIAL_ROW] = sums->row[POTENTIAL_ROW] + terms.potential;
    add_pair_virial(virial, terms.strength * weight, d);
}

/* The fractions lie within 1/2. The virial takes each lane times its weight. */
HOT struct image_sums meet_images(const struct structure_plan *plan,
                                  const struct law *law, const real fraction[3],
                                  real weight, lane_sum virial[SYMMETRIC])
{
    struct image_sums sums = ALL_ZERO;

    NO_UNROLL
    for (int a = 0; a < plan->images[0]; a++) {
        NO_UNROLL
        for (int b = 0; b < plan->images[1]; b++) {
            NO_UNROLL
            for (int c = 0; c < plan->images[2]; c++) {
                const real along[3] = {nth_image(fraction[0], a),
                                       nth_image(fraction[1], b),
                                       nth_image(fraction[2], c)};

                meet_image(plan, law, along, weight, (a | b | c) == 0, &sums,
                           virial);
            }
        }
    }
    return sums;
}

#endif
