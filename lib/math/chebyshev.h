/* Chebyshev interpolation on [-1, 1]. Arrays are strided, so that one axis of a
 * grid can be treated at a time. */
#ifndef SVANTE_MATH_CHEBYSHEV_H
#define SVANTE_MATH_CHEBYSHEV_H

#define CHEBYSHEV_MAX_NODES 48

struct chebyshev {
    int nodes;
    long double cosine[4 * CHEBYSHEV_MAX_NODES]; /* of k pi / (2 nodes) */
};

void chebyshev_start(struct chebyshev *grid, int nodes);

static inline long double chebyshev_node(const struct chebyshev *grid, int k)
{
    return grid->cosine[2 * k + 1];
}

/* Turns the values at the nodes into the coefficients of T0, T1, ... */
void chebyshev_transform(const struct chebyshev *grid, long double *values,
                         int stride);

/* Turns count coefficients of T_k(slope x + shift) into those of x^k. */
void chebyshev_to_powers(long double *coefficients, int count, int stride,
                         long double slope, long double shift);

#endif
