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

double voigt_sum(double x, double y)
{
    const double reach = 6.25, shrink = exp(-2 * square(VOIGT_STEP));
    const int nodes = (int)(2 * reach / VOIGT_STEP) + 1;
    const double first =
        fmod(x, VOIGT_STEP) + VOIGT_STEP * (0.5 - ceil(reach / VOIGT_STEP));
    double gauss = exp(-first * first), sum = 0.0;
    double factor = exp(-VOIGT_STEP * (2 * first + VOIGT_STEP));

    for (int n = 0; n < nodes; n++) {
        sum += gauss / (square(x - (first + n * VOIGT_STEP)) + y * y);
        gauss *= factor;
        factor *= shrink;
    }
    return VOIGT_STEP * y / M_PI * sum;
}

/* By Newton's iteration from the usual first guess. */
void gauss_legendre(int count, double *node, double *weight)
{
    for (int i = 0; i < count; i++) {
        double x = cos(M_PI * (i + 0.75) / (count + 0.5)), slope = 1.0;

        for (int pass = 0; pass < 6; pass++) {
            double value = 1.0, before = 0.0;

            for (int n = 1; n <= count; n++) {
                const double next =
                    ((2 * n - 1) * x * value - (n - 1) * before) / n;

                before = value;
                value = next;
            }
            slope = count * (x * value - before) / (x * x - 1);
            x -= value / slope;
        }
        node[i] = x;
        weight[i] = 2 / ((1 - x * x) * square(slope));
    }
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
