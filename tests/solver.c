/* One solver through changes of its particles, probes, and bad input. */
#include "support/image_sum.h"

#include <stdlib.h>
#include <string.h>

#define ACCURACY 1e-5

static void move_to(const struct setup *setup, struct system system,
                    const char *name)
{
    store_system(setup->particles, &system);
    check_exactly(setup, &system, ACCURACY, name);
    system_free(&system);
}

static void changes(svante_context *context)
{
    const struct system none = {0};
    struct setup setup = setup_new(context, &none, ACCURACY);
    struct system tight = random_system(200, 2.0, 30.0, true, 3);
    struct system like = random_system(200, 9.0, 9.0, true, 6);

    memcpy(tight.position[1], tight.position[0], sizeof *tight.position);
    tight.position[1][0] += 1e-9;
    for (int64_t i = 0; i < like.count; i++)
        like.charge[i] = 2.0;
    move_to(&setup, random_system(200, 2.0, 30.0, true, 1), "a thin wire");

    const double tunings = solver_figure(setup.solver, SVANTE_COULOMB_TUNINGS);

    move_to(&setup, random_system(200, 2.02, 30.3, true, 1),
            "slightly stretched");
    tap_ok(solver_figure(setup.solver, SVANTE_COULOMB_TUNINGS) == tunings,
           "which needs no new plan");
    move_to(&setup, random_system(200, 200.0, 30.0, true, 2),
            "a hundred times as wide");
    move_to(&setup, tight, "with a very close pair");
    move_to(&setup, lattice_system((const int64_t[]){4, 4, 12}, 0.0, true, 0),
            "a crystal");
    move_to(&setup, random_system(7, 1.0, 0.5, true, 4), "fewer");
    move_to(&setup, random_system(500, 5.0, 5.0, false, 5), "more, and open");
    move_to(&setup, like, "all of one sign");
    setup_free(&setup);
}

/* A large wire's plan relies on errors that cancel, so it has to notice when
 * they stop doing so. Only the positions change here, into layers of one sign.
 */
static void charges_separate(svante_context *context)
{
    struct system system =
        lattice_system((const int64_t[]){12, 12, 48}, 0.5, true, 1);
    struct setup setup =
        setup_for(context, &system, SVANTE_COULOMB_MMM1D, ACCURACY);
    const int64_t count = system.count;
    const char *plan = NULL;

    MUST(svante_coulomb_tune(setup.solver));
    MUST(svante_coulomb_format_plan(setup.solver, &plan));
    tap_ok(
        strtod(strstr(plan, "near_error") + strlen("near_error"), NULL) >
            10 * strtod(strstr(plan, "fit_error") + strlen("fit_error"), NULL),
        "the plan is rougher than its bound allows");
    for (int layers = 1; layers <= 8; layers *= 2) {
        const double thickness = system.cell[8] / layers;

        for (int64_t i = 0; i < count; i++) {
            double *z = &system.position[i][2];

            *z = *z - fmod(*z, thickness) + fmod(*z, thickness / 2) +
                 (system.charge[i] > 0) * thickness / 2 +
                 1e-3 * (double)(i % 97);
        }
        write_doubles(setup.particles, SVANTE_POSITION, system.position);

        struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);
        const double estimate =
            solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR);

        tap_at_most(sampled_force_error(&system, got.force, 48), estimate,
                    "%d double layers are within the estimate", layers);
        tap_at_most(estimate, ACCURACY, "which is within the request");
        results_free(&got);
        for (int64_t i = 0; i < count; i++)
            system.position[i][2] = 2.0 * (double)(i % 48) + 1;
    }
    setup_free(&setup);
    system_free(&system);
}

static bool is_zero(const struct results *results)
{
    double sum = fabs(results->energy);

    for (int64_t i = 0; i < results->count; i++)
        for (int a = 0; a < 3; a++)
            sum += fabs(results->force[i][a]) + fabs(results->potential[i]);
    return sum == 0.0;
}

static void nothing_to_sum(svante_context *context)
{
    for (int period = 0; period <= 3; period += 3)
        for (int count = 0; count <= 200; count = count * 199 + 1) {
            struct system system = system_new(count, period);

            system.charge[0] = count == 1;

            struct setup setup = setup_new(context, &system, ACCURACY);
            struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL);

            tap_ok(is_zero(&got), "%s gives zeros at period %d",
                   count == 0   ? "no particle"
                   : count == 1 ? "one charge"
                                : "no charge",
                   period);
            results_free(&got);
            setup_free(&setup);
            system_free(&system);
        }
}

