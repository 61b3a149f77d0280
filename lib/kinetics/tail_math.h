/* The dense end of a sparse matrix, inverted in place by Gauss-Jordan
 * elimination. That takes three times LU's arithmetic, but needs no indices and
 * turns the longest part of each solve into a product. */
#ifndef SVANTE_KINETICS_TAIL_MATH_H
#define SVANTE_KINETICS_TAIL_MATH_H

#include "kinetics/precision_math.h"

/* The rows that a member multiplies at once. */
#define ROW_BLOCK (TEAM_LANES == 1 ? 4 : 1)

struct tail {
    int order;
    struct factors matrix;       /* by columns */
    struct factors given, found; /* vectors, which the inversion borrows */
};

/* Takes a product of the two vectors from some columns. */
HOT void reduce_tail(const struct tail *tail, int first, int width)
{
    const struct factors *matrix = &tail->matrix;
    struct pair top[COLUMN_BLOCK], own[COLUMN_BLOCK];

    UNROLL
    for (int c = 0; c < width; c++)
        top[c] = entry_of(&tail->found, first + c);
    NO_UNROLL
    FOR_SHARE (i, 0, tail->order) {
        const struct pair multiplier = entry_of(&tail->given, i);

        UNROLL
        for (int c = 0; c < width; c++)
            own[c] = entry_of(matrix, i + (first + c) * tail->order);
        UNROLL
        for (int c = 0; c < width; c++)
            set_entry(
                matrix, i + (first + c) * tail->order,
                pair_reduce(matrix->imaginary, own[c], multiplier, top[c]));
    }
}

/* With the pivot's row and column moved to the vectors, and zeros left in their
 * place, one update serves all entries. Returns the inverse pivot. */
HOT struct pair take_pivot(const struct tail *tail, int k)
{
    const struct factors *matrix = &tail->matrix;
    const struct pair zero = {splat(0), splat(0)},
                      minus_one = {splat(-1), splat(0)};

    team_sync();

    const struct pair inverse =
        pair_inverse(matrix->imaginary, entry_of(matrix, k + k * tail->order));

    team_sync();
    NO_UNROLL
    FOR_SHARE (i, 0, tail->order) {
        set_entry(&tail->given, i, entry_of(matrix, i + k * tail->order));
        set_entry(&tail->found, i,
                  pair_product(matrix->imaginary,
                               entry_of(matrix, k + i * tail->order), inverse));
        set_entry(matrix, i + k * tail->order, zero);
        set_entry(matrix, k + i * tail->order, zero);
    }
    team_sync();
    FOR_SHARE (once, 0, 1) {
        set_entry(&tail->given, k, minus_one);
        set_entry(&tail->found, k, inverse);
    }
    team_sync();
    return inverse;
}

/* Returns where the determinant of a real one is negative. */
HOT mask invert_tail(const struct tail *tail)
{
    const int blocked = tail->order - tail->order % COLUMN_BLOCK;
    mask negative = all_if(false);

    NO_UNROLL
    for (int k = 0; k < tail->order; k++) {
        negative = negative ^ less(take_pivot(tail, k).re, splat(0));
        NO_UNROLL
        for (int first = 0; first < blocked; first += COLUMN_BLOCK)
            reduce_tail(tail, first, COLUMN_BLOCK);
        if (tail->order & 2)
            reduce_tail(tail, blocked, 2);
        if (tail->order & 1)
            reduce_tail(tail, tail->order - 1, 1);
    }
    team_sync();
    return negative;
}

HOT void multiply_rows(const struct tail *tail, int first, int count)
{
    const bool imaginary = tail->matrix.imaginary;
    struct pair sums[ROW_BLOCK];

    UNROLL
    for (int r = 0; r < count; r++)
        sums[r] = pair_product(imaginary, entry_of(&tail->matrix, first + r),
                               entry_of(&tail->given, 0));
    UNROLL_COPY
    for (int j = 1; j < tail->order; j++) {
        const struct pair given = entry_of(&tail->given, j),
                          opposed = {-given.re, -given.im};

        UNROLL
        for (int r = 0; r < count; r++)
            sums[r] = pair_reduce(
                imaginary, sums[r],
                entry_of(&tail->matrix, first + r + j * tail->order), opposed);
    }
    UNROLL
    for (int r = 0; r < count; r++)
        set_entry(&tail->found, first + r, sums[r]);
}

/* The last block may take some rows again. */
HOT void apply_tail(const struct tail *tail)
{
    if (ROW_BLOCK > 1 && tail->order >= ROW_BLOCK) {
        for (int first = 0; first < tail->order; first += ROW_BLOCK)
            multiply_rows(tail, lesser(first, tail->order - ROW_BLOCK),
                          ROW_BLOCK);
    } else {
        NO_UNROLL
        FOR_SHARE (i, 0, tail->order)
            multiply_rows(tail, i, 1);
    }
    team_sync();
}

#endif
