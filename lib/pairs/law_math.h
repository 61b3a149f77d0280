/* The pair law over the type real; near.h describes it. */
#ifndef SVANTE_PAIRS_LAW_MATH_H
#define SVANTE_PAIRS_LAW_MATH_H

#include "pairs/near.h"
#include "pairs/virial_math.h"

/* A pair_law in the precision of the kernel. */
struct law {
    int terms;
    scalar force[MAX_LAW_TERMS], potential[MAX_LAW_TERMS + 1];
    scalar vanishing[MAX_VANISHING_TERMS];
};

SHARED void round_law(struct law *law, const struct pair_law *exact)
{
    law->terms = exact->terms;
    for (int n = 0; n < MAX_LAW_TERMS; n++)
        law->force[n] = (scalar)exact->force[n];
    for (int n = 0; n <= MAX_LAW_TERMS; n++)
        law->potential[n] = (scalar)exact->potential[n];
    for (int n = 0; n < MAX_VANISHING_TERMS; n++)
        law->vanishing[n] = (scalar)exact->vanishing[n];
}

struct pair_terms {
    real strength; /* times the separation gives the field */
    real potential;
};

/* count is at least the law's number of terms. Unless touching pairs are
 * spared, they give infinite terms. */
HOT struct pair_terms pair_terms_at(const struct law *law, int count, real u_sq,
                                    bool potentials, bool spare_touching)
{
    const real zero = splat((scalar)0), one = splat((scalar)1);
    const real x = u_sq * (scalar)-2 + (scalar)1;
    real inverse = real_rsqrt(u_sq);
    real force = splat(law->force[count - 1]);
    real potential = splat(law->potential[count]);
    struct pair_terms terms;

    if (spare_touching)
        inverse = if_less(zero, u_sq, inverse, zero);
    UNROLL_ON_CPU
    for (int n = count - 2; n >= 0; n--) {
        force = force * x + law->force[n];
        if (potentials)
            potential = potential * x + law->potential[n + 1];
    }
    potential = potential * x + law->potential[0];
    terms.strength =
        if_less(u_sq, one, inverse * inverse * inverse - force, zero);
    terms.potential = if_less(u_sq, one, inverse - potential, zero);
    return terms;
}

#endif
