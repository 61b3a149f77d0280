/* A mesh whose particles drift, spread, escape and turn between computes, from
 * the host's arrays and from a GPU code's own. */
#include "support/any_system.h"
#include "support/gpu.h"
#include "support/image_sum.h"

#include <stdio.h>

#define ACCURACY 1e-4

struct run {
    svante_context *context;
    const struct kind *kind;
    struct system system;
    struct setup setup;
    void *stream, *vectors; /* NULL if the arrays are the host's */
};

static void send(const struct run *run, svante_property property,
                 const void *vectors)
{
    if (!run->vectors) {
        write_doubles(run->setup.particles, property, vectors);
        return;
    }
    gpu_stream_wait(run->stream);
    gpu_copy(run->vectors, vectors,
             (size_t)run->system.count * sizeof(double[3]));
    MUST(svante_particles_set(run->setup.particles, property, run->vectors,
                              SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
}

static void send_all(const struct run *run)
{
    if (run->system.dipole)
        send(run, SVANTE_DIPOLE, run->system.dipole);
    send(run, SVANTE_POSITION, run->system.position);
}

static svante_status step(const struct run *run, unsigned outputs)
{
    send_all(run);

    const svante_status status =
        svante_coulomb_compute(run->setup.solver, outputs);

    return status == SVANTE_OK ? svante_context_wait(run->context) : status;
}

static void check(const struct run *run, const char *change)
{
    char name[128];

    (void)snprintf(name, sizeof name, "%s: %s", run->kind->name, change);
    check_exactly(&run->setup, &run->system, ACCURACY, name);
}

/* A sum that was only enqueued cannot tune. It may fail at the wait instead,
 * and the next one is then right. */
static void check_leap(const struct run *run, const char *change)
{
    send_all(run);
    if (run->vectors) {
        const svante_status status = step(run, SVANTE_OUTPUT_ALL);

        tap_ok(status == SVANTE_OK || status == SVANTE_ERROR_ACCURACY,
               "a leap gives %s", svante_status_string(status));
    }
    check(run, change);
}

static struct run start_with(svante_context *context, const struct kind *kind,
                             svante_place place, const int64_t sites[3])
{
    struct run run = {.context = context,
                      .kind = kind,
                      .system = cloud_system(kind, sites, 1)};

    run.setup = setup_for(context, &run.system, SVANTE_COULOMB_P3M, ACCURACY);
    if (place == SVANTE_DEVICE) {
        gpu_start(context);
        run.stream = gpu_stream_new();
        run.vectors =
            gpu_allocate(NULL, (size_t)run.system.count * sizeof(double[3]));
        MUST(svante_context_set_stream(context, run.stream));
    }
    MUST(step(&run, SVANTE_OUTPUT_FORCE));
    return run;
}

static struct run start(svante_context *context, const struct kind *kind,
                        svante_place place)
{
    return start_with(context, kind, place, (const int64_t[]){5, 5, 6});
}

static void stop(struct run *run)
{
    setup_free(&run->setup);
    if (run->vectors) {
        MUST(svante_context_set_stream(run->context, NULL));
        gpu_stream_free(run->stream);
        gpu_free(run->vectors);
    }
    system_free(&run->system);
}

static double tunings(const struct run *run)
{
    return solver_figure(run->setup.solver, SVANTE_COULOMB_TUNINGS);
}

static void take_small_steps(const struct run *run, int steps, double drift,
                             double growth, const char *change)
{
    int failed = 0;

    for (int k = 0; k < steps; k++) {
        move_outwards(&run->system, 0, run->system.count, drift);
        swell(&run->system, growth);
        failed += step(run, SVANTE_OUTPUT_FORCE) != SVANTE_OK;
    }
    tap_ok(failed == 0, "%s: %d of %d small steps fail", change, failed, steps);
}

static void check_small_steps(const struct run *run, double drift,
                              double growth, const char *change)
{
    const double before = tunings(run);
    const int steps = 50;

    take_small_steps(run, steps, drift, growth, change);
    tap_at_most(tunings(run) - before, steps / 5.0, "and few of them tune");
    check(run, change);
}

static void move_about(const struct run *run)
{
    const struct system *system = &run->system;

    check_small_steps(run, 0.3, 1.0, "drifted by its size");
    check_small_steps(run, 0.0, 1.01, "grown");
    move_outwards(system, 7, 1, -1e7);
    check_leap(run, "one has escaped");
    move_outwards(system, 7, 1, 1e7);
    check_leap(run, "and come back");
    move_outwards(system, 0, system->count / 2, 60.0);
    check_leap(run, "split in two");
    move_outwards(system, 0, system->count / 2, -60.0);
    swell(system, 0.3);
    move_outwards(system, 0, system->count, 1e5);
    check_leap(run, "shrunk, and elsewhere");
}

static void turn_dipoles(struct run *run)
{
    struct system *system = &run->system;

    add_dipoles(system, 2.0, 2);
    check_leap(run, "new dipoles");
    for (int64_t i = 0; i < system->count; i++)
        for (int a = 0; a < 3; a++)
            system->dipole[i][a] = 0.4 * a;
    check_leap(run, "aligned");
    system->dipole[3][0] = 1e4;
    check_leap(run, "one is very large");
    add_dipoles(system, 1e-6, 3);
    check_leap(run, "all are very small");
}

static void follow(svante_context *context, svante_place place)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 0))
            continue;

        struct run run = start(context, kind, place);

        if (kind->periodic != BULK && kind->sources != SVANTE_SOURCES_BOTH)
            move_about(&run);
        else if (run.system.dipole)
            turn_dipoles(&run);
        stop(&run);
    }
}

