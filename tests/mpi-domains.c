/* The distributed mode on systems that are large enough for true halos. */
#include "math/random.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"
#include "support/reference_file.h"
#include "support/spread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* SVANTE_TEST_MPI_SWEEP may give the first seed, their number and the most
 * charges. */
static void varied_systems(svante_context *context)
{
    char *text = getenv("SVANTE_TEST_MPI_SWEEP");
    const long first = text ? strtol(text, &text, 10) : 0,
               count = text ? strtol(text, &text, 10) : 3,
               most = text ? strtol(text, &text, 10) : 1200;

    for (long n = first; n < first + count; n++) {
        const uint64_t seed = (uint64_t)(100 * n + party.size);
        uint64_t state = ~seed;
        const double size = cbrt(random_uniform(&state)),
                     digits = 2 + 8 * square(random_uniform(&state));
        struct system system =
            varied_system((int64_t)pow((double)most, size), seed);
        struct results exact = exact_on_first(&system);
        struct spread spread =
            spread_new(context, &system, (enum ownership)(n % OWNERSHIPS),
                       SVANTE_MPI_DISTRIBUTED, pow(10, -digits));
        char name[64];

        (void)snprintf(name, sizeof name, "seed %ld, %d charges", (long)seed,
                       (int)system.count);
        spread_check(&spread, &system, &exact, pow(10, -digits), name);
        spread_free(&spread);
        results_free(&exact);
        system_free(&system);
    }
}

static void fix_plan(svante_coulomb *solver, svante_precision precision,
                     const int64_t mesh[3], svante_differentiation derivative)
{
    const double values[][2] = {
        {SVANTE_P3M_MESH_A, (double)mesh[0]},
        {SVANTE_P3M_MESH_B, (double)mesh[1]},
        {SVANTE_P3M_MESH_C, (double)mesh[2]},
        {SVANTE_P3M_ORDER, 5},
        {SVANTE_COULOMB_CUTOFF, 4.5},
        {SVANTE_P3M_SPLITTING, SVANTE_SPLITTING_POLYNOMIAL},
        {SVANTE_P3M_WINDOW, SVANTE_WINDOW_KAISER},
        {SVANTE_P3M_DIFFERENTIATION, derivative}};

    MUST(svante_coulomb_set_precision(solver, precision));
    for (int n = 0; n < COUNT_OF(values); n++)
        MUST(svante_coulomb_fix_parameter(
            solver, (svante_coulomb_parameter)values[n][0], values[n][1]));
}

/* With one plan, cutting the cell up may change nothing but the rounding. */
static void check_grid(svante_context *context, const int64_t sites[3],
                       svante_precision precision,
                       svante_differentiation derivative)
{
    static const double shear[9] = {1, 0.1, -0.05, 0, 1, 0.08, 0, 0, 1};
    const int64_t mesh[3] = {2 * sites[0] + 1, 2 * sites[1], 2 * sites[2] - 1};
    struct system system = bulk_lattice(sites, 0.5, 3);

    deform_system(&system, shear);

    struct spread spread = spread_new(context, &system, OWNED_AT_RANDOM,
                                      SVANTE_MPI_DISTRIBUTED, 1e-2);

    fix_plan(spread.setup.solver, precision, mesh, derivative);

    struct results got = spread_compute(&spread, SVANTE_OUTPUT_ALL);

    if (party.rank == 0) {
        struct setup alone = setup_new(context, &system, 1e-2);

        fix_plan(alone.solver, precision, mesh, derivative);

        struct results whole = compute_results(&alone, SVANTE_OUTPUT_ALL);
        /* The force of a charge on itself is always taken out in float. */
        const double limit =
            precision == SVANTE_PRECISION_DOUBLE ? 1e-11 : 3e-6;

        tap_at_most(fmax(rms(got.force, whole.force, system.count, 3) /
                             rms(whole.force, NULL, system.count, 3),
                         rms(got.potential, whole.potential, system.count, 1) /
                             rms(whole.potential, NULL, system.count, 1) / 10),
                    limit, "%d x %d x %d ions have the results of one process",
                    (int)sites[0], (int)sites[1], (int)sites[2]);
        tap_at_most(rms(got.virial, whole.virial, 1, 9) / (double)system.count,
                    limit, "and its virial");
        tap_near(
            solver_figure(spread.setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR),
            solver_figure(alone.solver, SVANTE_COULOMB_ESTIMATED_ERROR), 0.15,
            "and about its estimate, which");
        results_free(&whole);
        setup_free(&alone);
    }
    party_wait();
    results_free(&got);
    spread_free(&spread);
    system_free(&system);
}

