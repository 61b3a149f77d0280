/* Awkward cells and densities in bulk, by both methods. */
#include "math/random.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"

#include <stdio.h>
#include <string.h>

static const double cube[9] = {10, 0, 0, 0, 10, 0, 0, 0, 10};

struct settings {
    double accuracy, cutoff;
    svante_precision precision;
    bool mesh_only;
};

static void check_against(svante_context *context, const struct system *system,
                          const struct results *exact, struct settings settings,
                          const char *name)
{
    for (int method = SVANTE_COULOMB_EWALD + settings.mesh_only;
         method <= SVANTE_COULOMB_P3M; method++) {
        struct setup setup = setup_new(context, system, settings.accuracy);
        char full_name[96];

        (void)snprintf(full_name, sizeof full_name, "%s by method %d", name,
                       method);
        MUST(svante_coulomb_set_method(setup.solver,
                                       (svante_coulomb_method)method));
        MUST(svante_coulomb_set_precision(setup.solver, settings.precision));
        if (settings.cutoff > 0.0)
            MUST(svante_coulomb_fix_parameter(
                setup.solver, SVANTE_COULOMB_CUTOFF, settings.cutoff));
        check_contract(&setup, system, exact, settings.accuracy, full_name);
        setup_free(&setup);
    }
}

/* Frees the system. */
static void check(svante_context *context, struct system system,
                  struct settings settings, const char *name)
{
    struct results exact = exact_results(&system);

    check_against(context, &system, &exact, settings, name);
    results_free(&exact);
    system_free(&system);
}

static void cells(svante_context *context)
{
    static const double needle[9] = {1, 0, 0, 0, 1, 0, 0, 0, 300},
                        sheet[9] = {0, 40, 0, 0.5, 0, 0, 0, 0, 40};
    static const double hexagonal[9] = {4, 0, 0, -2, 3.4641016151377544,
                                        0, 0, 0, 6},
                        left_handed[9] = {3, 4, 1, 5, -2, 2, 1, 1, 7};

    for (int tight = 0; tight < 2; tight++) {
        const struct settings settings = {.accuracy = tight ? 1e-9 : 1e-4};

        check(context, gas_system(120, needle, 1), settings, "a needle");
        check(context, gas_system(120, sheet, 2), settings, "a sheet");
        check(context, gas_system(120, hexagonal, 3), settings,
              "a hexagonal cell");
        check(context, gas_system(120, left_handed, 4), settings,
              "a turned, left-handed cell");
        check(context, gas_system(20, hexagonal, 5),
              (struct settings){.accuracy = settings.accuracy, .cutoff = 17},
              "a cutoff of four cells");
    }
}

/* Every number here is exact in a double, so both bases span one lattice. */
static void skew(svante_context *context)
{
    struct system system = gas_system(200, cube, 6);
    uint64_t state = 7;

    for (int64_t i = 0; i < system.count; i++)
        for (int a = 0; a < 3; a++)
            system.position[i][a] =
                rint(system.position[i][a] * 0x1p20) * 0x1p-20;

    struct results exact = exact_results(&system);
    const struct system plain = system;

    system.cell[3] = 10 * 1001.0;
    system.cell[6] = 10 * -37.0;
    system.cell[7] = 10 * 512.0;
    for (int64_t i = 0; i < system.count; i++)
        system.position[i][i % 3] +=
            10 * (double)random_below(&state, 10000000);
    for (int tight = 0; tight < 2; tight++) {
        const double accuracy = tight ? 1e-11 : 1e-5;
        struct setup setup = setup_new(context, &system, accuracy);

        check_contract(&setup, &plain, &exact, accuracy,
                       "a sheared basis, and positions far outside it");
        setup_free(&setup);
    }
    results_free(&exact);
    system_free(&system);
}

/* Shrinks a gas into a corner of its cell. */
static struct system droplet(int64_t count, double size, double least_charge)
{
    struct system system = gas_system(count, cube, 8);

    for (int64_t i = 0; i < count; i++) {
        system.charge[i] = fmax(system.charge[i], least_charge);
        for (int a = 0; a < 3; a++)
            system.position[i][a] = (system.position[i][a] - 3) * size;
    }
    return system;
}

