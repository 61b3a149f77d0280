#include "math/special.h"

#include "core/portable.h"

/* K_n(x) exp(x) is the integral over t > 0 of exp(-x (cosh t - 1)) cosh(n t),
 * and the trapezoid rule converges geometrically on it. */
void bessel_k_scaled(long double x, long double *k0, long double *k1)
{
    const double step = fmin(0.2, 0.6 / sqrt((double)x));
    const long double first_sinh = sinhl(step / 2),
                      first_cosh = coshl(step / 2);
    long double half_sinh = 0, half_cosh = 1, sum0 = 0.5L, sum1 = 0.5L;
    long double term = 1;

    while (term > 1e-19L * sum0) {
        const long double next =
            half_sinh * first_cosh + half_cosh * first_sinh;

        half_cosh = half_cosh * first_cosh + half_sinh * first_sinh;
        half_sinh = next;

        const long double cosh_less_one = 2 * half_sinh * half_sinh;
        const long double weight = exp((double)(-x * cosh_less_one));

        term = weight * (1 + cosh_less_one);
        sum0 += weight;
        sum1 += term;
    }

    const long double factor = step * sqrtl(2 * x / M_PIl);

    *k0 = factor * sum0;
    *k1 = factor * sum1;
}

/* Euler-Maclaurin summation, from where its terms fall quickly. */
long double hurwitz_zeta(int s, long double a)
{
    /* B(2j) / (2j)! */
    static const long double bernoulli[] = {
        1.0L / 12,       -1.0L / 720,     1.0L / 30240,
        -1.0L / 1209600, 1.0L / 47900160, -691.0L / 1307674368000};
    const int direct_terms = 30 + 2 * s;
    const long double from = a + direct_terms;
    const long double power = powl(from, -s);
    long double sum = power * (from / (s - 1) + 0.5L);
    long double derivative = s * power / from;

    for (int j = 0; j < COUNT_OF(bernoulli); j++) {
        sum += bernoulli[j] * derivative;
        derivative *= (s + 2 * j + 1) * (s + 2 * j + 2) / (from * from);
    }
    for (int k = direct_terms - 1; k >= 0; k--)
        sum += 1 / __builtin_powil(a + k, s);
    return sum;
}

/* Upwards while that is stable; beyond, by ratios from a continued fraction. */
void spherical_bessels(double x, int count, double *j)
{
    const int stable = x < count ? (int)x : count - 1;
    double ratio = 0.0;

    j[0] = sin(x) / x;
    for (int n = 1; n <= stable; n++)
        j[n] = (2 * n - 1) / x * j[n - 1] - (n > 1 ? j[n - 2] : cos(x) / x);
    for (int n = count + 40; n > stable && stable + 1 < count; n--) {
        ratio = x / (2 * n + 1 - x * ratio);
        if (n < count)
            j[n] = ratio;
    }
    for (int n = stable + 1; n < count; n++)
        j[n] *= j[n - 1];
}
