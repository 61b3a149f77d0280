/* Times the Coulomb forces on replicated water; doc/performance.md has the
 * method. */
#include "support/image_sum.h"
#include "support/pair_sum.h"
#include "support/reference_file.h"
#include "timing.h"

#include <stdlib.h>
#include <string.h>

struct options {
    int64_t copies;
    double accuracy, seconds, cutoff, mesh, order;
    bool exclude, everything, barostat;
};

static const struct flag flags[] = {
    {"--copies", FLAG_COUNT, offsetof(struct options, copies), "N",
     "of 3,000 atoms, each way (3)"},
    {"--accuracy", FLAG_POSITIVE, offsetof(struct options, accuracy), "X",
     "relative to the forces between molecules (6e-4)"},
    {"--seconds", FLAG_POSITIVE, offsetof(struct options, seconds), "T",
     "how long to time each figure (0.5)"},
    {"--exclude", FLAG_SWITCH, offsetof(struct options, exclude), "",
     "the pairs within a molecule"},
    {"--everything", FLAG_SWITCH, offsetof(struct options, everything), "",
     "potentials, energy and virial too"},
    {"--barostat", FLAG_SWITCH, offsetof(struct options, barostat), "",
     "also time sums that each have a new cell"},
    {"--r-cut", FLAG_POSITIVE, offsetof(struct options, cutoff), "R",
     "hold the cutoff"},
    {"--mesh", FLAG_POSITIVE, offsetof(struct options, mesh), "M",
     "hold the mesh at M each way"},
    {"--cao", FLAG_POSITIVE, offsetof(struct options, order), "P",
     "hold the order"},
    {0}};

struct breathing {
    svante_context *context;
    const struct setup *setup;
    struct system *water;
};

static void breathe(const void *user)
{
    const struct breathing *cell = user;

    cell->water->cell[0] *= 1 + 1e-12;
    MUST(svante_particles_set_cell(cell->setup->particles, cell->water->cell,
                                   cell->water->periodic));
    MUST(svante_coulomb_compute(cell->setup->solver, SVANTE_OUTPUT_FORCE));
    MUST(svante_context_wait(cell->context));
}

static void configure(const struct options *options, const struct setup *setup,
                      const struct system *water, struct results *exact)
{
    int64_t *pairs = water_pairs(water->count);

    if (options->exclude)
        MUST(svante_coulomb_set_exclusions(setup->solver, water->count, pairs,
                                           NULL));
    for (int64_t k = 0; k < water->count && !options->exclude; k++)
        add_pair(water, pairs[2 * k], pairs[2 * k + 1], 1.0, 0.0, exact);
    free(pairs);
    if (options->cutoff > 0.0)
        MUST(svante_coulomb_fix_parameter(setup->solver, SVANTE_COULOMB_CUTOFF,
                                          options->cutoff));
    if (options->order > 0.0)
        MUST(svante_coulomb_fix_parameter(setup->solver, SVANTE_P3M_ORDER,
                                          options->order));
    for (int i = SVANTE_P3M_MESH_A;
         i <= SVANTE_P3M_MESH_C && options->mesh > 0.0; i++)
        MUST(svante_coulomb_fix_parameter(
            setup->solver, (svante_coulomb_parameter)i, options->mesh));
}

static void measure(svante_context *context, const struct options *options)
{
    struct results exact;
    struct system water = replicated_water((int)options->copies, &exact);
    const double scale = rms(exact.force, NULL, water.count, 3);
    struct setup setup = setup_new(context, &water, options->accuracy);
    int64_t bytes = 0;

    MUST(svante_coulomb_set_accuracy(setup.solver, 0.0,
                                     options->accuracy * scale));
    configure(options, &setup, &water, &exact);
    MUST(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE));
    MUST(svante_context_get_memory(context, &bytes));

    struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);
    const struct compute_times times = time_compute(
        context, &setup, &water,
        options->everything ? SVANTE_OUTPUT_ALL : SVANTE_OUTPUT_FORCE,
        options->seconds);

    printf("    atoms    kind  mesh cao  cutoff   request     error compute,ms "
           "   step,ms   tune,s bytes/atom\n");
    printf("%9d %7s %5.0f %3.0f %7.3f %9.1e %9.2e %10.4f %10.4f %8.3f %10.0f\n",
           (int)water.count,
           plan_precision(setup.solver) == SVANTE_PRECISION_MIXED ? "mixed"
                                                                  : "double",
           plan_parameter(setup.solver, SVANTE_P3M_MESH_A),
           plan_parameter(setup.solver, SVANTE_P3M_ORDER),
           plan_parameter(setup.solver, SVANTE_COULOMB_CUTOFF),
           options->accuracy,
           rms(got.force, exact.force, water.count, 3) / scale,
           1e3 * times.compute, 1e3 * times.step,
           solver_figure(setup.solver, SVANTE_COULOMB_TUNE_SECONDS),
           (double)bytes / (double)water.count);
    if (options->barostat)
        printf("with a new cell: %.4f ms\n",
               1e3 * median_seconds(
                         breathe, &(struct breathing){context, &setup, &water},
                         options->seconds));
    results_free(&got);
    results_free(&exact);
    setup_free(&setup);
    system_free(&water);
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;

    if (options->copies < 1 || options->copies > 80)
        return FAIL_USAGE(tool, "--copies is from 1 to 80");
    TRY(start_benchmark(tool));
    measure(tool->context, options);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {.copies = 3, .accuracy = 6e-4, .seconds = 0.5};
    const struct tool_spec spec = {
        .name = "water",
        .manual = BENCHMARK_MANUAL,
        .usage = "[FLAG]...",
        .purpose = "Time the Coulomb forces on replicated SPC/E water.",
        .groups = {{flags, &options}},
        .run = run,
        .state = &options};

    return tool_main(argc, argv, &spec);
}