static void adding(svante_context *context)
{
    struct system pair = system_new(2, 0.0);
    svante_coulomb *second = NULL;
    double energy = 0.0, virial[9];

    pair.position[1][0] = 2.0;
    pair.charge[0] = 3.0;
    pair.charge[1] = -1.0;

    struct setup setup = setup_new(context, &pair, 1e-12);

    MUST(svante_coulomb_create(setup.particles, &second));
    MUST(svante_coulomb_set_prefactor(second, -10.0));
    MUST(svante_coulomb_compute(setup.solver,
                                SVANTE_OUTPUT_FORCE | SVANTE_OUTPUT_ENERGY));
    MUST(svante_coulomb_compute(second,
                                SVANTE_OUTPUT_FORCE | SVANTE_OUTPUT_ENERGY));

    struct results got = read_results(setup.particles);

    tap_near(got.force[0][0], -9 * 0.75, 1e-5, "the force of both solvers");
    tap_near(got.energy, -9 * -1.5, 1e-5, "the store's energy");
    MUST(svante_coulomb_get_energy(setup.solver, &energy));
    tap_near(energy, -1.5, 1e-12, "the first solver's own");
    tap_ok(got.potential[0] == 0.0 && got.virial[0] == 0.0,
           "outputs not asked for stay 0");
    tap_refused(context, svante_coulomb_get_virial(second, virial),
                SVANTE_ERROR_STATE, "did not ask for the virial");
    results_free(&got);
    svante_coulomb_destroy(second);
    setup_free(&setup);
    system_free(&pair);
}

static void probe_at(svante_context *context, const struct setup *setup,
                     const struct system *system, struct system points,
                     const char *name)
{
    check_probes(context, setup, system, &points, ACCURACY, name);
    system_free(&points);
}

static void probes(svante_context *context)
{
    for (int wire = 0; wire < 2; wire++) {
        struct system system =
            lattice_system((const int64_t[]){4, 5, 14}, 0.5, wire, 1);
        struct system distant = random_system(20, 1.0, 28.0, false, 4);
        struct setup setup = setup_new(context, &system, ACCURACY);

        for (int64_t i = 0; i < distant.count; i++)
            distant.position[i][0] += 1e6;
        probe_at(context, &setup, &system,
                 random_system(1, 9.0, 28.0, false, 2), "before any plan");
        MUST(svante_coulomb_tune(setup.solver));
        probe_at(context, &setup, &system,
                 random_system(300, 40.0, 90.0, false, 3), "in and around");
        probe_at(context, &setup, &system, distant,
                 "far away, where the charges cancel");
        setup_free(&setup);
        system_free(&system);
    }
}

static void uncharged_on_a_charge(svante_context *context)
{
    struct system system = random_system(50, 3.0, 4.0, true, 5);

    system.charge[9] = 0.0;
    memcpy(system.position[9], system.position[3], sizeof *system.position);

    struct setup setup = setup_new(context, &system, ACCURACY);

    move_to(&setup, system, "it feels what the charge feels");
    setup_free(&setup);
}

static void coincident(svante_context *context)
{
    for (int kind = 0; kind < 3; kind++) {
        struct system system = random_system(700, 6.0, 10.0, kind > 0, 6);
        struct setup setup = setup_new(context, &system, ACCURACY);
        struct results before = compute_results(&setup, SVANTE_OUTPUT_ALL);
        int64_t first = 0, second = 0;

        system.position[17][2] = 0.1;
        memcpy(system.position[612], system.position[17],
               sizeof *system.position);
        if (kind == 2)
            system.position[612][2] = 30.1;
        store_system(setup.particles, &system);
        tap_refused(context,
                    svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_ALL),
                    SVANTE_ERROR_DATA, "indices 17 and 612 coincide");
        MUST(svante_context_get_culprits(context, &first, &second));
        tap_refused(context,
                    svante_coulomb_measure_error(setup.solver, &(double){0}),
                    SVANTE_ERROR_DATA, "coincide");

        struct results after = read_results(setup.particles);

        tap_ok(first == 17 && second == 612, "and those are the culprits");
        tap_ok(after.energy == before.energy &&
                   after.force[0][0] == before.force[0][0],
               "nothing was added");
        results_free(&before);
        results_free(&after);
        system_free(&system);
        move_to(&setup, random_system(200, 6.0, 10.0, kind > 0, 7),
                "the solver still works");
        setup_free(&setup);
    }
}

