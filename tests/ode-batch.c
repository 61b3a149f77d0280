/* A batch: its systems' independence, times, failures, global steps and events.
 */
#include "math/random.h"
#include "support/ode_case.h"

#include <stdlib.h>
#include <string.h>

/* x = exp(-k (t - start)), and y is its integral. */
static const char decay[] =
    "par k=1\nx'=-k*x\ny'=x\ninit x=1\naux held=x+k*y\n";

static const char oscillator[] =
    "par mu=1\nx'=v\nv'=mu*(1-x^2)*v-x\ninit x=2\n";

static bool is_close(double value, double expected)
{
    return fabs(value - expected) <= 1e-5 * fabs(expected) + 1e-9;
}

static void bind_doubles(const struct ode_case *batch, svante_ode_array array,
                         double *data)
{
    MUST(svante_ode_bind(batch->ode, array, data, SVANTE_DOUBLE, SVANTE_HOST, 0,
                         0));
}

/* Costs differ a hundredfold, and every seventh system is not a number. */
static void independence(svante_context *context)
{
    enum {
        COUNT = 150
    };
    struct ode_case whole = case_of_text(context, oscillator, COUNT);
    struct ode_case alone = case_of_text(context, oscillator, 1);
    uint64_t seed = 5;

    for (int i = 0; i < COUNT; i++)
        whole.parameter[i] =
            i % 7 == 3 ? NAN : pow(10, 4 * random_uniform(&seed) - 2);
    FOR_EACH_METHOD (method) {
        const int64_t failed = case_run(&whole, method, 6.0);
        int different = 0;

        for (int i = 0; i < COUNT; i++) {
            alone.parameter[0] = whole.parameter[i];
            case_run(&alone, method, 6.0);
            different += !case_same(&whole, i, &alone, 0, 1);
        }
        tap_ok(failed == 21 && different == 0,
               "%s gives a system the bits that it has alone",
               svante_ode_method_string(method));
    }
    case_free(&whole);
    case_free(&alone);
}

/* By the parameter: x = 1 / (1 - t), x = (1 - t / 2)^2 and then a root of less
 * than 0, a NaN from the start, and a plain decay. */
static void failures(svante_context *context)
{
    struct ode_case batch =
        case_of_text(context,
                     "par "
                     "c=0\nx'=if(c==0)then(x^2)else(if(c==1)then(-sqrt(1.5-t))"
                     "else(-x))\ninit x=1",
                     4);

    memcpy(batch.parameter, (double[]){0, 1, NAN, 3}, 4 * sizeof(double));
    FOR_EACH_METHOD (method) {
        const char *name = svante_ode_method_string(method);

        tap_ok(case_run(&batch, method, 3.0) == 3 &&
                   batch.status[3] == SVANTE_ODE_DONE && batch.time[3] == 3.0 &&
                   fabs(batch.state[3] - exp(-3.0)) < 1e-4,
               "%s: three fail, and their neighbour does not", name);
        tap_ok(batch.status[0] == SVANTE_ODE_STEP_TOO_SMALL &&
                   fabs(batch.time[0] - 1) < 1e-3 && batch.state[0] > 1e9 &&
                   isfinite(batch.state[0]),
               "%s: a pole is a step too small, at its time", name);
        tap_ok(batch.status[1] == SVANTE_ODE_NOT_FINITE &&
                   is_close(batch.time[1], 1.5) &&
                   fabs(batch.state[1] - 1 + pow(1.5, 1.5) / 1.5) < 1e-4,
               "%s: a NaN on the way leaves the last good state", name);
        tap_ok(batch.status[2] == SVANTE_ODE_NOT_FINITE && batch.time[2] == 0 &&
                   batch.state[2] == 1 &&
                   batch.accepted[2] + batch.rejected[2] == 0,
               "%s: a NaN at the start leaves the start", name);
    }
    case_free(&batch);
}

