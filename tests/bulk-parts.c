/* Less or more than the whole sum in bulk: scaled pairs, the long-range part
 * alone, and probes. */
#include "support/bulk_system.h"
#include "support/image_sum.h"
#include "support/pair_sum.h"

#include <string.h>

enum {
    COUNT = 240,
    PAIRS = 200,
    PROBES = 50
};

static const double skewed[9] = {8, 0, 0, 3.5, 7, 0, -3, 3, 9};

/* Pairs at any distance, so some lie beyond the cutoff or across a face. */
struct pairs {
    int64_t ids[PAIRS][2];
    double scale[PAIRS];
};

static struct pairs some_pairs(void)
{
    struct pairs pairs;

    for (int k = 0; k < PAIRS; k++) {
        pairs.ids[k][0] = k / 2;
        pairs.ids[k][1] = 100 + k * 7 % 139;
        pairs.scale[k] = k % 3 * 0.4;
    }
    return pairs;
}

static void scale_pairs(const struct system *system, const struct pairs *pairs,
                        double alpha, struct results *results)
{
    for (int k = 0; k < PAIRS; k++)
        add_pair(system, pairs->ids[k][0], pairs->ids[k][1],
                 pairs->scale[k] - 1, alpha, results);
}

static void reverse(void *values, int width)
{
    double *value = values;

    for (int k = 0; k < COUNT / 2 * width; k++) {
        double *other = &value[(COUNT - 1 - k / width) * width + k % width];
        const double held = value[k];

        value[k] = *other;
        *other = held;
    }
}

static void scaled_pairs(svante_context *context)
{
    const struct pairs pairs = some_pairs();
    int64_t ids[COUNT];

    for (int tight = 0; tight < 2; tight++) {
        const double accuracy = tight ? 1e-10 : 1e-4;
        struct system system = gas_system(COUNT, skewed, 1);

        /* A core and its shell, in the same place. */
        if (tight)
            memcpy(system.position[100], system.position[0],
                   sizeof system.position[0]);

        struct results exact = exact_results(&system);
        struct setup setup = setup_new(context, &system, accuracy);

        scale_pairs(&system, &pairs, 0.0, &exact);
        MUST(svante_coulomb_set_exclusions(setup.solver, PAIRS, pairs.ids[0],
                                           pairs.scale));
        check_contract(&setup, &system, &exact, accuracy, "scaled pairs");

        for (int i = 0; i < COUNT; i++)
            ids[i] = COUNT - 1 - i;
        reverse(system.position, 3);
        reverse(system.charge, 1);
        reverse(exact.force, 3);
        reverse(exact.field, 3);
        reverse(exact.potential, 1);
        store_system(setup.particles, &system);
        MUST(svante_particles_set(setup.particles, SVANTE_ID, ids, SVANTE_INT64,
                                  SVANTE_HOST, 0, 0));
        check_contract(&setup, &system, &exact, accuracy,
                       "they follow their ids");
        tap_ok(solver_figure(setup.solver, SVANTE_COULOMB_TUNINGS) == 1,
               "and a new order needs no tuning");
        setup_free(&setup);
        results_free(&exact);
        system_free(&system);
    }
}

static void bad_pairs(svante_context *context)
{
    static const int64_t twice[] = {1, 2, 2, 1}, itself[] = {3, 3},
                         absent[] = {1, COUNT}, same_ids[COUNT] = {0};
    static const double differing[] = {0.0, 0.5}, not_finite[] = {NAN};
    struct system system = gas_system(COUNT, skewed, 2);
    struct setup setup = setup_new(context, &system, 1e-3);
    svante_coulomb *solver = setup.solver;

    tap_refused(
        context, svante_coulomb_set_exclusions(solver, 2, twice, differing),
        SVANTE_ERROR_DATA, "ids 1 and 2 is given with two different scales");
    tap_refused(context, svante_coulomb_set_exclusions(solver, 1, itself, NULL),
                SVANTE_ERROR_DATA, "id 3 twice");
    tap_refused(context,
                svante_coulomb_set_exclusions(solver, 1, twice, not_finite),
                SVANTE_ERROR_DATA, "NaN");
    tap_refused(context, svante_coulomb_set_exclusions(solver, -1, twice, NULL),
                SVANTE_ERROR_ARGUMENT, "negative");
    MUST(svante_coulomb_set_exclusions(solver, 1, absent, NULL));
    tap_refused(context, svante_coulomb_compute(solver, SVANTE_OUTPUT_FORCE),
                SVANTE_ERROR_DATA, "id 240, but no particle");

    struct results exact = exact_results(&system);

    add_pair(&system, 1, 2, -1.0, 0.0, &exact);
    MUST(svante_coulomb_set_exclusions(solver, 2, twice, NULL));
    check_contract(&setup, &system, &exact, 1e-3,
                   "a pair that is listed twice counts once");
    MUST(svante_particles_set(setup.particles, SVANTE_ID, same_ids,
                              SVANTE_INT64, SVANTE_HOST, 0, 0));
    tap_refused(context, svante_coulomb_compute(solver, SVANTE_OUTPUT_FORCE),
                SVANTE_ERROR_DATA, "two particles have id 0");
    results_free(&exact);
    setup_free(&setup);
    system_free(&system);
}

/* Adds the pairs as a host code would. */
static void check_with_own_pairs(const struct setup *setup,
                                 const struct system *system,
                                 const struct pairs *pairs, double accuracy,
                                 const char *name)
{
    struct results got = compute_results(setup, SVANTE_OUTPUT_ALL),
                   exact = exact_results(system);
    const double alpha = plan_parameter(setup->solver, SVANTE_COULOMB_ALPHA);

    add_screened_pairs(system, alpha,
                       plan_parameter(setup->solver, SVANTE_COULOMB_CUTOFF),
                       &got);
    scale_pairs(system, pairs, alpha, &got);
    scale_pairs(system, pairs, 0.0, &exact);
    tap_at_most(worst_error(contract_errors(system, &got, &exact)), accuracy,
                "%s", name);
    results_free(&got);
    results_free(&exact);
}

