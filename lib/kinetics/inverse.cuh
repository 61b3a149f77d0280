// A reactor's linear algebra in mixed precision: a dense inverse of floats,
// with each row in the registers of the lane that owns its variable.
//
// Gauss-Jordan elimination takes more arithmetic than LU, but keeps every lane
// busy, and turns each solve into a product, where substitution would be
// serial.
#pragma once

#include "kinetics/border_math.h"
#include "kinetics/sums_mixed.cuh"

#define SPECIES (VARIABLES - 1)
#define PADDED ((VARIABLES + 3) / 4 * 4)

struct inverse {
    float row[OWNED_COUNT][VARIABLES];
    float row_scale[OWNED_COUNT]; // an inverse pivot, applied to the products
};

struct alignas(16) quad {
    float value[4];
};

HOT inverse &inverse_of(const team *group)
{
    return *static_cast<inverse *>(const_cast<void *>(group->model));
}

// The compiler loads four neighbours at once.
HOT const float *in_quads(const float *vector)
{
    return static_cast<const float *>(__builtin_assume_aligned(vector, 16));
}

// A column that is not stored has the index of a zero. Leaves minus the
// Jacobian.
HOT void complete_rows(team *group, const gas *of, const real *f)
{
    const index_words<OWNED_COUNT * VARIABLES> stream(
        group->tables + LAYOUT(group).row_stream_at);

    FOR_OWNED (group, i) {
        float(&row)[VARIABLES] = inverse_of(group).row[i];
        const float *entry =
            stream.find(JACOBIAN(group), i * VARIABLES + SPECIES);
        float product = 0;

        UNROLL
        for (int j = 0; j < SPECIES; j++)
            row[j] = stream.load(JACOBIAN(group), i * VARIABLES + j);
        UNROLL
        for (int j = 0; j < SPECIES; j++)
            product += row[j] *
                       in_quads(BORROWED(group) + LAYOUT(group).amounts_at)[j];

        const border edge = complete_border(
            group, of, entry, is_species(group, i) ? product : 0, f[i]);

        UNROLL
        for (int j = 0; j < SPECIES; j++)
            row[j] = -edge.by_moles - row[j];
        row[SPECIES] = -edge.by_temperature;
    }
    team_sync();
}

// Each result lands one column to the left, and the inverse's new column enters
// on the right. So the pivot is always in the first, and the loop over pivots
// need not be unrolled. Returns the inverse pivot.
HOT float eliminate_with(const team *group, int place, int member)
{
    inverse &matrix = inverse_of(group);
    // Two buffers in turn need one barrier for each pivot.
    float *pivot_row =
        BORROWED(group) + (place * TEAM_LANES + member) % 2 * PADDED;
    const bool owner = team_member() == member;
    float multiple[OWNED_COUNT];

    UNROLL
    for (int first = 0; first < VARIABLES; first += 4) {
        quad four;

        UNROLL
        for (int j = first; j < first + 4; j++)
            four.value[j - first] = matrix.row[place][lesser(j, SPECIES)];
        if (owner)
            *reinterpret_cast<quad *>(pivot_row + first) = four;
    }
    team_sync();

    const float *top = in_quads(pivot_row),
                inverse_pivot = slope_inverse(top[0]);

    FOR_OWNED (group, i)
        multiple[i] =
            owner && i == place ? 0 : -matrix.row[i][0] * inverse_pivot;
    UNROLL
    for (int j = 1; j < VARIABLES; j++) {
        FOR_OWNED (group, i)
            matrix.row[i][j - 1] = matrix.row[i][j] + multiple[i] * top[j];
    }
    FOR_OWNED (group, i)
        matrix.row[i][SPECIES] = owner && i == place ? 1 : multiple[i];
    if (owner)
        matrix.row_scale[place] = inverse_pivot;
    return inverse_pivot;
}

HOT void reactor_factor(const team *group, factors *found, real shift, real)
{
    inverse &matrix = inverse_of(group);
    const float diagonal = float(shift);
    const float in_energy_row =
        team_member() == SPECIES % TEAM_LANES ? diagonal : 0;
    uint32_t signs = 0;

    UNROLL
    for (int j = 0; j < SPECIES; j++)
        matrix.row[SPECIES / TEAM_LANES][j] +=
            in_energy_row *
            in_quads(JACOBIAN(group) + LAYOUT(group).weights_at)[j];
    FOR_OWNED (group, i) {
        matrix.row_scale[i] = 0;
        UNROLL
        for (int member = 0;
             member < lesser(TEAM_LANES, VARIABLES - i * TEAM_LANES); member++)
            if (member == team_member())
                matrix.row[i][i * TEAM_LANES + member] += diagonal;
    }
    UNROLL
    for (int place = 0; place < OWNED_COUNT; place++) {
        NO_UNROLL
        for (int member = 0;
             member < lesser(TEAM_LANES, VARIABLES - place * TEAM_LANES);
             member++)
            signs ^= __float_as_uint(eliminate_with(group, place, member));
    }
    found->outrun = signs >> 31;
}

HOT void reactor_solve(team *group, const factors *, real *vector, real *)
{
    const inverse &matrix = inverse_of(group);
    float *whole = BORROWED(group);
    // Two chains for each row hide the adder's latency.
    float sums[OWNED_COUNT][2] = {};

    set_temperature_in(group, vector, mix_energy(group, vector, 1));
    team_sync();
    FOR_OWNED (group, i)
        if (is_component(group, i))
            whole[component_of(i)] = float(vector[i]);
    team_sync();
    UNROLL
    for (int j = 0; j < VARIABLES; j++) {
        FOR_OWNED (group, i)
            sums[i][j % 2] += matrix.row[i][j] * in_quads(whole)[j];
    }
    FOR_OWNED (group, i)
        vector[i] = is_component(group, i)
                        ? (sums[i][0] + sums[i][1]) * matrix.row_scale[i]
                        : 0;
}

// No method in mixed precision needs one.
HOT void reactor_multiply(team *, const real *, real *)
{
    __trap();
}
