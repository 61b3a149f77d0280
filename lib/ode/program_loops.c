/* The CPU's interpreter of a model from text, a vector of systems at a time. */
#include "ode/team_lanes.h"

#include "ode/program_math.h"

/* ln 2 in two parts; a small whole multiple of the first is exact. */
#define LN2_HIGH 6.93147180369123816490e-01
#define LN2_LOW 1.90821492927058770002e-10

static real lane_by_lane(int operation, mask where, real a, real b, real c,
                         real otherwise)
{
    FOR_LANES_IN (lane, where)
        LANE(otherwise, lane) = operate(operation, UINT64_MAX, LANE(a, lane),
                                        LANE(b, lane), LANE(c, lane));
    return otherwise;
}

/* For |x| under 700. */
HOT real ordinary_exp(real x)
{
    const real shifted = x * M_LOG2E + ROUNDER, whole = shifted - ROUNDER;
    const real series =
        factorial_series(x - whole * LN2_HIGH - whole * LN2_LOW, 0, 1, 14);

    return real_of(bits_of(series) + (bits_of(shifted) << FRACTION_BITS));
}

HOT real perform(int operation, mask active, real a, real b, real c)
{
    mask ordinary = all_if(false);
    real result = a;

    switch (operation) {
    case OP_DIVIDE:
        return a / b;
    case OP_SQRT:
        return real_sqrt(a);
    case OP_ABS:
        return real_abs(a);
    case OP_SELECT:
        return choose(equal(a, splat(0)), c,
                      choose(at_most(splat(0), real_abs(a)), b, a));
    case OP_LESS:
        ordinary = less(a, b) | at_most(b, a);
        result = choose(less(a, b), splat(1), splat(0));
        break;
    case OP_EXP:
        ordinary = less(real_abs(a), splat(700));
        result = ordinary_exp(a);
        break;
    case OP_LOG:
        ordinary = less(splat(1e-300), a) & less(a, splat(1e300));
        result = real_log(a);
        break;
    default:
        break;
    }
    return any_of(but(active, ordinary))
               ? lane_by_lane(operation, but(active, ordinary), a, b, c, result)
               : result;
}

HOT void run_program(struct team *team, enum program program, mask active)
{
    const struct program_layout *layout = layout_of(team);
    const struct instruction *next =
        (const struct instruction *)(team->tables + layout->code_at[program]);
    real *slot = team->model_memory;

    for (const struct instruction *end = next + layout->rounds[program];
         next < end; next++) {
        const real a = slot[next->operand[0]], b = slot[next->operand[1]],
                   c = slot[next->operand[2]];

        slot[result_of(*next)] =
            __builtin_expect(operation_of(*next) == OP_MULTIPLY_ADD, 1)
                ? a * b + c
                : perform(operation_of(*next), active, a, b, c);
    }
}

const struct lane_model OWN_KERNELS(program_lanes) = {
    .set_up = program_set_up,
    .load = program_load,
    .rates = program_rates,
    .linearize = program_linearize,
    .event = program_event,
    .report = program_report};
