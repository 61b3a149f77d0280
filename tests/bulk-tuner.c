/* Plans in bulk: how they are chosen, kept, replaced and stored. */
#include "math/random.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"

#include <stdlib.h>
#include <string.h>

static struct system melt(uint64_t seed)
{
    return bulk_lattice((const int64_t[3]){8, 8, 10}, 0.5, seed);
}

static int tunings(const struct setup *setup)
{
    return (int)solver_figure(setup->solver, SVANTE_COULOMB_TUNINGS);
}

static void store_and_check(const struct setup *setup,
                            const struct system *system, double accuracy,
                            const char *name)
{
    store_system(setup->particles, system);
    check_exactly(setup, system, accuracy, name);
}

static void barostat(svante_context *context)
{
    struct system system = melt(1);
    struct setup setup = setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-5);

    store_and_check(&setup, &system, 1e-5, "the cell that was tuned on");
    strain_system(&system, (const double[3]){1.03, 1.03, 1.03});
    store_and_check(&setup, &system, 1e-5, "a larger one");

    const double before =
        solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR);

    strain_system(&system, (const double[3]){1.004, 0.997, 1.0});
    system.cell[3] = 0.02;
    store_and_check(&setup, &system, 1e-5, "a strained one");
    tap_ok(tunings(&setup) == 1, "a small change of cell does not tune");
    tap_ok(solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR) !=
               before,
           "the estimate follows it");
    strain_system(&system, (const double[3]){2.0, 0.7, 1.0});
    store_and_check(&setup, &system, 1e-5, "a very different one");
    tap_ok(tunings(&setup) == 2, "which does");
    setup_free(&setup);
    system_free(&system);
}

/* An absolute accuracy does not grow with the forces, as a relative one would.
 */
static void check_absolute(const struct setup *setup,
                           const struct system *system, double accuracy,
                           const char *name)
{
    struct results exact = exact_results(system);

    store_system(setup->particles, system);

    struct results got = compute_results(setup, SVANTE_OUTPUT_FORCE);

    tap_at_most(rms(got.force, exact.force, system->count, 3), accuracy, "%s",
                name);
    results_free(&got);
    results_free(&exact);
}

static void changes(svante_context *context)
{
    struct system system = melt(2);
    struct setup setup = setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-4);

    for (int64_t i = 1; i < system.count; i += 2) {
        memcpy(system.position[i], system.position[i - 1],
               sizeof system.position[i]);
        system.position[i][i % 3] += 0.3;
        system.charge[i] = -system.charge[i - 1];
    }
    MUST(svante_coulomb_set_accuracy(setup.solver, 0.0, 1e-4));
    check_absolute(&setup, &system, 1e-4, "neutral molecules");
    for (int64_t i = 1; i < system.count; i += 2)
        system.charge[i] = system.charge[i - 1];
    check_absolute(&setup, &system, 1e-4,
                   "the same charges, no longer cancelling");
    for (int64_t i = 0; i < system.count; i++)
        for (int a = 0; a < 3; a++)
            system.position[i][a] *= 0.3;
    check_absolute(&setup, &system, 1e-4,
                   "the same particles, gathered in a corner");
    tap_ok(tunings(&setup) > 1, "one plan did not serve them all");
    setup_free(&setup);
    system_free(&system);
}

/* Tight molecules of four, neutral at step 0. Their errors then cancel; where
 * the signs agree they add up, to several times those of random charges. */
static void charge_molecules(struct system *system, int step)
{
    uint64_t state = 1;

    for (int64_t i = 0; i < system->count; i++) {
        const double neutral = i % 4 ? -1.0 / 3 : 1.0,
                     choices[] = {neutral, fabs(neutral),
                                  random_uniform(&state) - 0.5,
                                  i / 4 % 2 ? 1.0 : -1.0};

        system->charge[i] = choices[step % 4];
    }
}

