/* Times the Coulomb forces on jittered lattices; doc/performance.md has the
 * method. */
#include "common/tool.h"
#include "core/number.h"
#include "math/median.h"
#include "support/gpu.h"
#include "support/image_sum.h"

#include <string.h>

#define MAX_RUNS 2001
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

/* With device arrays a run is a GPU code's whole step: positions in, forces
 * out. */
static double median_seconds(svante_context *context, const struct setup *setup,
                             const struct options *options, void *position,
                             void *force)
{
    const unsigned outputs =
        options->everything ? SVANTE_OUTPUT_ALL : SVANTE_OUTPUT_FORCE;
    const double end = wall_seconds() + options->seconds;
    double times[MAX_RUNS];
    size_t runs = 0;

    while (runs < 3 || (runs < MAX_RUNS && wall_seconds() < end)) {
        const double start = wall_seconds();

        if (position) {
            MUST(svante_particles_set(setup->particles, SVANTE_POSITION,
                                      position, SVANTE_DOUBLE, SVANTE_DEVICE, 0,
                                      0));
            MUST(svante_particles_clear(setup->particles, outputs));
        }
        MUST(svante_coulomb_compute(setup->solver, outputs));
        if (force)
            MUST(svante_particles_get(setup->particles, SVANTE_FORCE, force,
                                      SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0,
                                      SVANTE_OVERWRITE));
        MUST(svante_context_wait(context));
        times[runs++] = wall_seconds() - start;
    }
    return median(times, runs);
}

static double time_device_step(svante_context *context,
                               const struct setup *setup,
                               const struct options *options,
                               const struct system *system)
{
    const size_t bytes = (size_t)system->count * sizeof *system->position;

    gpu_start(context);

    void *position = gpu_allocate(system->position, bytes),
         *force = gpu_allocate(NULL, bytes);
    const double seconds =
        median_seconds(context, setup, options, position, force);

    gpu_free(position);
    gpu_free(force);
    return seconds;
}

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
    const double seconds = median_seconds(context, &setup, options, NULL, NULL);
    const double step =
        runs_on_gpu(context)
            ? time_device_step(context, &setup, options, &system)
            : NAN;

    printf("%4d %4d %4d %8d %6s %7.3f %6.0f %9.1e %8.1e %10.4f %10.4f %8.3f\n",
           (int)sites[0], (int)sites[1], (int)sites[2], (int)system.count,
           plan_precision(setup.solver) == SVANTE_PRECISION_MIXED ? "mixed"
                                                                  : "double",
           plan_parameter(setup.solver, SVANTE_MMM1D_SWITCH_RADIUS) / period,
           plan_parameter(setup.solver, SVANTE_MMM1D_BESSEL_CUTOFF),
           solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR),
           sampled_force_error(&system, got.force, ERROR_SAMPLES),
           1e3 * seconds, 1e3 * step,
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
    const char *level = NULL;
    int threads = 0;

    if (tool->json || tool->output)
        return FAIL_USAGE(tool, "a benchmark prints only its table");
    TRY(tool_open_device(tool));
    CALL(tool, svante_context_get_vector_level(tool->context, &level));
    CALL(tool, svante_context_get_threads(tool->context, &threads));
    printf("%s, %s, %d threads, accuracy %g\n", tool->device, level, threads,
           options->accuracy);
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
        .usage = "[FLAG]...",
        .purpose = "Time the Coulomb forces on jittered lattices.",
        .groups = {{flags, &options}},
        .run = run,
        .state = &options};

    return tool_main(argc, argv, &spec);
}
