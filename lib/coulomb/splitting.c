#include "coulomb/splitting.h"

#include "math/chebyshev.h"
#include "math/special.h"

#include <stdlib.h>
#include <string.h>

/* A Gaussian's fit may err by this part of the force that its cutoff drops. */
#define FIT_SHARE 0.15

void screening_basis(double x, int degree, double *basis)
{
    double j[2 * MAX_DEGREE + 2];

    spherical_bessels(x, 2 * degree + 2, j);
    for (int n = 0; n <= degree; n++)
        basis[n] = j[2 * n + 1] / x;
}

double screening_exact(const struct splitting *splitting, double x)
{
    double basis[MAX_DEGREE + 1], sum = 0.0;

    if (splitting->sharpness > 0.0)
        return exp(-square(x / (2 * splitting->sharpness)));
    screening_basis(x, splitting->degree, basis);
    for (int n = splitting->degree; n >= 0; n--)
        sum += splitting->series[n] * basis[n];
    return sum;
}

double screening_spread(const struct splitting *splitting)
{
    if (splitting->sharpness > 0.0)
        return 1 / square(2 * splitting->sharpness);
    return 0.1 - splitting->series[1] / 105;
}

svante_status screening_upload(struct backend *backend,
                               const struct splitting *splitting, double x,
                               struct buffer *memory,
                               struct screening *screening)
{
    double table[MAX_SCREENING_INTERVALS][SCREENING_TERMS];
    const int intervals = (int)fmin(x + 1, MAX_SCREENING_INTERVALS);
    struct chebyshev grid;

    if (splitting->sharpness > 0.0) {
        *screening = (struct screening){.decay = screening_spread(splitting)};
        return SVANTE_OK;
    }
    chebyshev_start(&grid, SCREENING_TERMS);
    for (int interval = 0; interval < intervals; interval++) {
        long double fit[SCREENING_TERMS];

        for (int k = 0; k < SCREENING_TERMS; k++)
            fit[k] = screening_exact(
                splitting,
                (double)(interval + (1 + chebyshev_node(&grid, k)) / 2));
        chebyshev_transform(&grid, fit, 1);
        chebyshev_to_powers(fit, SCREENING_TERMS, 1, 2, 0);
        for (int n = 0; n < SCREENING_TERMS; n++)
            table[interval][n] = (double)fit[n];
    }
    TRY(buffer_upload(backend, memory, table,
                      (size_t)intervals * sizeof *table));
    *screening = (struct screening){0.0, intervals, memory->data};
    return SVANTE_OK;
}

/* The force's polynomial is a sum of Jacobi's P_n^(3/2, 0), whose transforms
 * are the spherical Bessel functions of the series. */
static long double polynomial_force(const struct splitting *splitting,
                                    long double x)
{
    long double present = 1, previous = 0, sum = 0;

    for (int n = 0; n <= splitting->degree; n++) {
        const long double s = 2 * n + 1.5L;
        const long double next =
            ((s + 1) * ((s + 2) * s * x + 2.25L) * present -
             2 * (n + 1.5L) * n * (s + 2) * previous) /
            (2 * (n + 1) * (n + 2.5L) * s);

        sum += present * splitting->series[n] / (4 * n + 3);
        if (n < splitting->degree)
            sum += present * splitting->series[n + 1] / (4 * n + 7);
        previous = present;
        present = next;
    }
    return sum;
}

/* By the series of gaussian_part, which has no cancellation at any distance. */
static long double gaussian_force(long double sharpness, long double x)
{
    const long double z = sharpness * sharpness * (1 - x) / 2;
    long double term = 2.0L / 3, sum = 0;

    for (int k = 0; term > LDBL_EPSILON * sum; k++) {
        sum += term;
        term *= 2 * z / (2 * k + 5);
    }
    return M_2_SQRTPIl * sharpness * sharpness * sharpness * expl(-z) * sum;
}

static int gaussian_terms(double sharpness, bool wide, const long double *fit)
{
    const double dropped =
        erfc(sharpness) + M_2_SQRTPI * sharpness * exp(-square(sharpness));
    const long double tolerance =
        fmax(FIT_SHARE * dropped, 0.25 * (wide ? DBL_EPSILON : FLT_EPSILON));
    int terms = MAX_LAW_TERMS;
    long double lost = 0;

    while (terms > 1 && lost + fabsl(fit[terms - 1]) < tolerance)
        lost += fabsl(fit[--terms]);
    return terms;
}

void tabulate_law(const struct splitting *splitting, bool wide,
                  struct pair_law *law)
{
    const bool gaussian = splitting->sharpness > 0.0;
    long double fit[CHEBYSHEV_MAX_NODES], vanishing[CHEBYSHEV_MAX_NODES];
    long double constant = gaussian ? erfl(splitting->sharpness) : 1;
    struct chebyshev grid;

    chebyshev_start(&grid, CHEBYSHEV_MAX_NODES);
    for (int k = 0; k < grid.nodes; k++)
        fit[k] =
            gaussian
                ? gaussian_force(splitting->sharpness, chebyshev_node(&grid, k))
                : polynomial_force(splitting, chebyshev_node(&grid, k));
    chebyshev_transform(&grid, fit, 1);
    memset(law, 0, sizeof *law);
    law->terms = gaussian ? gaussian_terms(splitting->sharpness, wide, fit)
                          : splitting->degree + 1;
    law->vanishes = !gaussian && law->terms <= MAX_VANISHING_TERMS;
    memcpy(vanishing, fit, sizeof fit);
    chebyshev_to_powers(vanishing, law->terms, 1, 2, -1);
    chebyshev_to_powers(fit, law->terms, 1, 1, 0);
    /* The potential is the force's exact integral, which conserves energy. */
    for (int n = 0; n < law->terms; n++) {
        const long double integral = fit[n] / (4 * (n + 1));

        law->force[n] = (double)fit[n];
        law->potential[n + 1] = (double)integral;
        constant += n % 2 ? -integral : integral;
        if (law->vanishes)
            law->vanishing[n] = n ? (double)vanishing[n] : 1.0;
    }
    law->potential[0] = (double)constant;
}
