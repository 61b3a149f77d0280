/* What only a GPU has: chunks, device arrays and streams. */
#include "core/context.h"
#include "support/gpu.h"
#include "support/ode_case.h"

#include <stdlib.h>
#include <string.h>

static int64_t bytes_held(svante_context *context)
{
    int64_t bytes = 0;

    MUST(svante_context_get_memory(context, &bytes));
    return bytes;
}

static struct ode_case sweep_of(svante_context *context,
                                const struct ode_problem *problem,
                                int64_t count)
{
    const struct ode_case batch =
        case_of_problem(context, problem, count, 1e-6);

    for (int64_t i = 0; i < count; i++)
        batch.parameter[i] *= (double)(i + 1) / (double)count;
    return batch;
}

static void check_chunks(svante_context *context, enum problem_id id,
                         svante_ode_method method, int64_t count, int64_t cap)
{
    const struct ode_problem problem = ode_problem(id);
    struct ode_case whole = sweep_of(context, &problem, count),
                    capped = sweep_of(context, &problem, count);

    case_run(&whole, method, problem.end);
    tap_at_most(problem_error(&problem,
                              whole.state + (count - 1) * whole.variables,
                              1e-6),
                2, "%s: the last of %d", problem.name, (int)count);

    const int64_t before = bytes_held(context);

    case_run(&capped, method, 1e-3);
    MUST(svante_ode_set_option(capped.ode, SVANTE_ODE_MAX_BYTES, (double)cap));
    case_run(&capped, method, problem.end);
    tap_ok(case_figure(&capped, SVANTE_ODE_CHUNKS) >
                   fmax(4, case_figure(&whole, SVANTE_ODE_CHUNKS)) &&
               bytes_held(context) - before <= cap &&
               case_same(&whole, 0, &capped, 0, count),
           "%s: %g chunks under a cap give the same bits", problem.name,
           case_figure(&capped, SVANTE_ODE_CHUNKS));
    MUST(svante_ode_set_option(capped.ode, SVANTE_ODE_MAX_BYTES, 1000));
    tap_refused(context, svante_ode_integrate(capped.ode, count, 0, 1, NULL),
                SVANTE_ERROR_MEMORY, "are needed");
    case_free(&whole);
    case_free(&capped);
    tap_ok(bytes_held(context) == 0, "all memory goes back");
}

static void chunks(svante_context *context)
{
    check_chunks(context, ROBERTSON, SVANTE_ODE_ROSENBROCK, 300001, 1000000);
    check_chunks(context, COUPLED_50, SVANTE_ODE_RADAU, 2001, 1200000);
}

static const struct backend_ops *whole_device;
static int64_t small_device_bytes;

static svante_status allocate_little(struct backend *backend, size_t bytes,
                                     void **data)
{
    /* The driver itself refuses, and others keep the use of the GPU. */
    const bool fits =
        backend->bytes_in_use + (int64_t)bytes <= small_device_bytes;

    return whole_device->allocate(backend, fits ? bytes : (size_t)1 << 50,
                                  data);
}

static void small_device(svante_context *context)
{
    const int64_t count = 300001;
    const struct ode_problem problem = ode_problem(ROBERTSON);
    struct ode_case whole = sweep_of(context, &problem, count),
                    split = sweep_of(context, &problem, count);
    struct backend_ops small = *context->backend.ops;

    case_run(&whole, SVANTE_ODE_ROSENBROCK, problem.end);
    whole_device = context->backend.ops;
    small.allocate = allocate_little;
    context->backend.ops = &small;
    small_device_bytes = bytes_held(context) + 1000000;
    case_run(&split, SVANTE_ODE_ROSENBROCK, problem.end);
    tap_ok(case_figure(&split, SVANTE_ODE_CHUNKS) >
                   case_figure(&whole, SVANTE_ODE_CHUNKS) &&
               case_same(&whole, 0, &split, 0, count),
           "a batch larger than the memory gives the same bits in %g chunks",
           case_figure(&split, SVANTE_ODE_CHUNKS));
    context->backend.ops = whole_device;
    case_free(&whole);
    case_free(&split);
}

struct device_arrays {
    void *state, *parameter;
    size_t bytes;
};

static struct device_arrays move_to_device(const struct ode_case *batch)
{
    static const svante_ode_array others[] = {
        SVANTE_ODE_OUTCOME, SVANTE_ODE_TIME, SVANTE_ODE_ACCEPTED,
        SVANTE_ODE_REJECTED, SVANTE_ODE_RATE_CALLS};
    const size_t each = (size_t)batch->count * sizeof(double),
                 bytes = each * (size_t)batch->variables;
    const struct device_arrays arrays = {gpu_allocate(batch->state, bytes),
                                         gpu_allocate(batch->parameter, each),
                                         bytes};