static struct system molecules(uint64_t seed)
{
    struct system system = melt(seed);

    for (int64_t i = 0; i < system.count; i++)
        for (int a = 0; a < 3 && i % 4; a++)
            system.position[i][a] =
                system.position[i - i % 4][a] + (a + 1 == i % 4 ? 0.3 : 0.0);
    charge_molecules(&system, 0);
    return system;
}

static bool has_room(const struct setup *setup)
{
    const char *text = NULL;

    MUST(svante_coulomb_format_plan(setup->solver, &text));
    return strstr(text, "charges varying") != NULL;
}

static void varying_charges(svante_context *context)
{
    struct system system = molecules(9);
    struct setup setup = setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-4);
    int settled = 0;

    store_and_check(&setup, &system, 1e-4, "neutral molecules");
    for (int64_t i = 0; i < system.count; i++)
        system.charge[i] *= 0.5 + 1e-3 * sin((double)i);
    store_and_check(&setup, &system, 1e-4, "scaled, and a little different");
    tap_ok(tunings(&setup) == 1, "which needs no tuning");
    for (int step = 1; step <= 8; step++) {
        charge_molecules(&system, step);
        store_and_check(&setup, &system, 1e-4, "other charges");
        if (step <= 2)
            tap_ok(has_room(&setup) == (step == 2),
                   "room for any charges comes with the second change");
        if (step == 4)
            settled = tunings(&setup);
    }
    tap_ok(tunings(&setup) <= settled + 1, "and the tunings then die out");
    setup_free(&setup);
    system_free(&system);
}

/* The fixed splitting's own error is over a tenth of the request. */
static void varying_without_room(svante_context *context)
{
    struct system system = melt(10);
    struct setup setup = setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-4);

    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_COULOMB_CUTOFF, 6));
    MUST(
        svante_coulomb_fix_parameter(setup.solver, SVANTE_COULOMB_ALPHA, 0.52));
    for (uint64_t state = 1, step = 0; step < 4; step++) {
        for (int64_t i = 0; i < system.count; i++)
            system.charge[i] = random_below(&state, 2) ? 1.0 : -1.0;
        store_and_check(&setup, &system, 1e-4, "new charges, fixed splitting");
    }
    tap_ok(!has_room(&setup), "each was measured instead");
    setup_free(&setup);
    system_free(&system);
}

/* Its errors vanish by symmetry only while it lies as it did. */
static void moving_crystal(svante_context *context)
{
    for (int64_t side = 2; side <= 6; side += 4) {
        struct system system =
            bulk_lattice((const int64_t[3]){side, side, side}, 0.0, 0);
        struct setup setup =
            setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-4);

        store_and_check(&setup, &system, 1e-4, "rock salt");
        for (int step = 1; step <= 3; step++) {
            for (int64_t i = 0; i < system.count; i++)
                for (int a = 0; a < 3; a++)
                    system.position[i][a] +=
                        0.13 * (a + step) + 0.01 * sin((double)(7 * i + a));
            store_and_check(&setup, &system, 1e-4, "shifted and shaken");
        }
        setup_free(&setup);
        system_free(&system);
    }
}

static void saved_plans(svante_context *context)
{
    struct system system = bulk_lattice((const int64_t[3]){16, 16, 20}, 0.5, 3);

    for (int k = 0; k < 3; k++) {
        struct setup first = setup_new(context, &system, k == 1 ? 1e-8 : 1e-3),
                     second = {first.particles, NULL};
        const char *text = NULL;
        bool same = true;

        MUST(svante_coulomb_set_method(
            first.solver, k == 2 ? SVANTE_COULOMB_EWALD : SVANTE_COULOMB_P3M));
        MUST(svante_context_set_threads(context, 1));

        struct results tuned = compute_results(&first, SVANTE_OUTPUT_ALL);

        MUST(svante_coulomb_format_plan(first.solver, &text));
        MUST(svante_coulomb_create(first.particles, &second.solver));
        MUST(svante_coulomb_parse_plan(second.solver, text, NULL));
        MUST(svante_context_set_threads(context, 3));
        for (int run = 0; run < 4; run++) {
            struct results again = compute_results(&second, SVANTE_OUTPUT_ALL);

            same &= same_bits(&tuned, &again);
            results_free(&again);
        }
        tap_ok(same && tunings(&second) == 0,
               "a saved plan repeats bit for bit, on any number of threads");
        svante_coulomb_destroy(second.solver);
        results_free(&tuned);
        setup_free(&first);
    }
    system_free(&system);
}

/* The plan claims far more than it gives. */
static const char boastful_plan[] =
    "svante-plan 1\nmethod p3m\nprecision mixed\naccuracy 1e-5\nabs_accuracy "
    "0\nperiod 17.235\nspacing 0\ncalibration 1e-6\n"
    "r_cut 4\nalpha 0\nmesh_a 12\nmesh_b 12\nmesh_c 15\ncao 3\nsplitting "
    "polynomial\nwindow kaiser\ndifferentiation analytic\nbeta 5\ndegree "
    "3\nratio 3\n"
    "column_width 4\ncharges steady\ncrowding 1\npotential_share "
    "0\nforce_scale "
    "1\nend\n";

static svante_status load_changed(svante_coulomb *solver, const char *from,
                                  const char *to)
{
    char text[sizeof boastful_plan];

    memcpy(text, boastful_plan, sizeof text);
    memcpy(strstr(text, from), to, strlen(from));
    return svante_coulomb_parse_plan(solver, text, NULL);
}

static void loaded_plans(svante_context *context)
{
    struct system system = melt(4);
    struct setup setup = setup_new(context, &system, 1e-5);

    tap_refused(context, load_changed(setup.solver, "kaiser", "keiser"),
                SVANTE_ERROR_FORMAT, "plan:16: unknown window");
    tap_refused(context, load_changed(setup.solver, "alpha 0", "alpha 1"),
                SVANTE_ERROR_FORMAT, "the other is 0");
    tap_refused(context, load_changed(setup.solver, "cao 3", "cao 1"),
                SVANTE_ERROR_FORMAT, "beta does not suit");
    tap_refused(context, load_changed(setup.solver, "mesh_a 12", "mesh_a  0"),
                SVANTE_ERROR_FORMAT, "mesh side, 0,");
    MUST(svante_coulomb_parse_plan(setup.solver, boastful_plan, NULL));
    store_and_check(&setup, &system, 1e-5,
                    "a loaded plan is not taken on trust");
    tap_ok(tunings(&setup) == 1, "it is replaced");
    setup_free(&setup);
    system_free(&system);
}

static void fixed_parameters(svante_context *context)
{
    static const struct setting cases[] = {
        {SVANTE_COULOMB_CUTOFF, 7.5},
        {SVANTE_COULOMB_ALPHA, 0.5},
        {SVANTE_EWALD_WAVE_CUTOFF, 2.5},
        {SVANTE_P3M_MESH_B, 37},
        {SVANTE_P3M_ORDER, 4},
        {SVANTE_P3M_SPLITTING, SVANTE_SPLITTING_GAUSSIAN},
        {SVANTE_P3M_WINDOW, SVANTE_WINDOW_BSPLINE},
        {SVANTE_P3M_DIFFERENTIATION, SVANTE_DIFFERENTIATION_IK}};
    struct system system = melt(5);
    struct results exact = exact_results(&system);
    struct setup setup = setup_new(context, &system, 1e-4);

    for (int i = 0; i < COUNT_OF(cases); i++) {
        fix_setting(setup.solver, cases[i]);
        check_contract(&setup, &system, &exact, 1e-4,
                       "around a fixed parameter");
        tap_ok(plan_parameter(setup.solver, cases[i].parameter) ==
                   cases[i].value,
               "parameter %d is held", (int)cases[i].parameter);
        MUST(svante_coulomb_free_parameter(setup.solver, cases[i].parameter));
    }
    results_free(&exact);
    setup_free(&setup);
    system_free(&system);
}

