/* The first columns of phi_1 to phi_4 of a small Hessenberg matrix, where
 * phi_0 = exp and phi_k(z) = 1 / k! + z phi_k+1(z), by scaling and squaring.
 * The team shares out the rows. */
#ifndef SVANTE_ODE_PHI_MATH_H
#define SVANTE_ODE_PHI_MATH_H

#include "ode/stepper_math.h"

/* Enough for a norm of 1/2. */
#define TAYLOR_TERMS 14
#define MAX_HALVINGS 100

/* A row of the table has the phi functions, then exp - I: that keeps the digits
 * of the slow modes. */
struct phi_table {
    int stride;
    real *hessenberg, *table, *spare;
};

HOT double inverse_factorial(int k)
{
    double product = 1;

    for (; k > 1; k--)
        product *= k;
    return 1 / product;
}

HOT void sum_taylor(const struct phi_table *phi, int size, real scale)
{
    const int stride = phi->stride;
    real *from = phi->table + PHI_FUNCTIONS, *to = phi->spare + PHI_FUNCTIONS;
    double coefficient = inverse_factorial(TAYLOR_TERMS);

    FOR_SHARE (i, 0, size)
        for (int j = 0; j < size; j++)
            from[i * stride + j] = splat(i == j ? coefficient : 0);
    /* An even number of turns ends in the table. */
    NO_UNROLL
    for (int k = TAYLOR_TERMS - 1; k >= 0; k--) {
        real *const done = to;

        coefficient *= k + 1;
        team_sync();
        FOR_SHARE (i, 0, size) {
            for (int j = 0; j < size; j++) {
                real sum = splat(0);

                for (int l = i > 0 ? i - 1 : 0; l < size; l++)
                    sum +=
                        phi->hessenberg[i * stride + l] * from[l * stride + j];
                to[i * stride + j] =
                    scale * sum + (i == j && k > 0 ? coefficient : 0);
            }
            if (k >= 1 && k <= PHI_FUNCTIONS)
                phi->table[i * stride + k - 1] = to[i * stride];
        }
        to = from;
        from = done;
    }
    team_sync();
}

/* 2^k phi_k(2z) = exp(z) phi_k(z) + sum_j phi_j(z) / (k - j)! */
HOT void double_argument(const struct phi_table *phi, int size, mask where)
{
    const int stride = phi->stride, columns = size + PHI_FUNCTIONS;

    FOR_SHARE (i, 0, size) {
        const real *row = phi->table + i * stride;
        real *next = phi->spare + i * stride;

        for (int j = 0; j < columns; j++) {
            real sum = 2 * row[j];

            for (int l = 0; l < size; l++)
                sum += row[PHI_FUNCTIONS + l] * phi->table[l * stride + j];
            next[j] = sum;
        }
        next[0] *= 0.5;
        next[1] = (next[1] + row[0]) * 0.25;
        next[2] = (next[2] + row[1] + row[0] * 0.5) * 0.125;
        next[3] =
            (next[3] + row[2] + row[1] * 0.5 + row[0] * (1.0 / 6)) * 0.0625;
    }
    team_sync();
    FOR_SHARE (i, 0, size)
        for (int at = i * stride; at < i * stride + columns; at++)
            phi->table[at] = choose(where, phi->spare[at], phi->table[at]);
    team_sync();
}

/* Fills the table for the matrix times a scale. */
HOT void phi_compute(const struct phi_table *phi, int size, mask active,
                     real scale)
{
    real norm = splat(0), halvings = splat(0);

    team_sync();
    FOR_SHARE (i, 0, size)
        for (int j = i > 0 ? i - 1 : 0; j < size; j++)
            norm += phi->hessenberg[i * phi->stride + j] *
                    phi->hessenberg[i * phi->stride + j];
    norm = real_sqrt(team_sum(norm));
    for (int k = 0; k < MAX_HALVINGS; k++) {
        const mask large = active & less(splat(0.5), norm * real_abs(scale));

        if (!any_of(large))
            break;
        scale = choose(large, 0.5 * scale, scale);
        halvings += choose(large, splat(1), splat(0));
    }
    sum_taylor(phi, size,
               choose(less(halvings, splat(MAX_HALVINGS)), scale, splat(NAN)));
    NO_UNROLL
    for (int k = 0; any_of(less(splat(k), halvings)); k++)
        double_argument(phi, size, less(splat(k), halvings));
}

#endif
