/* Sums in bulk on a GPU code's own arrays and stream. */
#include "support/bulk_system.h"
#include "support/gpu.h"
#include "support/image_sum.h"

#include <string.h>

#define ACCURACY 1e-4

struct gpu_code {
    svante_context *context;
    struct system system;
    struct setup setup;
    void *stream, *position, *charge;
};

static void set_from_device(const struct gpu_code *code,
                            svante_property property, void *array)
{
    MUST(svante_particles_set(code->setup.particles, property, array,
                              SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
}

static void send_positions(const struct gpu_code *code)
{
    const struct system *system = &code->system;

    gpu_copy(code->position, system->position,
             (size_t)system->count * sizeof *system->position);
    set_from_device(code, SVANTE_POSITION, code->position);
    MUST(svante_particles_set_cell(code->setup.particles, system->cell,
                                   system->periodic));
}

static void send_charges(const struct gpu_code *code)
{
    gpu_copy(code->charge, code->system.charge,
             (size_t)code->system.count * sizeof *code->system.charge);
    set_from_device(code, SVANTE_CHARGE, code->charge);
}

static void check(const struct gpu_code *code, double accuracy, int tunings,
                  const char *name)
{
    struct results exact = exact_results(&code->system);

    check_contract(&code->setup, &code->system, &exact, accuracy, name);
    tap_ok(solver_figure(code->setup.solver, SVANTE_COULOMB_TUNINGS) == tunings,
           "%s: %d tunings so far", name, tunings);
    results_free(&exact);
}

/* Close pairs, whose strong forces allow a rough plan. */
static struct gpu_code start(svante_context *context)
{
    struct gpu_code code = {
        .context = context,
        .system = bulk_lattice((const int64_t[3]){8, 8, 10}, 0.5, 8)};
    struct system *system = &code.system;

    for (int64_t i = 1; i < system->count; i += 2) {
        memcpy(system->position[i], system->position[i - 1],
               sizeof system->position[i]);
        system->position[i][i % 3] += 0.3;
        system->charge[i] = -system->charge[i - 1];
    }
    gpu_start(context);
    code.stream = gpu_stream_new();
    code.position =
        gpu_allocate(NULL, (size_t)system->count * sizeof *system->position);
    code.charge =
        gpu_allocate(NULL, (size_t)system->count * sizeof *system->charge);
    code.setup = setup_new(context, system, ACCURACY);
    MUST(svante_coulomb_set_method(code.setup.solver, SVANTE_COULOMB_P3M));
    MUST(svante_coulomb_fix_parameter(code.setup.solver, SVANTE_COULOMB_CUTOFF,
                                      5.0));
    MUST(svante_context_set_stream(context, code.stream));
    send_positions(&code);
    check(&code, ACCURACY, 1, "positions from the device");
    return code;
}

static void stop(struct gpu_code *code)
{
    setup_free(&code->setup);
    MUST(svante_context_set_stream(code->context, NULL));
    gpu_stream_free(code->stream);
    gpu_free(code->position);
    gpu_free(code->charge);
    system_free(&code->system);
}

static void no_waiting(svante_context *context)
{
    struct gpu_code code = start(context);

    send_charges(&code);
    check(&code, ACCURACY, 1, "the same charges again");
    gpu_hold(code.stream);
    for (int run = 0; run < 6; run++) {
        code.system.cell[0] *= run < 4 ? 1.0 : 1 + 1e-4;
        MUST(svante_particles_set_cell(code.setup.particles, code.system.cell,
                                       code.system.periodic));
        set_from_device(&code, SVANTE_CHARGE, code.charge);
        MUST(svante_coulomb_compute(code.setup.solver, SVANTE_OUTPUT_FORCE));
    }
    tap_ok(gpu_release(), "nothing waits, with charges and a cell each step");
    check(&code, ACCURACY, 1, "after those steps");
    stop(&code);
}

static void vary_charges(struct gpu_code *code, double amount)
{
    for (int64_t i = 0; i < code->system.count; i++)
        code->system.charge[i] *= 1 + amount * sin((double)i);
    send_charges(code);
}

static void varying_charges(svante_context *context)
{
    struct gpu_code code = start(context);

    vary_charges(&code, 1e-3);
    MUST(svante_coulomb_compute(code.setup.solver, SVANTE_OUTPUT_FORCE));
    tap_ok(solver_figure(code.setup.solver, SVANTE_COULOMB_TUNINGS) == 1,
           "the plan serves slightly different charges");
    vary_charges(&code, 1e-3);
    check(&code, ACCURACY, 2, "the next step makes room for others");
    vary_charges(&code, 2.0);
    gpu_hold(code.stream);
    MUST(svante_coulomb_compute(code.setup.solver, SVANTE_OUTPUT_FORCE));
    tap_ok(gpu_release(), "so quite new ones do not wait");
    check(&code, ACCURACY, 2, "and are right");
    stop(&code);
}

static void unforeseen_jump(svante_context *context)
{
    struct gpu_code code = start(context);
    double(*position)[3] = code.system.position;

    memcpy(position[9], position[300], sizeof position[9]);
    position[9][0] += 1e-6;
    send_positions(&code);
    MUST(svante_coulomb_compute(code.setup.solver, SVANTE_OUTPUT_FORCE));
    tap_refused(context, svante_context_wait(context), SVANTE_ERROR_ACCURACY,
                "the next compute tunes again");
    check(&code, ACCURACY, 2, "the next compute");
    stop(&code);
}

/* Each of these is too much for the plan, and none gives an error. */
static void leaps(svante_context *context)
{
    struct gpu_code code = start(context);
    svante_coulomb *solver = code.setup.solver;
    const char *plan = NULL;

    for (int64_t i = 1; i < code.system.count; i += 2)
        code.system.charge[i] = 0.0;
    send_charges(&code);
    check(&code, ACCURACY, 2, "new charges");

    strain_system(&code.system, (const double[3]){1.18, 1.18, 1.18});
    send_positions(&code);
    check(&code, ACCURACY, 3, "a larger cell");

    MUST(svante_coulomb_format_plan(solver, &plan));
    MUST(svante_coulomb_parse_plan(solver, plan, NULL));
    check(&code, ACCURACY, 3, "a loaded plan");
    MUST(svante_coulomb_set_accuracy(solver, ACCURACY / 10, 0.0));
    check(&code, ACCURACY / 10, 4, "a tighter request");
    stop(&code);
}

int main(void)
{
    ON_GPU(no_waiting);
    ON_GPU(varying_charges);
    ON_GPU(unforeseen_jump);
    ON_GPU(leaps);
    return tap_done();
}
