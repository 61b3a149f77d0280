/* The forces of the walls and the field on one particle. */
#ifndef SVANTE_DYNAMICS_EXTERNAL_MATH_H
#define SVANTE_DYNAMICS_EXTERNAL_MATH_H

#include "dynamics/external.h"

/* The part of a vector that can change the distance from a wall. */
SHARED void across_wall(const struct wall *wall, const double vector[3],
                        double across[3])
{
    const double along = dot3(vector, wall->direction);

    UNROLL
    for (int k = 0; k < 3; k++)
        across[k] = wall->shape == SVANTE_WALL_PLANE
                        ? along * wall->direction[k]
                        : vector[k] - along * wall->direction[k];
}

/* The distance from a wall, negative beyond it. inward is its gradient, which
 * is zero on an axis or at a centre. */
SHARED double wall_gap(const struct wall *wall, const double position[3],
                       double inward[3])
{
    double offset[3], across[3];

    UNROLL
    for (int k = 0; k < 3; k++) {
        offset[k] = position[k] - wall->point[k];
        inward[k] = wall->direction[k];
    }
    if (wall->shape == SVANTE_WALL_PLANE)
        return dot3(offset, inward);
    across_wall(wall, offset, across);

    const double distance = sqrt(dot3(across, across));

    UNROLL
    for (int k = 0; k < 3; k++)
        inward[k] = distance > 0.0 ? -across[k] / distance : 0.0;
    return wall->radius - distance;
}

/* The virial is taken from the nearest point of the wall, and so does not
 * depend on the origin. */
HOT void push_from_wall(const struct external_job *job, const struct wall *wall,
                        int64_t i, double force[3], double sums[TERM_SUMS])
{
    double inward[3], strength = 0.0;
    const double gap = wall_gap(wall, job->position + 3 * i, inward);

    if (gap <= 0.0)
        fail_run(&job->stage, FAILURE_WALL, (int32_t)i, (int32_t)i, -gap);
    if (!(gap > 0.0 && gap < WCA_REACH * wall->sigma))
        return;
    sums[SYMMETRIC + ENERGY_WALLS - ENERGY_PAIRS] +=
        lennard_jones(wall->epsilon, wall->sigma, square(gap), &strength) +
        wall->epsilon;
    add_dyad(sums, strength * square(gap), inward);
    UNROLL
    for (int k = 0; k < 3; k++)
        force[k] += strength * gap * inward[k];
}

/* The field has no energy here: each move books its work. */
HOT void sum_external(const struct external_job *job, int64_t i,
                      double sums[TERM_SUMS])
{
    const struct externals *around = &job->around;
    const double charge = job->charge ? job->charge[i] : 0.0;
    double force[3] = {charge * around->field[0], charge * around->field[1],
                       charge * around->field[2]};

    for (int n = 0; n < around->walls && job->mass[i] > 0.0; n++)
        push_from_wall(job, around->wall + n, i, force, sums);
    UNROLL
    for (int k = 0; k < 3; k++)
        if (job->force)
            job->force[3 * i + k] += force[k];
}

#endif
