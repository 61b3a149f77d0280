/* Times a sweep over a problem's parameter. */
#include "math/median.h"
#include "support/gpu.h"
#include "support/ode_case.h"
#include "timing.h"

#include <inttypes.h>
#include <string.h>

#define PROBLEM_WORDS                                                    \
    "robertson|lorenz|hires|van-der-pol|brusselator-50|brusselator-200|" \
    "coupled-50"

/* The sweep ends on a problem whose result is known; some start on one too. */
static const struct sweep {
    enum problem_id first, last;
    double first_share; /* of the first problem's parameter */
    double rtol;
    int64_t count;
} sweeps[] = {{ROBERTSON_SLOW, ROBERTSON_FAST, 1, 1e-6, 1 << 20},
              {LORENZ_0, LORENZ_21, 1, 1e-8, 1 << 20},
              {HIRES, HIRES, 0.5, 1e-6, 1 << 18},
              {VAN_DER_POL, VAN_DER_POL, 0.1, 1e-6, 1 << 18},
              {BRUSSELATOR_50, BRUSSELATOR_50, 0.5, 1e-6, 1 << 15},
              {BRUSSELATOR_200, BRUSSELATOR_200, 0.5, 1e-6, 1 << 13},
              {COUPLED_50, COUPLED_50, 0.5, 1e-6, 1 << 13}};

struct options {
    int problem, method;
    int64_t count, lanes;
    double rtol, seconds;
    bool on_device;
};

static const struct flag flags[] = {
    {"--problem", FLAG_CHOICE, offsetof(struct options, problem), PROBLEM_WORDS,
     "(robertson)"},
    {"--method", FLAG_CHOICE, offsetof(struct options, method),
     "auto|radau|rosenbrock|exp4|exprb43|rkc|rk", "(auto)"},
    {"--count", FLAG_COUNT, offsetof(struct options, count), "N",
     "systems (the problem's own)"},
    {"--rtol", FLAG_POSITIVE, offsetof(struct options, rtol), "X",
     "(the problem's own)"},
    {"--gpu-lanes", FLAG_COUNT, offsetof(struct options, lanes), "N",
     "to a system (those that suit)"},
    {"--on-device", FLAG_SWITCH, offsetof(struct options, on_device), "",
     "keep the arrays on the GPU"},
    {"--seconds", FLAG_POSITIVE, offsetof(struct options, seconds), "X",
     "to spend on timing (0.5)"},
    {0}};

struct timed_call {
    const struct ode_case *batch;
    double end;
    void *device_state; /* or NULL */
};

/* Only the call is timed, not putting the states back. */
static double time_once(const struct timed_call *call)
{
    const struct ode_case *batch = call->batch;
    int64_t failed = 0;

    case_restart(batch);
    if (call->device_state)
        gpu_copy(call->device_state, batch->state,
                 (size_t)(batch->count * batch->variables) * sizeof(double));

    const double started = wall_seconds();

    MUST(svante_ode_integrate(batch->ode, batch->count, 0.0, call->end,
                              &failed));
    MUST(failed == 0 ? SVANTE_OK : SVANTE_ERROR_ACCURACY);
    return wall_seconds() - started;
}

/* The timed calls take states and parameters, and give states and statuses. */
static double time_calls(svante_context *context, const struct options *options,
                         const struct ode_case *batch, double end)
{
    static const svante_ode_array unbound[] = {
        SVANTE_ODE_TIME, SVANTE_ODE_ACCEPTED, SVANTE_ODE_REJECTED,
        SVANTE_ODE_RATE_CALLS};
    const size_t bytes = (size_t)batch->count * sizeof(double);
    struct timed_call call = {batch, end, NULL};
    double times[101], spent = 0.0;
    int runs = 0;

    for (int k = 0; k < COUNT_OF(unbound); k++)
        MUST(svante_ode_bind(batch->ode, unbound[k], NULL, SVANTE_DOUBLE,
                             SVANTE_HOST, 0, 0));
    if (options->on_device) {
        gpu_start(context);
        call.device_state =
            gpu_allocate(NULL, bytes * (size_t)batch->variables);
        MUST(svante_ode_bind(batch->ode, SVANTE_ODE_STATE, call.device_state,
                             SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
        MUST(svante_ode_bind(batch->ode, SVANTE_ODE_PARAMETERS,
                             gpu_allocate(batch->parameter, bytes),
                             SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0));
        MUST(svante_ode_bind(batch->ode, SVANTE_ODE_OUTCOME,
                             gpu_allocate(NULL, bytes), SVANTE_INT32,
                             SVANTE_DEVICE, 0, 0));
    }
    while (runs < 3 || (runs < COUNT_OF(times) && spent < options->seconds))
        spent += times[runs++] = time_once(&call);
    return median(times, (size_t)runs);
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;
    const struct sweep *sweep = &sweeps[options->problem];
    const struct ode_problem first = ode_problem(sweep->first),
                             last = ode_problem(sweep->last);
    const int64_t count =
        larger(2, options->count ? options->count : sweep->count);
    const double rtol = options->rtol > 0 ? options->rtol : sweep->rtol;
    const double from = sweep->first_share * first.parameter;
    svante_ode_method method = (svante_ode_method)options->method;
    double steps = 0.0;

    TRY(start_benchmark(tool));
    if (options->on_device && !runs_on_gpu(tool->context))
        return FAIL_USAGE(tool, "--on-device needs a GPU");

    struct ode_case batch = case_of_problem(tool->context, &last, count, rtol);

    for (int64_t i = 0; i < count; i++)
        batch.parameter[i] =
            from + (last.parameter - from) * (double)i / (double)(count - 1);
    CALL(tool, svante_ode_set_option(batch.ode, SVANTE_ODE_GPU_LANES,
                                     (double)options->lanes));
    if (case_run(&batch, method, last.end) > 0)
        return FAIL(&tool->message, SVANTE_ERROR_ACCURACY,
                    "the method fails on this problem");
    CALL(tool, svante_ode_get_method(batch.ode, &method));
    for (int64_t i = 0; i < count; i++)
        steps +=
            (double)(batch.accepted[i] + batch.rejected[i]) / (double)count;

    const double setup = case_figure(&batch, SVANTE_ODE_SETUP_SECONDS);
    const double error = fmax(
        problem_error(&last, batch.state + (count - 1) * batch.variables, rtol),
        sweep->first_share == 1 ? problem_error(&first, batch.state, rtol) : 0);
    const double seconds = time_calls(tool->context, options, &batch, last.end);

    printf("problem             method      systems   steps error/tol  setup,s "
           "      ms systems/s\n");
    printf("%-19.*s %-10s %8" PRId64 " %7.1f %9.2g %8.3f %8.3f %9.3g\n",
           (int)strcspn(last.name, ","), last.name,
           svante_ode_method_string(method), count, steps, error, setup,
           1e3 * seconds, (double)count / seconds);
    case_free(&batch);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {.seconds = 0.5};
    const struct tool_spec spec = {.name = "ode",
                                   .manual = BENCHMARK_MANUAL,
                                   .usage = "[FLAG]...",
                                   .purpose = "Time a batch of ODE systems.",
                                   .groups = {{flags, &options}},
                                   .run = run,
                                   .state = &options};

    return tool_main(argc, argv, &spec);
}
