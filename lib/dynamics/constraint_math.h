/* Corrections of step vectors, along the bonds as they lie before the step. */
#ifndef SVANTE_DYNAMICS_CONSTRAINT_MATH_H
#define SVANTE_DYNAMICS_CONSTRAINT_MATH_H

#include "dynamics/leapfrog.h"

/* A straight chain of n links takes about 2 n^2. */
#define MOST_SWEEPS 20000

/* A link that has turned further than this cosine cannot be pulled back. */
#define LEAST_ALIGNMENT 1e-3

HOT void normalise(double v[3])
{
    const double factor = inverse_root(dot3(v, v));

    UNROLL
    for (int k = 0; k < 3; k++)
        v[k] *= factor;
}

/* The ideal triangle, tilted to the heights that the corners have reached over
 * the old plane. Gives x and y of each corner. */
HOT void tilt_water(const struct water_shape *shape, const double height[3],
                    double x[3], double y[3])
{
    const double sin_pitch = height[0] / shape->apex;
    const double cos_pitch = sqrt(1 - square(sin_pitch));
    const double sin_roll =
        (height[1] - height[2]) / (2 * shape->half_width * cos_pitch);
    const double lean = shape->half_width * sin_roll * sin_pitch;

    x[0] = 0.0;
    x[2] = shape->half_width * sqrt(1 - square(sin_roll));
    x[1] = -x[2];
    y[0] = shape->apex * cos_pitch;
    y[1] = -shape->base * cos_pitch - lean;
    y[2] = -shape->base * cos_pitch + lean;
}

/* SETTLE (Miyamoto and Kollman, J. Comput. Chem. 13, 952 (1992)). Forces along
 * the old bonds keep the centre of mass, the heights over the old plane and the
 * angular momentum about its normal. arm has the corners as seen from the apex.
 * Returns false, and leaves NaN, if no triangle fits. */
HOT bool settle(const struct water_shape *shape, double arm[3][3],
                double d[3][3])
{
    double centre[3], reached[3][3], axis[3][3], height[3], x[3], y[3];

    UNROLL
    for (int k = 0; k < 3; k++) {
        centre[k] =
            d[0][k] + shape->side_share * (arm[1][k] + d[1][k] + arm[2][k] +
                                           d[2][k] - 2 * d[0][k]);
        UNROLL
        for (int n = 0; n < 3; n++)
            reached[n][k] = arm[n][k] + d[n][k] - centre[k];
    }
    cross3(arm[1], arm[2], axis[2]);
    cross3(reached[0], axis[2], axis[0]);
    normalise(axis[2]);
    normalise(axis[0]);
    cross3(axis[2], axis[0], axis[1]);
    UNROLL
    for (int n = 0; n < 3; n++)
        height[n] = dot3(reached[n], axis[2]);
    tilt_water(shape, height, x, y);

    /* The turn about the normal solves along sin + across cos = wanted. */
    double along = 0.0, across = 0.0, wanted = 0.0;

    UNROLL
    for (int n = 1; n < 3; n++) {
        const double old_x = dot3(arm[n], axis[0]),
                     old_y = dot3(arm[n], axis[1]);

        along += old_x * x[n] + old_y * y[n];
        across += old_x * y[n] - old_y * x[n];
        wanted += old_x * dot3(reached[n], axis[1]) -
                  old_y * dot3(reached[n], axis[0]);
    }

    const double norm_sq = square(along) + square(across),
                 per_norm_sq = 1 / norm_sq;
    const double rest = sqrt(norm_sq - square(wanted));
    const double sine = (along * wanted - across * rest) * per_norm_sq,
                 cosine = (across * wanted + along * rest) * per_norm_sq;

    UNROLL
    for (int n = 0; n < 3; n++) {
        const double turned_x = x[n] * cosine - y[n] * sine,
                     turned_y = x[n] * sine + y[n] * cosine;

        UNROLL
        for (int k = 0; k < 3; k++)
            d[n][k] = centre[k] - arm[n][k] + turned_x * axis[0][k] +
                      turned_y * axis[1][k] + height[n] * axis[2][k];
    }
    return fabs(sine) <= 2.0;
}

HOT void begin_link(const struct leapfrog_job *job, int32_t index)
{
    const struct link link = job->links.link[index];
    struct pull pull = {{0.0, 0.0, 0.0}, 0.0};

    separation(&job->stage.periods, job->stage.books->scale,
               job->position + 3 * (int64_t)link.atom[0],
               job->position + 3 * (int64_t)link.atom[1], pull.along);
    job->links.pull[index] = pull;
}

/* One correction of SHAKE (Ryckaert, Ciccotti and Berendsen, J. Comput. Phys.
 * 23, 327 (1977)). Returns whether it made one; on the last sweep, needing one
 * is a failure. */
HOT bool shake_link(const struct leapfrog_job *job, int32_t index, bool last)
{
    const struct link link = job->links.link[index];
    struct pull *pull = job->links.pull + index;
    double *a = job->step + 3 * (int64_t)link.atom[0],
           *b = job->step + 3 * (int64_t)link.atom[1];
    const double along[3] = {pull->along[0], pull->along[1], pull->along[2]};
    const double reached[3] = {along[0] + a[0] - b[0], along[1] + a[1] - b[1],
                               along[2] + a[2] - b[2]};
    const double miss = link.length_sq - dot3(reached, reached);
    const double alignment = dot3(reached, along);

    if (fabs(miss) <= 2 * job->links.tolerance * link.length_sq)
        return false;
    if (last || !(alignment > LEAST_ALIGNMENT * link.length_sq)) {
        fail_run(&job->stage, FAILURE_LINK, index, link.atom[0],
                 fabs(miss) / link.length_sq);
        return false;
    }

    const double mass_a = job->mass[link.atom[0]],
                 mass_b = job->mass[link.atom[1]];
    const double share = miss / (2 * alignment * (mass_a + mass_b));

    UNROLL
    for (int k = 0; k < 3; k++) {
        a[k] += share * mass_b * along[k];
        b[k] -= share * mass_a * along[k];
    }
    pull->strength += share * mass_a * mass_b;
    return true;
}

#endif
