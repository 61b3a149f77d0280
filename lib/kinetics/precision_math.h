/* A reactor's arithmetic, for any team. Derivatives have the type slope, which
 * mixed precision makes a float. */
#ifndef SVANTE_KINETICS_PRECISION_MATH_H
#define SVANTE_KINETICS_PRECISION_MATH_H

#include "kinetics/nasa_math.h"
#include "ode/pair_math.h"

/* Powers of two within this are normal numbers. */
#define WIDEST_POWER 1000.0

/* A GPU reads an operand from constant memory for free, but not a literal. */
#ifdef __CUDA_ARCH__
#define CONSTANTS __constant__
#else
#define CONSTANTS static const
#endif

#ifdef __CUDACC__
/* A team's members may be at different reactions, so they cannot vote. */
#define any_here(where) (where)
#else
#define any_here(where) any_of(where)
#define LAYOUT(team) (*(const struct reactor_layout *)(team)->model)
#endif

/* To 2e-14, by an economised series. Without a library's branches for special
 * values, neighbouring calls overlap. */
#if defined VECTOR_BYTES && VECTOR_BYTES == 64
/* One instruction looks up 2^(k / 16), which halves the series. */
HOT real power_of_two(real x)
{
    static const double c[] = {0.6931471805599457, 0.24022650691319405,
                               0.055504108656639295, 0.009618317140659537,
                               0.0013333781576844934};
    static const real roots[] = {
        {1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
         1.189207115002721, 1.241857812073484, 1.2968395546510096,
         1.3542555469368927},
        {1.4142135623730951, 1.4768261459394993, 1.5422108254079407,
         1.6104903319492543, 1.681792830507429, 1.7562521603732995,
         1.8340080864093424, 1.9152065613971474}};
    const real_bits sixteenths = {0, 1, 2, 3, 4, 5, 6, 7};
    const real shifted = x + 0x1.8p48, f = x - (shifted - 0x1.8p48);
    /* Less the bits that the shift below brings along. */
    const real root = _mm512_permutex2var_pd(
        real_of(bits_of(roots[0]) - (sixteenths << 48)),
        (__m512i)bits_of(shifted),
        real_of(bits_of(roots[1]) - ((sixteenths + 8) << 48)));
    const real scale = real_of(bits_of(root) + (bits_of(shifted) << 48));

    return scale +
           scale * f * (c[0] + f * (c[1] + f * (c[2] + f * (c[3] + f * c[4]))));
}
#else
CONSTANTS double power_series[] = {
    1.0000000000000135,     0.69314718055995,       0.240226506956403,
    0.05550410866444768,    0.009618129193942167,   0.0013333558230170627,
    0.00015403433746224196, 1.5252657257186041e-05, 1.3259646250270451e-06,
    1.020869083593037e-07};

HOT real power_of_two(real x)
{
    const double *c = power_series;
    const real shifted = x + 0x1.8p52, f = x - (shifted - 0x1.8p52), s = f * f;
    const real even = c[0] + s * (c[2] + s * (c[4] + s * (c[6] + s * c[8])));
    const real odd = c[1] + s * (c[3] + s * (c[5] + s * (c[7] + s * c[9])));

    return real_of(bits_of(even + f * odd) + (bits_of(shifted) << 52));
}
#endif

HOT real any_power_of_two(real x)
{
    const real power = power_of_two(
        choose(less(splat(WIDEST_POWER), x), splat(WIDEST_POWER), x));

    return choose(less(x, splat(-WIDEST_POWER)), splat(0), power);
}

CONSTANTS double artanh_series[] = {2,        2.0 / 3,  2.0 / 5,  2.0 / 7,
                                    2.0 / 9,  2.0 / 11, 2.0 / 13, 2.0 / 15,
                                    2.0 / 17, 2.0 / 19};

/* ln x for a normal x, in short chains: each stage of a step waits for it. */
HOT real quick_log(real x)
{
    const double *c = artanh_series;
    const uint64_t one = 0x3ffULL << 52, root_of_half = 0x3fe6a09eULL << 32;
    const real binade =
        real_of((bits_of(x) + (one - root_of_half)) >> 52 | 0x433ULL << 52);
    const real reduced = real_of(bits_of(x) + one - (bits_of(binade) << 52));
    const real r = (reduced - 1) * real_inverse(reduced + 1), s = r * r,
               q = s * s;
    const real even = c[0] + q * (c[2] + q * (c[4] + q * (c[6] + q * c[8])));
    const real odd = c[1] + q * (c[3] + q * (c[5] + q * (c[7] + q * c[9])));

    return (binade - (0x1p52 + 1023)) * LN_2 + r * (even + s * odd);
}

/* What is not positive counts as tiny. */
HOT real floored_log2(real x)
{
    return LOG2_E * quick_log(real_max(x, splat(1e-300)));
}

#define AT_INDEX(type, base, index) \
    ((type *)((char *)(base) + (size_t)(index) * (sizeof(type) / INDEX_SCALE)))

/* A GPU loads a whole word, and has one instruction that takes a field of it
 * and scales that. A CPU loads each field. */
#ifdef __CUDA_ARCH__
#define FIELD_PAIR(word, field) uint32_t((word)->bits >> (field) / 2 * 32)
#define FIELD_SCALE(type, field) \
    (uint32_t(sizeof(type) / INDEX_SCALE) << (field) % 2 * 8)
#define AT_FIELD(type, base, word, field)                         \
    ((type *)((char *)(base) + __dp2a_lo(FIELD_PAIR(word, field), \
                                         FIELD_SCALE(type, field), 0u)))
#else
#define AT_FIELD(type, base, word, field) \
    AT_INDEX(type, base, (word)->fields[field])
#endif

#ifdef MIXED_PRECISION
#include "kinetics/precision_mixed.cuh"
#else
typedef real slope;
typedef double slope_scalar;
#define PLAN(team, k) (team)->tables[LAYOUT(team).plan_at + (k)]
#define UNROLL_PLANNED NO_UNROLL

#define rate_power_of_two power_of_two
#define slope_power_of_two any_power_of_two
#define slope_log2 floored_log2
#define slope_inverse real_inverse
#define slope_sum team_sum

#define to_slope(value) (value)
#endif

#define TABLE(team, type, offset) ((const type *)((team)->tables + (offset)))
#define REALS(team, name) ((team)->model_memory + LAYOUT(team).name)
#define BORROWED(team) ((slope *)(team)->algebra)
#define JACOBIAN(team) ((slope *)(team)->jacobian)

/* A member's words of a round, and the next of them. */
HOT const union word *words_at(const struct team *team, int32_t table,
                               int before)
{
    return TABLE(team, union word, table) + before * TEAM_LANES +
           component_of(0);
}

HOT const union word *take_word(const union word **cursor)
{
    const union word *word = *cursor;

    *cursor += TEAM_LANES;
    return word;
}

#endif
