/* The pairs of dipolar.h, over the type real. */
#ifndef SVANTE_DIPOLAR_PAIR_MATH_H
#define SVANTE_DIPOLAR_PAIR_MATH_H

#include "dipolar/multipole_math.h"

enum {
    TERMS = SCREENED_TERMS(REAL_BITS == 64)
};

/* A screened_law in the precision of the kernel. */
struct screen {
    scalar rate, slope, shift, term[TERMS];
    scalar decay;   /* of the Gaussian, as a power of 2 */
    scalar peak[3]; /* what that adds to each next order */
    scalar self[2]; /* minus the smooth part, at no distance */
};

SHARED struct screen screen_of(const struct screened_law *law)
{
    const double peak = M_2_SQRTPI * law->sharpness,
                 steeper = 2 * square(law->sharpness);
    struct screen screen = {(scalar)law->rate,
                            (scalar)law->slope,
                            (scalar)law->shift,
                            {0},
                            (scalar)(-M_LOG2E * square(law->sharpness)),
                            {(scalar)peak, (scalar)(peak * steeper),
                             (scalar)(peak * square(steeper))},
                            {(scalar)-peak, (scalar)(-peak * steeper / 3)}};

    for (int n = 0; n < TERMS; n++)
        screen.term[n] = (scalar)law->term[n];
    return screen;
}

/* 0 for a pair that touches. */
HOT real spared_inverse(real u_sq)
{
    const real zero = splat((scalar)0);

    return if_less(zero, u_sq, real_rsqrt(u_sq), zero);
}

/* A source on top of a target gives what cancels its waves there. */
HOT struct radial screened_at(const struct screen *screen, real u_sq)
{
    const real zero = splat((scalar)0), one = splat((scalar)1);
    const real inverse = spared_inverse(u_sq), inverse_sq = inverse * inverse;
    const real x =
        real_reciprocal(u_sq * inverse * screen->rate + one) * screen->slope +
        screen->shift;
    const real gauss =
        if_less(u_sq, one, real_exp2(u_sq * screen->decay), zero);
    real tail = splat(screen->term[TERMS - 1]);
    struct radial radial;

    UNROLL
    for (int n = TERMS - 2; n >= 0; n--)
        tail = tail * x + screen->term[n];
    radial.of_order[0] = gauss * tail * inverse;
    UNROLL
    for (int n = 1; n < 4; n++)
        radial.of_order[n] = (radial.of_order[n - 1] * (scalar)(2 * n - 1) +
                              gauss * screen->peak[n - 1]) *
                             inverse_sq;
    UNROLL
    for (int n = 0; n < 2; n++)
        radial.of_order[n] =
            if_less(zero, u_sq, radial.of_order[n], splat(screen->self[n]));
    return radial;
}

/* What a target has taken from some sources. */
struct intake {
    struct effect effect;
    real virial[SYMMETRIC]; /* d times the force, with its transpose */
};

HOT void take_in(struct intake *intake, struct wanted_terms wanted,
                 const struct radial *radial, const real d[3],
                 const struct multipole *target, const struct multipole *source)
{
    struct effect *sum = &intake->effect;

    if (!wanted.potentials) {
        add_effect(sum, wanted, radial, d, target->dipole, source);
        return;
    }

    struct effect one = ALL_ZERO;
    real force[3];

    add_effect(&one, wanted, radial, d, target->dipole, source);
    UNROLL
    for (int a = 0; a < 3; a++) {
        const real pull = pull_of(&one, target->dipole, a);

        force[a] = target->charge * one.field[a] + pull;
        sum->field[a] = sum->field[a] + one.field[a];
        sum->pull[a] = sum->pull[a] + pull;
    }
    sum->potential = sum->potential + one.potential;
    UNROLL
    for (int k = 0; k < SYMMETRIC; k++)
        intake->virial[k] =
            d[row_of(k)] * force[column_of(k)] +
            (d[column_of(k)] * force[row_of(k)] + intake->virial[k]);
}

/* One of DIRECT_SUMS: a row, or the target's half of its pairs' virial. */
HOT real intake_sum(const struct intake *intake, const struct multipole *target,
                    int n)
{
    if (n >= DIPOLE_ROWS)
        return intake->virial[n - DIPOLE_ROWS] * (scalar)0.25;
    if (n >= PULL_ROW)
        return pull_of(&intake->effect, target->dipole, n - PULL_ROW);
    return n == POTENTIAL_ROW ? intake->effect.potential
                              : intake->effect.field[n];
}

HOT struct multipole spread_over_lanes(const scalar row[MOMENT_ROWS])
{
    const struct multipole moments = {
        {splat(row[0]), splat(row[1]), splat(row[2])}, splat(row[CHARGE_ROW])};

    return moments;
}

/* The short way. With ties, half a period is still the opposite of its reverse.
 */
HOT scalar steps_apart(word_type a, word_type b, bool ties)
{
    return ties && a < b ? -(scalar)(signed_word)(b - a)
                         : (scalar)(signed_word)(a - b);
}

#endif
