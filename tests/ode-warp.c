/* The GPU's kernels as they are generated, on an emulated warp. So both of its
 * teams are tested where there is no GPU. */
#include "ode/source.h"
#include "support/ode_case.h"

#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WARP 32
#define RTOL 1e-5

/* An H100's, and too little for any matrix. */
#define AMPLE_SHARED 232448
#define SCANT_SHARED 8000

struct emulation {
    svante_ode_method method;
    int lanes;
    size_t shared_bytes;
    int64_t count;
    const char *event;
};

struct kernel {
    struct ode_code code;
    struct kernel_form form;
    void *library;
    void (*run_warp)(const struct ode_job *job, bool reversed);
};

static void compile(const char *source, const char *library)
{
    static const char script[] =
        "printf %s \"$1\" | ${CXX:-c++} -std=c++17 -O1 -w -U_FORTIFY_SOURCE "
        "-shared -fPIC "
        "-fno-gnu-unique -I\"$SVANTE_TEST_SOURCE/include\" "
        "-I\"$SVANTE_TEST_SOURCE/lib\" "
        "-include \"$SVANTE_TEST_SOURCE/tests/support/warp.cuh\" -x c++ - -o "
        "\"$2\"";
    char *const arguments[] = {"sh", "-c",           (char *)script,
                               "sh", (char *)source, (char *)library,
                               NULL};
    pid_t child = 0;
    int result = -1;

    if (posix_spawnp(&child, "sh", NULL, NULL, arguments, environ) == 0)
        waitpid(child, &result, 0);
    MUST(result == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
}

static struct kernel build_kernel(svante_ode_model *model,
                                  const struct emulation *emulation)
{
    struct code_request request = {
        {0}, emulation->lanes, uses_jacobian(emulation->method)};
    char library[] = "./warp-XXXXXX", *source = NULL;
    struct kernel kernel = {0};
    struct message message;

    if (emulation->event) {
        MUST(model->kind->read_event(model, emulation->event, &request.event));
    }
    MUST(model->kind->compile(model, &request, &kernel.code, &message));
    kernel.form = form_kernel(&kernel.code, emulation->method, emulation->lanes,
                              emulation->shared_bytes);
    MUST(write_kernel_source(model->kind, &kernel.code, &kernel.form, &source,
                             &message));
    MUST(close(mkstemp(library)) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
    compile(source, library);
    kernel.library = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    unlink(library);
    free(source);
    MUST(kernel.library ? SVANTE_OK : SVANTE_ERROR_IO);
    *(void **)&kernel.run_warp = dlsym(kernel.library, "run_warp");
    return kernel;
}

static void free_kernel(struct kernel *kernel)
{
    dlclose(kernel->library);
    free(kernel->code.tables.data);
    free(kernel->code.description);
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
    double *workspace =
        must_allocate(WARP * kernel->form.global_reals + 1, sizeof *workspace);
    double atol[MOST_VARIABLES];
    struct ode_tally tally = {0};
    struct ode_job job = {.columns = columns,
                          .atol = atol,
                          .tables = (const int32_t *)kernel->code.tables.data,
                          .workspace = workspace,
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
    job.common[COLUMN_STATUS] =
        column_at(batch->status, sizeof(int32_t), SVANTE_INT32);
    job.common[COLUMN_COUNTERS + COUNT_RATES] =
        column_at(batch->rate_calls, sizeof(int64_t), SVANTE_INT64);
    kernel->run_warp(&job, reversed);
    free(workspace);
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
    if (getenv("SVANTE_TEST_SOURCE")) {
        ON_CPU(every_method);
        ON_CPU(memory_and_pivots);
        ON_CPU(event_in_a_group);
    } else {
        tap_skip("the emulated warp",
                 "SVANTE_TEST_SOURCE does not name the source tree");
    }
    return tap_done();
}
