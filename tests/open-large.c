/* Systems too large for the tests' own sums, but for a sample. */
#include "support/any_system.h"
#include "support/image_sum.h"

#define ACCURACY 1e-5

static void mesh_agrees_with_mmm1d(svante_context *context)
{
    static const int64_t sites[2][3] = {{8, 8, 48}, {32, 32, 128}};
    struct system wire =
        lattice_system(sites[runs_on_gpu(context)], 0.5, true, 1);
    struct setup mesh = setup_for(context, &wire, SVANTE_COULOMB_P3M, ACCURACY),
                 pairs = setup_for(context, &wire, SVANTE_COULOMB_MMM1D, 1e-8);
    struct results got = compute_results(&mesh, SVANTE_OUTPUT_ALL),
                   exact = compute_results(&pairs, SVANTE_OUTPUT_ALL);
    const int64_t n = wire.count;

    tap_at_most(sampled_force_error(&wire, exact.force, 32), 1e-8,
                "MMM1D is right on a sample of %d charges", (int)n);
    tap_at_most(rms(got.force, exact.force, n, 3) /
                    rms(exact.force, NULL, n, 3),
                ACCURACY, "the mesh has its forces");
    tap_at_most(rms(got.potential, exact.potential, n, 1) /
                    rms(exact.potential, NULL, n, 1),
                10 * ACCURACY, "and its potentials");
    results_free(&exact);
    results_free(&got);
    setup_free(&pairs);
    setup_free(&mesh);
    system_free(&wire);
}

/* A sample's error scatters about the whole's, by some 5%. */
#define SAMPLES 96
#define SCATTER 1.15

static void auto_takes_the_mesh(svante_context *context)
{
    const int64_t side = runs_on_gpu(context) ? 48 : 22;

    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if ((kind - kinds) % 4 != 2 && !is_thorough(context))
            continue;

        struct system system =
            cloud_system(kind, (const int64_t[]){side, side, side}, 2);
        struct setup setup = setup_new(context, &system, 1e-4);
        struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);

        tap_at_most(sampled_force_error(&system, got.force, SAMPLES),
                    SCATTER * 1e-4, "%s, %d", kind->name, (int)system.count);
        /* A CPU sums so many open pairs about as fast. */
        if (kind->periodic || runs_on_gpu(context))
            tap_ok(plan_method(setup.solver) == SVANTE_COULOMB_P3M,
                   "auto took %s", method_word(plan_method(setup.solver)));
        results_free(&got);
        setup_free(&setup);
        system_free(&system);
    }
}

static double memory_for(svante_context *context, const struct kind *kind,
                         int64_t side)
{
    struct system system =
        cloud_system(kind, (const int64_t[]){side, side, side}, 3);
    struct setup setup = setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-3);
    int64_t bytes = 0;

    /* The tuner's choices would blur this. */
    MUST(
        svante_coulomb_fix_parameter(setup.solver, SVANTE_COULOMB_CUTOFF, 6.0));
    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_P3M_ORDER, 5));
    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_P3M_SPLITTING,
                                      SVANTE_SPLITTING_POLYNOMIAL));
    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_P3M_WINDOW,
                                      SVANTE_WINDOW_KAISER));
    MUST(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE));
    MUST(svante_context_get_memory(context, &bytes));
    setup_free(&setup);
    system_free(&system);
    return (double)bytes;
}

static void linear_memory(svante_context *context)
{
    const int64_t unit = runs_on_gpu(context) ? 5 : 1;

    /* Each thread adds a bounded amount. */
    MUST(svante_context_set_threads(context, 2));
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++)
        if (kind->sources == SVANTE_SOURCES_CHARGES)
            tap_at_most(memory_for(context, kind, 22 * unit) /
                            memory_for(context, kind, 10 * unit),
                        13.0, "%s: the memory of 10.6 times the particles",
                        kind->name);
}

int main(void)
{
    ON_BOTH(mesh_agrees_with_mmm1d);
    ON_BOTH(auto_takes_the_mesh);
    ON_BOTH(linear_memory);
    return tap_done();
}
