// A group's interpreter of a model from text: each member takes one instruction
// of a round.
#pragma once

#include "ode/program_math.h"

static __noinline__ __device__ void run_rounds(const instruction *code,
                                               int rounds, real *slot)
{
    const program_layout layout = PROGRAM_LAYOUT;
    instruction next = code[team_member()];

    NO_UNROLL
    for (int round = 1; round <= rounds; round++) {
        const instruction now = next;
        const real a = slot[now.operand[0]], b = slot[now.operand[1]],
                   c = slot[now.operand[2]];

        next = code[lesser(round, rounds - 1) * TEAM_LANES + team_member()];

        const real result =
            operation_of(now) == OP_MULTIPLY_ADD
                ? a * b + c
                : operate(operation_of(now), layout.operations, a, b, c);

        if (result_of(now) != 0)
            slot[result_of(now)] = result;
        team_sync();
    }
}

HOT void run_program(team *group, enum program program, mask)
{
    const program_layout *layout = layout_of(group);

    if (layout->rounds[program] > 0)
        run_rounds(reinterpret_cast<const instruction *>(
                       group->tables + layout->code_at[program]),
                   layout->rounds[program], group->model_memory);
}
