/* The forces of one bonded term. leg[n] runs from corner n to corner n + 1, and
 * each function gives pull[n], minus the energy's gradient in that leg. */
#ifndef SVANTE_DYNAMICS_BONDED_MATH_H
#define SVANTE_DYNAMICS_BONDED_MATH_H

#include "dynamics/bonded.h"

HOT double pair_energy(const struct bonded_term *term, double r_sq,
                       double *strength)
{
    const double *p = term->parameter;
    double energy = 0.0;

    *strength = 0.0;
    if (term->form == SVANTE_HARMONIC_BOND) {
        const double r = sqrt(r_sq);

        *strength = r > 0.0 ? -2 * p[0] * (r - p[1]) / r : 0.0;
        return p[0] * square(r - p[1]);
    }
    if (term->form == SCALED_PAIR)
        return r_sq < square(p[2])
                   ? lennard_jones(p[0], p[1], r_sq, strength) - p[3]
                   : 0.0;

    const double slack = 1 - r_sq / square(p[1]);

    if (p[2] > 0.0 && r_sq < square(WCA_REACH * p[3]))
        energy = lennard_jones(p[2], p[3], r_sq, strength) + p[2];
    *strength -= p[0] / slack;
    return energy - p[0] * square(p[1]) * log(slack) / 2;
}

/* Cross products keep their digits where the angle is nearly straight. */
HOT double angle_energy(const double *p, double leg[3][3], double pull[3][3])
{
    double normal[3];

    cross3(leg[0], leg[1], normal);

    const double area = sqrt(dot3(normal, normal));
    const double bend = atan2(area, -dot3(leg[0], leg[1])) - p[1];
    const double torque = area > 0.0 ? 2 * p[0] * bend / area : 0.0;

    cross3(leg[0], normal, pull[0]);
    cross3(normal, leg[1], pull[1]);
    UNROLL
    for (int n = 0; n < 2; n++) {
        const double factor = area > 0.0 ? torque / dot3(leg[n], leg[n]) : 0.0;

        UNROLL
        for (int k = 0; k < 3; k++)
            pull[n][k] *= factor;
    }
    return p[0] * square(bend);
}

/* Trans is 180 degrees. The gradient is that of Blondel and Karplus, J. Comput.
 * Chem. 17, 1132 (1996); three corners in a line have none. */
HOT double dihedral_energy(const double *p, double leg[3][3], double pull[3][3])
{
    const double axis_sq = dot3(leg[1], leg[1]), axis = sqrt(axis_sq);
    double near[3], far[3];

    cross3(leg[0], leg[1], near);
    cross3(leg[1], leg[2], far);

    const double angle =
        p[2] * atan2(axis * dot3(leg[0], far), dot3(near, far));
    const double near_sq = dot3(near, near), far_sq = dot3(far, far);

    if (near_sq > 0.0 && far_sq > 0.0) {
        const double torque = p[0] * p[1] * p[2] * sin(angle) * axis;

        UNROLL
        for (int k = 0; k < 3; k++) {
            pull[0][k] = torque * near[k] / near_sq;
            pull[2][k] = torque * far[k] / far_sq;
            pull[1][k] = -(dot3(leg[0], leg[1]) * pull[0][k] +
                           dot3(leg[2], leg[1]) * pull[2][k]) /
                         axis_sq;
        }
    }
    return p[0] * (1 + p[1] * cos(angle));
}

HOT enum energy energy_kind(int form)
{
    return form == SCALED_PAIR                ? ENERGY_PAIRS
           : form == SVANTE_HARMONIC_ANGLE    ? ENERGY_ANGLES
           : form == SVANTE_HARMONIC_DIHEDRAL ? ENERGY_DIHEDRALS
                                              : ENERGY_BONDS;
}

HOT void sum_term(const struct bonded_job *job, int64_t index,
                  double sums[TERM_SUMS])
{
    const struct bonded_term term = job->term[index];
    const int corners = corners_of(term.form);
    double leg[3][3] = ALL_ZERO, pull[3][3] = ALL_ZERO, energy = 0.0;

    UNROLL
    for (int n = 0; n < 3; n++)
        if (n + 1 < corners)
            separation(&job->stage.periods, job->stage.books->scale,
                       job->position + 3 * (int64_t)term.atom[n + 1],
                       job->position + 3 * (int64_t)term.atom[n], leg[n]);
    if (corners == 2) {
        const double r_sq = dot3(leg[0], leg[0]);
        double strength = 0.0;

        if (term.form == SVANTE_FENE_BOND &&
            !(r_sq < square(term.parameter[1])))
            fail_run(&job->stage, FAILURE_BOND, (int32_t)index, term.atom[0],
                     r_sq / square(term.parameter[1]));
        energy = pair_energy(&term, r_sq, &strength);
        UNROLL
        for (int k = 0; k < 3; k++)
            pull[0][k] = strength * leg[0][k];
    } else {
        energy = corners == 3 ? angle_energy(term.parameter, leg, pull)
                              : dihedral_energy(term.parameter, leg, pull);
    }
    UNROLL
    for (int n = 0; n < 4; n++) {
        UNROLL
        for (int k = 0; k < 3; k++)
            if (n < corners)
                job->corner_force[term.first_corner + n][k] =
                    (n > 0 ? pull[n - 1][k] : 0.0) - (n < 3 ? pull[n][k] : 0.0);
        if (n < 3 && job->energies)
            add_outer(sums, leg[n], pull[n]);
    }
    UNROLL
    for (int kind = ENERGY_PAIRS; kind < ENERGIES; kind++)
        if (job->energies && kind == (int)energy_kind(term.form))
            sums[SYMMETRIC + kind - ENERGY_PAIRS] += energy;
}

HOT void gather_corners(const struct bonded_job *job, int64_t i)
{
    const int32_t first = job->corner_start[i], end = job->corner_start[i + 1];
    double sum[3] = {0.0, 0.0, 0.0};

    for (int32_t n = first; n < end; n++) {
        const double *force = job->corner_force[job->corner_list[n]];

        UNROLL
        for (int k = 0; k < 3; k++)
            sum[k] += force[k];
    }
    for (int k = 0; k < 3 && first < end; k++)
        job->force[3 * i + k] += sum[k];
}

#endif
