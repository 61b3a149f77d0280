/* The solver as a handle: arrays, auto, the caller's functions, and refusals.
 */
#include "support/ode_case.h"

#include <stdlib.h>
#include <string.h>

static const char decay[] =
    "par k=1, Scale=2\nx'=-k*x\nY'=scale*x\ninit x=1\n@ t0=1, total=3\n";

static svante_ode_method method_of(const struct ode_case *batch)
{
    svante_ode_method method = SVANTE_ODE_AUTO;

    MUST(svante_ode_get_method(batch->ode, &method));
    return method;
}

static void description(svante_context *context)
{
    struct ode_case batch = case_of_text(context, decay, 1);
    const char *name = NULL;
    double value = 0.0, start = 0.0, end = 0.0;
    int64_t index = 0, missing = 0;

    MUST(svante_ode_model_find(batch.model, SVANTE_ODE_PARAMETER, "SCALE",
                               &index));
    MUST(
        svante_ode_model_find(batch.model, SVANTE_ODE_VARIABLE, "k", &missing));
    MUST(svante_ode_model_describe(batch.model, SVANTE_ODE_PARAMETER, index,
                                   &name, &value));
    MUST(svante_ode_model_get_times(batch.model, &start, &end));
    tap_ok(index == 1 && missing == -1 && strcmp(name, "Scale") == 0 &&
               value == 2 && start == 1 && end == 4,
           "a model tells its names, values and times");
    svante_ode_model_destroy(batch.model);
    MUST(svante_ode_set_parameter(batch.ode, index, 5.0));
    case_run(&batch, SVANTE_ODE_RK, 1.0);
    tap_near(batch.state[1], 5 * (1 - exp(-1.0)), 1e-6,
             "and its solver keeps it, with a parameter set");
    batch.model = NULL;
    case_free(&batch);
}

static void layouts(svante_context *context)
{
    enum {
        COUNT = 70,
        ROOM = 80
    };
    struct ode_case plain = case_of_text(context, decay, COUNT),
                    other = case_of_text(context, decay, COUNT);
    struct cell {
        float y, untouched, x;
        int32_t status;
        double parameters[2];
    } cells[COUNT];
    double planes[2][ROOM];
    int wrong = 0;

    for (int i = 0; i < COUNT; i++) {
        plain.parameter[i] = other.parameter[i] = 0.1 * i;
        cells[COUNT - 1 - i] = (struct cell){0, 7, 1, -1, {0.1 * i, 2}};
    }
    for (int i = 0; i < 2 * ROOM; i++)
        planes[i / ROOM][i % ROOM] = i < ROOM;
    case_run(&plain, SVANTE_ODE_RK, 1.0);
    MUST(svante_ode_set_method(other.ode, SVANTE_ODE_RK));
    MUST(svante_ode_bind(other.ode, SVANTE_ODE_STATE, planes, SVANTE_DOUBLE,
                         SVANTE_HOST, 0, sizeof planes[0]));
    MUST(svante_ode_integrate(other.ode, COUNT, 0.0, 1.0, NULL));
    for (int i = 0; i < ROOM; i++)
        wrong += planes[0][i] != (i < COUNT ? plain.state[2 * i] : 1) ||
                 planes[1][i] != (i < COUNT ? plain.state[2 * i + 1] : 0);
    tap_ok(wrong == 0 && fabs(planes[0][10] - exp(-1.0)) < 1e-6,
           "variable-major, with room to spare");
    tap_refused(context,
                svante_ode_integrate(other.ode, ROOM + 1, 0.0, 1.0, NULL),
                SVANTE_ERROR_ARGUMENT, "holds 80 systems");

    struct cell *last = &cells[COUNT - 1];
    const int64_t back = -(int64_t)sizeof *last;

    MUST(svante_ode_bind_components(other.ode, SVANTE_ODE_STATE,
                                    (void *[]){&last->x, &last->y},
                                    SVANTE_FLOAT, SVANTE_HOST, back));
    MUST(svante_ode_bind(other.ode, SVANTE_ODE_PARAMETERS, last->parameters,
                         SVANTE_DOUBLE, SVANTE_HOST, back, 0));
    MUST(svante_ode_bind(other.ode, SVANTE_ODE_OUTCOME, &last->status,
                         SVANTE_INT32, SVANTE_HOST, back, 0));
    MUST(svante_ode_integrate(other.ode, COUNT, 0.0, 1.0, NULL));
    wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += last[-i].x != (float)plain.state[2 * i] ||
                 last[-i].y != (float)plain.state[2 * i + 1] ||
                 last[-i].untouched != 7 || last[-i].status != SVANTE_ODE_DONE;
    tap_ok(wrong == 0, "floats in structs, backwards");
    case_free(&plain);
    case_free(&other);
}

static void changing_count(svante_context *context)
{
    static const int64_t counts[] = {3, 5000, 0, 1, 20000, 17};
    struct ode_case batch = case_of_text(context, decay, 20001);
    int wrong = 0;

    MUST(svante_ode_set_method(batch.ode, SVANTE_ODE_RK));
    for (int k = 0; k < COUNT_OF(counts); k++) {
        case_restart(&batch);
        MUST(svante_ode_integrate(batch.ode, counts[k], 0.0, 1.0, NULL));
        for (int64_t i = 0; i < batch.count; i++)
            wrong += !(fabs(batch.state[2 * i] -
                            (i < counts[k] ? exp(-1.0) : 1)) < 1e-6);
    }
    tap_ok(wrong == 0, "each call advances its count of systems, and no more");
    case_free(&batch);
}

static void automatic_choice(svante_context *context)
{
    enum {
        COUNT = 3000,
        HIDDEN = 1234
    };
    struct ode_case batch = case_of_text(context, decay, COUNT),
                    stiff = case_of_text(context, decay, 1);
    int64_t failed = 0;

    tap_ok(method_of(&batch) == SVANTE_ODE_AUTO,
           "there is no choice before a batch");
    stiff.parameter[0] = batch.parameter[HIDDEN] = 1e9;
    case_run(&stiff, SVANTE_ODE_ROSENBROCK, 2.0);
    tap_ok(case_run(&batch, SVANTE_ODE_AUTO, 2.0) == 0 &&
               method_of(&batch) == SVANTE_ODE_RK,
           "an explicit method for a mild sample");
    tap_ok(case_figure(&batch, SVANTE_ODE_RETAKEN) == 1 &&
               case_same(&batch, HIDDEN, &stiff, 0, 1),
           "a stiff system outside it is retaken");
    case_restart(&batch);
    MUST(svante_ode_integrate_steps(batch.ode, COUNT, 0.0, 2.0, 0.5, NULL, NULL,
                                    &failed));
    tap_ok(failed == 0 && batch.time[HIDDEN] == 2 &&
               fabs(batch.state[2 * HIDDEN + 1] - 2e-9) < 1e-12,
           "in global steps too");
    for (int i = 0; i < COUNT; i++)
        batch.parameter[i] = 1e6;
    for (int call = 0; call < 2; call++) {
        case_restart(&batch);
        MUST(svante_ode_integrate(batch.ode, COUNT, 0.0, 2.0, &failed));
        tap_ok(failed == 0 &&
                   case_figure(&batch, SVANTE_ODE_RETAKEN) ==
                       (call ? 0 : COUNT) &&
                   (method_of(&batch) == SVANTE_ODE_RK) == (call == 0),
               call ? "and the next call chooses again"
                    : "a batch that has turned stiff is retaken");
    }
    case_free(&batch);
    case_free(&stiff);
}

