#include "timing.h"

#include "math/median.h"
#include "support/gpu.h"

#define MAX_RUNS 2001

/* In these a hull makes room for device positions, and the sum is recorded. */
#define SETTLING_STEPS 6

double median_seconds(void (*run)(const void *user), const void *user,
                      double budget)
{
    const double end = wall_seconds() + budget;
    double times[MAX_RUNS];
    size_t runs = 0;

    while (runs < 3 || (runs < MAX_RUNS && wall_seconds() < end)) {
        const double start = wall_seconds();

        run(user);
        times[runs++] = wall_seconds() - start;
    }
    return median(times, runs);
}

struct step {
    svante_context *context;
    const struct setup *setup;
    unsigned outputs;
    void *position, *force; /* on the device, or NULL */
};

static void take_step(const void *user)
{
    const struct step *step = user;
    svante_particles *particles = step->setup->particles;

    if (step->position) {
        MUST(svante_particles_set(particles, SVANTE_POSITION, step->position,
                                  SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
        MUST(svante_particles_clear(particles, step->outputs));
    }
    MUST(svante_coulomb_compute(step->setup->solver, step->outputs));
    if (step->force)
        MUST(svante_particles_get(particles, SVANTE_FORCE, step->force,
                                  SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0,
                                  SVANTE_OVERWRITE));
    MUST(svante_context_wait(step->context));
}

struct compute_times time_compute(svante_context *context,
                                  const struct setup *setup,
                                  const struct system *system, unsigned outputs,
                                  double budget)
{
    const size_t bytes = (size_t)system->count * sizeof *system->position;
    struct step step = {context, setup, outputs, NULL, NULL};
    struct compute_times times = {median_seconds(take_step, &step, budget),
                                  NAN};

    if (!runs_on_gpu(context))
        return times;
    gpu_start(context);
    step.position = gpu_allocate(system->position, bytes);
    step.force = gpu_allocate(NULL, bytes);
    for (int n = 0; n < SETTLING_STEPS; n++)
        take_step(&step);
    times.step = median_seconds(take_step, &step, budget);
    gpu_free(step.position);
    gpu_free(step.force);
    write_doubles(setup->particles, SVANTE_POSITION, system->position);
    return times;
}

svante_status start_benchmark(struct tool *tool)
{
    const char *level = NULL;
    int threads = 0;

    if (tool->json || tool->output)
        return FAIL_USAGE(tool, "a benchmark prints only its table");
    TRY(tool_open_device(tool));
    CALL(tool, svante_context_get_vector_level(tool->context, &level));
    CALL(tool, svante_context_get_threads(tool->context, &threads));
    printf("%s, %s, %d threads\n", tool->device, level, threads);
    return SVANTE_OK;
}
