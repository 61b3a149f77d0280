#ifndef SVANTE_MATH_MEDIAN_H
#define SVANTE_MATH_MEDIAN_H

#include <stdlib.h>

static inline int compare_reals(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

/* Sorts the values, of which there is at least one. */
static inline double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_reals);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif
