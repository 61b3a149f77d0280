/* The far formula's Bessel functions: K0 and K1 of 2 pi p rho are
 * exp(-2 pi p rho) / sqrt(rho) times a polynomial, one for each p, in a
 * variable that runs from -1 at infinity to 1 at the switch radius. */
#include "coulomb/mmm1d_error.h"
#include "coulomb/mmm1d_fit.h"
#include "math/special.h"

/* Below this switch radius a variable linear in rho^(-1/2) converges faster
 * than one linear in 1 / rho. */
#define SMALL_RADIUS 0.25

/* Chebyshev coefficients below this are rounding, not signal. */
#define NOISE (DBL_EPSILON / 4)

struct term_fit {
    long double k[2][CHEBYSHEV_MAX_NODES];
    int length;
    double error; /* in the force, at the switch radius or beyond */
};

static void expand_term(const struct chebyshev *grid, double switch_radius,
                        int p, struct term_fit *fit)
{
    for (int n = 0; n < grid->nodes; n++) {
        const long double u = (1 + chebyshev_node(grid, n)) / 2;
        const long double rho =
            switch_radius / (switch_radius < SMALL_RADIUS ? u * u : u);

        bessel_k_scaled(2 * M_PIl * p * rho, &fit->k[0][n], &fit->k[1][n]);
    }
    for (int order = 0; order < 2; order++)
        chebyshev_transform(grid, fit->k[order], 1);
}

/* Powers lose digits to cancellation once their coefficients outgrow the value.
 */
static double horner_error(const struct term_fit *fit, bool wide)
{
    long double size = 0, value = 0;

    for (int n = 0; n < fit->length; n++) {
        size += fabsl(fit->k[1][n]);
        value += fit->k[1][n];
    }
    return (wide ? DBL_EPSILON : FLT_EPSILON) *
           fmax(0.0, (double)(size - 2 * value));
}

static void fit_term(const struct chebyshev *grid,
                     const struct mmm1d_recipe *recipe, int p, double allowed,
                     struct term_fit *fit)
{
    const double radius = recipe->switch_radius;
    const double amplitude = 4 * M_PI * sqrt(p);
    const double weight =
        amplitude * exp(-2 * M_PI * p * radius) / sqrt(radius);
    double dropped = 0.0;

    expand_term(grid, radius, p, fit);
    /* The last coefficients stand for all those that the grid cannot see. */
    for (fit->length = grid->nodes; fit->length > 1; fit->length--) {
        const double last = fmax(fabs((double)fit->k[0][fit->length - 1]),
                                 fabs((double)fit->k[1][fit->length - 1]));

        if (last < NOISE)
            continue;
        if (weight * (dropped + last) > allowed &&
            fit->length <= grid->nodes - 4)
            break;
        dropped += last;
    }
    for (int order = 0; order < 2; order++)
        chebyshev_to_powers(fit->k[order], fit->length, 1, 1, 0);
    fit->error = weight * (dropped + horner_error(fit, recipe->wide));
    for (int n = 0; n < 2 * fit->length; n++)
        fit->k[n % 2][n / 2] *= amplitude;
}

int fit_far(const struct mmm1d_recipe *recipe, struct mmm1d_tables *tables,
            double *coefficients, int *lengths, float *reach_sq)
{
    const double radius = recipe->switch_radius;
    const bool small = radius < SMALL_RADIUS;
    /* Half the error goes to the terms left out, and half to the fits. */
    const double share = recipe->error / 2;
    double fit_error = 0.0;
    struct chebyshev grid;
    int count = FAR_HEAD;

    chebyshev_start(&grid, CHEBYSHEV_MAX_NODES);
    coefficients[FAR_PER_RHO] = small ? 0.0 : 2 * radius;
    coefficients[FAR_PER_ROOT_RHO] = small ? 2 * sqrt(radius) : 0.0;
    coefficients[FAR_CONSTANT] = -1.0;
    for (int p = 1; p <= recipe->bessel_cutoff; p++) {
        struct term_fit fit;

        fit_term(&grid, recipe, p,
                 fmax(0.0, share - fit_error) / (recipe->bessel_cutoff + 1 - p),
                 &fit);
        fit_error += fit.error;
        lengths[p - 1] = fit.length;
        reach_sq[p - 1] = (float)square(bessel_reach(p - 1, share));
        coefficients[count++] = 1 / (2 * M_PI * p);
        coefficients[count++] = 0.0;
        for (int n = fit.length - 1; n >= 0; n--)
            for (int order = 0; order < 2; order++)
                coefficients[count++] = (double)fit.k[order][n];
    }
    tables->bessel_cutoff = recipe->bessel_cutoff;
    tables->far_error =
        fit_error + fmax(share, bessel_tail(radius, recipe->bessel_cutoff));
    return count;
}