static void refusals(svante_context *context)
{
    struct system system = random_system(20, 3.0, 4.0, true, 8);
    struct setup setup = setup_new(context, &system, ACCURACY), unset = {0};
    svante_coulomb *solver = setup.solver;
    double value = 0.0;

    tap_refused(context, svante_coulomb_get_energy(solver, &value),
                SVANTE_ERROR_STATE, "nothing has been computed");
    tap_refused(context, svante_coulomb_set_accuracy(solver, 1e-13, 0),
                SVANTE_ERROR_ACCURACY, "the best is 1e-12");
    tap_refused(context, svante_coulomb_set_accuracy(solver, NAN, 0),
                SVANTE_ERROR_ARGUMENT, "between 0 and 1");
    tap_refused(context, svante_coulomb_set_accuracy(solver, 0, 0),
                SVANTE_ERROR_ARGUMENT, "is 0");
    tap_refused(context, svante_coulomb_set_prefactor(solver, INFINITY),
                SVANTE_ERROR_ARGUMENT, "prefactor");
    tap_refused(context, svante_coulomb_compute(solver, 1U << 9),
                SVANTE_ERROR_ARGUMENT, "unknown bits");
    tap_refused(
        context,
        svante_coulomb_probe(solver, setup.particles, SVANTE_OUTPUT_FIELD),
        SVANTE_ERROR_ARGUMENT, "another store");
    tap_ok(svante_coulomb_compute(NULL, 0) == SVANTE_ERROR_ARGUMENT,
           "a NULL handle is an error");

    MUST(svante_particles_create(context, 1, &unset.particles));
    MUST(svante_coulomb_create(unset.particles, &unset.solver));
    tap_refused(context, svante_coulomb_compute(unset.solver, 0),
                SVANTE_ERROR_STATE, "positions have not been set");
    write_doubles(unset.particles, SVANTE_POSITION, system.position[5]);
    tap_refused(
        context,
        svante_coulomb_probe(solver, unset.particles, SVANTE_OUTPUT_FIELD),
        SVANTE_ERROR_DATA,
        "probe at index 0 coincides with the charge at index 5");
    setup_free(&unset);

    MUST(svante_coulomb_set_method(solver, SVANTE_COULOMB_DIRECT));
    tap_refused(context, svante_coulomb_compute(solver, 0),
                SVANTE_ERROR_UNSUPPORTED, "this one has one periodic axis");
    MUST(svante_coulomb_set_method(solver, SVANTE_COULOMB_AUTO));
    system.charge[0] = system.charge[1] = 1e200;
    store_system(setup.particles, &system);
    tap_refused(context, svante_coulomb_compute(solver, 0), SVANTE_ERROR_DATA,
                "overflows");
    setup_free(&setup);
    system_free(&system);
}

static int64_t memory_for(svante_context *context, int64_t count)
{
    struct system system = random_system(count, 5.0, 500.0, true, 9);
    struct setup setup = setup_new(context, &system, 1e-2);
    int64_t bytes = 0;

    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_MMM1D_SWITCH_RADIUS,
                                      100.0));
    MUST(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE));
    MUST(svante_context_get_memory(context, &bytes));
    setup_free(&setup);
    system_free(&system);
    return bytes;
}

static void linear_memory(svante_context *context)
{
    const int64_t count = runs_on_gpu(context) ? 10000 : 1000;

    /* Each thread adds a bounded amount, which would blur this. */
    MUST(svante_context_set_threads(context, 2));
    tap_at_most((double)memory_for(context, 10 * count),
                12.0 * (double)memory_for(context, count),
                "ten times the particles take about ten times the memory");
}

int main(void)
{
    ON_BOTH(changes);
    ON_BOTH(charges_separate);
    ON_BOTH(nothing_to_sum);
    ON_BOTH(adding);
    ON_BOTH(probes);
    ON_BOTH(uncharged_on_a_charge);
    ON_BOTH(coincident);
    ON_BOTH(refusals);
    ON_BOTH(linear_memory);
    return tap_done();
}
