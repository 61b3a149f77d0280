/* Many signed sums of very unequal length, without atomics.
 *
 * In a pass, each member adds and subtracts the same numbers of terms, padded
 * with zeros. Long sums are cut into pieces, which the first passes add up. A
 * member has its indices in one stream, and the plan has the passes' sizes. */
#ifndef SVANTE_KINETICS_SUMS_MATH_H
#define SVANTE_KINETICS_SUMS_MATH_H

#include "kinetics/precision_math.h"

/* Two chains hide the adder's latency. */
HOT real sum_of_run(const int32_t *indices, const real *from, int count)
{
    real even = splat(0),
         odd = count % 2 ? from[indices[(count - 1) * TEAM_LANES]] : splat(0);

    NO_UNROLL
    for (int k = 1; k < count; k += 2) {
        even += from[indices[(k - 1) * TEAM_LANES]];
        odd += from[indices[k * TEAM_LANES]];
    }
    return even + odd;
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
            to[*target] = sum;
    }
    team_sync();
}

#define RUN_SUMS(team, list, from, to) \
    run_sums(team, LAYOUT(team).list, from, to)

#endif
