#include "math/chebyshev.h"

#include <math.h>
#include <stddef.h>

void chebyshev_start(struct chebyshev *grid, int nodes)
{
    grid->nodes = nodes;
    for (int k = 0; k < 4 * nodes; k++)
        grid->cosine[k] = cosl(k * M_PIl / (2 * nodes));
}

void chebyshev_transform(const struct chebyshev *grid, long double *values,
                         int stride)
{
    const int nodes = grid->nodes;
    long double sums[CHEBYSHEV_MAX_NODES] = {0};

    for (int order = 0; order < nodes; order++)
        for (int k = 0; k < nodes; k++)
            sums[order] += values[(ptrdiff_t)k * stride] *
                           grid->cosine[order * (2 * k + 1) % (4 * nodes)];
    for (int order = 0; order < nodes; order++)
        values[(ptrdiff_t)order * stride] =
            sums[order] * (order ? 2 : 1) / nodes;
}

void chebyshev_to_powers(long double *coefficients, int count, int stride,
                         long double slope, long double shift)
{
    long double sum[CHEBYSHEV_MAX_NODES] = {0};
    long double present[CHEBYSHEV_MAX_NODES + 1] = {1};
    long double previous[CHEBYSHEV_MAX_NODES + 1] = {0};

    for (int order = 0; order < count; order++) {
        const int twice = order ? 2 : 1;

        for (int k = 0; k <= order; k++)
            sum[k] += coefficients[(ptrdiff_t)order * stride] * present[k];
        for (int k = order + 1; k >= 0; k--) {
            const long double lower = k ? present[k - 1] : 0;
            const long double next =
                twice * (slope * lower + shift * present[k]) - previous[k];

            previous[k] = present[k];
            present[k] = next;
        }
    }
    for (int k = 0; k < count; k++)
        coefficients[(ptrdiff_t)k * stride] = sum[k];
}
