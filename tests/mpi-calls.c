/* What a caller does with a solver of several ranks, in both modes. */
#include "core/context.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"
#include "support/pair_sum.h"
#include "support/spread.h"

#include <stdlib.h>
#include <string.h>

#define COUNT 600
#define PAIRS 90
#define ACCURACY 1e-5

static const double long_cell[9] = {40, 0, 0, 1, 8, 0, -2, 1.5, 9};
static svante_mpi_mode mode;

struct pairs {
    int64_t ids[PAIRS][2];
    double scale[PAIRS];
};

/* Most are anywhere in the cell; the first two particles are very close. */
static struct pairs pair_up(const struct system *system)
{
    struct pairs pairs;

    for (int k = 0; k < PAIRS; k++) {
        pairs.ids[k][0] = 5 * k + k % 2;
        pairs.ids[k][1] = 5 * k + 1 - k % 2 + (k > 0 ? 5 * (k % 3) : 0);
        pairs.scale[k] = k % 4 * 0.25;
    }
    for (int a = 0; a < 3; a++)
        system->position[1][a] = system->position[0][a] + 0.05 * a;
    return pairs;
}

/* The last rank names them all, and the first some of them again. */
static void give_pairs(svante_coulomb *solver, const struct pairs *pairs)
{
    if (party.rank == 0 || party.rank == party.size - 1)
        MUST(svante_coulomb_set_exclusions(solver,
                                           party.rank ? PAIRS : PAIRS / 2,
                                           pairs->ids[0], pairs->scale));
}

static struct results exact_with(const struct system *system,
                                 const struct pairs *pairs)
{
    struct results exact = exact_on_first(system);

    for (int k = 0; k < PAIRS && party.rank == 0; k++)
        add_pair(system, pairs->ids[k][0], pairs->ids[k][1],
                 pairs->scale[k] - 1, 0.0, &exact);
    return exact;
}

static void check_long_range(const struct spread *spread,
                             const struct system *system,
                             const struct pairs *pairs,
                             const struct results *exact, const char *name)
{
    svante_coulomb *solver = spread->setup.solver;
    struct results got = spread_compute(spread, SVANTE_OUTPUT_ALL);
    const double alpha = plan_parameter(solver, SVANTE_COULOMB_ALPHA),
                 cutoff = plan_parameter(solver, SVANTE_COULOMB_CUTOFF);

    tap_ok(on_all(alpha == most_on_any(alpha)), "all ranks are told one alpha");
    if (party.rank == 0) {
        add_screened_pairs(system, alpha, cutoff, &got);
        for (int k = 0; k < PAIRS && pairs; k++)
            add_pair(system, pairs->ids[k][0], pairs->ids[k][1],
                     pairs->scale[k] - 1, alpha, &got);
        check_errors(contract_errors(system, &got, exact), ACCURACY, name);
    }
    party_wait();
    results_free(&got);
}

static void parts(svante_context *context)
{
    struct system system = gas_system(COUNT, long_cell, 5);
    const struct pairs pairs = pair_up(&system);
    struct results scaled = exact_with(&system, &pairs),
                   plain = exact_on_first(&system);
    struct spread spread =
        spread_new(context, &system, OWNED_AT_RANDOM, mode, ACCURACY);
    svante_coulomb *solver = spread.setup.solver;

    give_pairs(solver, &pairs);
    spread_check(&spread, &system, &scaled, ACCURACY,
                 "scaled pairs, near and far");
    spread_store(&spread, &system, OWNED_LOPSIDEDLY);
    spread_check(&spread, &system, &scaled, ACCURACY, "which follow their ids");
    MUST(svante_coulomb_set_part(solver, SVANTE_COULOMB_LONG_RANGE));
    MUST(svante_coulomb_tune(solver));
    check_long_range(&spread, &system, &pairs, &scaled,
                     "the long-range part of them");
    MUST(svante_coulomb_set_exclusions(solver, 0, NULL, NULL));
    check_long_range(&spread, &system, NULL, &plain, "and with none");
    spread_free(&spread);
    results_free(&scaled);
    results_free(&plain);
    system_free(&system);
}