static void mask(svante_context *context)
{
    struct ode_case batch = case_of_text(context, decay, 3);
    int32_t skipped[] = {1, 0, -1};

    batch.parameter[2] = NAN;
    batch.status[0] = batch.status[2] = 77;
    MUST(svante_ode_bind(batch.ode, SVANTE_ODE_SKIP, skipped, SVANTE_INT32,
                         SVANTE_HOST, 0, 0));
    tap_ok(case_run(&batch, SVANTE_ODE_AUTO, 1.0) == 0 && batch.state[0] == 1 &&
               is_close(batch.state[2], exp(-1.0)) && batch.state[4] == 1 &&
               batch.status[0] == 77 && batch.status[2] == 77,
           "a masked system is left alone, even a bad one");
    case_free(&batch);
}

static void hidden_infinity(svante_context *context)
{
    struct ode_case batch = case_of_text(context, "par k=1\nx'=exp(-k)", 2);

    batch.parameter[0] = INFINITY;
    tap_ok(case_run(&batch, SVANTE_ODE_RK, 1.0) == 1 &&
               batch.status[0] == SVANTE_ODE_NOT_FINITE,
           "an infinite parameter fails even where the rates hide it");
    case_free(&batch);
}

static void limits(svante_context *context)
{
    struct ode_case batch = case_of_text(context, decay, 2);

    batch.parameter[1] = 1e7;
    MUST(svante_ode_set_option(batch.ode, SVANTE_ODE_MAX_STEPS, 100));
    tap_ok(case_run(&batch, SVANTE_ODE_RK, 1.0) == 1 &&
               batch.status[1] == SVANTE_ODE_TOO_MANY_STEPS &&
               batch.accepted[1] + batch.rejected[1] == 100 &&
               batch.time[1] > 0 && batch.time[1] < 1e-4 &&
               is_close(batch.state[2], exp(-1e7 * batch.time[1])),
           "too many steps: the state is that of the time reached");
    MUST(svante_ode_set_option(batch.ode, SVANTE_ODE_MIN_STEP, 1e-4));
    tap_ok(case_run(&batch, SVANTE_ODE_RK, 1.0) == 1 &&
               batch.status[1] == SVANTE_ODE_STEP_TOO_SMALL &&
               batch.status[0] == SVANTE_ODE_DONE && batch.state[2] == 1,
           "a system that needs less than the shortest step fails");
    MUST(svante_ode_set_option(batch.ode, SVANTE_ODE_MAX_STEP, 1.0 / 64));
    case_run(&batch, SVANTE_ODE_RK, 1.0);
    tap_ok(batch.accepted[0] >= 64 && batch.accepted[0] < 68 &&
               batch.rate_calls[0] == 2 + 6 * batch.accepted[0],
           "the longest step is kept to, and the calls are counted");
    case_free(&batch);
}

/* Nothing moves before the pulse, so only a limit on the step can find it. */
static void pulse(svante_context *context)
{
    struct ode_case batch =
        case_of_text(context, "x'=heav(t-70)*heav(70.2-t)\n@ dt=0.1", 1);

    case_run(&batch, SVANTE_ODE_RK, 100.0);
    tap_at_most(fabs(batch.state[0] - 0.2), 1e-4,
                "a short pulse is not passed over");
    tap_ok(case_run(&batch, SVANTE_ODE_RK, 1e12) == 0 &&
               batch.accepted[0] < 1001000,
           "but watching for one takes a million steps at most");
    case_free(&batch);
}

static void own_times(svante_context *context)
{
    double ends[] = {1e9 + 2, 1e9 - 1, 1e9, NAN}, held[4] = {0};
    struct ode_case batch = case_of_text(context, decay, COUNT_OF(ends));
    int64_t failed = 0;

    bind_doubles(&batch, SVANTE_ODE_END_TIME, ends);
    bind_doubles(&batch, SVANTE_ODE_AUXILIARIES, held);
    FOR_EACH_METHOD (method) {
        bool right = true;

        case_restart(&batch);
        MUST(svante_ode_set_method(batch.ode, method));
        MUST(svante_ode_set_tolerances(batch.ode, 1e-9, 1e-12));
        MUST(svante_ode_integrate(batch.ode, batch.count, 1e9, 0.0, &failed));
        for (int i = 0; i < 3; i++)
            right &= batch.time[i] == ends[i] &&
                     is_close(batch.state[2 * i], exp(1e9 - ends[i])) &&
                     is_close(held[i], 1);
        tap_ok(right && failed == 1 &&
                   batch.status[3] == SVANTE_ODE_NOT_FINITE &&
                   batch.time[3] == 1e9,
               "%s: from a late start to ends after, before and at it",
               svante_ode_method_string(method));
    }
    case_free(&batch);
}

