/* Lennard-Jones over the type real; lj.h describes the values. */
#ifndef SVANTE_DYNAMICS_LJ_MATH_H
#define SVANTE_DYNAMICS_LJ_MATH_H

#include "dynamics/lj.h"
#include "pairs/virial_math.h"

/* A squared distance beyond any cutoff. */
#define OUT_OF_REACH ((scalar)1e6)

struct lj_terms {
    real strength; /* times the separation gives the force */
    real energy;
};

HOT struct lj_terms lj_terms_at(const real value[LJ_VALUES], real u_sq)
{
    const real zero = splat((scalar)0), second = real_reciprocal(u_sq);
    const real sixth = second * second * second;
    struct lj_terms terms;

    terms.strength = if_less(
        u_sq, value[LJ_CUTOFF_SQ],
        (value[LJ_REPULSION] * sixth - value[LJ_ATTRACTION]) * (sixth * second),
        zero);
    terms.energy = if_less(
        u_sq, value[LJ_CUTOFF_SQ],
        (value[LJ_REPULSION] * sixth * (scalar)0.5 - value[LJ_ATTRACTION]) *
                (sixth * (scalar)(1.0 / 6)) -
            value[LJ_SHIFT],
        zero);
    return terms;
}

#endif
