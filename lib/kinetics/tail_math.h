/* The dense end of a sparse matrix, inverted in place by Gauss-Jordan
 * elimination. That takes three times LU's arithmetic, but needs no indices and
 * turns the longest part of each solve into a product. */
#ifndef SVANTE_KINETICS_TAIL_MATH_H
#define SVANTE_KINETICS_TAIL_MATH_H

#include "kinetics/precision_math.h"

/* The rows that a member multiplies at once. */
#define ROW_BLOCK (TEAM_LANES == 1 ? 5 : 1)

/* Pivots that share a pass over the matrix, whose stores are its cost. */
#define PIVOTS_AT_ONCE 2

/* A solve has one vector given and one found. The inversion borrows them for
 * its pivots' columns and rows. */
struct tail {
    int order;
    struct factors matrix; /* by columns */
    struct factors given[PIVOTS_AT_ONCE], found[PIVOTS_AT_ONCE];
};

/* Takes the products of the vectors from some columns. */
HOT void reduce_tail(const struct tail *tail, int pivots, int first, int width)
{
    const struct factors *matrix = &tail->matrix;
    struct pair top[PIVOTS_AT_ONCE][COLUMN_BLOCK], own[COLUMN_BLOCK];

    UNROLL
    for (int p = 0; p < pivots; p++) {
        UNROLL
        for (int c = 0; c < width; c++)
            top[p][c] = entry_of(&tail->found[p], first + c);
    }
    NO_UNROLL
    FOR_SHARE (i, 0, tail->order) {
        UNROLL
        for (int c = 0; c < width; c++) {
            own[c] = entry_of(matrix, i + (first + c) * tail->order);
            UNROLL
            for (int p = 0; p < pivots; p++)
                own[c] = pair_reduce(matrix->imaginary, own[c],
                                     entry_of(&tail->given[p], i), top[p][c]);
        }
        UNROLL
        for (int c = 0; c < width; c++)
            set_entry(matrix, i + (first + c) * tail->order, own[c]);
    }
}

/* As it will be once the first of two pivots has been applied. */
HOT struct pair pending_entry(const struct tail *tail, int p, int row,
                              int column)
{
    const struct pair stored =
        entry_of(&tail->matrix, row + column * tail->order);

    return p == 0 ? stored
                  : pair_reduce(tail->matrix.imaginary, stored,
                                entry_of(&tail->given[0], row),
                                entry_of(&tail->found[0], column));
}

/* With the pivot's row and column moved to the vectors, and zeros left in their
 * place, one update serves all entries. Returns the inverse pivot. */
HOT struct pair take_pivot(const struct tail *tail, int p, int k)
{
    const struct factors *matrix = &tail->matrix;
    const struct pair zero = {splat(0), splat(0)},
                      minus_one = {splat(-1), splat(0)};

    team_sync();

    const struct pair inverse =
        pair_inverse(matrix->imaginary, pending_entry(tail, p, k, k));

    team_sync();
    NO_UNROLL
    FOR_SHARE (i, 0, tail->order) {
        const struct pair under = pending_entry(tail, p, i, k),
                          beside = pending_entry(tail, p, k, i);

        set_entry(&tail->given[p], i, under);
        set_entry(&tail->found[p], i,
                  pair_product(matrix->imaginary, beside, inverse));
        set_entry(matrix, i + k * tail->order, zero);
        set_entry(matrix, k + i * tail->order, zero);
    }
    team_sync();
    FOR_SHARE (once, 0, 1) {
        set_entry(&tail->given[p], k, minus_one);
        set_entry(&tail->found[p], k, inverse);
        if (p > 0) {
            set_entry(&tail->given[0], k, zero);
            set_entry(&tail->found[0], k, zero);
        }
    }
    team_sync();
    return inverse;
}

/* Returns where the product of their real parts is negative. */
HOT mask apply_pivots(const struct tail *tail, int k, int pivots)
{
    const int blocked = tail->order - tail->order % COLUMN_BLOCK;
    mask negative = all_if(false);

    UNROLL
    for (int p = 0; p < pivots; p++)
        negative = negative ^ less(take_pivot(tail, p, k + p).re, splat(0));
    NO_UNROLL
    for (int first = 0; first < blocked; first += COLUMN_BLOCK)
        reduce_tail(tail, pivots, first, COLUMN_BLOCK);
    if (tail->order & 2)
        reduce_tail(tail, pivots, blocked, 2);
    if (tail->order & 1)
        reduce_tail(tail, pivots, tail->order - 1, 1);
    return negative;
}

/* Returns where the determinant of a real one is negative. */
HOT mask invert_tail(const struct tail *tail)
{
    mask negative =
        tail->order % PIVOTS_AT_ONCE ? apply_pivots(tail, 0, 1) : all_if(false);

    NO_UNROLL
    for (int k = tail->order % PIVOTS_AT_ONCE; k < tail->order;
         k += PIVOTS_AT_ONCE)
        negative = negative ^ apply_pivots(tail, k, PIVOTS_AT_ONCE);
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
                               entry_of(tail->given, 0));
    UNROLL_COPY
    for (int j = 1; j < tail->order; j++) {
        const struct pair given = entry_of(tail->given, j),
                          opposed = {-given.re, -given.im};

        UNROLL
        for (int r = 0; r < count; r++)
            sums[r] = pair_reduce(
                imaginary, sums[r],
                entry_of(&tail->matrix, first + r + j * tail->order), opposed);
    }
    UNROLL
    for (int r = 0; r < count; r++)
        set_entry(tail->found, first + r, sums[r]);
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
