/* Many signed sums of very unequal length, without atomics or idle members.
 *
 * Each member has whole sums, end to end, as one list of pairs of terms. A term
 * is an offset with a sign in its top bit. The pair that ends a sum has a
 * target, and the others have 0. */
#ifndef SVANTE_KINETICS_SUMS_MATH_H
#define SVANTE_KINETICS_SUMS_MATH_H

#include "kinetics/precision_math.h"

#define TERM_BITS (8 * (int)sizeof(sum_term))
#define TERMS_IN_WORD (32 / TERM_BITS)

/* One wide load and shifts cost a GPU less than several narrow loads. */
struct sum_terms {
    ALIGNED_TO(16) uint32_t words[2 * BATCH_PAIRS / TERMS_IN_WORD];
};

struct sum_targets {
    ALIGNED_TO(BATCH_PAIRS * sizeof(sum_term))
    uint32_t words[BATCH_PAIRS / TERMS_IN_WORD];
};

HOT uint32_t offset_in(const uint32_t *words, int k)
{
    return words[k / TERMS_IN_WORD] >> k % TERMS_IN_WORD * TERM_BITS &
           (0x7fffffffU >> (32 - TERM_BITS));
}

HOT uint32_t sign_in(const uint32_t *words, int k)
{
    return words[k / TERMS_IN_WORD]
           << (TERMS_IN_WORD - 1 - k % TERMS_IN_WORD) * TERM_BITS;
}

#define AT_OFFSET(type, base, words, k) \
    (*(type *)((char *)(base) +         \
               offset_in(words, k) * (uint32_t)TERM_UNIT(type)))

/* A batch's loads come before its stores, which none could move past. The list
 * ends with a spare batch. */
#define DEFINE_SUMS(name, type, flip)                                         \
    HOT void name(const struct team *team, struct sum_list list, type *from,  \
                  type *to)                                                   \
    {                                                                         \
        const struct sum_terms *terms =                                       \
            TABLE(team, struct sum_terms, list.terms_at) + component_of(0);   \
        const struct sum_targets *targets =                                   \
            TABLE(team, struct sum_targets, list.targets_at) +                \
            component_of(0);                                                  \
        struct sum_terms next = *terms;                                       \
        type total = ALL_ZERO;                                                \
                                                                              \
        team_sync();                                                          \
        NO_UNROLL                                                             \
        for (int batch = 0; batch < list.batches; batch++) {                  \
            const struct sum_targets ends = targets[batch * TEAM_LANES];      \
            const type zero = ALL_ZERO;                                       \
            type pairs[BATCH_PAIRS];                                          \
                                                                              \
            UNROLL                                                            \
            for (int k = 0; k < 2 * BATCH_PAIRS; k += 2)                      \
                pairs[k / 2] = flip(AT_OFFSET(type, from, next.words, k),     \
                                    sign_in(next.words, k)) +                 \
                               flip(AT_OFFSET(type, from, next.words, k + 1), \
                                    sign_in(next.words, k + 1));              \
            next = terms[(batch + 1) * TEAM_LANES];                           \
            UNROLL                                                            \
            for (int k = 0; k < BATCH_PAIRS; k++) {                           \
                total += pairs[k];                                            \
                if (offset_in(ends.words, k)) {                               \
                    AT_OFFSET(type, to, ends.words, k) = total;               \
                    total = zero;                                             \
                }                                                             \
            }                                                                 \
        }                                                                     \
        team_sync();                                                          \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
DEFINE_SUMS(sum_reals, real, flip_real)
DEFINE_SUMS(sum_slopes, slope, flip_slope)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