static void long_range(svante_context *context)
{
    const struct pairs pairs = some_pairs();

    for (int method = SVANTE_COULOMB_EWALD; method <= SVANTE_COULOMB_P3M;
         method++) {
        struct system system = gas_system(COUNT, skewed, 3);
        struct setup setup = setup_new(context, &system, 1e-5);
        svante_coulomb *solver = setup.solver;

        MUST(svante_coulomb_set_method(solver, (svante_coulomb_method)method));
        MUST(svante_coulomb_set_part(solver, SVANTE_COULOMB_LONG_RANGE));
        MUST(svante_coulomb_set_exclusions(solver, PAIRS, pairs.ids[0],
                                           pairs.scale));
        MUST(svante_coulomb_tune(solver));

        const double alpha = plan_parameter(solver, SVANTE_COULOMB_ALPHA),
                     cutoff = plan_parameter(solver, SVANTE_COULOMB_CUTOFF);

        check_with_own_pairs(&setup, &system, &pairs, 1e-5,
                             "the long-range part, with a net charge");
        strain_system(&system, (const double[3]){1.0, 1.5, 1.1});
        store_system(setup.particles, &system);
        MUST(svante_coulomb_set_accuracy(solver, 3e-5, 0.0));
        check_with_own_pairs(&setup, &system, &pairs, 3e-5, "in another cell");
        tap_ok(solver_figure(solver, SVANTE_COULOMB_TUNINGS) == 2 &&
                   plan_parameter(solver, SVANTE_COULOMB_ALPHA) == alpha &&
                   plan_parameter(solver, SVANTE_COULOMB_CUTOFF) == cutoff,
               "a new plan keeps the splitting");
        MUST(svante_coulomb_fix_parameter(solver, SVANTE_COULOMB_CUTOFF, 4.25));
        check_with_own_pairs(&setup, &system, &pairs, 3e-5,
                             "with the caller's cutoff");
        tap_ok(plan_parameter(solver, SVANTE_COULOMB_CUTOFF) == 4.25 &&
                   plan_parameter(solver, SVANTE_COULOMB_ALPHA) != alpha,
               "which gets an alpha of its own");
        setup_free(&setup);
        system_free(&system);
    }
}

static void check_points(const struct setup *setup, svante_particles *probes,
                         const struct results *exact, int64_t first,
                         double accuracy)
{
    MUST(svante_particles_clear(probes, SVANTE_OUTPUT_ALL));
    MUST(svante_coulomb_probe(setup->solver, probes,
                              SVANTE_OUTPUT_FIELD | SVANTE_OUTPUT_POTENTIAL));

    struct results got = read_results(probes);

    tap_at_most(rms(got.field, exact->field + first, PROBES, 3) /
                    rms(exact->field + first, NULL, PROBES, 3),
                10 * accuracy, "fields at probes");
    tap_at_most(rms(got.potential, exact->potential + first, PROBES, 1) /
                    rms(exact->potential + first, NULL, PROBES, 1),
                10 * accuracy, "potentials at probes");
    results_free(&got);
}

static void probes(svante_context *context)
{
    struct system system = gas_system(COUNT + PROBES, skewed, 4);
    svante_particles *points = NULL;

    memset(system.charge + COUNT, 0, PROBES * sizeof *system.charge);

    struct results exact = exact_results(&system);

    system.count = COUNT;
    MUST(svante_particles_create(context, PROBES, &points));
    for (int k = 0; k < 4; k++) {
        const double accuracy = k % 2 ? 1e-9 : 1e-4;
        struct setup setup = setup_new(context, &system, accuracy);

        MUST(svante_coulomb_set_method(
            setup.solver, k / 2 ? SVANTE_COULOMB_P3M : SVANTE_COULOMB_EWALD));
        write_doubles(points, SVANTE_POSITION, system.position + COUNT);
        check_points(&setup, points, &exact, COUNT, accuracy);
        MUST(svante_coulomb_tune(setup.solver));
        check_points(&setup, points, &exact, COUNT, accuracy);
        write_doubles(points, SVANTE_POSITION, system.position + COUNT - 1);
        tap_refused(
            context,
            svante_coulomb_probe(setup.solver, points, SVANTE_OUTPUT_FIELD),
            SVANTE_ERROR_DATA,
            "probe at index 0 coincides with the charge at index 239");
        setup_free(&setup);
    }
    svante_particles_destroy(points);
    results_free(&exact);
    system_free(&system);
}

/* So many are not given to the Ewald sum for a few targets. */
static void many_probes(svante_context *context)
{
    struct system system = gas_system(2200, skewed, 5);
    svante_particles *points = NULL;

    memset(system.charge + 60, 0,
           (size_t)(system.count - 60) * sizeof *system.charge);
    MUST(svante_particles_create(context, system.count - 60, &points));
    write_doubles(points, SVANTE_POSITION, system.position + 60);
    system.count = 60 + PROBES;

    struct results exact = exact_results(&system);

    system.count = 60;

    struct setup setup = setup_new(context, &system, 1e-11);

    check_points(&setup, points, &exact, 60, 1e-12);
    svante_particles_destroy(points);
    setup_free(&setup);
    results_free(&exact);
    system_free(&system);
}

int main(void)
{
    ON_BOTH(scaled_pairs);
    ON_BOTH(bad_pairs);
    ON_BOTH(long_range);
    ON_BOTH(probes);
    ON_BOTH(many_probes);
    return tap_done();
}
