/* Times the forces on jittered lattices of charges or dipoles;
 * doc/performance.md has the method. */
#include "common/pbc.h"
#include "common/solver_options.h"
#include "core/number.h"
#include "support/image_sum.h"
#include "timing.h"

#include <stdlib.h>
#include <string.h>

/* Unless told, the error's sample is as large as these two allow. */
#define MOST_SAMPLES 64
#define SAMPLED_PAIRS 250000000

struct options {
    const char *lattices, *pbc;
    double seconds, outlier;
    int64_t samples;
    bool dipoles, everything;
    struct solver_options solver;
};

static const struct flag flags[] = {
    {"--lattices", FLAG_TEXT, offsetof(struct options, lattices),
     "NXxNYxNZ,...", "the workloads"},
    {"--pbc", FLAG_TEXT, offsetof(struct options, pbc), "xyz|xy|z|none,...",
     "the periodic axes, each choice in turn (z)"},
    {"--dipoles", FLAG_SWITCH, offsetof(struct options, dipoles), "",
     "in place of charges"},
    {"--outlier", FLAG_POSITIVE, offsetof(struct options, outlier), "DISTANCE",
     "move one particle so far along each open axis"},
    {"--samples", FLAG_COUNT, offsetof(struct options, samples), "N",
     "for the error (up to 64); with 0 the library measures it"},
    {"--seconds", FLAG_POSITIVE, offsetof(struct options, seconds), "T",
     "how long to time each figure (0.5)"},
    {"--everything", FLAG_SWITCH, offsetof(struct options, everything), "",
     "all the other outputs too"},
    {0}};

struct workload {
    int64_t sites[3];
    const char *pbc;
    unsigned periodic;
};

static struct system system_for(const struct options *options,
                                const struct workload *workload)
{
    struct system system = lattice_system(workload->sites, 0.5, false, 1);

    system.periodic = workload->periodic;
    for (int a = 0; a < 3; a++) {
        system.cell[4 * (ptrdiff_t)a] = 2.0 * (double)workload->sites[a];
        if (!(system.periodic >> a & 1))
            system.position[system.count - 1][a] += options->outlier;
    }
    if (options->dipoles) {
        remove_charges(&system);
        add_dipoles(&system, 1.0, 2);
    }
    return system;
}

static double force_error(const struct options *options,
                          const struct setup *setup,
                          const struct system *system)
{
    double error = NAN;

    if (options->samples == 0) {
        MUST(svante_coulomb_measure_error(setup->solver, &error));
        return error;
    }

    const int64_t samples =
        options->samples > 0
            ? options->samples
            : smaller(MOST_SAMPLES, divide_up(SAMPLED_PAIRS, system->count));
    double(*force)[3] = must_allocate(system->count, sizeof *force);

    MUST(svante_particles_clear(setup->particles, SVANTE_OUTPUT_FORCE));
    MUST(svante_coulomb_compute(setup->solver, SVANTE_OUTPUT_FORCE));
    read_doubles(setup->particles, SVANTE_FORCE, force);
    error = sampled_force_error(system, force, smaller(samples, system->count));
    free(force);
    return error;
}

/* MMM1D has its Bessel cutoff as the order, and its switch radius as the
 * cutoff. */
static void print_plan_cells(svante_coulomb *solver)
{
    const bool mmm1d = plan_method(solver) == SVANTE_COULOMB_MMM1D;
    char mesh[48] = "-";

    if (plan_method(solver) == SVANTE_COULOMB_P3M)
        (void)snprintf(mesh, sizeof mesh, "%gx%gx%g",
                       plan_parameter(solver, SVANTE_P3M_MESH_A),
                       plan_parameter(solver, SVANTE_P3M_MESH_B),
                       plan_parameter(solver, SVANTE_P3M_MESH_C));
    printf(" %6s %6s %14s", method_word(plan_method(solver)),
           precision_word(solver), mesh);
    print_cell(stdout, 3,
               plan_parameter(solver, mmm1d ? SVANTE_MMM1D_BESSEL_CUTOFF
                                            : SVANTE_P3M_ORDER));
    print_cell(stdout, 4,
               plan_parameter(solver, mmm1d ? SVANTE_MMM1D_SWITCH_RADIUS
                                            : SVANTE_COULOMB_CUTOFF));
}

