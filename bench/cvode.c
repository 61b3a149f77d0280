/* The Robertson sweep on one core, by SUNDIALS' CVODE and by Svante at an error
 * that is no larger. CVODE has BDF, a dense solver and the exact Jacobian, and
 * is reused from system to system. */
#include "support/ode_case.h"
#include "timing.h"

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <string.h>
#include <sunlinsol/sunlinsol_dense.h>

#define SYSTEMS 512
#define TIGHT_RTOL 1e-12
#define TIGHTENING 0.7
#define BUDGET 1.0

static double rate_constant(int64_t system)
{
    return 0.02 + 0.04 * (double)system / (SYSTEMS - 1);
}

static int rates(void *user, int64_t system, double time, const double *y,
                 const double *k, double *f)
{
    (void)user, (void)system, (void)time;
    f[0] = -*k * y[0] + 1e4 * y[1] * y[2];
    f[2] = 3e7 * y[1] * y[1];
    f[1] = -f[0] - f[2];
    return 0;
}

static int jacobian(void *user, int64_t system, double time, const double *y,
                    const double *k, double *by_rows)
{
    const double rows[9] = {
        -*k,         1e4 * y[2], 1e4 * y[1], *k, -1e4 * y[2] - 6e7 * y[1],
        -1e4 * y[1], 0,          6e7 * y[1], 0};

    (void)user, (void)system, (void)time;
    memcpy(by_rows, rows, sizeof rows);
    return 0;
}

static int peer_rates(double time, N_Vector y, N_Vector f, void *k)
{
    return rates(NULL, 0, time, NV_DATA_S(y), k, NV_DATA_S(f));
}

static int peer_jacobian(double time, N_Vector y, N_Vector f, SUNMatrix matrix,
                         void *k, N_Vector spare1, N_Vector spare2,
                         N_Vector spare3)
{
    double by_rows[9];

    (void)f, (void)spare1, (void)spare2, (void)spare3;
    jacobian(NULL, 0, time, NV_DATA_S(y), k, by_rows);
    for (int e = 0; e < 9; e++)
        SM_ELEMENT_D(matrix, e / 3, e % 3) = by_rows[e];
    return 0;
}

struct run {
    const struct ode_problem *problem;
    double rtol;
    double *states;
    const struct ode_case *batch;
};

#define MUST_PEER(call) MUST((call) == 0 ? SVANTE_OK : SVANTE_ERROR_ACCURACY)

static void run_peer(const void *user)
{
    const struct run *run = user;
    SUNContext context = NULL;
    double k = 0.0, reached = 0.0;

    MUST_PEER(SUNContext_Create(0, &context));

    N_Vector y = N_VNew_Serial(3, context);
    SUNMatrix matrix = SUNDenseMatrix(3, 3, context);
    SUNLinearSolver solver = SUNLinSol_Dense(y, matrix, context);
    void *cvode = CVodeCreate(CV_BDF, context);

    MUST_PEER(CVodeInit(cvode, peer_rates, 0.0, y));
    MUST_PEER(CVodeSStolerances(cvode, run->rtol,
                                run->rtol * run->problem->atol_per_rtol));
    MUST_PEER(CVodeSetUserData(cvode, &k));
    MUST_PEER(CVodeSetMaxNumSteps(cvode, 1000000));
    MUST_PEER(CVodeSetLinearSolver(cvode, solver, matrix));
    MUST_PEER(CVodeSetJacFn(cvode, peer_jacobian));
    for (int64_t i = 0; i < SYSTEMS; i++) {
        k = rate_constant(i);
        memcpy(NV_DATA_S(y), (double[]){1, 0, 0}, 3 * sizeof(double));
        MUST_PEER(CVodeReInit(cvode, 0.0, y));
        MUST_PEER(CVode(cvode, run->problem->end, y, &reached, CV_NORMAL));
        memcpy(run->states + 3 * i, NV_DATA_S(y), 3 * sizeof(double));
    }
    CVodeFree(&cvode);
    SUNLinSolFree(solver);
    SUNMatDestroy(matrix);
    N_VDestroy(y);
    SUNContext_Free(&context);
}

static void run_svante(const void *user)
{
    const struct run *run = user;
    int64_t failed = 0;

    for (int64_t i = 0; i < SYSTEMS; i++) {
        run->batch->parameter[i] = rate_constant(i);
        memcpy(run->states + 3 * i, (double[]){1, 0, 0}, 3 * sizeof(double));
    }
    MUST(svante_ode_set_tolerances(run->batch->ode, run->rtol,
                                   run->rtol * run->problem->atol_per_rtol));
    MUST(svante_ode_integrate(run->batch->ode, SYSTEMS, 0.0, run->problem->end,
                              &failed));
    MUST(failed == 0 ? SVANTE_OK : SVANTE_ERROR_ACCURACY);
}

/* The rms, over systems and variables, of the relative error. */
static double error_of(const double *states, const double *exact)
{
    double sum = 0.0;

    for (int k = 0; k < 3 * SYSTEMS; k++)
        sum += square(states[k] / exact[k] - 1);
    return sqrt(sum / (3 * SYSTEMS));
}

static void compare(const struct ode_problem *problem, double rtol,
                    const double *exact, const struct ode_case *batches)
{
    static const char *const names[] = {"Svante, text", "Svante, functions"};
    static double states[3 * SYSTEMS];
    const double peer = median_seconds(
        run_peer, &(struct run){problem, rtol, states, NULL}, BUDGET);
    const double peer_error = error_of(states, exact);

    printf("%-18s %8.1e %8.1e %10.0f\n", "CVODE", rtol, peer_error,
           SYSTEMS / peer);
    for (int kind = 0; kind < COUNT_OF(names); kind++) {
        struct run run = {problem, fmin(100 * rtol, 1e-2), batches[kind].state,
                          &batches[kind]};

        for (run_svante(&run); error_of(run.states, exact) > peer_error;
             run_svante(&run))
            run.rtol *= TIGHTENING;

        const double own = median_seconds(run_svante, &run, BUDGET);

        printf("%-18s %8.1e %8.1e %10.0f %6.1f\n", names[kind], run.rtol,
               error_of(run.states, exact), SYSTEMS / own, peer / own);
    }
}

static svante_status run(struct tool *tool, void *state)
{
    static const double tolerances[] = {1e-4, 1e-6, 1e-8};
    static double exact[3 * SYSTEMS];
    const struct ode_problem first = ode_problem(ROBERTSON_SLOW),
                             last = ode_problem(ROBERTSON_FAST);
    svante_ode_model *functions = NULL;

    (void)state;
    tool->device = "cpu";
    CALL(tool, svante_context_set_threads(tool->context, 1));
    TRY(start_benchmark(tool));
    CALL(tool, svante_ode_model_create(tool->context, 3, 1, rates, jacobian,
                                       NULL, &functions));

    struct ode_case batches[] = {
        case_of_text(tool->context, last.text, SYSTEMS),
        case_of_model(functions, SYSTEMS)};

    run_peer(&(struct run){&last, TIGHT_RTOL, exact, NULL});
    printf("errors are against CVODE at %g, which is within %.1e of the known "
           "ends\n",
           TIGHT_RTOL,
           fmax(problem_error(&first, exact, 1),
                problem_error(&last, exact + 3 * (SYSTEMS - 1), 1)));
    printf("solver                 rtol    error  systems/s  ratio\n");
    for (int k = 0; k < COUNT_OF(tolerances); k++)
        compare(&last, tolerances[k], exact, batches);
    case_free(&batches[0]);
    case_free(&batches[1]);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    const struct tool_spec spec = {
        .name = "cvode",
        .manual = BENCHMARK_MANUAL,
        .usage = "[FLAG]...",
        .purpose = "Time Robertson's problem beside CVODE, on one core.",
        .run = run};

    return tool_main(argc, argv, &spec);
}