static void densities(svante_context *context)
{
    const struct settings loose = {.accuracy = 1e-3},
                          usual = {.accuracy = 1e-5};

    check(context, droplet(2, 1e-5, -1), usual, "two charges in a vacuum");
    check(context, droplet(300, 1e-3, -1), usual, "a droplet in a vacuum");
    check(context, droplet(2600, 0.02, 1),
          (struct settings){1e-3, 2.0, SVANTE_PRECISION_MIXED, true},
          "thousands of like charges in one mesh cell");
    check(context, droplet(400, 1e-5, 1), loose,
          "fields beyond the range of the counts");
}

/* Each copy of a cell has the results of the cell. Frees the system. */
static void check_supercell(svante_context *context, struct system one,
                            const int64_t copies[3], struct settings settings,
                            const char *name)
{
    struct system all = supercell(&one, copies);
    struct results exact = exact_results(&one);
    struct setup setup = setup_new(context, &all, settings.accuracy);
    const int64_t cells = all.count / one.count;
    double error_sq = 0.0;

    MUST(svante_coulomb_set_precision(setup.solver, settings.precision));

    struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL),
                   alone = compute_results(&setup, SVANTE_OUTPUT_FORCE);
    struct errors errors;

    got.energy /= (double)cells;
    for (int k = 0; k < 9; k++)
        got.virial[k] /= (double)cells;
    errors = contract_errors(&one, &got, &exact);
    for (int64_t copy = 0; copy < cells; copy++)
        error_sq += square(rms(alone.force + copy * one.count, exact.force,
                               one.count, 3)) /
                    (double)cells;
    errors.force =
        fmax(sqrt(error_sq), rms(alone.force, got.force, all.count, 3)) /
        rms(exact.force, NULL, one.count, 3);
    tap_at_most(worst_error(errors), settings.accuracy, "%s, %d charges", name,
                (int)all.count);
    results_free(&got);
    results_free(&alone);
    results_free(&exact);
    setup_free(&setup);
    system_free(&all);
    system_free(&one);
}

static void supercells(svante_context *context)
{
    const int64_t each_way = runs_on_gpu(context) ? 7 : 3;

    check_supercell(
        context, bulk_lattice((const int64_t[3]){2, 2, 2}, 0.5, 9),
        (const int64_t[3]){1, 1, 2000},
        (struct settings){2e-5, .precision = SVANTE_PRECISION_MIXED},
        "floats 4,000 spacings from the origin");
    for (uint64_t seed = 0; seed < (runs_on_gpu(context) ? 16 : 5); seed++)
        check_supercell(
            context, varied_system(150, seed),
            (const int64_t[3]){each_way, each_way + 1, each_way - 1},
            (struct settings){.accuracy = pow(10, -3 - (double)(seed % 4))},
            "copies of a random cell");
}

static void charges(svante_context *context)
{
    const struct settings usual = {.accuracy = 1e-5};
    struct system si = gas_system(100, cube, 10),
                  few = gas_system(200, cube, 11),
                  none = gas_system(10, cube, 12);

    strain_system(&si, (const double[3]){1e-10, 1e-10, 1e-10});
    for (int64_t i = 0; i < si.count; i++)
        si.charge[i] *= 1.602e-19;
    check(context, si, usual, "SI units");
    for (int64_t i = 3; i < few.count; i++)
        few.charge[i] = i % 2 ? 0.0 : 1e-4;
    memcpy(few.position[5], few.position[0], sizeof few.position[0]);
    check(context, few, usual,
          "three charges among traces, one under an uncharged particle");
    memset(none.charge, 0, (size_t)none.count * sizeof *none.charge);
    check(context, none, usual, "no charge");

    struct system empty = gas_system(0, cube, 0);
    struct setup setup = setup_new(context, &empty, 1e-5);
    struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL);

    tap_ok(got.energy == 0.0, "no particle");
    results_free(&got);
    setup_free(&setup);
    system_free(&empty);
}

int main(void)
{
    ON_BOTH(cells);
    ON_BOTH(skew);
    ON_BOTH(densities);
    ON_BOTH(supercells);
    ON_BOTH(charges);
    return tap_done();
}
