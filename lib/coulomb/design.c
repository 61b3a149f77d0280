#include "coulomb/design.h"

#include "mesh/window.h"

#include <complex.h>
#include <string.h>

#define MODEL_ALIASES 6
#define BEND_OFFSETS 6

/* S^2 oscillates with period pi. Even steps resolve that; beyond them, pairs of
 * points a quarter wave apart average over it. */
#define EVEN_STEP 0.8
#define EVEN_POINTS 168
#define PAIR_GROWTH 1.2
#define GAUSSIAN_STEP 0.1 /* times the sharpness */

/* A higher degree has to cut Q by this much to be worth its cost. */
#define WORTH_A_TERM 1.3

/* Rounding stops a fit from exploiting errors below this. */
#define LEAST_SHARE 1e-32

/* Kaiser's beta, over pi (order - 1). */
#define LOWEST_SHAPE 0.5
#define SHAPE_STEP 0.08
#define SHAPE_STEPS 7
#define SHAPE_REFINEMENTS 3

static double bend_offset(int n)
{
    return (n + 0.5) / BEND_OFFSETS / 2;
}

/* The mean square by which a window's second derivatives miss that of a wave.
 * Kaiser's has kinks, which make the sum over its aliases diverge. */
static double bend_error(double (*bend)[MAX_ORDER],
                         const struct alias_family *family)
{
    const int order = family->window.order;
    const double k = 2 * M_PI * family->x,
                 aim = -square(k) * alias_transform(family, 0);
    const double complex step = cexp(I * k);
    double sum = 0.0;

    for (int n = 0; n < BEND_OFFSETS; n++) {
        double complex wave =
                           cexp(-I * k * (bend_offset(n) + (order - 1) / 2.0)),
                       seen = -aim;

        for (int point = 0; point < order; point++, wave *= step)
            seen += bend[n][point] * wave;
        sum += square(creal(seen)) + square(cimag(seen));
    }
    return sum / BEND_OFFSETS / whole_power(2 * M_PI, 4);
}

static void trace_bends(struct window window, struct leak_curve *curve)
{
    const double step = 0.5 / LEAK_CELLS;
    double bend[BEND_OFFSETS][MAX_ORDER], derivative[3], sum = DBL_MIN;
    struct window_table table;

    tabulate_window(window, &table);
    for (int n = 0; n < BEND_OFFSETS; n++)
        for (int point = 0; point < window.order; point++) {
            window_at(&table, point, bend_offset(n), derivative);
            bend[n][point] = derivative[2];
        }
    for (int cell = 0; cell < LEAK_CELLS; cell++) {
        const struct alias_family family =
            alias_family_of(window, (cell + 0.5) * step);

        sum += step * bend_error(bend, &family) /
               square(alias_transform(&family, 0));
        curve->bend[cell + 1] = log(sum);
    }
    curve->bend[0] = 2 * curve->bend[1] - curve->bend[2];
}

static void trace_leaks(const struct scheme *scheme, struct leak_curve *curve)
{
    const struct window window = scheme->window;
    const double step = 0.5 / LEAK_CELLS;
    double lost = DBL_MIN, excess = DBL_MIN;

    for (int cell = 0; cell < LEAK_CELLS; cell++) {
        const double x = (cell + 0.5) * step;
        const struct alias_family family = alias_family_of(window, x);
        const struct leak leak = leak_of(&family, MODEL_ALIASES);
        const double power = square(alias_transform(&family, 0)) + leak.power;
        const double share = leak.power / power;

        lost += step * share * (2 - share);
        if (!scheme->ik)
            excess += step * square(1 - share) *
                      fmax(2 * x * leak.first + leak.second, 0.0) / power;
        curve->lost[cell + 1] = log(lost);
        curve->excess[cell + 1] = log(excess);
    }
    curve->lost[0] = 2 * curve->lost[1] - curve->lost[2];
    curve->excess[0] = 2 * curve->excess[1] - curve->excess[2];
    curve->dipoles = scheme->dipoles;
    if (scheme->dipoles)
        trace_bends(window, curve);
}

/* The share of a wave's squared force that the mesh gets wrong, over all its
 * directions. The axes' errors add, and a wave's part along one is uniform. */
