/* multipole_math.h for one pair at a time, in double precision. */
#ifndef SVANTE_DIPOLAR_MULTIPOLE_H
#define SVANTE_DIPOLAR_MULTIPOLE_H

#include "dipolar/dipolar.h"

typedef double real, scalar;

#include "dipolar/multipole_math.h"

HOT struct multipole multipole_of(const double row[MOMENT_ROWS])
{
    const struct multipole moments = {{row[0], row[1], row[2]},
                                      row[CHARGE_ROW]};

    return moments;
}

HOT struct multipole given_multipole(const struct moments *given,
                                     const struct lattice *lattice,
                                     int64_t index)
{
    double row[MOMENT_ROWS];

    moments_of(given, lattice, index, row);
    return multipole_of(row);
}

HOT struct multipole sorted_multipole(const struct sorted *sorted, int64_t slot)
{
    double row[MOMENT_ROWS];

    load_rows(sorted->moments, sorted->wide, slot, row);
    return multipole_of(row);
}

/* Sets the rows of a sum with dipoles. */
HOT void pair_rows(const struct radial *radial, const double d[3],
                   const double own[3], const struct multipole *source,
                   double rows[DIPOLE_ROWS])
{
    const struct wanted_terms all = {true, true};
    struct effect effect = ALL_ZERO;

    add_effect(&effect, all, radial, d, own, source);
    UNROLL
    for (int a = 0; a < 3; a++) {
        rows[a] = effect.field[a];
        rows[PULL_ROW + a] = pull_of(&effect, own, a);
    }
    rows[POTENTIAL_ROW] = effect.potential;
}

/* Adds a share of a pair to the target's rows, and half of that to the virial.
 * Returns the square of that field. */
HOT double add_pair(double share, const struct radial *radial,
                    const double d[3], const struct multipole *target,
                    const struct multipole *source, double sum[DIPOLE_ROWS],
                    double virial[SYMMETRIC])
{
    double rows[DIPOLE_ROWS], half_force[3];

    pair_rows(radial, d, target->dipole, source, rows);
    UNROLL
    for (int row = 0; row < DIPOLE_ROWS; row++)
        sum[row] += share * rows[row];
    UNROLL
    for (int a = 0; a < 3; a++)
        half_force[a] =
            share / 2 * (target->charge * rows[a] + rows[PULL_ROW + a]);
    add_outer(virial, d, half_force);
    return square(share) * dot3(rows, rows);
}

#endif
