/* Times positions in and out of a GPU's store from ordinary memory, beside the
 * bus's own rate from pinned memory. */
#include "math/median.h"
#include "support/gpu.h"
#include "timing.h"

#include <string.h>

#define RUNS 9

struct array_layout {
    const char *name;
    svante_type type;
    int element_stride; /* 0 for three separate arrays */
    svante_read_mode mode;
};

static const struct array_layout layouts[] = {
    {"double[n][3]", SVANTE_DOUBLE, 24, SVANTE_OVERWRITE},
    {"double[n][3], adding", SVANTE_DOUBLE, 24, SVANTE_ADD},
    {"double[3][n]", SVANTE_DOUBLE, 0, SVANTE_OVERWRITE},
    {"double in 64-byte structs", SVANTE_DOUBLE, 64, SVANTE_OVERWRITE},
    {"float[n][3]", SVANTE_FLOAT, 12, SVANTE_OVERWRITE},
    {"float[n][4]", SVANTE_FLOAT, 16, SVANTE_OVERWRITE},
    {"float[3][n]", SVANTE_FLOAT, 0, SVANTE_OVERWRITE}};

static const struct flag flags[] = {
    {"--count", FLAG_COUNT, 0, "N", "particles (4000000)"}, {0}};

static double bus_rate(void *to, const void *from, size_t bytes)
{
    double times[RUNS];

    for (int run = 0; run < RUNS; run++) {
        const double start = wall_seconds();

        gpu_copy(to, from, bytes);
        times[run] = wall_seconds() - start;
    }
    return 1e-9 * (double)bytes / median(times, RUNS);
}

static void print_bus_rates(void *pageable, size_t bytes)
{
    void *device = gpu_allocate(NULL, bytes),
         *pinned = gpu_allocate_pinned(bytes);

    memset(pinned, 0, bytes);
    for (int is_pinned = 1; is_pinned >= 0; is_pinned--) {
        void *host = is_pinned ? pinned : pageable;
        const double in = bus_rate(device, host, bytes);

        printf("%-28s %8.1f %8.1f\n",
               is_pinned ? "the driver, pinned" : "the driver, ordinary", in,
               bus_rate(host, device, bytes));
    }
    gpu_free_pinned(pinned);
    gpu_free(device);
}

static double store_rate(svante_context *context, svante_particles *particles,
                         int64_t count, const struct array_layout *layout,
                         void *data, bool in)
{
    const int64_t size =
        layout->type == SVANTE_FLOAT ? sizeof(float) : sizeof(double);
    const int64_t across = layout->element_stride ? 0 : count * size;
    double times[RUNS];

    for (int run = 0; run < RUNS; run++) {
        const double start = wall_seconds();

        if (in)
            MUST(svante_particles_set(particles, SVANTE_POSITION, data,
                                      layout->type, SVANTE_HOST,
                                      layout->element_stride, across));
        else
            MUST(svante_particles_get(
                particles, SVANTE_POSITION, data, layout->type, SVANTE_HOST,
                layout->element_stride, across, layout->mode));
        MUST(svante_context_wait(context));
        times[run] = wall_seconds() - start;
    }
    return 1e-9 * (double)(3 * count * size) / median(times, RUNS);
}

static svante_status run(struct tool *tool, void *state)
{
    const int64_t count = larger(*(const int64_t *)state, 1), widest = 64;
    svante_particles *particles = NULL;

    if (tool->json || tool->output)
        return FAIL_USAGE(tool, "a benchmark prints only its table");
    TRY(tool_open_device(tool));
    if (!runs_on_gpu(tool->context))
        return FAIL(&tool->message, SVANTE_ERROR_DEVICE,
                    "this benchmark needs a GPU");
    gpu_start(tool->context);
    CALL(tool, svante_particles_create(tool->context, count, &particles));

    void *data = must_allocate(count, (size_t)widest);

    printf("%-28s %8s %8s\n", "GB/s of positions", "in", "out");
    for (int i = 0; i < COUNT_OF(layouts); i++) {
        /* These bytes are a finite number in either type. */
        memset(data, 0x3e, (size_t)(count * widest));

        const double in = store_rate(tool->context, particles, count,
                                     &layouts[i], data, true);

        printf("%-28s %8.1f %8.1f\n", layouts[i].name, in,
               store_rate(tool->context, particles, count, &layouts[i], data,
                          false));
    }
    print_bus_rates(data, (size_t)count * 3 * sizeof(double));
    free(data);
    svante_particles_destroy(particles);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    int64_t count = 4000000;
    const struct tool_spec spec = {
        .name = "transfer",
        .manual = BENCHMARK_MANUAL,
        .usage = "[FLAG]...",
        .purpose = "Time transfers between the host and a GPU's store.",
        .groups = {{flags, &count}},
        .run = run,
        .state = &count};

    return tool_main(argc, argv, &spec);
}