    for (int k = 0; k < COUNT_OF(others); k++)
        MUST(svante_ode_bind(batch->ode, others[k], NULL, SVANTE_DOUBLE,
                             SVANTE_HOST, 0, 0));
    MUST(svante_ode_bind(batch->ode, SVANTE_ODE_STATE, arrays.state,
                         SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
    MUST(svante_ode_bind(batch->ode, SVANTE_ODE_PARAMETERS, arrays.parameter,
                         SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
    return arrays;
}

/* Whether the device has the states of the other case. Puts the start back. */
static bool agrees(svante_context *context, const struct ode_case *batch,
                   const struct device_arrays *arrays,
                   const struct ode_case *on_host)
{
    MUST(svante_context_wait(context));
    gpu_copy(batch->state, arrays->state, arrays->bytes);

    const bool same = memcmp(batch->state, on_host->state, arrays->bytes) == 0;

    case_restart(batch);
    gpu_copy(arrays->state, batch->state, arrays->bytes);
    return same;
}

/* One of the systems is stiff, so auto has to retake it. */
static void device_arrays(svante_context *context)
{
    static const char text[] = "par k=1\nx'=k*(cos(t)-x)\ny'=x\n";
    enum {
        COUNT = 50000,
        STIFF_ONE = 777
    };
    struct ode_case on_host = case_of_text(context, text, COUNT),
                    batch = case_of_text(context, text, COUNT);
    int64_t failed = 0;

    gpu_start(context);
    for (int i = 0; i < COUNT; i++)
        on_host.parameter[i] = batch.parameter[i] = i == STIFF_ONE ? 1e9
                                                    : i == 5       ? NAN
                                                                   : 1e-4 * i;

    const struct device_arrays arrays = move_to_device(&batch);
    void *stream = gpu_stream_new();

    MUST(svante_context_set_stream(context, stream));
    case_run(&on_host, SVANTE_ODE_AUTO, 2.0);
    tap_near(on_host.state[2 * STIFF_ONE + 1], sin(2.0), 1e-5,
             "the stiff system follows its forcing");
    MUST(svante_ode_integrate(batch.ode, COUNT, 0.0, 2.0, &failed));
    tap_ok(failed == 1 && agrees(context, &batch, &arrays, &on_host),
           "device arrays give the host's bits");
    gpu_hold(stream);
    MUST(svante_ode_integrate(batch.ode, COUNT, 0.0, 2.0, NULL));
    tap_ok(gpu_release() && agrees(context, &batch, &arrays, &on_host),
           "without a wait, if no count is asked for");

    case_restart(&on_host);
    MUST(svante_ode_integrate_steps(on_host.ode, COUNT, 0.0, 2.0, 0.7, NULL,
                                    NULL, NULL));
    MUST(svante_ode_integrate_steps(batch.ode, COUNT, 0.0, 2.0, 0.7, NULL, NULL,
                                    &failed));
    tap_ok(failed == 1 && agrees(context, &batch, &arrays, &on_host),
           "in global steps too");

    case_run(&on_host, SVANTE_ODE_AUTO, 2.0);
    MUST(svante_ode_set_option(batch.ode, SVANTE_ODE_MAX_BYTES, 100000));
    MUST(svante_ode_integrate(batch.ode, COUNT, 0.0, 2.0, NULL));
    tap_ok(case_figure(&batch, SVANTE_ODE_CHUNKS) > 1 &&
               agrees(context, &batch, &arrays, &on_host),
           "and under a cap");
    MUST(svante_ode_bind(batch.ode, SVANTE_ODE_OUTCOME, batch.status,
                         SVANTE_INT32, SVANTE_HOST, 0, 0));
    MUST(svante_ode_integrate(batch.ode, COUNT, 0.0, 2.0, NULL));
    tap_ok(batch.status[5] == SVANTE_ODE_NOT_FINITE &&
               agrees(context, &batch, &arrays, &on_host),
           "and beside a host array");
    tap_refused(context,
                svante_ode_bind(batch.ode, SVANTE_ODE_STATE, arrays.state,
                                SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_ARGUMENT, "is in GPU memory");
    case_free(&on_host);
    case_free(&batch);
    MUST(svante_context_set_stream(context, NULL));
    gpu_stream_free(stream);
    gpu_free(arrays.state);
    gpu_free(arrays.parameter);
}

int main(void)
{
    ON_GPU(chunks);
    ON_GPU(small_device);
    ON_GPU(device_arrays);
    return tap_done();
}