static double lost_share(const struct leak_curve *curve, double cycles)
{
    if (cycles > 0.75)
        return 1.0;

    const double place = fmin(2 * cycles, 1.0) * LEAK_CELLS;
    const int cell = (int)fmin(place, LEAK_CELLS - 1);
    const double part = place - cell, start = fmin(place, 1.0);
    const double lost =
        exp((1 - part) * curve->lost[cell] + part * curve->lost[cell + 1]);
    const double excess =
        exp((1 - part) * curve->excess[cell] + part * curve->excess[cell + 1]);

    /* A source's dipole brings one more slope, and a target's two. */
    const double of_dipoles =
        curve->dipoles ? 2 * excess + exp((1 - part) * curve->bend[cell] +
                                          part * curve->bend[cell + 1]) /
                                          square(cycles)
                       : 0.0;

    return fmin(
        3 *
            (lost * start +
             (excess + of_dipoles) * whole_power(start, 3) / square(cycles) +
             fmax(cycles - 0.5, 0.0)) /
            cycles,
        1.0);
}

/* Returns the width that a point stands for. */
static double spectrum_point(double sharpness, int n, double *x)
{
    if (sharpness > 0.0 || n < EVEN_POINTS) {
        const double step =
            sharpness > 0.0 ? GAUSSIAN_STEP * sharpness : EVEN_STEP;

        *x = (n + 0.5) * step;
        return step;
    }

    const double start = EVEN_POINTS * EVEN_STEP *
                         whole_power(PAIR_GROWTH, (n - EVEN_POINTS) / 2);

    *x = start * (1 + PAIR_GROWTH) / 2 + (n % 2 ? M_PI_2 : 0.0);
    return start * (PAIR_GROWTH - 1) / 2;
}

static void weigh_spectrum(const struct scheme *scheme,
                           struct error_model *model)
{
    const struct splitting *splitting = &scheme->splitting;

    for (int n = 0; n < SPECTRUM_POINTS; n++) {
        const double width =
            spectrum_point(splitting->sharpness, n, &model->x[n]);

        model->weight[n] =
            8 * width * square(screening_exact(splitting, model->x[n]));
        if (scheme->dipoles)
            model->weight[n] *=
                square(square(model->x[n] /
                              gaussian_dipole_weight(splitting->sharpness)) /
                       3);
    }
}

void model_scheme(const struct scheme *scheme, struct error_model *model)
{
    trace_leaks(scheme, &model->curve);
    weigh_spectrum(scheme, model);
}

double mesh_integral(const struct error_model *model, double ratio)
{
    double sum = 0.0;

    for (int n = 0; n < SPECTRUM_POINTS; n++)
        sum += model->weight[n] *
               lost_share(&model->curve, model->x[n] / (2 * M_PI * ratio));
    return sum;
}

double tail_integral(const struct splitting *splitting, double x)
{
    const double a = splitting->sharpness;
    double sum = 0.0;

    if (a > 0.0)
        return 8 * a * sqrt(M_PI_2) * erfc(x / (M_SQRT2 * a));
    for (int n = 0; n < SPECTRUM_POINTS; n++) {
        double beyond = 0.0;
        const double width = spectrum_point(0.0, n, &beyond);

        sum += 8 * width * square(screening_exact(splitting, x + beyond));
    }
    return sum;
}

/* S is linear in its series, so least squares gives the least Q. */
struct fit {
    int degree;
    double x[SPECTRUM_POINTS], width[SPECTRUM_POINTS];
    double basis[SPECTRUM_POINTS][MAX_DEGREE + 1];
};

static void start_fit(struct fit *fit, int degree)
{
    fit->degree = degree;
    for (int n = 0; n < SPECTRUM_POINTS; n++) {
        fit->width[n] = spectrum_point(0.0, n, &fit->x[n]);
        screening_basis(fit->x[n], degree, fit->basis[n]);
    }
}

/* Takes from column its part along unit, and returns that part. */
static double orthogonalise(double *column, const double *unit)
{
    double along = 0.0;

#pragma omp simd reduction(+ : along)
    for (int n = 0; n < SPECTRUM_POINTS; n++)
        along += column[n] * unit[n];
#pragma omp simd
    for (int n = 0; n < SPECTRUM_POINTS; n++)
        column[n] -= along * unit[n];
    return along;
}

static double norm_sq(const double *column)
{
    double sum = 0.0;

    for (int n = 0; n < SPECTRUM_POINTS; n++)
        sum += square(column[n]);
    return sum;
}

/* Modified Gram-Schmidt gives Q for each degree on the way. The first term is
 * fixed by S(0) = 1, and is what the others have to cancel. */
static double solve_fit(const struct fit *fit, const struct leak_curve *curve,
                        double ratio, bool free_degree,
                        struct splitting *splitting)
{
    double column[MAX_DEGREE + 1][SPECTRUM_POINTS];
    double r[MAX_DEGREE + 1][MAX_DEGREE + 1], integral[MAX_DEGREE + 1];
    int degree = fit->degree;

