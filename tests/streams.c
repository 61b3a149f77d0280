/* A GPU code's way in: its own arrays and stream, and no waiting. */
#include "support/gpu.h"
#include "support/image_sum.h"

#include <stdlib.h>
#include <string.h>

#define ACCURACY 1e-5

struct gpu_code {
    svante_context *context;
    struct setup setup;
    void *stream, *position, *force;
    size_t bytes;
};

static struct gpu_code start(svante_context *context,
                             const struct system *system)
{
    struct gpu_code code = {.context = context,
                            .bytes = (size_t)system->count *
                                     sizeof *system->position};

    gpu_start(context);
    code.stream = gpu_stream_new();
    code.position = gpu_allocate(system->position, code.bytes);
    code.force = gpu_allocate(NULL, code.bytes);
    code.setup = setup_new(context, system, ACCURACY);
    MUST(svante_context_set_stream(context, code.stream));
    return code;
}

static void stop(struct gpu_code *code)
{
    setup_free(&code->setup);
    MUST(svante_context_set_stream(code->context, NULL));
    gpu_free(code->position);
    gpu_free(code->force);
    gpu_stream_free(code->stream);
}

static void enqueue_step(const struct gpu_code *code, svante_read_mode mode)
{
    svante_particles *particles = code->setup.particles;

    MUST(svante_particles_set(particles, SVANTE_POSITION, code->position,
                              SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
    MUST(svante_particles_clear(particles, SVANTE_OUTPUT_ALL));
    MUST(svante_coulomb_compute(code->setup.solver, SVANTE_OUTPUT_ALL));
    MUST(svante_particles_get(particles, SVANTE_FORCE, code->force,
                              SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0, mode));
}

static void check_step(const struct gpu_code *code, const struct system *system,
                       const char *name)
{
    MUST(svante_context_wait(code->context));

    struct results exact = exact_results(system),
                   got = read_results(code->setup.particles);

    gpu_copy(got.force, code->force, code->bytes);
    MUST(svante_coulomb_get_energy(code->setup.solver, &got.energy));
    tap_at_most(worst_error(contract_errors(system, &got, &exact)), ACCURACY,
                "%s", name);
    results_free(&exact);
    results_free(&got);
}

/* The positions change while the stream is held, so the result shows that they
 * were read in its order. */
static void step_while_held(const struct gpu_code *code,
                            const struct system *system, const char *name)
{
    gpu_hold(code->stream);
    enqueue_step(code, SVANTE_OVERWRITE);
    gpu_copy(code->position, system->position, code->bytes);
    tap_ok(gpu_release(), "%s: no call waited", name);
    check_step(code, system, name);
}

static void no_waiting(svante_context *context)
{
    struct system system = random_system(300, 2.0, 20.0, true, 1);
    struct gpu_code code = start(context, &system);

    enqueue_step(&code, SVANTE_OVERWRITE);
    check_step(&code, &system, "the first step, which tunes");
    for (int64_t i = 0; i < system.count; i++)
        system.position[i][0] *= 1.1;
    step_while_held(&code, &system, "a later step");
    tap_ok(plan_precision(code.setup.solver) == SVANTE_PRECISION_MIXED,
           "in mixed precision");

    memcpy(system.position[1], system.position[0], sizeof *system.position);
    system.position[1][2] += 1e-10;
    step_while_held(&code, &system, "a step that the plan cannot resolve");
    enqueue_step(&code, SVANTE_OVERWRITE);
    check_step(&code, &system, "the step after it");
    tap_ok(plan_precision(code.setup.solver) == SVANTE_PRECISION_DOUBLE,
           "has a new plan");

    gpu_hold(code.stream);
    write_doubles(code.setup.particles, SVANTE_CHARGE, system.charge);
    tap_ok(gpu_release(), "a host array is sent without waiting");
    stop(&code);
    system_free(&system);
}

static void errors_surface_later(svante_context *context)
{
    struct system system = random_system(300, 5.0, 5.0, true, 2);
    struct gpu_code code = start(context, &system);
    double energy = 7.0, kept[3];

    enqueue_step(&code, SVANTE_OVERWRITE);
    MUST(svante_context_wait(context));
    memcpy(kept, system.position[250], sizeof kept);
    system.position[250][1] = NAN;
    gpu_copy(code.position, system.position, code.bytes);
    enqueue_step(&code, SVANTE_OVERWRITE);
    tap_refused(context, svante_context_wait(context), SVANTE_ERROR_DATA,
                "position at index 250 is NaN");
    tap_ok(svante_context_wait(context) == SVANTE_OK, "once");

    memcpy(system.position[250], system.position[4], sizeof kept);
    gpu_copy(code.position, system.position, code.bytes);
    enqueue_step(&code, SVANTE_OVERWRITE);
    tap_refused(context,
                svante_particles_get(code.setup.particles, SVANTE_ENERGY,
                                     &energy, SVANTE_DOUBLE, SVANTE_HOST, 0, 0,
                                     SVANTE_OVERWRITE),
                SVANTE_ERROR_DATA, "indices 4 and 250 coincide");
    tap_ok(energy == 7.0, "a host read that fails writes nothing");

    memcpy(system.position[250], kept, sizeof kept);
    gpu_copy(code.position, system.position, code.bytes);
    enqueue_step(&code, SVANTE_OVERWRITE);
    check_step(&code, &system, "good data then works again");
    tap_refused(context,
                svante_particles_set(code.setup.particles, SVANTE_POSITION,
                                     code.position, SVANTE_DOUBLE, SVANTE_HOST,
                                     0, 0),
                SVANTE_ERROR_ARGUMENT, "is in GPU memory");
    stop(&code);
    system_free(&system);
}

static void float4_arrays(svante_context *context)
{
    const float xyzq[2][4] = {{0, 0, 0, 2}, {0, 0, 4, 3}};
    float force[3][2] = {{1, 1}, {1, 1}, {1, 1}}, potential = 0;
    struct system pair = system_new(2, 0.0);
    struct setup setup = setup_new(context, &pair, ACCURACY);
    svante_particles *probes = NULL;

    gpu_start(context);

    float *in = gpu_allocate(xyzq, sizeof xyzq),
          *out = gpu_allocate(force, sizeof force);

    MUST(svante_particles_set(setup.particles, SVANTE_POSITION, in,
                              SVANTE_FLOAT, SVANTE_DEVICE, sizeof *xyzq, 0));
    MUST(svante_particles_set(setup.particles, SVANTE_CHARGE, in + 3,
                              SVANTE_FLOAT, SVANTE_DEVICE, sizeof *xyzq, 0));
    MUST(svante_particles_create(context, 1, &probes));
    write_doubles(probes, SVANTE_POSITION, (const double[]){3, 0, 0});
    MUST(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE));
    MUST(svante_coulomb_probe(setup.solver, probes, SVANTE_OUTPUT_POTENTIAL));
    MUST(svante_particles_get_components(
        setup.particles, SVANTE_FORCE, (void *const[]){out, out + 2, out + 4},
        SVANTE_FLOAT, SVANTE_DEVICE, 0, SVANTE_ADD));
    MUST(svante_particles_get(probes, SVANTE_POTENTIAL, &potential,
                              SVANTE_FLOAT, SVANTE_HOST, 0, 0,
                              SVANTE_OVERWRITE));
    gpu_copy(force, out, sizeof force);
    tap_near(force[2][1], 1 + 6.0 / 16, ACCURACY,
             "the force, added to the caller's");
    tap_near(potential, 2.0 / 3 + 3.0 / 5, ACCURACY,
             "the potential at a probe");
    svante_particles_destroy(probes);
    setup_free(&setup);
    system_free(&pair);
    gpu_free(in);
    gpu_free(out);
}

int main(void)
{
    ON_GPU(no_waiting);
    ON_GPU(errors_surface_later);
    ON_GPU(float4_arrays);
    return tap_done();
}