static void check_now(struct spread *spread, const struct system *system,
                      enum ownership ownership, const char *name)
{
    struct results exact = exact_on_first(system);

    spread_store(spread, system, ownership);
    spread_check(spread, system, &exact, ACCURACY, name);
    results_free(&exact);
}

static void changes(svante_context *context)
{
    struct system system = bulk_lattice((const int64_t[3]){16, 6, 6}, 0.5, 2);
    struct spread spread =
        spread_new(context, &system, OWNED_IN_RUNS, mode, ACCURACY);
    const int64_t count = system.count;

    for (enum ownership ownership = 0; ownership < OWNERSHIPS; ownership++) {
        system.count = count - ownership % 2;
        check_now(&spread, &system, ownership, ownership_words[ownership]);
    }
    tap_ok(
        on_all(solver_figure(spread.setup.solver, SVANTE_COULOMB_TUNINGS) == 1),
        "new counts and owners need no new plan");
    system.count = count;
    strain_system(&system, (const double[3]){1.02, 0.99, 1.01});
    check_now(&spread, &system, OWNED_AT_RANDOM, "another cell");
    for (int64_t i = 0; i < count; i++)
        system.charge[i] = i < count / 2 ? 1.0 : -0.5;
    check_now(&spread, &system, OWNED_AT_RANDOM, "charges in concert");
    system.count = 0;
    spread_store(&spread, &system, OWNED_AT_RANDOM);

    struct results none = spread_compute(&spread, SVANTE_OUTPUT_ALL);

    tap_ok(none.energy == 0.0, "no rank has any");
    system.count = 2;
    check_now(&spread, &system, OWNED_AT_RANDOM, "fewer than the ranks");
    results_free(&none);
    spread_free(&spread);
    system_free(&system);
}

static void plans(svante_context *context)
{
    struct system system = gas_system(COUNT, long_cell, 7);
    struct spread first = spread_new(context, &system, OWNED_AT_RANDOM, mode,
                                     ACCURACY),
                  second = spread_new(context, &system, OWNED_AT_RANDOM, mode,
                                      ACCURACY);
    struct results tuned = spread_compute(&first, SVANTE_OUTPUT_ALL);
    const svante_coulomb_plan *candidate = NULL;
    const char *text = NULL;
    double seconds = 0.0, energy = 0.0;

    MUST(svante_coulomb_get_candidate(first.setup.solver, 0, &candidate));
    MUST(svante_coulomb_plan_get_figure(candidate, SVANTE_PLAN_SECONDS,
                                        &seconds));
    MUST(svante_coulomb_get_energy(first.setup.solver, &energy));
    tap_ok(on_all(seconds > 0.0 && energy == tuned.energy),
           "all ranks have the candidates and the energy");
    MUST(svante_coulomb_tune(second.setup.solver));
    MUST(svante_coulomb_format_plan(first.setup.solver, &text));
    if (party.rank == party.size - 1)
        MUST(svante_coulomb_parse_plan(second.setup.solver, text, NULL));

    struct results loaded = spread_compute(&second, SVANTE_OUTPUT_ALL);

    tap_ok(same_bits(&tuned, &loaded) &&
               solver_figure(second.setup.solver, SVANTE_COULOMB_TUNINGS) == 1,
           "a plan that one rank loads gives the same bits");
    results_free(&loaded);
    MUST(svante_coulomb_compute(second.setup.solver, SVANTE_OUTPUT_ALL));
    loaded = spread_read(&second);
    tap_ok(loaded.energy == 2 * tuned.energy &&
               loaded.force[COUNT - 1][2] == 2 * tuned.force[COUNT - 1][2],
           "a second compute adds");
    results_free(&tuned);
    results_free(&loaded);
    spread_free(&first);
    spread_free(&second);
    system_free(&system);
}

