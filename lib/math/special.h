/* Special functions, for making tables: accurate, not fast. */
#ifndef SVANTE_MATH_SPECIAL_H
#define SVANTE_MATH_SPECIAL_H

#define EULER_GAMMA 0.57721566490153286061

/* K0(x) and K1(x) over their common limit sqrt(pi / 2x) exp(-x), for x > 0. */
void bessel_k_scaled(long double x, long double *k0, long double *k1);

/* The sum of (a + k)^-s over k = 0, 1, ..., for s > 1 and a > 0. */
long double hurwitz_zeta(int s, long double a);

/* j[n] for n < count, at x > 0. */
void spherical_bessels(double x, int count, double *j);

#endif