static void standstill(svante_context *context)
{
    struct ode_case batch =
        case_of_text(context, "par k=1e6\nx'=-k*x\naux y=3*x\ninit x=2", 1);
    double auxiliary = 0.0;

    MUST(svante_ode_bind(batch.ode, SVANTE_ODE_AUXILIARIES, &auxiliary,
                         SVANTE_DOUBLE, SVANTE_HOST, 0, 0));
    MUST(svante_ode_integrate_steps(batch.ode, 1, 0.0, 0.0, 1.0, NULL, NULL,
                                    NULL));
    tap_ok(
        auxiliary == 6 && method_of(&batch) == SVANTE_ODE_AUTO,
        "global steps over no time find the auxiliaries, and choose nothing");
    MUST(svante_ode_integrate(batch.ode, 1, 0.0, 1.0, NULL));

    const svante_ode_method chosen = method_of(&batch);

    MUST(svante_ode_integrate_steps(batch.ode, 1, 1.0, 1.0, 1.0, NULL, NULL,
                                    NULL));
    tap_ok(chosen != SVANTE_ODE_RK && chosen != SVANTE_ODE_AUTO &&
               method_of(&batch) == chosen,
           "nor do they undo a choice");
    case_free(&batch);
}

static int stop_late(void *user, const char *task, double fraction)
{
    (void)task;
    *(double *)user = fraction;
    return fraction > 0.3;
}

static void cancelling(svante_context *context)
{
    struct ode_case batch = case_of_text(context, decay, 5000),
                    fresh = case_of_text(context, decay, 5000);
    double fraction = 0.0;

    MUST(svante_ode_set_method(batch.ode, SVANTE_ODE_RK));
    MUST(svante_ode_set_option(batch.ode, SVANTE_ODE_MAX_BYTES, 100000));
    MUST(svante_context_set_threads(context, 1));
    MUST(svante_context_set_progress(context, stop_late, &fraction));
    tap_refused(context,
                svante_ode_integrate(batch.ode, batch.count, 0.0, 1.0, NULL),
                SVANTE_ERROR_CANCELLED, "cancelled");
    tap_ok(
        fraction < 0.5 && case_same(&batch, 0, &fresh, 0, batch.count),
        "a call that is cancelled on the way leaves the arrays as they were");
    case_free(&batch);
    case_free(&fresh);
}

struct calls {
    int64_t count;
    int strays, jacobians;
};

/* The parameter is also told by the system's index, to check that. */
static int robertson(void *user, int64_t system, double time, const double *y,
                     const double *k, double *f)
{
    struct calls *calls = user;

    if (system < 0 || system >= calls->count || time < 0 ||
        time > 1e5 * (1 + 1e-15) ||
        *k != 0.04 * (double)(system + 1) / (double)calls->count)
        __atomic_add_fetch(&calls->strays, 1, __ATOMIC_RELAXED);
    f[0] = -*k * y[0] + 1e4 * y[1] * y[2];
    f[2] = 3e7 * y[1] * y[1];
    f[1] = -f[0] - f[2];
    return system == 0 && time > 7;
}

static int robertson_jacobian(void *user, int64_t system, double time,
                              const double *y, const double *k, double *slope)
{
    (void)system, (void)time;
    __atomic_add_fetch(&((struct calls *)user)->jacobians, 1, __ATOMIC_RELAXED);
    slope[0] = -*k;
    slope[1] = 1e4 * y[2];
    slope[2] = 1e4 * y[1];
    slope[7] = 6e7 * y[1];
    for (int j = 0; j < 3; j++)
        slope[3 + j] = -slope[j] - slope[6 + j];
    return 0;
}

/* Robertson's a passes this at t = 40. */
static int a_at_40(void *user, int64_t system, double time, const double *y,
                   const double *k, double *value)
{
    (void)user, (void)system, (void)time, (void)k;
    *value = y[0] - 7.15827068719e-01;
    return 0;
}

static int64_t run_robertson(const struct ode_case *batch,
                             svante_ode_method method)
{
    int64_t failed = 0;

    for (int64_t i = 0; i < batch->count; i++) {
        batch->parameter[i] = 0.04 * (double)(i + 1) / (double)batch->count;
        memcpy(batch->state + 3 * i, (double[]){1, 0, 0}, 3 * sizeof(double));
    }
    MUST(svante_ode_set_method(batch->ode, method));
    MUST(svante_ode_integrate(batch->ode, batch->count, 0.0, 1e5, &failed));
    return failed;
}

