#include "support/contract.h"

#include "math/median.h"
#include "support/pair_sum.h"

#include <stdio.h>

static double median_spacing(const struct system *system)
{
    double *nearest = must_allocate(system->count, sizeof *nearest);

#pragma omp parallel for
    for (int64_t i = 0; i < system->count; i++)
        nearest[i] = nearest_distance(system, i);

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

static double error_of(const void *got, const void *exact, int64_t count,
                       int width, double least_scale)
{
    return relative(rms(got, exact, count, width),
                    fmax(rms(exact, NULL, count, width), least_scale));
}

/* The least scales keep the errors of a crystal meaningful. */
static struct errors errors_at_spacing(const struct system *system,
                                       double spacing,
                                       const struct results *got,
                                       const struct results *exact)
{
    const int64_t n = system->count;
    const double charge = rms(system->charge, NULL, n, 1);
    const double dipole = system->dipole ? rms(system->dipole, NULL, n, 3) : 0;
    const double arm = dipole / spacing, least = 0.1 / square(spacing);
    double energy_scale = 0.0;

    for (int64_t i = 0; i < n; i++) {
        const struct multipole particle = multipole_of(system, i);

        energy_scale += (fabs(particle.charge * exact->potential[i]) +
                         fabs(inner(particle.dipole, exact->field[i]))) /
                        2;
    }
    energy_scale =
        fmax(energy_scale, (double)n * dipole * least * (charge + arm) / 2);
    return (struct errors){
        .force = error_of(got->force, exact->force, n, 3,
                          least * fmax(square(charge), 3 * square(arm))),
        .field =
            error_of(got->field, exact->field, n, 3, least * (charge + arm)),
        .torque = system->dipole ? error_of(got->torque, exact->torque, n, 3,
                                            dipole * least * (charge + arm))
                                 : 0.0,
        .potential =
            error_of(got->potential, exact->potential, n, 1, least * dipole),
        .energy = relative(fabs(got->energy - exact->energy), energy_scale),
        .virial =
            relative(rms(got->virial, exact->virial, 1, 9), energy_scale)};
}

struct errors contract_errors(const struct system *system,
                              const struct results *got,
                              const struct results *exact)
{
    return errors_at_spacing(system, median_spacing(system), got, exact);
}

double worst_error(struct errors errors)
{
    const double others[] = {errors.field, errors.torque, errors.potential,
                             errors.energy, errors.virial};
    double worst = errors.force;

    for (int k = 0; k < COUNT_OF(others); k++)
        if (others[k] / 10 > worst || isnan(others[k]))
            worst = others[k] / 10;
    return worst;
}

bool check_errors(struct errors errors, double accuracy, const char *name)
{
    if (tap_at_most(worst_error(errors), accuracy, "%s", name))
        return true;
    printf("# force %.2g, field %.2g, torque %.2g, potential %.2g, energy "
           "%.2g, virial %.2g\n",
           errors.force, errors.field, errors.torque, errors.potential,
           errors.energy, errors.virial);
    return false;
}

void check_both(const struct system *system, const struct results *all,
                const struct results *forces, const struct results *exact,
                double accuracy, const char *name)
{
    const double spacing = median_spacing(system);
    struct errors errors = errors_at_spacing(system, spacing, all, exact);
    const double alone =
        errors_at_spacing(system, spacing, forces, exact).force;

    if (!(alone <= errors.force))
        errors.force = alone;
    check_errors(errors, accuracy, name);
}

void check_contract(const struct setup *setup, const struct system *system,
                    const struct results *exact, double accuracy,
                    const char *name)
{
    struct results all, forces;
    char full_name[256];

    MUST(svante_particles_clear(setup->particles, SVANTE_OUTPUT_ALL));
    if (svante_coulomb_compute(setup->solver, SVANTE_OUTPUT_ALL) != SVANTE_OK) {
        tap_ok(false, "%s at %.2g: %s", name, accuracy, tap_last_message());
        return;
    }
    all = read_results(setup->particles);
    forces = compute_results(setup, SVANTE_OUTPUT_FORCE);

    (void)snprintf(
        full_name, sizeof full_name, "%s, %s %s, estimate %.2g", name,
        precision_word(setup->solver), method_word(plan_method(setup->solver)),
        solver_figure(setup->solver, SVANTE_COULOMB_ESTIMATED_ERROR));
    check_both(system, &all, &forces, exact, accuracy, full_name);
    results_free(&all);
    results_free(&forces);
}

void check_method(svante_context *context, const struct system *system,
                  const struct results *exact, svante_coulomb_method method,
                  double accuracy, const char *name)
{
    struct setup setup = setup_for(context, system, method, accuracy);

    check_contract(&setup, system, exact, accuracy, name);
    setup_free(&setup);
}