static void host_arrays(svante_context *context)
{
    follow(context, SVANTE_HOST);
}

static void device_arrays(svante_context *context)
{
    follow(context, SVANTE_DEVICE);
}

/* Far more particles cross any plane in a step than can be strays. */
static void broad_fronts(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (kind->periodic == BULK)
            continue;

        struct run run = start_with(context, kind, SVANTE_DEVICE,
                                    (const int64_t[]){24, 24, 12});

        take_small_steps(&run, 20, 0.3, 1.0, kind->name);

        struct results got = compute_results(&run.setup, SVANTE_OUTPUT_FORCE);

        tap_at_most(sampled_force_error(&run.system, got.force, 32),
                    3 * ACCURACY, "and a small sample has about its forces");
        results_free(&got);
        stop(&run);
    }
}

static void no_waiting(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        struct run run = start(context, kind, SVANTE_DEVICE);

        for (int k = 0; k < 3; k++)
            MUST(step(&run, SVANTE_OUTPUT_FORCE));
        gpu_hold(run.stream);
        for (int k = 0; k < 3; k++) {
            MUST(svante_particles_set(run.setup.particles, SVANTE_POSITION,
                                      run.vectors, SVANTE_DOUBLE, SVANTE_DEVICE,
                                      0, 0));
            MUST(svante_coulomb_compute(run.setup.solver, SVANTE_OUTPUT_FORCE));
        }
        tap_ok(gpu_release(), "%s: nothing waits", kind->name);
        check(&run, "after those steps");
        stop(&run);
    }
}

static void other_cells(svante_context *context)
{
    struct run run = start(context, kinds, SVANTE_HOST);

    for (unsigned periodic = 1; periodic <= BULK + 1U;
         periodic += is_thorough(context) ? 1 : 2) {
        run.system.periodic = periodic & BULK;
        store_system(run.setup.particles, &run.system);
        check(&run, "given other periodic axes");
        strain_system(&run.system, (const double[]){1.02, 0.99, 1.01});
        store_system(run.setup.particles, &run.system);
        check(&run, "and strained");
    }
    stop(&run);
}

/* Six mesh points beat with five planes of particles. */
static void coarse_meshes(svante_context *context)
{
    static const struct {
        unsigned periodic;
        int order;
        uint64_t seed;
    } cases[] = {{BULK, 9, 2}, {BULK, 7, 2}, {3, 9, 1},
                 {3, 8, 1},    {3, 9, 2},    {1, 8, 1}};

    for (int n = 0; n < COUNT_OF(cases); n++) {
        struct run run = {
            .context = context,
            .kind = kinds,
            .system =
                cloud_system(kinds, (const int64_t[]){5, 5, 6}, cases[n].seed)};

        run.system.periodic = cases[n].periodic;
        run.setup =
            setup_for(context, &run.system, SVANTE_COULOMB_P3M, ACCURACY);
        MUST(svante_coulomb_fix_parameter(run.setup.solver, SVANTE_P3M_MESH_A,
                                          6));
        MUST(svante_coulomb_fix_parameter(run.setup.solver, SVANTE_P3M_ORDER,
                                          cases[n].order));
        MUST(svante_coulomb_tune(run.setup.solver));
        strain_system(&run.system, (const double[]){1.02, 0.99, 1.01});
        store_system(run.setup.particles, &run.system);
        check(&run, "a coarse mesh, strained");
        for (int64_t i = 0; i < run.system.count; i++)
            for (int a = 0; a < 3; a++)
                run.system.position[i][a] += 0.37;
        send_all(&run);
        check(&run, "and moved along");
        stop(&run);
    }
}

int main(void)
{
    ON_BOTH(host_arrays);
    ON_GPU(device_arrays);
    ON_GPU(broad_fronts);
    ON_GPU(no_waiting);
    ON_BOTH(other_cells);
    ON_BOTH(coarse_meshes);
    return tap_done();
}
