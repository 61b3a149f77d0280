/* Times the Coulomb forces on jittered lattices; doc/performance.md has the
 * method. */
#include "core/number.h"
#include "support/image_sum.h"
#include "timing.h"

#include <string.h>

#define ERROR_SAMPLES 64

struct options {
    const char *lattices;
    double accuracy, switch_radius, seconds;
    bool open, everything;
};

static const struct flag flags[] = {
    {"--lattices", FLAG_TEXT, offsetof(struct options, lattices),
     "NXxNYxNZ,...", "the workloads"},
    {"--accuracy", FLAG_POSITIVE, offsetof(struct options, accuracy), "X",
     "the relative force error (1e-5)"},
    {"--switch-radius", FLAG_POSITIVE, offsetof(struct options, switch_radius),
     "R", "hold it at R periods"},
    {"--seconds", FLAG_POSITIVE, offsetof(struct options, seconds), "T",
     "how long to time each figure (0.5)"},
    {"--open", FLAG_SWITCH, offsetof(struct options, open), "",
     "no periodic axis"},
    {"--everything", FLAG_SWITCH, offsetof(struct options, everything), "",
     "potentials, energy and virial too"},
    {0}};

static void measure(svante_context *context, const struct options *options,
                    const int64_t sites[3])
{
    struct system system = lattice_system(sites, 0.5, !options->open, 1);
    struct setup setup = setup_new(context, &system, options->accuracy);
    const double period = system.cell[8];

    if (options->switch_radius > 0.0)
        MUST(svante_coulomb_fix_parameter(setup.solver,
                                          SVANTE_MMM1D_SWITCH_RADIUS,
                                          options->switch_radius * period));

    struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);
    const struct compute_times times = time_compute(
        context, &setup, &system,
        options->everything ? SVANTE_OUTPUT_ALL : SVANTE_OUTPUT_FORCE,
        options->seconds);

    printf("%4d %4d %4d %8d %6s %7.3f %6.0f %9.1e %8.1e %10.4f %10.4f %8.3f\n",
           (int)sites[0], (int)sites[1], (int)sites[2], (int)system.count,
           plan_precision(setup.solver) == SVANTE_PRECISION_MIXED ? "mixed"
                                                                  : "double",
           plan_parameter(setup.solver, SVANTE_MMM1D_SWITCH_RADIUS) / period,
           plan_parameter(setup.solver, SVANTE_MMM1D_BESSEL_CUTOFF),
           solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR),
           sampled_force_error(&system, got.force, ERROR_SAMPLES),
           1e3 * times.compute, 1e3 * times.step,
           solver_figure(setup.solver, SVANTE_COULOMB_TUNE_SECONDS));
    (void)fflush(stdout);
    results_free(&got);
    setup_free(&setup);
    system_free(&system);
}

static bool parse_lattice(char *text, int64_t sites[3])
{
    for (int a = 0; a < 3; a++)
        if (!text || !parse_integer(strsep(&text, "x"), &sites[a]) ||
            sites[a] < 1 || sites[a] > 1 << 20)
            return false;
    return !text && sites[0] * sites[1] * sites[2] <= MAX_PARTICLES;
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;
    char list[1024], *cursor = list;

    TRY(start_benchmark(tool));
    printf("  NX   NY   NZ        N  kind   radius cutoff  estimate    error "
           "compute,ms    step,ms   tune,s\n");
    (void)snprintf(list, sizeof list, "%s", options->lattices);
    while (cursor) {
        int64_t sites[3];

        if (!parse_lattice(strsep(&cursor, ","), sites))
            return FAIL_USAGE(
                tool, "--lattices: \"%.200s\" is not a list like 8x8x64,4x4x64",
                options->lattices);
        measure(tool->context, options, sites);
    }
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {.lattices =
                                  "4x4x64,8x8x64,16x16x128,32x32x32,32x32x128",
                              .accuracy = 1e-5,
                              .seconds = 0.5};
    const struct tool_spec spec = {
        .name = "wire",
        .manual = BENCHMARK_MANUAL,
        .usage = "[FLAG]...",
        .purpose = "Time the Coulomb forces on jittered lattices.",
        .groups = {{flags, &options}},
        .run = run,
        .state = &options};

    return tool_main(argc, argv, &spec);
}
