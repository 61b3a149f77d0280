/* Times a batch of small structures; doc/performance.md has the method. */
#include "support/batch.h"
#include "math/random.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"
#include "timing.h"

#include <stdlib.h>

#define CHECKED 100

struct options {
    int64_t structures, size;
    double accuracy, seconds;
};

static const struct flag flags[] = {
    {"--structures", FLAG_COUNT, offsetof(struct options, structures), "N",
     "in the batch (10000)"},
    {"--size", FLAG_COUNT, offsetof(struct options, size), "N",
     "their charges, give or take a fifth (100)"},
    {"--accuracy", FLAG_POSITIVE, offsetof(struct options, accuracy), "X",
     "the relative force error (1e-5)"},
    {"--seconds", FLAG_POSITIVE, offsetof(struct options, seconds), "T",
     "how long to time each figure (0.5)"},
    {0}};

/* Edges differ by up to a factor of 1.5, and tilt by up to 0.3 of themselves.
 */
static struct system make_structure(int64_t size, uint64_t *state)
{
    const int64_t count =
        size - size / 5 + random_below(state, 2 * (size / 5) + 1);
    double cell[9] = {0};

    for (int i = 0; i < 3; i++) {
        cell[4 * (ptrdiff_t)i] =
            2 * cbrt((double)count) * (1 + random_uniform(state) / 2);
        for (int a = 0; a < i; a++)
            cell[3 * i + a] =
                0.6 * (random_uniform(state) - 0.5) * cell[4 * (ptrdiff_t)a];
    }
    return gas_system(count, cell, random_bits(state));
}

struct call {
    svante_context *context;
    const struct batch *batch;
    const struct setup *setup;
    void *host_force; /* if not NULL, positions come from the host too */
};

static void make_call(const void *user)
{
    const struct call *call = user;
    svante_particles *particles = call->setup->particles;

    if (call->host_force) {
        write_doubles(particles, SVANTE_POSITION, call->batch->all.position);
        write_doubles(particles, SVANTE_CHARGE, call->batch->all.charge);
        MUST(svante_particles_clear(particles, SVANTE_OUTPUT_FORCE));
    }
    MUST(compute_batch(call->batch, call->setup, SVANTE_OUTPUT_FORCE));
    if (call->host_force)
        read_doubles(particles, SVANTE_FORCE, call->host_force);
    MUST(svante_context_wait(call->context));
}

static void measure(svante_context *context, const struct options *options,
                    const struct system *systems)
{
    struct batch batch = batch_of(systems, options->structures);
    struct setup setup = setup_new(context, &batch.all, options->accuracy);
    double worst = 0.0;

    MUST(compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL));

    struct results got = read_results(setup.particles);

    for (int64_t n = 0; n < batch.count; n += divide_up(batch.count, CHECKED)) {
        struct results exact = exact_results(&systems[n]);
        const struct results part = batch_part(&batch, &got, n);

        worst = fmax(worst,
                     worst_error(contract_errors(&systems[n], &part, &exact)));
        results_free(&exact);
    }

    const double alone =
        median_seconds(make_call, &(struct call){context, &batch, &setup, NULL},
                       options->seconds);
    const double from_host = median_seconds(
        make_call, &(struct call){context, &batch, &setup, got.force},
        options->seconds);

    printf("structures   charges   request worst error  batch,ms with host "
           "arrays,ms\n");
    printf("%10d %9d %9.1e %11.1e %9.3f %19.3f\n", (int)batch.count,
           (int)batch.all.count, options->accuracy, worst, 1e3 * alone,
           1e3 * from_host);
    results_free(&got);
    setup_free(&setup);
    batch_free(&batch);
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;
    uint64_t seed = 1;

    if (options->structures < 1 || options->size < 1 || options->size > 10000 ||
        options->structures * options->size > 100000000)
        return FAIL_USAGE(tool, "a structure has 1 to 10,000 charges, and all "
                                "together at most 1e8");
    TRY(start_benchmark(tool));

    struct system *systems =
        must_allocate(options->structures, sizeof *systems);

    for (int64_t n = 0; n < options->structures; n++)
        systems[n] = make_structure(options->size, &seed);
    measure(tool->context, options, systems);
    for (int64_t n = 0; n < options->structures; n++)
        system_free(&systems[n]);
    free(systems);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {10000, 100, 1e-5, 0.5};
    const struct tool_spec spec = {
        .name = "batch",
        .manual = BENCHMARK_MANUAL,
        .usage = "[FLAG]...",
        .purpose = "Time a batch of small, different structures.",
        .groups = {{flags, &options}},
        .run = run,
        .state = &options};

    return tool_main(argc, argv, &spec);
}