static svante_status measure(struct tool *tool, const struct options *options,
                             const struct setup *setup,
                             const struct system *system)
{
    int64_t bytes = 0;

    TRY(configure_solver(tool, &options->solver, 1.0, setup->solver));
    CALL(tool, svante_coulomb_compute(setup->solver, SVANTE_OUTPUT_FORCE));
    CALL(tool, svante_context_get_memory(tool->context, &bytes));
    print_plan_cells(setup->solver);
    printf(" %8.1e",
           solver_figure(setup->solver, SVANTE_COULOMB_ESTIMATED_ERROR));
    printf(" %8.1e", force_error(options, setup, system));

    /* Last, since device positions give a hull more room. */
    const double tuning =
        solver_figure(setup->solver, SVANTE_COULOMB_TUNE_SECONDS);
    const struct compute_times times = time_compute(
        tool->context, setup, system,
        options->everything ? SVANTE_OUTPUT_ALL : SVANTE_OUTPUT_FORCE,
        options->seconds);

    printf(" %10.4f %10.4f %8.3f %7.0f\n", 1e3 * times.compute,
           1e3 * times.step, tuning, (double)bytes / (double)system->count);
    return SVANTE_OK;
}

static svante_status print_workload(struct tool *tool,
                                    const struct options *options,
                                    const struct workload *workload)
{
    struct system system = system_for(options, workload);
    struct setup setup = setup_new(tool->context, &system, 1e-5);

    printf("%4d %4d %4d %9d %4s", (int)workload->sites[0],
           (int)workload->sites[1], (int)workload->sites[2], (int)system.count,
           workload->pbc);

    const svante_status status = measure(tool, options, &setup, &system);

    if (status != SVANTE_OK)
        printf("\n");
    (void)fflush(stdout);
    setup_free(&setup);
    system_free(&system);
    return status;
}

static bool parse_lattice(char *text, int64_t sites[3])
{
    for (int a = 0; a < 3; a++)
        if (!text || !parse_integer(strsep(&text, "x"), &sites[a]) ||
            sites[a] < 1 || sites[a] > 1 << 20)
            return false;
    return !text && sites[0] * sites[1] * sites[2] <= MAX_PARTICLES;
}

static svante_status print_periodicities(struct tool *tool,
                                         const struct options *options,
                                         const struct workload *workload)
{
    char list[256], *cursor = list;

    (void)snprintf(list, sizeof list, "%s", options->pbc);
    while (cursor) {
        struct workload one = *workload;

        one.pbc = strsep(&cursor, ",");
        TRY(parse_pbc(tool, one.pbc, &one.periodic));
        TRY(print_workload(tool, options, &one));
    }
    return SVANTE_OK;
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;
    char list[1024], *cursor = list;

    TRY(start_benchmark(tool));
    printf("  NX   NY   NZ         N  pbc method   kind           mesh     "
           "order    cutoff estimate    error compute,ms    step,ms   tune,s "
           "bytes/N\n");
    (void)snprintf(list, sizeof list, "%s", options->lattices);
    while (cursor) {
        struct workload workload = {0};

        if (!parse_lattice(strsep(&cursor, ","), workload.sites))
            return FAIL_USAGE(
                tool, "--lattices: \"%.200s\" is not a list like 8x8x64,4x4x64",
                options->lattices);
        TRY(print_periodicities(tool, options, &workload));
    }
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {.lattices =
                                  "4x4x64,8x8x64,16x16x128,32x32x32,32x32x128",
                              .pbc = "z",
                              .samples = -1,
                              .seconds = 0.5,
                              .solver = SOLVER_DEFAULTS};
    const struct tool_spec spec = {
        .name = "lattice",
        .manual = BENCHMARK_MANUAL,
        .usage = "[FLAG]...",
        .purpose =
            "Time the forces on jittered lattices of charges or dipoles.",
        .groups = {{flags, &options},
                   {solver_flags, &options.solver},
                   {parameter_flags, &options.solver.fixed}},
        .run = run,
        .state = &options};

    return tool_main(argc, argv, &spec);
}
