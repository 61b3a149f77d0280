/* The GPU's kernels as they are generated, on an emulated warp. So both of its
 * teams are tested where there is no GPU. */
#include "support/emulation.h"
#include "support/ode_case.h"

#include <stdlib.h>
#include <string.h>

#define RTOL 1e-5

struct emulation {
    svante_ode_method method;
    int lanes;
    size_t shared_bytes;
    int64_t count;
    const char *event;
};

static struct kernel build_kernel(svante_ode_model *model,
                                  const struct emulation *emulation)
{
    struct code_request request = {.lanes = emulation->lanes,
                                   .with_jacobian =
                                       uses_jacobian(emulation->method)};

    if (emulation->event) {
        MUST(model->kind->read_event(model, emulation->event, &request.event));
    }
    return emulated_kernel(model, &request, emulation->method,
                           emulation->shared_bytes);
}

static struct ode_column column_at(void *data, size_t stride, svante_type type)
{
    return (struct ode_column){data, (int64_t)stride, 0.0, type};
}

/* As case_run does, on the emulated warp. Returns the number that failed. */
static int64_t emulate(const struct kernel *kernel,
                       const struct ode_case *batch,
                       const struct ode_problem *problem, bool reversed)
{
    const struct ode_shape *shape = &kernel->code.shape;
    const int n = shape->variables;
    struct ode_column *columns = must_allocate(
        n + shape->parameters + shape->auxiliaries, sizeof *columns);

    double atol[MOST_VARIABLES];
    struct ode_tally tally = {0};
    struct ode_job job = {.columns = columns,
                          .atol = atol,
                          .tally = &tally,
                          .count = batch->count,
                          .earliest = -INFINITY,
                          .latest = INFINITY,
                          .rtol = RTOL,
                          .max_step = INFINITY,
                          .max_steps = 1e4,
                          .max_rate_calls = INFINITY};

    case_restart(batch);
    for (int k = 0; k < n; k++) {
        columns[k] = column_at(batch->state + batch->model->order[k],
                               (size_t)n * sizeof(double), SVANTE_DOUBLE);
        atol[k] = RTOL * problem->atol_per_rtol;
    }
    columns[n] = column_at(batch->parameter, sizeof(double), SVANTE_DOUBLE);
    job.common[COLUMN_END].value = problem->end;
    job.common[COLUMN_TIME] =
        column_at(batch->time, sizeof(double), SVANTE_DOUBLE);
    job.common[COLUMN_OUTCOME] =
        column_at(batch->status, sizeof(int32_t), SVANTE_INT32);
    job.common[COLUMN_COUNTERS + COUNT_RATES] =
        column_at(batch->rate_calls, sizeof(int64_t), SVANTE_INT64);
    run_kernel(kernel, job, reversed);
    free(columns);
    return (int64_t)tally.failed;
}

/* The last system is the problem's own. Before it come others, and a NaN. */
static void check(svante_context *context, const struct ode_problem *problem,
                  struct emulation emulation, double limit)
{
    const int64_t count = emulation.count, last = count - 1;
    struct ode_case forward = case_of_problem(context, problem, count, RTOL);
    struct ode_case backward = case_of_problem(context, problem, count, RTOL);
    struct kernel kernel = build_kernel(forward.model, &emulation);
    char name[100];

    (void)snprintf(name, sizeof name, "%s by %s on %d lanes", problem->name,
                   svante_ode_method_string(emulation.method), emulation.lanes);
    for (int64_t i = 0; i < last; i++)
        backward.parameter[last - i] = forward.parameter[i] *=
            i ? (double)i / (double)count : NAN;
    tap_ok(emulate(&kernel, &forward, problem, false) == 1 &&
               forward.status[0] == SVANTE_ODE_NOT_FINITE,
           "%s: only the NaN fails", name);
    tap_at_most(
        problem_error(problem, forward.state + last * problem->variables, RTOL),
        limit, "%s: error in tolerances", name);
    emulate(&kernel, &backward, problem, true);

    bool same = true;

    for (int64_t i = 0; i < count; i++)
        same &= case_same(&forward, i, &backward, last - i, 1);
    tap_ok(same, "%s: the same bits with the systems and the lanes reversed",
           name);
    free_kernel(&kernel);
    case_free(&forward);
    case_free(&backward);
}

static void every_method(svante_context *context)
{
    const struct ode_problem lorenz = ode_problem(LORENZ_21),
                             banded = ode_problem(BRUSSELATOR_50);

    FOR_EACH_METHOD (method) {
        const double limit = method == SVANTE_ODE_RKC ? 100 : 5;

        check(context, &lorenz,
              (struct emulation){method, 1, AMPLE_SHARED, 40, NULL}, limit);
        check(context, &banded,
              (struct emulation){method, 16, AMPLE_SHARED, 4, NULL}, limit);
    }
}

static void memory_and_pivots(svante_context *context)
{
    const struct ode_problem dense = ode_problem(COUPLED_50),
                             pivoting = ode_problem(PIVOTING);

    check(context, &dense,
          (struct emulation){SVANTE_ODE_ROSENBROCK, 32, AMPLE_SHARED, 3, NULL},
          5);
    check(context, &dense,
          (struct emulation){SVANTE_ODE_RADAU, 32, SCANT_SHARED, 3, NULL}, 5);
    check(context, &pivoting,
          (struct emulation){SVANTE_ODE_RADAU, 4, AMPLE_SHARED, 12, NULL}, 5);
    check(context, &pivoting,
          (struct emulation){SVANTE_ODE_ROSENBROCK, 1, AMPLE_SHARED, 12, NULL},
          5);
}

static void event_in_a_group(svante_context *context)
{
    const struct ode_problem decay = {
        .text = "par k=1\nx'=-k*x\ny'=x\nz'=1\ninit x=1",
        .end = 9,
        .atol_per_rtol = 1e-3};
    const struct emulation emulation = {SVANTE_ODE_ROSENBROCK, 2, AMPLE_SHARED,
                                        20, "x-0.5"};
    struct ode_case batch = case_of_text(context, decay.text, emulation.count);
    struct kernel kernel = build_kernel(batch.model, &emulation);
    bool right = true;

    for (int64_t i = 0; i < batch.count; i++)
        batch.parameter[i] = (double)(i + 1);
    emulate(&kernel, &batch, &decay, false);
    for (int64_t i = 0; i < batch.count; i++)
        right &= batch.status[i] == SVANTE_ODE_EVENT &&
                 fabs(batch.time[i] * batch.parameter[i] - M_LN2) < RTOL;
    tap_ok(right, "each stops at its half-life");
    free_kernel(&kernel);
    case_free(&batch);
}

int main(void)
{
    if (can_emulate()) {
        ON_CPU(every_method);
        ON_CPU(memory_and_pivots);
        ON_CPU(event_in_a_group);
    }
    return tap_done();
}
