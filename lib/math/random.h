/* A small seeded generator: SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef SVANTE_MATH_RANDOM_H
#define SVANTE_MATH_RANDOM_H

#include "core/portable.h"

SHARED uint64_t random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* In [0, 1). */
SHARED double random_uniform(uint64_t *state)
{
    return (double)(random_bits(state) >> 11) * 0x1p-53;
}

SHARED int64_t random_below(uint64_t *state, int64_t end)
{
    return (int64_t)(random_bits(state) % (uint64_t)end);
}

/* The state for one draw among many, which its keys name whatever the order. */
SHARED uint64_t random_keyed(uint64_t state, uint64_t key)
{
    state = random_bits(&state) ^ key;
    return random_bits(&state);
}

/* Two independent normal variates (Box and Muller). */
SHARED void random_normals(uint64_t *state, double normal[2])
{
    const double radius = sqrt(-2 * log(1 - random_uniform(state)));
    const double angle = 2 * M_PI * random_uniform(state);

    normal[0] = radius * cos(angle);
    normal[1] = radius * sin(angle);
}

/* The sum of so many squared normal variates, from a gamma variate (Marsaglia
 * and Tsang, ACM Trans. Math. Softw. 26, 363 (2000)). */
SHARED double random_chi_squared(uint64_t *state, int64_t terms)
{
    const double shape = (double)terms / 2 - 1.0 / 3;
    double normal[2];

    while (terms > 0) {
        random_normals(state, normal);
        if (terms == 1)
            return square(normal[0]);

        const double root = 1 + normal[0] / sqrt(9 * shape);
        const double cube = root * root * root;

        if (cube > 0.0 &&
            log(1 - random_uniform(state)) <
                square(normal[0]) / 2 + shape * (1 - cube + log(cube)))
            return 2 * shape * cube;
    }
    return 0.0;
}

#endif
