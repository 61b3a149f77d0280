/* A failure on one rank is the same on all, and loses nothing. */
#include "support/bulk_system.h"
#include "support/scarcity.h"
#include "support/spread.h"

#include <stdlib.h>
#include <string.h>

#define COUNT 60
#define FORCE SVANTE_OUTPUT_FORCE

static const double cell[9] = {14, 0, 0, 0, 5, 0, 0, 0, 5};
static svante_mpi_mode mode;

static bool is_last(void)
{
    return party.rank == party.size - 1;
}

/* The solver is still good, and the failure has added nothing. */
static void check_recovery(const struct spread *spread,
                           const struct system *system)
{
    struct results left = spread_read(spread), exact = exact_on_first(system);

    tap_ok(rms(left.force, NULL, left.count, 3) == 0.0, "nothing was added");
    spread_check(spread, system, &exact, 1e-3, "and the solver still works");
    results_free(&left);
    results_free(&exact);
}

static void bad_particles(svante_context *context)
{
    struct system system = gas_system(COUNT, cell, 1);
    struct spread spread =
        spread_new(context, &system, OWNED_IN_RUNS, mode, 1e-3);
    svante_coulomb *solver = spread.setup.solver;
    const double charges[COUNT] = {is_last() ? NAN : 1.0};
    int64_t culprit[2];

    all_refused(context,
                svante_mpi_agree(
                    context, svante_particles_set(
                                 spread.setup.particles, SVANTE_CHARGE, charges,
                                 SVANTE_DOUBLE, SVANTE_HOST, 0, 0)),
                SVANTE_ERROR_DATA, "rank 2: the charge at index 0 is NaN");
    memcpy(system.position[COUNT - 1], system.position[0], sizeof(double[3]));
    spread_store(&spread, &system, OWNED_IN_RUNS);
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_DATA, "indices 19 and 40 coincide");
    MUST(svante_context_get_culprits(context, culprit, culprit + 1));
    tap_ok(on_all(culprit[0] == 19 && culprit[1] == 40),
           "all have the culprits");
    system.position[COUNT - 1][0] += 1.0;
    system.cell[8] += is_last();
    spread_store(&spread, &system, OWNED_IN_RUNS);
    all_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_DATA,
                "ranks 0 and 2 have different cells");
    system.cell[8] = cell[8];
    spread_store(&spread, &system, OWNED_IN_RUNS);
    check_recovery(&spread, &system);
    spread_free(&spread);
    system_free(&system);
}

static void bad_pairs(svante_context *context)
{
    struct system system = gas_system(COUNT, cell, 2);
    struct spread spread =
        spread_new(context, &system, OWNED_IN_RUNS, mode, 1e-3);
    svante_coulomb *solver = spread.setup.solver;

    MUST(svante_coulomb_set_exclusions(solver, is_last(), (int64_t[]){3, 777},
                                       NULL));
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_DATA, "has id 777, but no particle does");
    MUST(svante_coulomb_set_exclusions(solver, 1, (int64_t[]){3, 50},
                                       (double[]){0.5 * is_last()}));
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_DATA, "is given with two different scales");
    MUST(svante_coulomb_set_exclusions(solver, 1, (int64_t[]){3, 50}, NULL));
    spread.index[0] = 0;
    if (is_last())
        MUST(svante_particles_set(spread.setup.particles, SVANTE_ID,
                                  spread.index, SVANTE_INT64, SVANTE_HOST, 0,
                                  0));
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_DATA, "two particles have id 0");
    MUST(svante_coulomb_set_exclusions(solver, 0, NULL, NULL));
    spread_store(&spread, &system, OWNED_IN_RUNS);
    check_recovery(&spread, &system);
    spread_free(&spread);
    system_free(&system);
}

static int cancel(void *user, const char *task, double fraction)
{
    (void)user, (void)task, (void)fraction;
    return 1;
}

static void bad_calls(svante_context *context)
{
    struct system system = gas_system(COUNT, cell, 3);
    struct spread spread =
        spread_new(context, &system, OWNED_IN_RUNS, mode, 1e-3);
    svante_coulomb *solver = spread.setup.solver;
    double error = 0.0;

    all_refused(context,
                svante_coulomb_compute(solver, is_last() ? 999 : FORCE),
                SVANTE_ERROR_ARGUMENT, "rank 2: the mask of outputs");
    all_refused(context, svante_coulomb_compute(solver, FORCE + is_last()),
                SVANTE_ERROR_ARGUMENT,
                "ranks 0 and 2 ask for different outputs");
    all_refused(context,
                is_last() ? svante_coulomb_tune(solver)
                          : svante_coulomb_compute(solver, 0),
                SVANTE_ERROR_ARGUMENT, "ranks 0 and 2 make different calls");
    all_refused(context,
                svante_coulomb_measure_error(solver, is_last() ? NULL : &error),
                SVANTE_ERROR_ARGUMENT,
                "rank 2: the place for the measured error");
    MUST(svante_coulomb_set_prefactor(solver, 2.0 + is_last()));
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_ARGUMENT,
                "ranks 0 and 2 have given the solver different settings");
    MUST(svante_coulomb_set_prefactor(solver, 1.0));
    MUST(svante_coulomb_set_accuracy(solver, 1e-10, 0.0));
    MUST(svante_coulomb_set_precision(solver, SVANTE_PRECISION_MIXED));
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_ACCURACY, "out of reach in mixed precision");
    MUST(svante_coulomb_set_accuracy(solver, 1e-3, 0.0));
    MUST(
        svante_context_set_progress(context, party.rank ? NULL : cancel, NULL));
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_CANCELLED, "was cancelled");
    MUST(svante_context_set_progress(context, NULL, NULL));
    check_recovery(&spread, &system);
    spread_free(&spread);
    system_free(&system);
}

