/* A window's weights, as polynomials. */
#ifndef SVANTE_MESH_WINDOW_H
#define SVANTE_MESH_WINDOW_H

#include "mesh/window_math.h"

/* Enough for the error that a window of this order can reach. */
#define WINDOW_TERMS(order) ((order) <= 8 ? (order) + 2 : (order) + 4)
#define MAX_WINDOW_TERMS WINDOW_TERMS(MAX_ORDER)

/* A charge in mesh cell n meets points n to n + order - 1. Their weights are
 * polynomials in its offset from the cell's centre, from -1/2 to 1/2. */
struct window_table {
    double coefficient[MAX_WINDOW_TERMS][MAX_ORDER]; /* [power][point] */
};

#ifndef __CUDACC__
void tabulate_window(struct window window, struct window_table *table);

/* A point's weight at an offset, and its first two derivatives. */
void window_at(const struct window_table *table, int point, double offset,
               double derivative[3]);

/* No gradient of the product of three windows exceeds its peak times this. */
double window_steepness(const struct window_table *table, int order);
#endif

#endif