static void probes(svante_context *context)
{
    struct system system = gas_system(200, long_cell, 8),
                  points = gas_system(9, long_cell, 9);
    struct spread spread = spread_new(context, &system, OWNED_LOPSIDEDLY, mode,
                                      ACCURACY),
                  probed = spread_new(context, &points, OWNED_IN_RUNS, mode,
                                      ACCURACY);
    struct results exact = exact_at_probes(&system, &points);

    MUST(svante_coulomb_probe(spread.setup.solver, probed.setup.particles,
                              SVANTE_OUTPUT_POTENTIAL | SVANTE_OUTPUT_FIELD));

    struct results got = spread_read(&probed);

    tap_at_most(rms(got.field, exact.field, 9, 3) /
                    rms(exact.field, NULL, 9, 3),
                10 * ACCURACY, "fields at probes on every rank");
    tap_at_most(rms(got.potential, exact.potential, 9, 1) /
                    rms(exact.potential, NULL, 9, 1),
                10 * ACCURACY, "and potentials");
    results_free(&got);
    results_free(&exact);
    spread_free(&spread);
    spread_free(&probed);
    system_free(&system);
    system_free(&points);
}

static void choice_of_mode(svante_context *context)
{
    struct system system = gas_system(200, long_cell, 4);
    struct spread spread = spread_new(context, &system, OWNED_AT_RANDOM,
                                      SVANTE_MPI_AUTO, ACCURACY);
    svante_coulomb *solver = spread.setup.solver;

    check_now(&spread, &system, OWNED_AT_RANDOM, "a few charges");
    tap_ok(mode_of(solver) == SVANTE_MPI_GATHERED, "are gathered");
    MUST(svante_coulomb_set_method(solver, SVANTE_COULOMB_P3M));
    check_now(&spread, &system, OWNED_AT_RANDOM, "P3M");
    tap_ok((mode_of(solver) == SVANTE_MPI_GATHERED) == runs_on_gpu(context),
           "is distributed unless there is a GPU");
    system.periodic = SVANTE_PERIODIC_A | SVANTE_PERIODIC_B;
    check_now(&spread, &system, OWNED_AT_RANDOM, "a slab");
    tap_ok(mode_of(solver) == SVANTE_MPI_GATHERED, "is gathered again");
    spread_free(&spread);
    system_free(&system);
}

static void shares_of_node(svante_context *context)
{
    svante_context *alone = NULL, *fortran = NULL;
    int threads = 0, all_threads = 0;

    MUST(svante_context_create(&alone));
    MUST(svante_context_get_threads(alone, &all_threads));
    MUST(svante_mpi_context_create_fortran(MPI_Comm_c2f(party.comm), &fortran));
    MUST(svante_context_get_threads(fortran, &threads));
    if (getenv("OMP_NUM_THREADS"))
        tap_ok(on_all(threads == all_threads), "OMP_NUM_THREADS is kept");
    else
        tap_ok(on_all(threads == larger(1, all_threads / party.size)),
               "the ranks share out the cores");
    tap_ok(on_all(context->first_gpu == party.rank),
           "and each starts at a GPU of its own");
    svante_context_destroy(alone);
    svante_context_destroy(fortran);
}

int main(void)
{
    world_start(3);
    for (mode = SVANTE_MPI_GATHERED; mode <= SVANTE_MPI_DISTRIBUTED; mode++) {
        ON_RANKS_OF_BOTH(3, parts);
        ON_RANKS_OF_BOTH(3, changes);
        ON_RANKS_OF_BOTH(3, plans);
        ON_RANKS_OF_BOTH(3, probes);
    }
    ON_RANKS_OF_BOTH(2, choice_of_mode);
    ON_RANKS(2, "cpu", shares_of_node);
    return world_done();
}
