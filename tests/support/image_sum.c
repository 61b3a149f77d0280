#include "support/image_sum.h"

#include "math/median.h"
#include "support/bulk_system.h"
#include "support/ewald_sum.h"

#include <stdio.h>
#include <string.h>

#define IMAGES 20 /* on each side; the rest is an integral with corrections */
#define EULER 0.577215664901532860607L

/* A unit charge's potential, its field along the axis, and its field across the
 * axis divided by the distance from it. */
struct terms {
    long double potential, along, across;
};

/* Of the images at u + 1/2, u + 3/2, ..., for period 1, by Euler-Maclaurin. The
 * derivatives of 1/r and 1/r^3 are Legendre and Gegenbauer polynomials. */
static struct terms far_images(long double rho_sq, long double u)
{
    static const long double weights[] = {1.0L / 24, -7.0L / 5760,
                                          31.0L / 967680, -127.0L / 154828800,
                                          73.0L / 3503554560};
    const long double r = sqrtl(rho_sq + u * u), x = u / r;
    struct terms sum = {logl(2 / (u + r)) - EULER, 1 / r, 1 / (r * (r + u))};
    long double legendre[2] = {1, x}, gegenbauer[2] = {1, 3 * x},
                factor = 1 / r;

    for (int k = 1; k <= 2 * COUNT_OF(weights); k++) {
        const long double p = legendre[1], c = gegenbauer[1];

        factor *= -k / r;
        if (k % 2) {
            sum.potential += weights[k / 2] * factor * p;
            sum.across += weights[k / 2] * factor * c / (r * r);
        } else {
            sum.along -= weights[k / 2 - 1] * factor * p;
        }
        legendre[1] = ((2 * k + 1) * x * p - k * legendre[0]) / (k + 1);
        gegenbauer[1] =
            ((2 * k + 3) * x * c - (k + 2) * gegenbauer[0]) / (k + 1);
        legendre[0] = p;
        gegenbauer[0] = c;
    }
    return sum;
}

static struct terms wire_terms(long double rho_sq, long double z)
{
    const struct terms above = far_images(rho_sq, IMAGES + 0.5L + z);
    const struct terms below = far_images(rho_sq, IMAGES + 0.5L - z);
    struct terms sum = {above.potential + below.potential,
                        above.along - below.along, above.across + below.across};

    for (int n = -IMAGES; n <= IMAGES; n++) {
        const long double inverse = 1 / sqrtl(rho_sq + (z + n) * (z + n));

        sum.potential += inverse;
        sum.along += (z + n) * inverse * inverse * inverse;
        sum.across += inverse * inverse * inverse;
    }
    return sum;
}

/* A pair at its nearest image: the separation's parts along the axis and
 * across. */
struct pair {
    long double period, axis[3], along, across[3], across_sq;
};

static struct pair separate(const struct system *system, const double *to,
                            const double *from)
{
    const double *vector =
        system->cell + 3 * (ptrdiff_t)__builtin_ctz(system->periodic | 4);
    struct pair pair = {0};
    long double turns = 0;

    for (int a = 0; a < 3; a++) {
        pair.across[a] = (long double)to[a] - from[a];
        pair.period +=
            system->periodic ? (long double)vector[a] * vector[a] : 0;
        turns += pair.across[a] * vector[a];
    }
    if (system->periodic) {
        turns = rintl(turns / pair.period);
        pair.period = sqrtl(pair.period);
        for (int a = 0; a < 3; a++) {
            pair.across[a] = fmal(-turns, vector[a], pair.across[a]);
            pair.axis[a] = vector[a] / pair.period;
            pair.along += pair.across[a] * pair.axis[a];
        }
    }
    for (int a = 0; a < 3; a++) {
        pair.across[a] -= pair.along * pair.axis[a];
        pair.across_sq += pair.across[a] * pair.across[a];
    }
    return pair;
}

static struct terms pair_terms(const struct pair *pair)
{
    const long double period = pair->period;

    if (pair->across_sq == 0 && pair->along == 0)
        return (struct terms){0, 0, 0};
    if (period == 0) {
        const long double inverse = 1 / sqrtl(pair->across_sq);

        return (struct terms){inverse, 0, inverse * inverse * inverse};
    }

    const struct terms unit =
        wire_terms(pair->across_sq / (period * period), pair->along / period);

    return (struct terms){unit.potential / period,
                          unit.along / (period * period),
                          unit.across / (period * period * period)};
}

/* Also gives the sum of q times a pair's virial, if wanted. Along the axis that
 * follows from how the potential scales: the trace is the energy. */
static void sum_at(const struct system *system, const double point[3],
                   int64_t skip, double field[3], double *potential,
                   double *virial)
{
    long double sums[4] = {0}, tensor[9] = {0};

    for (int64_t j = 0; j < system->count; j++) {
        if (j == skip || system->charge[j] == 0.0)
            continue;

        const struct pair p = separate(system, point, system->position[j]);
        const struct terms t = pair_terms(&p);

        for (int a = 0; a < 3; a++)
            sums[a] += system->charge[j] *
                       (t.across * p.across[a] + t.along * p.axis[a]);
        sums[3] += system->charge[j] * t.potential;
        for (int k = 0; k < 9 && virial; k++) {
            const int a = k / 3, b = k % 3;

            tensor[k] +=
                system->charge[j] *
                (t.across * p.across[a] * p.across[b] +
                 t.along * (p.across[a] * p.axis[b] + p.axis[a] * p.across[b]) +
                 (t.potential - t.across * p.across_sq) * p.axis[a] *
                     p.axis[b]);
        }
    }
    for (int a = 0; a < 3; a++)
        field[a] = (double)sums[a];
    *potential = (double)sums[3];
    for (int k = 0; k < 9 && virial; k++)
        virial[k] = (double)tensor[k];
}