static void functions(svante_context *context)
{
    enum {
        COUNT = 32
    };
    const struct ode_problem problem = ode_problem(ROBERTSON);

    for (int exact = 0; exact < 2; exact++) {
        struct calls calls = {COUNT, 0, 0};
        svante_ode_model *model = NULL;

        MUST(svante_ode_model_create(context, 3, 1, robertson,
                                     exact ? robertson_jacobian : NULL, &calls,
                                     &model));

        struct ode_case batch = case_of_model(model, COUNT);

        for (svante_ode_method method = SVANTE_ODE_AUTO;
             method <= SVANTE_ODE_EXPRB43; method++)
            tap_at_most(run_robertson(&batch, method) == 1 &&
                                batch.accepted[COUNT - 1] < 400
                            ? problem_error(&problem,
                                            batch.state + 3 * (COUNT - 1), 1e-6)
                            : NAN,
                        5, "%s, with %s", svante_ode_method_string(method),
                        exact ? "a Jacobian" : "differences");
        tap_ok(calls.strays == 0 && (calls.jacobians > 0) == exact,
               "each call is for a system, within its times");
        tap_ok(batch.status[0] == SVANTE_ODE_NOT_FINITE &&
                   fabs(batch.time[0] - 7) < 1e-9,
               "a refusal counts as a NaN");
        MUST(svante_ode_set_event_function(batch.ode, a_at_40,
                                           SVANTE_ODE_FALLING));
        run_robertson(&batch, SVANTE_ODE_RADAU);
        tap_near(batch.time[COUNT - 1], 40, 1e-5, "an event by a function");
        tap_refused(context, svante_ode_set_event(batch.ode, "a", 0),
                    SVANTE_ERROR_UNSUPPORTED, "no names");
        case_free(&batch);
    }
}

static void no_functions(svante_context *context)
{
    svante_ode_model *model = NULL;

    tap_refused(
        context,
        svante_ode_model_create(context, 3, 1, robertson, NULL, NULL, &model),
        SVANTE_ERROR_UNSUPPORTED, "cannot run on cuda");
}

static void refused_models(svante_context *context)
{
    const svante_status argument = SVANTE_ERROR_ARGUMENT;
    svante_ode_model *model = NULL;

    tap_refused(context,
                svante_ode_model_parse(context, "x'=1\ny'=delay(x,1)", &model),
                SVANTE_ERROR_FORMAT, "model:2:");
    tap_refused(context, svante_ode_model_load(context, "/no/such.ode", &model),
                SVANTE_ERROR_IO, "cannot open");
    tap_refused(context,
                svante_ode_model_create(context, 1001, 0, robertson, NULL, NULL,
                                        &model),
                argument, "1..1000");
    tap_refused(context,
                svante_ode_model_create(context, 1, 10001, robertson, NULL,
                                        NULL, &model),
                argument, "0..10000");
}

static void refuse_settings(svante_context *context, svante_ode *ode)
{
    const svante_status argument = SVANTE_ERROR_ARGUMENT;

    tap_refused(context, svante_ode_set_tolerances(ode, 1e-16, 1),
                SVANTE_ERROR_ACCURACY, "the least is 1e-14");
    tap_refused(context, svante_ode_set_tolerances(ode, NAN, 1), argument,
                "rtol");
    tap_refused(context, svante_ode_set_tolerances(ode, 0, 0), argument,
                "positive");
    tap_refused(
        context,
        svante_ode_set_tolerances_by_variable(ode, 0.1, (double[]){1, -1}),
        argument, "atol is -1");
    tap_refused(context, svante_ode_set_method(ode, 9), argument, "method 9");
    tap_refused(context, svante_ode_set_option(ode, SVANTE_ODE_GPU_LANES, 3),
                argument, "1, 2, 4");
    tap_refused(context, svante_ode_set_precision(ode, 3), argument,
                "precision 3");
    tap_refused(context, svante_ode_set_precision(ode, SVANTE_PRECISION_MIXED),
                SVANTE_ERROR_UNSUPPORTED, "auto takes it");
    tap_refused(context, svante_ode_set_option(ode, SVANTE_ODE_MAX_STEPS, 0.01),
                argument, "no count");
    tap_refused(context, svante_ode_set_option(ode, SVANTE_ODE_MAX_STEP, -1),
                argument, "longest step");
    tap_refused(context,
                svante_ode_set_option(ode, SVANTE_ODE_FIXED_STEP, INFINITY),
                argument, "fixed step");
    tap_refused(context, svante_ode_set_parameter(ode, 1, INFINITY),
                SVANTE_ERROR_DATA, "Scale is inf");
    tap_refused(context, svante_ode_set_parameter(ode, 2, 0), argument,
                "no index 2");
}

