/* The LU factors of shift I - J, real or complex, within the Jacobian's band.
 */
#ifndef SVANTE_ODE_FACTOR_MATH_H
#define SVANTE_ODE_FACTOR_MATH_H

#include "ode/pair_math.h"
#include "ode/stepper_math.h"

/* Rows are exchanged only for a pivot this much larger, which is rare. */
#define PIVOT_ADVANTAGE 100.0

HOT struct factors factors_in(const struct team *team, real *memory,
                              bool imaginary)
{
    const int part = matrix_reals(&team->shape) + team->shape.variables;
    struct factors factors = ALL_ZERO;

    factors.imaginary = imaginary;
    factors.exchanges = memory;
    factors.re = memory + team->shape.variables;
    factors.im = factors.re + (imaginary ? part : 0);
    if (STRUCTURED(team)) {
        factors.re = memory;
        factors.im = memory + (imaginary ? team->shape.own_factor_reals : 0);
    }
    return factors;
}

HOT void swap_where(mask where, real *values, int a, int b)
{
    const real kept = values[a];

    values[a] = choose(where, values[b], kept);
    values[b] = choose(where, kept, values[b]);
}

HOT void exchange_rows(const struct team *team, const struct factors *factors,
                       int k, real chosen, int bottom, int right)
{
    const int stride = matrix_stride(&team->shape);

    team_sync();
    UNROLL_SHARE
    for (int i = k + 1; i < bottom; i++) {
        const mask here = equal(chosen, splat(i));

        if (!any_of(here))
            continue;
        UNROLL_SHARE
        FOR_SHARE (j, k, right) {
            swap_where(here, factors->re, k + j * stride, i + j * stride);
            if (factors->imaginary)
                swap_where(here, factors->im, k + j * stride, i + j * stride);
        }
    }
    team_sync();
}

HOT void fill_matrix(const struct team *team, const struct factors *factors,
                     struct pair shift)
{
    const struct ode_shape *shape = &team->shape;
    const int stride = matrix_stride(shape);
    const struct pair zero = {splat(0), splat(0)};

    team_sync();
    UNROLL_COPY
    FOR_SHARE (at, 0, matrix_reals(shape))
        set_entry(factors, at, zero);
    team_sync();
    UNROLL_COPY
    FOR_SHARE (i, 0, shape->variables)
        set_entry(factors, i + i * stride, shift);
    team_sync();
    UNROLL_COPY
    FOR_SHARE (e, 0, shape->entries)
        factors->re[team->tables[shape->rows_at + e] +
                    team->tables[shape->columns_at + e] * stride] -=
            team->jacobian[e];
    team_sync();
}

HOT void choose_pivot(const struct team *team, struct factors *factors,
                      mask active, int k, int bottom, int right)
{
    const bool imaginary = factors->imaginary;
    const int column = k * matrix_stride(&team->shape);
    real largest =
        PIVOT_ADVANTAGE * pair_size(imaginary, entry_of(factors, column + k));
    real row = splat(k);

    UNROLL_SHARE
    FOR_SHARE (i, k + 1, bottom) {
        const real size = pair_size(imaginary, entry_of(factors, column + i));
        const mask better = active & less(largest, size);

        largest = choose(better, size, largest);
        row = choose(better, splat(i), row);
    }
    if (any_of(less(splat(k), row))) {
        row = team_place_of_largest(largest, row);
        factors->exchanged = true;
        exchange_rows(team, factors, k, row, bottom, right);
    }
    FOR_SHARE (once, 0, 1)
        factors->exchanges[k] = row;
}

/* Takes multiples of row k from the rows below it, in a block of columns. */
HOT void reduce_columns(const struct team *team, const struct factors *factors,
                        int k, int bottom, int first, int width)
{
    const int stride = matrix_stride(&team->shape);
    struct pair top[COLUMN_BLOCK], own[COLUMN_BLOCK];

    UNROLL
    for (int c = 0; c < width; c++)
        top[c] = entry_of(factors, k + (first + c) * stride);
    UNROLL_SHARE
    FOR_SHARE (i, k + 1, bottom) {
        const struct pair multiplier = entry_of(factors, i + k * stride);

        UNROLL
        for (int c = 0; c < width; c++)
            own[c] = entry_of(factors, i + (first + c) * stride);
        UNROLL
        for (int c = 0; c < width; c++)
            set_entry(
                factors, i + (first + c) * stride,
                pair_reduce(factors->imaginary, own[c], multiplier, top[c]));
    }
}

HOT void eliminate(const struct team *team, const struct factors *factors,
                   int k, int bottom, int right)
{
    const bool imaginary = factors->imaginary;
    const int stride = matrix_stride(&team->shape);
    const int blocked = right - (right - k - 1) % COLUMN_BLOCK;
    const struct pair inverse =
        pair_inverse(imaginary, entry_of(factors, k + k * stride));

    FOR_SHARE (once, 0, 1)
        set_entry(factors, matrix_reals(&team->shape) + k, inverse);
    UNROLL_SHARE
    FOR_SHARE (i, k + 1, bottom)
        set_entry(factors, i + k * stride,
                  pair_product(imaginary, entry_of(factors, i + k * stride),
                               inverse));
    UNROLL_SHARE
    for (int j = k + 1; j < blocked; j += COLUMN_BLOCK)
        reduce_columns(team, factors, k, bottom, j, COLUMN_BLOCK);
    UNROLL_SHARE
    for (int j = blocked; j < right; j++)
        reduce_columns(team, factors, k, bottom, j, 1);
    team_sync();
}

/* A singular matrix gives solutions that are not finite. */
HOT void team_factor(const struct team *team, struct factors *factors,
                     mask active, real shift_re, real shift_im)
{
    const struct ode_shape *shape = &team->shape;
    const struct pair shift = {shift_re, shift_im};

    if (STRUCTURED(team)) {
        STRUCTURE(team, factor, factors, shift_re, shift_im);
        return;
    }
    fill_matrix(team, factors, shift);
    factors->exchanged = false;
    UNROLL_SHARE
    for (int k = 0; k < shape->variables; k++) {
        const int bottom = lesser(shape->variables, k + shape->below + 1);
        const int right = lesser(shape->variables, bottom + shape->above);

        choose_pivot(team, factors, active, k, bottom, right);
        eliminate(team, factors, k, bottom, right);
    }
}

#endif
