/* Many signed sums of very unequal length, without atomics.
 *
 * In a pass, each member adds and subtracts the same numbers of terms, padded
 * with zeros. Long sums are cut into pieces, which the first passes add up. A
 * member has its indices in one stream, and the plan has the passes' sizes. */
#ifndef SVANTE_KINETICS_SUMS_MATH_H
#define SVANTE_KINETICS_SUMS_MATH_H

#include "kinetics/precision_math.h"

HOT real term_at(const int32_t *indices, int k, const real *from)
{
    return *AT_INDEX(const real, from, (uint32_t)indices[k * TEAM_LANES]);
}

/* Most runs are short, and a loop would cost more than their terms. */
HOT real sum_of_run(const int32_t *indices, const real *from, int count)
{
    real sum = count & 1 ? term_at(indices, count - 1, from) : splat(0);

    if (count & 2) {
        sum += term_at(indices, 0, from) + term_at(indices, 1, from);
        indices += 2 * TEAM_LANES;
    }
    NO_UNROLL
    for (; count >= 4; count -= 4, indices += 4 * TEAM_LANES)
        sum += (term_at(indices, 0, from) + term_at(indices, 1, from)) +
               (term_at(indices, 2, from) + term_at(indices, 3, from));
    return sum;
}

/* A member without a sum has the target 0. */
HOT void run_sums(const struct team *team, struct sum_list list, real *from,
                  real *to)
{
    const int32_t *stream = team->tables + list.stream_at + component_of(0);
    const int32_t *plan = &PLAN(team, list.plan_at);

    team_sync();
    NO_UNROLL
    for (int pass = 0; pass < list.piece_passes; pass++, plan += PASS_FIELDS)
        from[list.pieces_at + component_of(pass)] = sum_of_run(
            stream + plan[PASS_START] * TEAM_LANES, from, plan[PASS_PLUS]);
    team_sync();
    NO_UNROLL
    for (int pass = list.piece_passes; pass < list.passes;
         pass++, plan += PASS_FIELDS) {
        const int32_t *target = stream + plan[PASS_START] * TEAM_LANES,
                      *plus = target + TEAM_LANES;
        const real sum = sum_of_run(plus, from, plan[PASS_PLUS]) -
                         sum_of_run(plus + plan[PASS_PLUS] * TEAM_LANES, from,
                                    plan[PASS_MINUS]);

        if (TEAM_LANES == 1 || *target != 0)
            *AT_INDEX(real, to, (uint32_t)*target) = sum;
    }
    team_sync();
}

#define RUN_SUMS(team, list, from, to) \
    run_sums(team, LAYOUT(team).list, from, to)

#endif