static void own_tolerances(svante_context *context)
{
    /* The solver reorders these variables, to bring the coupled ones together.
     */
    struct ode_case batch = case_of_text(
        context, "a'=-a+0*e\nb'=0\nc'=0\nd'=0\ne'=cos(9*t)+0*a\ninit a=1", 1);

    MUST(svante_ode_set_tolerances_by_variable(
        batch.ode, 0, (double[]){1e-3, 1, 1, 1, 1e-11}));
    case_run(&batch, SVANTE_ODE_RK, 5.0);
    tap_at_most(fabs(batch.state[4] - sin(45.0) / 9), 1e-10,
                "a variable's own atol binds it");

    const int64_t steps = batch.accepted[0];

    MUST(svante_ode_set_tolerances_by_variable(
        batch.ode, 0, (double[]){1e-3, 1e-11, 1e-11, 1e-11, 1e-3}));
    case_run(&batch, SVANTE_ODE_RK, 5.0);
    tap_ok(10 * batch.accepted[0] < steps, "and no other");
    case_free(&batch);
}

static void carried_step(svante_context *context)
{
    struct ode_case batch = case_of_text(context, decay, 1);
    int64_t steps[2] = {0};
    double step = 0.0;

    batch.parameter[0] = 50;
    MUST(svante_ode_set_method(batch.ode, SVANTE_ODE_ROSENBROCK));
    for (int carrying = 0; carrying < 2; carrying++) {
        bind_doubles(&batch, SVANTE_ODE_STEP_SIZE, carrying ? &step : NULL);
        case_restart(&batch);
        for (int call = 0; call < 100; call++) {
            MUST(svante_ode_integrate(batch.ode, 1, 0.1 * call,
                                      0.1 * (call + 1), NULL));
            steps[carrying] += batch.rate_calls[0];
        }
    }
    tap_ok(is_close(batch.state[1], 0.02) && step >= 0.1 && steps[1] < steps[0],
           "a carried step saves work: %d calls for %d", (int)steps[1],
           (int)steps[0]);
    case_free(&batch);
}

struct history {
    const struct ode_case *batch;
    int outputs, wrong, last;
    double times[8];
};

static int record(void *user, double time)
{
    struct history *history = user;

    history->wrong += !is_close(history->batch->state[0], exp(-time)) ||
                      history->batch->time[0] != time;
    history->times[history->outputs++] = time;
    return history->outputs == history->last;
}

static svante_status run_steps(struct history *history, double end, double step,
                               int64_t *failed)
{
    history->outputs = history->wrong = 0;
    case_restart(history->batch);
    return svante_ode_integrate_steps(history->batch->ode,
                                      history->batch->count, 0.0, end, step,
                                      record, history, failed);
}

