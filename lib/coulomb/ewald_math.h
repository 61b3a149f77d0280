/* A segment of waves against atoms, one a lane of the type real. */
#ifndef SVANTE_COULOMB_EWALD_MATH_H
#define SVANTE_COULOMB_EWALD_MATH_H

#include "coulomb/ewald.h"

struct wave_atom {
    real fraction[3];  /* along the axes of the wave set */
    real cosine, sine; /* of the phase from one wave to the next */
    real charge;
};

struct phase {
    real cosine, sine;
};

HOT struct phase phase_of(real turns)
{
    const real whole = (turns + 0x1.8p52) - 0x1.8p52;
    struct phase phase;

    real_sincospi((turns - whole) * 2.0, &phase.sine, &phase.cosine);
    return phase;
}

HOT void finish_wave_atom(struct wave_atom *atom)
{
    const struct phase step = phase_of(atom->fraction[2]);

    atom->cosine = step.cosine;
    atom->sine = step.sine;
}

/* The present wave and the one before it. */
struct wave_walk {
    struct phase now, before;
    real twice_cosine;
};

HOT struct wave_walk start_walk(const struct wave_atom *atom,
                                const struct segment *segment, real size)
{
    const struct phase first =
        phase_of(atom->fraction[0] * (double)segment->first[0] +
                 atom->fraction[1] * (double)segment->first[1] +
                 atom->fraction[2] * (double)segment->first[2]);
    const real cosine = size * first.cosine, sine = size * first.sine;
    const struct wave_walk walk = {{cosine, sine},
                                   {cosine * atom->cosine + sine * atom->sine,
                                    sine * atom->cosine - cosine * atom->sine},
                                   atom->cosine + atom->cosine};

    return walk;
}

HOT void take_step(struct wave_walk *walk)
{
    const struct phase next = {
        walk->twice_cosine * walk->now.cosine - walk->before.cosine,
        walk->twice_cosine * walk->now.sine - walk->before.sine};

    walk->before = walk->now;
    walk->now = next;
}

HOT void add_to_factors(const struct wave_atom *atom,
                        const struct segment *segment, real factor[SEGMENT][2])
{
    struct wave_walk walk = start_walk(atom, segment, atom->charge);

    UNROLL
    for (int n = 0; n < SEGMENT; n++) {
        factor[n][0] += walk.now.cosine;
        factor[n][1] += walk.now.sine;
        take_step(&walk);
    }
}

/* The wave vector times a dipole, for a segment's first wave. */
HOT real first_tilt(const real moment[MOMENT_ROWS],
                    const struct segment *segment)
{
    return moment[0] * (double)segment->first[0] +
           moment[1] * (double)segment->first[1] +
           moment[2] * (double)segment->first[2];
}

HOT void add_moments_to_factors(const struct wave_atom *atom,
                                const real moment[MOMENT_ROWS],
                                const struct segment *segment,
                                real factor[SEGMENT][2])
{
    struct wave_walk walk = start_walk(atom, segment, splat(1.0));
    real tilt = first_tilt(moment, segment);

    UNROLL
    for (int n = 0; n < SEGMENT; n++) {
        factor[n][0] +=
            moment[CHARGE_ROW] * walk.now.cosine - tilt * walk.now.sine;
        factor[n][1] +=
            moment[CHARGE_ROW] * walk.now.sine + tilt * walk.now.cosine;
        tilt += moment[2];
        take_step(&walk);
    }
}

/* Adds a segment's terms, each times its wave numbers. */
HOT void add_by_numbers(const struct segment *segment, real total,
                        real running_totals, real sum[3])
{
    sum[0] += total * (double)segment->first[0];
    sum[1] += total * (double)segment->first[1];
    sum[2] +=
        total * (double)(segment->first[2] + segment->length) - running_totals;
}

/* Adds the gradient over 2 pi along the axes of the set, and then the value.
 * Unless moment is NULL, pull gets that gradient's derivative along the dipole.
 */
HOT void add_from_block(const struct wave_atom *atom, const real *moment,
                        const struct wave_block *block, real sum[4], real *pull)
{
    const struct segment segment = block->segment;
    struct wave_walk walk = start_walk(atom, &segment, splat(1.0));
    real slope = splat(0.0), slope_sum = slope, bend = slope, bend_sum = slope;
    real tilt = moment ? first_tilt(moment, &segment) : slope;

    for (int n = 0; n < segment.length; n++) {
        const double *factor = block->factor[n];

        sum[3] += walk.now.cosine * factor[0];
        sum[3] += walk.now.sine * factor[1];
        slope += walk.now.cosine * factor[1];
        slope -= walk.now.sine * factor[0];
        slope_sum += slope;
        if (moment) {
            bend -= tilt *
                    (walk.now.cosine * factor[0] + walk.now.sine * factor[1]);
            bend_sum += bend;
            tilt += moment[2];
        }
        take_step(&walk);
    }
    add_by_numbers(&segment, slope, slope_sum, sum);
    if (moment)
        add_by_numbers(&segment, bend, bend_sum, pull);
}

#endif
