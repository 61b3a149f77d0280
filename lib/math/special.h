/* Special functions, for making tables: accurate, not fast. */
#ifndef SVANTE_MATH_SPECIAL_H
#define SVANTE_MATH_SPECIAL_H

#define EULER_GAMMA 0.57721566490153286061

/* K0(x) and K1(x) over their common limit sqrt(pi / 2x) exp(-x), for x > 0. */
void bessel_k_scaled(long double x, long double *k0, long double *k1);

/* The sum of (a + k)^-s over k = 0, 1, ..., for s > 1 and a > 0. */
long double hurwitz_zeta(int s, long double a);

/* The real part of Faddeeva's function at x + iy, by the trapezoid rule on
 * nodes that straddle x, without the term of the pole that the rule passes. */
#define VOIGT_STEP 0.5
double voigt_sum(double x, double y);

/* Gauss and Legendre's rule on the interval from -1 to 1. */
void gauss_legendre(int count, double *node, double *weight);

/* j[n] for n < count, at x > 0. */
void spherical_bessels(double x, int count, double *j);

#endif