/* Asking for the best that a refusal names has to succeed. */
static void check_refusal(svante_context *context, const struct setup *setup,
                          const struct system *system, const char *words)
{
    static const char lead[] = "relative error of ";

    if (!tap_refused(context, svante_coulomb_tune(setup->solver),
                     SVANTE_ERROR_ACCURACY, words))
        return;

    const char *figure = strstr(svante_context_message(context), lead);
    const double best = figure ? strtod(figure + strlen(lead), NULL) : 0.0;

    MUST(svante_coulomb_set_accuracy(setup->solver, best, 0.0));
    store_and_check(setup, system, best, "the best that it names");
}

static void refusals(svante_context *context)
{
    struct system system = melt(6);
    struct setup setup = setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-9);
    svante_coulomb *solver = setup.solver;

    MUST(svante_coulomb_set_precision(solver, SVANTE_PRECISION_MIXED));
    check_refusal(context, &setup, &system, "in mixed precision");
    MUST(svante_coulomb_set_precision(solver, SVANTE_PRECISION_AUTO));
    MUST(svante_coulomb_set_accuracy(solver, 1e-7, 0.0));
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_COULOMB_CUTOFF, 5));
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_COULOMB_ALPHA, 0.5));
    check_refusal(context, &setup, &system, "with the fixed parameters");
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_P3M_SPLITTING,
                                      SVANTE_SPLITTING_POLYNOMIAL));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_ARGUMENT,
                "has no alpha");
    MUST(svante_coulomb_free_parameter(solver, SVANTE_COULOMB_ALPHA));
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_COULOMB_CUTOFF, 1e6));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_UNSUPPORTED,
                "250 images");
    MUST(svante_coulomb_set_method(solver, SVANTE_COULOMB_EWALD));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_UNSUPPORTED,
                "the Ewald sum has none");
    setup_free(&setup);
    system_free(&system);
}

static void close_encounters(svante_context *context)
{
    struct system system = melt(7);
    struct setup setup = setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-4);

    store_and_check(&setup, &system, 1e-4, "a melt");
    tap_ok(plan_precision(setup.solver) == SVANTE_PRECISION_MIXED,
           "takes mixed precision");
    memcpy(system.position[400], system.position[7], sizeof system.position[7]);
    system.position[400][1] += system.cell[4];
    system.position[7][1] = system.position[400][1] - system.cell[4];
    store_system(setup.particles, &system);
    MUST(svante_particles_clear(setup.particles, SVANTE_OUTPUT_ALL));
    write_doubles(setup.particles, SVANTE_FORCE, system.position);
    tap_refused(context,
                svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE),
                SVANTE_ERROR_DATA, "indices 7 and 400 coincide");
    tap_refused(context,
                svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_ALL),
                SVANTE_ERROR_DATA, "indices 7 and 400 coincide");

    struct results got = read_results(setup.particles);

    tap_ok(rms(got.force, system.position, got.count, 3) == 0.0 &&
               got.energy == 0.0,
           "and nothing is added");
    system.position[400][0] += 1e-8;
    store_and_check(&setup, &system, 1e-4,
                    "a pair that floats cannot tell apart");
    results_free(&got);
    setup_free(&setup);
    system_free(&system);
}

int main(void)
{
    ON_BOTH(barostat);
    ON_BOTH(changes);
    ON_BOTH(varying_charges);
    ON_BOTH(varying_without_room);
    ON_BOTH(moving_crystal);
    ON_BOTH(saved_plans);
    ON_BOTH(loaded_plans);
    ON_BOTH(fixed_parameters);
    ON_BOTH(refusals);
    ON_BOTH(close_encounters);
    return tap_done();
}
