// The passes of sums_math.h as kinetics/source.c unrolls them, with indices of
// 16 bits: three instructions a term.
#pragma once

#include "kinetics/precision_math.h"

template <int indices> struct index_words {
    static constexpr int loads =
        (indices + NARROW_AT_ONCE - 1) / NARROW_AT_ONCE;
    struct alignas(16) loaded {
        uint64_t low, high;
    };
    word words[2 * loads + 1];

    __forceinline__ index_words(const int32_t *stream)
    {
        UNROLL
        for (int k = 0; k < loads; k++) {
            const loaded both =
                reinterpret_cast<const loaded *>(stream)[component_of(k)];

            words[2 * k].bits = both.low;
            words[2 * k + 1].bits = both.high;
        }
    }
};

#define INDEXED(base, k) \
    AT_FIELD(item, base, stream.words + k / WORD_FIELDS, k % WORD_FIELDS)
#define TERM(k) (*INDEXED(from, k))
#define SUM(pass, terms) const item sum_##pass = terms;
#define PIECE(pass, k) from[pieces_at + component_of(pass)] = sum_##pass;
#define WHOLE(pass, k) *INDEXED(to, k) = sum_##pass;
#define LAST(pass, k)         \
    if (INDEXED(to, k) != to) \
    WHOLE(pass, k)

#define DEFINE_SUMS(list, type)                                  \
    HOT void run_##list(const team *group, type *from, type *to) \
    {                                                            \
        typedef type item;                                       \
        [[maybe_unused]] constexpr int pieces_at =               \
            known_layout.list.pieces_at;                         \
        const index_words<known_layout.list.indices> stream(     \
            group->tables + known_layout.list.stream_at);        \
                                                                 \
        team_sync();                                             \
        PLANNED_##list                                           \
    }

DEFINE_SUMS(rate_sums, real)
DEFINE_SUMS(slope_sums, slope)

#define RUN_SUMS(team, list, from, to) run_##list(team, from, to)