/* On 8 ranks, these are cut into 8x1x1, 1x8x1, 1x1x8, 4x2x1 and 1x2x4. */
static void grids(svante_context *context)
{
    static const int64_t sites[][3] = {
        {56, 6, 6}, {6, 56, 6}, {6, 6, 56}, {20, 16, 8}, {6, 16, 24}};

    for (int n = 0; n < COUNT_OF(sites); n++)
        check_grid(context, sites[n],
                   n % 2 ? SVANTE_PRECISION_MIXED : SVANTE_PRECISION_DOUBLE,
                   n == 2 || n == 3 ? SVANTE_DIFFERENTIATION_IK
                                    : SVANTE_DIFFERENTIATION_ANALYTIC);
}

/* The fewest ranks that are best cut along all three axes. */
static void bricks(svante_context *context)
{
    check_grid(context, (const int64_t[3]){18, 14, 14}, SVANTE_PRECISION_DOUBLE,
               SVANTE_DIFFERENTIATION_ANALYTIC);
}

/* Each rank names a part of the pairs, whoever owns their atoms. */
static void water(svante_context *context)
{
    struct results exact;
    struct system system = replicated_water(2, &exact);
    int64_t *pairs = water_pairs(system.count);
    const int64_t first = system.count * party.rank / party.size,
                  end = system.count * (party.rank + 1) / party.size;
    struct spread spread = spread_new(context, &system, OWNED_AT_RANDOM,
                                      SVANTE_MPI_DISTRIBUTED, 1e-4);
    double measured = 0.0;

    MUST(svante_coulomb_set_exclusions(spread.setup.solver, end - first,
                                       pairs + 2 * first, NULL));

    struct results got = spread_compute(&spread, SVANTE_OUTPUT_ALL);
    const double error = rms(got.force, exact.force, system.count, 3) /
                         rms(exact.force, NULL, system.count, 3);

    MUST(svante_coulomb_measure_error(spread.setup.solver, &measured));
    tap_at_most(error, 1e-4, "forces between %d molecules",
                (int)system.count / 3);
    tap_at_most(1e-4 / error, 2.5, "and not needlessly right");
    tap_near(got.energy, exact.energy, 1e-3, "their energy");
    tap_at_most(rms(got.virial, exact.virial, 1, 9) / fabs(exact.energy), 1e-3,
                "their virial");
    tap_at_most(most_on_any(fabs(measured / error - 1)), 0.12,
                "a sample measures the true error");
    free(pairs);
    results_free(&got);
    results_free(&exact);
    spread_free(&spread);
    system_free(&system);
}

static double bytes_held(svante_context *context, const struct system *system)
{
    struct spread spread = spread_new(context, system, OWNED_IN_RUNS,
                                      SVANTE_MPI_DISTRIBUTED, 1e-2);
    int64_t bytes = 0;

    fix_plan(spread.setup.solver, SVANTE_PRECISION_MIXED,
             (const int64_t[3]){256, 32, 32}, SVANTE_DIFFERENTIATION_ANALYTIC);
    MUST(svante_coulomb_compute(spread.setup.solver, SVANTE_OUTPUT_FORCE));
    MUST(svante_context_get_memory(context, &bytes));
    spread_free(&spread);
    return most_on_any((double)bytes);
}

/* Three quarters of the cell are empty, so equal domains would not do. */
static void memory(svante_context *context)
{
    static double alone;
    struct system system = bulk_lattice((const int64_t[3]){32, 16, 16}, 0.5, 1);

    system.cell[0] *= 4;

    const double bytes = bytes_held(context, &system);

    if (party.size == 1)
        alone = bytes;
    else if (party.rank == 0)
        tap_at_most(bytes / alone, 0.6,
                    "the fullest rank holds a part of what one would");
    system_free(&system);
}

int main(void)
{
    world_start(12);
    ON_RANKS_OF_BOTH(8, grids);
    ON_RANKS_OF_BOTH(12, bricks);
    ON_RANKS_OF_BOTH(4, water);
    ON_RANKS(1, "cpu", memory);
    ON_RANKS(7, "cpu", memory);
    for (int ranks = 2; ranks <= 6; ranks += 2)
        ON_RANKS_OF_BOTH(ranks, varied_systems);
    return world_done();
}
