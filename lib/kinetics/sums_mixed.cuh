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

    template <typename item> __forceinline__ item *find(item *base, int k) const
    {
        return AT_FIELD(item, base, words + k / WORD_FIELDS, k % WORD_FIELDS);
    }

    template <typename item>
    __forceinline__ item load(const item *base, int k) const
    {
#if defined __CUDA_ARCH__ && GLOBAL_REALS == 0
        // The compiler would come to the same, but slowly, by way of 64-bit
        // addresses.
#define LOAD_SHARED(type, constraint)                                    \
    asm volatile(                                                        \
        "{.reg .u32 at; dp2a.lo.u32.u32 at, %1, %2, %3; ld.shared." type \
        " %0, [at];}"                                                    \
        : constraint(value)                                              \
        : "r"(FIELD_PAIR(words + k / WORD_FIELDS, k % WORD_FIELDS)),     \
          "r"(FIELD_SCALE(item, k)),                                     \
          "r"(uint32_t(__cvta_generic_to_shared(base)))                  \
        : "memory")
        item value;

        if constexpr (sizeof(item) == sizeof(float))
            LOAD_SHARED("f32", "=f");
        else
            LOAD_SHARED("f64", "=d");
        return value;
#else
        return *find(base, k);
#endif
    }
};

#define TERM(k) stream.load(from, k)
#define SUM(pass, terms) const item sum_##pass = terms;
#define PIECE(pass, k) from[pieces_at + component_of(pass)] = sum_##pass;
#define WHOLE(pass, k) *stream.find(to, k) = sum_##pass;
#define LAST(pass, k)             \
    if (stream.find(to, k) != to) \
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
