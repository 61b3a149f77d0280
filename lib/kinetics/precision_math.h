/* A reactor's arithmetic, for any team. Derivatives have the type slope, which
 * mixed precision makes a float. */
#ifndef SVANTE_KINETICS_PRECISION_MATH_H
#define SVANTE_KINETICS_PRECISION_MATH_H

#include "kinetics/nasa_math.h"
#include "ode/pair_math.h"

/* Powers of two within this are normal numbers. */
#define WIDEST_POWER 1000.0

#ifdef __CUDACC__
/* A team's members may be at different reactions, so they cannot vote. */
#define any_here(where) (where)
#else
#define any_here(where) any_of(where)
#define LAYOUT(team) (*(const struct reactor_layout *)(team)->model)
#endif

/* To 2e-14, by an economised series. Without a library's branches for special
 * values, neighbouring calls overlap. */
HOT real power_of_two(real x)
{
    static const double c[] = {1.0000000000000135,     0.69314718055995,
                               0.240226506956403,      0.05550410866444768,
                               0.009618129193942167,   0.0013333558230170627,
                               0.00015403433746224196, 1.5252657257186041e-05,
                               1.3259646250270451e-06, 1.020869083593037e-07};
    const real shifted = x + 0x1.8p52, f = x - (shifted - 0x1.8p52), s = f * f;
    const real even = c[0] + s * (c[2] + s * (c[4] + s * (c[6] + s * c[8])));
    const real odd = c[1] + s * (c[3] + s * (c[5] + s * (c[7] + s * c[9])));

    return real_of(bits_of(even + f * odd) + (bits_of(shifted) << 52));
}

HOT real any_power_of_two(real x)
{
    const real power = power_of_two(
        choose(less(splat(WIDEST_POWER), x), splat(WIDEST_POWER), x));

    return choose(less(x, splat(-WIDEST_POWER)), splat(0), power);
}

/* What is not positive counts as tiny. */
HOT real floored_log2(real x)
{
    return LOG2_E * real_log(real_max(x, splat(1e-300)));
}

#ifdef MIXED_PRECISION
#include "kinetics/precision_mixed.cuh"
#else
typedef real slope;
typedef double slope_scalar;
typedef uint32_t sum_term;

#define TERM_UNIT(type) sizeof(type)
#define rate_power_of_two power_of_two
#define slope_power_of_two any_power_of_two
#define slope_log2 floored_log2
#define slope_inverse real_inverse
#define flip_slope flip_real
#define to_slope(value) (value)
#endif

/* By the top bit. */
HOT real flip_real(real value, uint32_t sign)
{
    return real_of(bits_of(value) ^ ((uint64_t)(sign & 0x80000000U) << 32));
}

#define TABLE(team, type, offset) ((const type *)((team)->tables + (offset)))
#define REALS(team, name) ((team)->model_memory + LAYOUT(team).name)
#define BORROWED(team) ((slope *)(team)->algebra)
#define JACOBIAN(team) ((slope *)(team)->jacobian)

/* The next of this member's words. */
HOT union word take_word(const union word **cursor)
{
    const union word word = **cursor;

    *cursor += TEAM_LANES;
    return word;
}

HOT int field_of(union word word, int field)
{
    return (int)(word.bits >> 16 * field & 0xffff);
}

#endif
