// The passes of sums_math.h with their plan compiled in, and indices of 16
// bits: three instructions a term. Templates unroll them, since loops would
// double the time to compile.
#pragma once

#include "kinetics/precision_math.h"

template <int first, int count, class Type>
HOT Type sum_of_run(const word *words, const Type *from)
{
    if constexpr (count == 1)
        return *AT_FIELD(const Type, from, words + first / WORD_FIELDS,
                         first % WORD_FIELDS);
    else
        return sum_of_run<first, count / 2>(words, from) +
               sum_of_run<first + count / 2, count - count / 2>(words, from);
}

template <int first, int plus, int minus, class Type>
HOT Type sum_of_pass(const word *words, const Type *from)
{
    if constexpr (minus == 0)
        return sum_of_run<first, plus>(words, from);
    else if constexpr (plus == 0)
        return -sum_of_run<first, minus>(words, from);
    else
        return sum_of_run<first, plus>(words, from) -
               sum_of_run<first + plus, minus>(words, from);
}

// The recursion reads all of its passes before it stores any.
template <int at, int count, int pieces_at, bool last, class Type>
HOT void run_block(const word *words, Type *from, Type *to)
{
    constexpr int start = known_plan[at + PASS_START],
                  plus = known_plan[at + PASS_PLUS],
                  minus = known_plan[at + PASS_MINUS];
    const Type sum = sum_of_pass<start + !pieces_at, plus, minus>(words, from);

    if constexpr (count > 1)
        run_block<at + PASS_FIELDS, count - 1,
                  pieces_at ? pieces_at + TEAM_LANES : 0, last>(words, from,
                                                                to);
    if constexpr (pieces_at > 0) {
        from[pieces_at + team_member()] = sum;
    } else {
        Type *target = AT_FIELD(Type, to, words + start / WORD_FIELDS,
                                start % WORD_FIELDS);

        if (!last || count > 1 || target != to)
            *target = sum;
    }
}

template <int at, int count, int pieces_at, class Type>
HOT void run_passes(const word *words, Type *from, Type *to)
{
    if constexpr (count > 0)
        run_block < at, count<PASS_BLOCK ? count : PASS_BLOCK, pieces_at,
                              count <= PASS_BLOCK>(words, from, to);
    if constexpr (count > PASS_BLOCK)
        run_passes<at + PASS_BLOCK * PASS_FIELDS, count - PASS_BLOCK,
                   pieces_at ? pieces_at + PASS_BLOCK * TEAM_LANES : 0>(
            words, from, to);
}

template <sum_list reactor_layout::*which, class Type>
HOT void run_sums(const team *group, Type *from, Type *to)
{
    constexpr sum_list list = known_layout.*which;
    constexpr int loads = (list.indices + NARROW_AT_ONCE - 1) / NARROW_AT_ONCE;
    struct alignas(16) loaded {
        uint64_t low, high;
    };
    word words[2 * loads + 1];

    UNROLL
    for (int k = 0; k < loads; k++) {
        const loaded both =
            TABLE(group, loaded, list.stream_at)[component_of(k)];

        words[2 * k].bits = both.low;
        words[2 * k + 1].bits = both.high;
    }
    team_sync();
    run_passes<list.plan_at, list.piece_passes, list.pieces_at>(words, from,
                                                                to);
    team_sync();
    run_passes<list.plan_at + list.piece_passes * PASS_FIELDS,
               list.passes - list.piece_passes, 0>(words, from, to);
    team_sync();
}

#define RUN_SUMS(team, list, from, to) \
    run_sums<&reactor_layout::list>(team, from, to)
