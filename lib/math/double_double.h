/* A number as the sum of two doubles, for about 32 digits (Dekker, Numer. Math.
 * 18, 224 (1971)). Files that use it must not fuse multiplies and adds. */
#ifndef SVANTE_MATH_DOUBLE_DOUBLE_H
#define SVANTE_MATH_DOUBLE_DOUBLE_H

#include "core/portable.h"

struct double_double {
    double high, low;
};

SHARED struct double_double exact_sum(double a, double b)
{
    const double sum = a + b, b_part = sum - a;
    const struct double_double result = {sum,
                                         (a - (sum - b_part)) + (b - b_part)};

    return result;
}

SHARED struct double_double dd_add(struct double_double a, double high,
                                   double low)
{
    const struct double_double sum = exact_sum(a.high, high);

    return exact_sum(sum.high, sum.low + (a.low + low));
}

/* sum + (high + low) * factor */
SHARED struct double_double
dd_add_product(struct double_double sum, double high, double low, double factor)
{
#ifdef __CUDA_ARCH__
    const double product = __dmul_rn(high, factor);
#else
    const double product = high * factor;
#endif

    return dd_add(sum, product, fma(high, factor, -product) + low * factor);
}

#endif