    for (int n = 0; n < SPECTRUM_POINTS; n++) {
        const double share = lost_share(curve, fit->x[n] / (2 * M_PI * ratio));
        const double weight =
            sqrt(8 * fit->width[n] * fmax(share, LEAST_SHARE));

        for (int k = 0; k <= degree; k++)
            column[k][n] = weight * fit->basis[n][k] * (k ? 1 : -3);
    }
    integral[0] = norm_sq(column[0]);
    for (int k = 1; k <= degree; k++) {
        for (int earlier = 1; earlier < k; earlier++)
            r[earlier][k] = orthogonalise(column[k], column[earlier]);
        r[k][k] = sqrt(norm_sq(column[k]));
        for (int n = 0; n < SPECTRUM_POINTS; n++)
            column[k][n] /= r[k][k];
        r[k][0] = orthogonalise(column[0], column[k]);
        integral[k] = norm_sq(column[0]);
    }
    while (free_degree && degree > 1 &&
           integral[degree - 1] < WORTH_A_TERM * integral[fit->degree])
        degree--;
    *splitting = (struct splitting){.degree = degree, .series = {3.0}};
    for (int k = degree; k > 0; k--) {
        double rest = r[k][0];

        for (int later = k + 1; later <= degree; later++)
            rest -= r[k][later] * splitting->series[later];
        splitting->series[k] = rest / r[k][k];
    }
    return integral[degree];
}

void restore_series(struct scheme *scheme, double ratio)
{
    struct leak_curve curve;
    struct fit fit;

    trace_leaks(scheme, &curve);
    start_fit(&fit, scheme->splitting.degree);
    solve_fit(&fit, &curve, fmin(ratio, MAX_DESIGN_RATIO), false,
              &scheme->splitting);
}

struct designer {
    struct fit fit;
    struct error_model model;
    double ratio;
    struct scheme best;
    double least;
};

static void try_shape(struct designer *designer, double shape)
{
    struct scheme scheme = designer->best;
    struct error_model *model = &designer->model;
    const bool gaussian = scheme.splitting.sharpness > 0.0;
    double integral = 0.0;

    scheme.window.beta = shape * M_PI * (scheme.window.order - 1);
    trace_leaks(&scheme, &model->curve);
    if (!gaussian)
        integral = solve_fit(&designer->fit, &model->curve,
                             fmin(designer->ratio, MAX_DESIGN_RATIO), true,
                             &scheme.splitting);
    if (!gaussian && designer->ratio > MAX_DESIGN_RATIO)
        weigh_spectrum(&scheme, model);
    if (gaussian || designer->ratio > MAX_DESIGN_RATIO)
        integral = mesh_integral(model, designer->ratio);
    if (!(integral >= designer->least)) {
        designer->best = scheme;
        designer->least = integral;
    }
}

double design_scheme(struct scheme *scheme, bool kaiser, double ratio)
{
    const double widest = M_PI * (scheme->window.order - 1);
    struct designer designer = {.ratio = ratio, .best = *scheme, .least = NAN};

    if (scheme->splitting.sharpness > 0.0)
        weigh_spectrum(scheme, &designer.model);
    else
        start_fit(&designer.fit, (int)fmin(1.6 * ratio + 3, MAX_DEGREE));
    /* Order 1 is a bare box. */
    kaiser = kaiser && scheme->window.order > 1;
    for (int n = 0; n < (kaiser ? SHAPE_STEPS : 1); n++)
        try_shape(&designer, kaiser ? LOWEST_SHAPE + n * SHAPE_STEP : 0.0);
    for (int n = 1; n <= SHAPE_REFINEMENTS && kaiser; n++) {
        const double shape = designer.best.window.beta / widest;

        try_shape(&designer, shape - ldexp(SHAPE_STEP, -n));
        try_shape(&designer, shape + ldexp(SHAPE_STEP, -n));
    }
    *scheme = designer.best;
    return designer.least;
}

double effective_spacing(const struct lattice *lattice, const int32_t points[3])
{
    const int steepness = 12;
    double spacing[3], sum = 0.0;

    for (int i = 0; i < 3; i++)
        spacing[i] = lattice->length[i] / points[i];
    for (int i = 0; i < 3; i++)
        sum += whole_power(spacing[i] / most_of(spacing), steepness);
    return most_of(spacing) * pow(sum / 3, 1.0 / steepness);
}
