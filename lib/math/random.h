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

#endif