void exact_at(const struct system *system, const double point[3], int64_t skip,
              double field[3], double *potential)
{
    sum_at(system, point, skip, field, potential, NULL);
}

struct results exact_results(const struct system *system)
{
    if (system->periodic == BULK)
        return ewald_results(system);

    struct results exact = results_new(system->count);
    double energy = 0.0, virial[9] = {0};

#pragma omp parallel for schedule(dynamic) reduction(+ : energy, virial[:9])
    for (int64_t i = 0; i < system->count; i++) {
        const double charge = system->charge[i];
        double own[9];

        sum_at(system, system->position[i], i, exact.field[i],
               &exact.potential[i], own);
        for (int a = 0; a < 3; a++)
            exact.force[i][a] = charge * exact.field[i][a];
        energy += charge * exact.potential[i] / 2;
        for (int k = 0; k < 9; k++)
            virial[k] += charge * own[k] / 2;
    }
    exact.energy = energy;
    memcpy(exact.virial, virial, sizeof virial);
    return exact;
}

double sampled_force_error(const struct system *system, double (*force)[3],
                           int64_t samples)
{
    double error_sq = 0.0, force_sq = 0.0;

#pragma omp parallel for schedule(dynamic) reduction(+ : error_sq, force_sq)
    for (int64_t k = 0; k < samples; k++) {
        const int64_t i = (k * system->count / samples + k) % system->count;
        double field[3], potential = 0.0;

        exact_at(system, system->position[i], i, field, &potential);
        for (int a = 0; a < 3; a++) {
            error_sq += square(force[i][a] - system->charge[i] * field[a]);
            force_sq += square(system->charge[i] * field[a]);
        }
    }
    return sqrt(error_sq / force_sq);
}

static double median_spacing(const struct system *system)
{
    double *nearest = must_allocate(system->count, sizeof *nearest);

#pragma omp parallel for
    for (int64_t i = 0; i < system->count; i++) {
        nearest[i] =
            system->periodic == BULK ? bulk_nearest(system, i) : HUGE_VAL;
        for (int64_t j = 0; j < system->count && system->periodic != BULK;
             j++) {
            const struct pair p =
                separate(system, system->position[i], system->position[j]);

            if (j != i)
                nearest[i] =
                    fmin(nearest[i],
                         sqrt((double)(p.across_sq + p.along * p.along)));
            else if (system->periodic)
                nearest[i] = fmin(nearest[i], (double)p.period);
        }
    }

    const double spacing = median(nearest, (size_t)system->count);

    free(nearest);
    return spacing;
}

double rms(const void *a, const void *b, int64_t count, int width)
{
    double sum = 0.0;

    for (int64_t k = 0; k < count * width; k++)
        sum +=
            square(((const double *)a)[k] - (b ? ((const double *)b)[k] : 0.0));
    return sqrt(sum / (double)count);
}

static double relative(double error, double scale)
{
    return error == 0.0 ? 0.0 : error / scale;
}

struct errors contract_errors(const struct system *system,
                              const struct results *got,
                              const struct results *exact)
{
    const int64_t n = system->count;
    const double charge = rms(system->charge, NULL, n, 1);
    const double least_field = 0.1 * charge / square(median_spacing(system));
    double energy_scale = 0.0;

    for (int64_t i = 0; i < n; i++)
        energy_scale += fabs(system->charge[i] * exact->potential[i]) / 2;
    return (struct errors){
        relative(rms(got->force, exact->force, n, 3),
                 fmax(rms(exact->force, NULL, n, 3), charge * least_field)),
        relative(rms(got->field, exact->field, n, 3),
                 fmax(rms(exact->field, NULL, n, 3), least_field)),
        relative(rms(got->potential, exact->potential, n, 1),
                 rms(exact->potential, NULL, n, 1)),
        relative(fabs(got->energy - exact->energy), energy_scale),
        relative(rms(got->virial, exact->virial, 1, 9), energy_scale)};
}

double worst_error(struct errors errors)
{
    const double others[] = {errors.field, errors.potential, errors.energy,
                             errors.virial};
    double worst = errors.force;

    for (int k = 0; k < COUNT_OF(others); k++)
        if (others[k] / 10 > worst || isnan(others[k]))
            worst = others[k] / 10;
    return worst;
}

void check_contract(const struct setup *setup, const struct system *system,
                    const struct results *exact, double accuracy,
                    const char *name)
{
    struct results all = compute_results(setup, SVANTE_OUTPUT_ALL);
    struct results forces = compute_results(setup, SVANTE_OUTPUT_FORCE);
    struct errors errors = contract_errors(system, &all, exact);
    const double alone = contract_errors(system, &forces, exact).force;

    if (!(alone <= errors.force))
        errors.force = alone;
    if (!tap_at_most(
            worst_error(errors), accuracy, "%s, %s, estimate %.2g", name,
            plan_precision(setup->solver) == SVANTE_PRECISION_MIXED ? "mixed"
                                                                    : "double",
            solver_figure(setup->solver, SVANTE_COULOMB_ESTIMATED_ERROR)))
        printf("# force %.2g, field %.2g, potential %.2g, energy %.2g, virial "
               "%.2g\n",
               errors.force, errors.field, errors.potential, errors.energy,
               errors.virial);
    results_free(&all);
    results_free(&forces);
}