static void bad_set_ups(svante_context *context)
{
    struct system system = gas_system(COUNT, cell, 4);
    struct spread spread = spread_new(context, &system, OWNED_IN_RUNS,
                                      SVANTE_MPI_DISTRIBUTED, 1e-3);
    svante_particles *bare = NULL;
    svante_coulomb *solver = NULL;
    svante_dynamics *dynamics = NULL;
    svante_context *other = NULL;

    MUST(svante_particles_create(context, is_last(), &bare));
    all_refused(
        context,
        svante_mpi_coulomb_create(bare, (svante_mpi_mode)is_last(), &solver),
        SVANTE_ERROR_ARGUMENT, "ranks 0 and 2 ask for different modes");
    MUST(svante_mpi_coulomb_create(bare, SVANTE_MPI_AUTO, &solver));
    all_refused(context, svante_coulomb_compute(solver, FORCE),
                SVANTE_ERROR_STATE,
                "rank 2: the particles' positions have not been set");
    MUST(svante_dynamics_create(bare, &dynamics));
    all_refused(context, svante_dynamics_set_coulomb(dynamics, solver),
                SVANTE_ERROR_UNSUPPORTED, "a dynamics sees only its own rank");
    MUST(svante_coulomb_set_method(spread.setup.solver, SVANTE_COULOMB_EWALD));
    all_refused(context, svante_coulomb_tune(spread.setup.solver),
                SVANTE_ERROR_UNSUPPORTED, "its only method is P3M");
    system.periodic = SVANTE_PERIODIC_C;
    spread_store(&spread, &system, OWNED_IN_RUNS);
    all_refused(context, svante_coulomb_tune(spread.setup.solver),
                SVANTE_ERROR_UNSUPPORTED, "it needs three periodic axes");
    tap_ok(on_all(svante_mpi_context_create(party.comm,
                                            is_last() ? NULL : &other) ==
                      SVANTE_ERROR_ARGUMENT &&
                  svante_mpi_context_create(MPI_COMM_NULL, &other) ==
                      SVANTE_ERROR_ARGUMENT &&
                  !other),
           "a context needs a place and a communicator");
    MUST(svante_context_create(&other));
    tap_refused(other, svante_mpi_agree(other, SVANTE_OK),
                SVANTE_ERROR_ARGUMENT,
                "needs a context of svante_mpi_context_create");
    svante_context_destroy(other);
    svante_dynamics_destroy(dynamics);
    svante_coulomb_destroy(solver);
    svante_particles_destroy(bare);
    spread_free(&spread);
    system_free(&system);
}

static struct spread with_plan(svante_context *context,
                               const struct system *system, const char *plan)
{
    const struct spread spread =
        spread_new(context, system, OWNED_AT_RANDOM, mode, 1e-2);

    MUST(svante_coulomb_set_exclusions(spread.setup.solver, 1,
                                       (int64_t[]){3, 50}, NULL));
    if (plan)
        MUST(svante_coulomb_parse_plan(spread.setup.solver, plan, NULL));
    return spread;
}

/* In the gathered mode, the other rank has only the first few buffers. */
static int victim_of(int buffer)
{
    return mode == SVANTE_MPI_DISTRIBUTED || buffer < 4 ? buffer % 2 : 0;
}

/* A loaded plan is measured, which takes every step of a tuning once. */
static void no_memory(svante_context *context)
{
    struct system system = gas_system(COUNT, cell, 5);
    struct spread tuned = with_plan(context, &system, NULL);
    struct results expected = spread_compute(&tuned, SVANTE_OUTPUT_ALL);
    const char *plan = NULL;
    int64_t before = 0, after = 0;
    int refusals = 0;
    bool alike = true, recovers = true;

    MUST(svante_coulomb_format_plan(tuned.setup.solver, &plan));
    MUST(svante_context_get_memory(context, &before));
    for (bool done = false; !done; refusals += !done) {
        struct spread spread = with_plan(context, &system, plan);

        refuse_buffer(context,
                      party.rank == victim_of(refusals) ? refusals : -1);

        const svante_status status =
            svante_coulomb_compute(spread.setup.solver, SVANTE_OUTPUT_ALL);

        done = on_all(!was_refused());
        refuse_buffer(context, -1);
        alike &= done ? status == SVANTE_OK
                      : status == SVANTE_ERROR_MEMORY &&
                            strstr(svante_context_message(context),
                                   "bytes were needed");
        if (!done)
            MUST(
                svante_coulomb_compute(spread.setup.solver, SVANTE_OUTPUT_ALL));

        struct results got = spread_read(&spread);

        recovers &= same_bits(&got, &expected);
        results_free(&got);
        spread_free(&spread);
    }
    MUST(svante_context_get_memory(context, &after));
    tap_ok(on_all(alike) && refusals > 20,
           "each of %d buffers that one rank is refused fails all", refusals);
    tap_ok(on_all(recovers), "the next compute has the usual bits");
    tap_ok(on_all(after == before), "and no buffer is lost");
    results_free(&expected);
    spread_free(&tuned);
    system_free(&system);
}

int main(void)
{
    world_start(3);
    for (mode = SVANTE_MPI_GATHERED; mode <= SVANTE_MPI_DISTRIBUTED; mode++) {
        ON_RANKS_OF_BOTH(3, bad_particles);
        ON_RANKS_OF_BOTH(3, bad_pairs);
        ON_RANKS(3, "cpu", bad_calls);
        ON_RANKS(2, "cpu", no_memory);
    }
    ON_RANKS(3, "cpu", bad_set_ups);
    return world_done();
}