static void global_steps(svante_context *context)
{
    struct ode_case batch = case_of_text(context, decay, 4);
    struct history history = {.batch = &batch, .last = 8};
    double ends[] = {9, 9, 0.45, 9};
    int64_t failed = 0;

    MUST(svante_ode_set_method(batch.ode, SVANTE_ODE_RADAU));
    MUST(run_steps(&history, -0.9, 0.3, NULL));
    tap_ok(history.outputs == 3 && history.times[2] == -0.9 && !history.wrong,
           "backwards, and rounding adds no step");
    memcpy(batch.parameter, (double[]){1, NAN, 1, 2}, sizeof ends);
    bind_doubles(&batch, SVANTE_ODE_END_TIME, ends);
    MUST(svante_ode_set_event(batch.ode, "x-0.3", SVANTE_ODE_EITHER_WAY));
    MUST(run_steps(&history, 1.0, 0.3, &failed));
    tap_ok(history.outputs == 4 && history.times[1] == 0.6 &&
               history.times[3] == 1 && !history.wrong,
           "output comes after each, and the last is short");
    tap_ok(failed == 1 && batch.status[1] == SVANTE_ODE_NOT_FINITE &&
               batch.time[1] == 0,
           "a failure stays, and counts once");
    tap_ok(batch.status[2] == SVANTE_ODE_DONE && batch.time[2] == 0.45 &&
               is_close(batch.state[4], exp(-0.45)),
           "a system stays at its own end");
    tap_ok(batch.status[3] == SVANTE_ODE_EVENT &&
               is_close(batch.time[3], -log(0.3) / 2),
           "or at its event");
    tap_ok(batch.accepted[0] >= 4 && batch.rate_calls[0] > 4 * 6,
           "counts add up");
    MUST(svante_ode_bind(batch.ode, SVANTE_ODE_OUTCOME, NULL, SVANTE_INT32,
                         SVANTE_HOST, 0, 0));
    MUST(run_steps(&history, 1.0, 0.3, &failed));
    tap_ok(failed == 1 && is_close(batch.state[6], 0.3),
           "also without an array of statuses");
    history.last = 2;
    tap_refused(context, run_steps(&history, 1.0, 0.3, NULL),
                SVANTE_ERROR_CANCELLED, "at time 0.6");
    tap_ok(is_close(batch.state[0], exp(-0.6)), "which leaves that output");
    case_free(&batch);
}

/* x = sin(w t), which starts on the event. */
static void events(svante_context *context)
{
    enum {
        COUNT = 40
    };
    struct ode_case batch =
        case_of_text(context, "par w=1\nx'=w*y\ny'=-w*x\ninit y=1", COUNT);

    for (int i = 0; i < COUNT; i++)
        batch.parameter[i] = 0.3 * (i + 1);
    MUST(svante_ode_set_tolerances(batch.ode, 1e-9, 1e-9));
    FOR_EACH_METHOD (method)
        for (int turns = 1; turns <= 2; turns++) {
            int wrong = 0;

            MUST(svante_ode_set_event(batch.ode, "x",
                                      turns == 1 ? SVANTE_ODE_EITHER_WAY
                                                 : SVANTE_ODE_RISING));
            wrong += (int)case_run(&batch, method, 7.0);
            for (int i = 0; i < COUNT; i++) {
                const double due = turns * M_PI / batch.parameter[i],
                             x = batch.state[2 * i];

                wrong += due > 7 ? batch.status[i] != SVANTE_ODE_DONE
                                 : batch.status[i] != SVANTE_ODE_EVENT ||
                                       !is_close(batch.time[i], due) ||
                                       fabs(x) > 1e-11 ||
                                       (turns == 1 ? x > 0 : x < 0);
            }
            tap_ok(wrong == 0, "%s stops just past the %s crossing",
                   svante_ode_method_string(method),
                   turns == 1 ? "first" : "rising");
        }
    MUST(
        svante_ode_set_event(batch.ode, "0.5-heav(t-w/3)", SVANTE_ODE_FALLING));
    case_run(&batch, SVANTE_ODE_RK, 7.0);
    tap_ok(fabs(batch.time[9] - 1) < 1e-11 && batch.rejected[9] < 60,
           "a jump across zero is found too");
    batch.parameter[0] = 0;
    MUST(svante_ode_set_event(batch.ode, "sin(20*t)+t/5-2", SVANTE_ODE_RISING));
    case_run(&batch, SVANTE_ODE_RK, 7.0);
    tap_ok(batch.time[0] > 5.05 && batch.time[0] < 32.5 * M_PI / 20,
           "and a narrow one in a system at rest: %g", batch.time[0]);
    MUST(svante_ode_set_event(batch.ode, NULL, SVANTE_ODE_FALLING));
    case_run(&batch, SVANTE_ODE_RK, 7.0);
    tap_ok(batch.time[9] == 7, "an event can be removed");
    case_free(&batch);
}

int main(void)
{
    ON_BOTH(independence);
    ON_BOTH(failures);
    ON_BOTH(mask);
    ON_BOTH(hidden_infinity);
    ON_BOTH(limits);
    ON_BOTH(pulse);
    ON_BOTH(own_times);
    ON_BOTH(own_tolerances);
    ON_BOTH(carried_step);
    ON_BOTH(global_steps);
    ON_BOTH(events);
    return tap_done();
}