static void refusals(svante_context *context)
{
    struct ode_case batch = case_of_text(context, decay, 1);
    const svante_status argument = SVANTE_ERROR_ARGUMENT;
    svante_ode *ode = batch.ode;

    tap_refused(context,
                svante_ode_integrate(ode, (int64_t)1 << 31, 0, 1, NULL),
                argument, "0..2147483647");
    refuse_settings(context, ode);
    tap_refused(context, svante_ode_set_event(ode, "x-z", 0),
                SVANTE_ERROR_FORMAT, "z");
    tap_refused(context,
                svante_ode_set_event(ode, "sum(1,1e6)of(sin(x+i'))", 0),
                SVANTE_ERROR_FORMAT, "2097152 operations");
    MUST(svante_ode_set_event(ode, "x+7", 0));
    tap_refused(context, svante_ode_set_event_function(ode, a_at_40, 0),
                SVANTE_ERROR_UNSUPPORTED, "as text");
    tap_refused(context,
                svante_ode_bind(ode, SVANTE_ODE_OUTCOME, batch.time,
                                SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                argument, "int32");
    tap_refused(context,
                svante_ode_bind(ode, SVANTE_ODE_STATE, batch.state,
                                SVANTE_DOUBLE, SVANTE_HOST, 2, 1),
                argument, "count bytes");
    tap_refused(context,
                svante_ode_bind(ode, SVANTE_ODE_STATE, batch.state,
                                SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0),
                argument, "on the device");
    tap_refused(context,
                svante_ode_bind_components(ode, SVANTE_ODE_STATE,
                                           (void *[]){batch.state, NULL},
                                           SVANTE_DOUBLE, SVANTE_HOST, 0),
                argument, "variable 1");
    tap_refused(context, svante_ode_integrate(ode, -1, 0, 1, NULL), argument,
                "number of systems");
    tap_refused(context, svante_ode_integrate(ode, 1, 0, INFINITY, NULL),
                argument, "not finite");
    tap_refused(context,
                svante_ode_integrate_steps(ode, 1, 0, 1, 0, NULL, NULL, NULL),
                argument, "positive");
    tap_refused(
        context,
        svante_ode_integrate_steps(ode, 1, 0, 1, 1e-20, NULL, NULL, NULL),
        argument, "rounding");
    MUST(svante_ode_set_option(ode, SVANTE_ODE_MAX_STEP, 1));
    tap_refused(context, svante_ode_integrate(ode, 1, 0, 1e20, NULL), argument,
                "steps of 1 are lost");
    case_run(&batch, SVANTE_ODE_RK, 1.0);
    tap_near(batch.state[1], 2 * (1 - exp(-1.0)), 1e-6,
             "none of which changed the solver");
    MUST(svante_ode_bind(ode, SVANTE_ODE_STATE, NULL, SVANTE_DOUBLE,
                         SVANTE_HOST, 0, 0));
    tap_refused(context, svante_ode_integrate(ode, 1, 0, 1, NULL),
                SVANTE_ERROR_STATE, "no state array");
    case_free(&batch);
}

int main(void)
{
    ON_BOTH(description);
    ON_BOTH(layouts);
    ON_BOTH(changing_count);
    ON_BOTH(automatic_choice);
    ON_BOTH(standstill);
    ON_BOTH(cancelling);
    ON_CPU(functions);
    ON_GPU(no_functions);
    ON_BOTH(refused_models);
    ON_BOTH(refusals);
    return tap_done();
}
