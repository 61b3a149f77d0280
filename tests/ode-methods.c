/* Each method against known results: its error, its order, and their trend. */
#include "math/random.h"
#include "support/ode_case.h"

#include <stdio.h>
#include <stdlib.h>

static bool suits(svante_ode_method method, const struct ode_problem *problem)
{
    return problem->stiffness <= (method == SVANTE_ODE_RK    ? MILDLY_STIFF
                                  : method == SVANTE_ODE_RKC ? STIFF
                                                             : EXTREMELY_STIFF);
}

/* Tolerances bound a step's error, and a method of low order takes more steps.
 */
static double allowed_error(svante_ode_method method,
                            const struct ode_problem *problem)
{
    if (method == SVANTE_ODE_RKC)
        return problem->stiffness == STIFF ? 2000 : 150;
    return method == SVANTE_ODE_RADAU || method == SVANTE_ODE_ROSENBROCK ? 2
                                                                         : 20;
}

static void check_methods(const struct ode_case *batch,
                          const struct ode_problem *problem, const char *note)
{
    const double *last = batch->state + (batch->count - 1) * batch->variables;

    for (int64_t i = 0; i < batch->count; i++)
        batch->parameter[i] = problem->parameter;
    MUST(svante_ode_set_tolerances(batch->ode, 1e-6,
                                   1e-6 * problem->atol_per_rtol));
    FOR_EACH_METHOD (method)
        if (suits(method, problem))
            tap_at_most(case_run(batch, method, problem->end)
                            ? NAN
                            : problem_error(problem, last, 1e-6),
                        allowed_error(method, problem), "%s by %s%s",
                        problem->name, svante_ode_method_string(method), note);
}

static void known_results(svante_context *context)
{
    for (enum problem_id id = 0; id < PROBLEMS; id++) {
        const struct ode_problem problem = ode_problem(id);
        struct ode_case batch = case_of_text(context, problem.text, 3);

        check_methods(&batch, &problem, "");
        tap_at_most(case_run(&batch, SVANTE_ODE_AUTO, problem.end)
                        ? NAN
                        : problem_error(&problem, batch.state, 1e-6),
                    20, "%s by auto", problem.name);
        case_free(&batch);
    }
}

static void vector_levels(svante_context *context)
{
    static const char *const levels[] = {"scalar", "baseline", "avx2",
                                         "avx512"};
    const struct ode_problem hires = ode_problem(HIRES),
                             pivoting = ode_problem(PIVOTING);

    for (int level = 0; level < COUNT_OF(levels); level++) {
        char note[32];

        if (svante_context_set_vector_level(context, levels[level]) !=
            SVANTE_OK) {
            tap_skip(levels[level], svante_context_message(context));
            continue;
        }

        struct ode_case first = case_of_text(context, hires.text, 9);
        struct ode_case second = case_of_text(context, pivoting.text, 9);

        (void)snprintf(note, sizeof note, ", %s", levels[level]);
        check_methods(&first, &hires, note);
        MUST(svante_ode_set_tolerances(second.ode, 1e-6, 1e-6));
        case_run(&second, SVANTE_ODE_RADAU, pivoting.end);
        tap_at_most(problem_error(&pivoting, second.state, 1e-6), 2, "%s%s",
                    pivoting.name, note);
        case_free(&first);
        case_free(&second);
    }
}

static void gpu_lanes(svante_context *context)
{
    static const struct {
        enum problem_id id;
        int lanes;
    } teams[] = {{BRUSSELATOR_50, 1}, {HIRES, 4}, {PIVOTING, 8}};

    for (int k = 0; k < COUNT_OF(teams); k++) {
        const struct ode_problem problem = ode_problem(teams[k].id);
        struct ode_case batch = case_of_text(context, problem.text, 37);
        char note[32];

        (void)snprintf(note, sizeof note, " on %d lanes", teams[k].lanes);
        MUST(svante_ode_set_option(batch.ode, SVANTE_ODE_GPU_LANES,
                                   teams[k].lanes));
        check_methods(&batch, &problem, note);
        case_free(&batch);
    }
}

/* Made so that x = exp(sin t) and y = 2 + cos t. It is nonlinear and depends on
 * the time, so that no order condition holds by accident. */
static const char forced[] = "x' = x*cos(t) + x*y - exp(sin(t))*(2+cos(t))\n"
                             "y' = -ln(x) + (2+cos(t))^2 - y^2\n"
                             "init x=1, y=3\n";

static double error_at_step(const struct ode_case *batch,
                            svante_ode_method method, double step)
{
    MUST(svante_ode_set_option(batch->ode, SVANTE_ODE_FIXED_STEP, step));
    return case_run(batch, method, 1.0) ? NAN
                                        : hypot(batch->state[0] - exp(sin(1.0)),
                                                batch->state[1] - 2 - cos(1.0));
}

static void observed_order(svante_context *context)
{
    static const int orders[] = {
        [SVANTE_ODE_RADAU] = 5, [SVANTE_ODE_ROSENBROCK] = 5,
        [SVANTE_ODE_EXP4] = 4,  [SVANTE_ODE_EXPRB43] = 4,
        [SVANTE_ODE_RKC] = 2,   [SVANTE_ODE_RK] = 5};
    struct ode_case batch = case_of_text(context, forced, 1);

    /* These now bound only the iterations within a step. */
    MUST(svante_ode_set_tolerances(batch.ode, 1e-13, 1e-13));
    FOR_EACH_METHOD (method) {
        const double coarse = error_at_step(&batch, method, 1.0 / 40);
        const double order =
            log2(coarse / error_at_step(&batch, method, 1.0 / 80));

        tap_ok(fabs(order - orders[method]) < 0.3 && batch.accepted[0] == 80,
               "%s shows order %.2f", svante_ode_method_string(method), order);
    }
    case_free(&batch);
}

static void falling_error(svante_context *context)
{
    static const enum problem_id ids[] = {LORENZ_28, HIRES};

    for (int k = 0; k < COUNT_OF(ids); k++) {
        const struct ode_problem problem = ode_problem(ids[k]);
        struct ode_case batch = case_of_problem(context, &problem, 1, 1e-6);

        FOR_EACH_METHOD (method) {
            double errors[3];

            for (int digits = 3; digits <= 9; digits += 3) {
                const double rtol = pow(10, -digits);

                MUST(svante_ode_set_tolerances(batch.ode, rtol,
                                               rtol * problem.atol_per_rtol));
                case_run(&batch, method, problem.end);
                errors[digits / 3 - 1] =
                    problem_error(&problem, batch.state, 1);
            }
            tap_ok(errors[1] < errors[0] / 30 && errors[2] < errors[1] / 30,
                   "%s by %s: %.1e, %.1e and %.1e at rtol 1e-3, 1e-6 and 1e-9",
                   problem.name, svante_ode_method_string(method), errors[0],
                   errors[1], errors[2]);
        }
        case_free(&batch);
    }
}

/* An estimate that only sees the rates' response to the state is blind here. */
static void integrals(svante_context *context)
{
    static const char *const texts[] = {"y' = 1/(1+(t-5)^2)",
                                        "y' = 1/(1+(x-5)^2)\nx' = 1"};

    for (int k = 0; k < COUNT_OF(texts); k++) {
        struct ode_case batch = case_of_text(context, texts[k], 1);

        MUST(svante_ode_set_tolerances(batch.ode, 1e-8, 1e-8));
        FOR_EACH_METHOD (method) {
            case_run(&batch, method, 10.0);
            tap_at_most(fabs(batch.state[0] - 2 * atan(5.0)),
                        method == SVANTE_ODE_RKC ? 3e-5 : 1e-6,
                        "an integral over %s by %s", k ? "a variable" : "time",
                        svante_ode_method_string(method));
        }
        case_free(&batch);
    }
}

/* y_j = cos(t + j), to which every variable is drawn. Random pairs also turn
 * about it, far faster, which takes pivots. The caller frees the text. */
static char *random_network(int n, uint64_t *seed)
{
    const int64_t links = n > 1 ? random_below(seed, 2 * n) : 0;
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    int ends[2 * MOST_VARIABLES][2];

    MUST(stream ? SVANTE_OK : SVANTE_ERROR_MEMORY);
    (void)fprintf(stream,
                  "par w=1e6\ne[0..%d]=y[j]-cos(t+[j])\ny[0..%d](0)=cos([j])\n",
                  n - 1, n - 1);
    for (int k = 0; k < links; k++) {
        ends[k][0] = (int)random_below(seed, n);
        ends[k][1] = (ends[k][0] + 1 + (int)random_below(seed, n - 1)) % n;
    }
    for (int j = 0; j < n; j++) {
        (void)fprintf(stream, "y%d'=-sin(t+%d)-%d*e%d", j, j,
                      1 + (int)random_below(seed, 100), j);
        for (int k = 0; k < links; k++)
            for (int end = 0; end < 2; end++)
                if (ends[k][end] == j)
                    (void)fprintf(stream, "%c%d*w*e%d", "+-"[end], k + 1,
                                  ends[k][1 - end]);
        (void)fputc('\n', stream);
    }
    MUST(fclose(stream) == 0 ? SVANTE_OK : SVANTE_ERROR_MEMORY);
    return text;
}

/* A wrong matrix would still give the right result, but in very many steps. */
static void random_networks(svante_context *context)
{
    uint64_t seed = 11;

    for (int turn = 0; turn < (runs_on_gpu(context) ? 4 : 60); turn++) {
        const int n = 1 + (int)random_below(&seed, 40);
        char *text = random_network(n, &seed);
        struct ode_case batch = case_of_text(context, text, 2),
                        alone = case_of_text(context, text, 1);
        double error = 0.0;

        batch.parameter[0] = 1e-3;
        MUST(svante_ode_set_tolerances(batch.ode, 1e-5, 1e-5));
        MUST(svante_ode_set_tolerances(alone.ode, 1e-5, 1e-5));
        case_run(&batch, turn % 2 ? SVANTE_ODE_RADAU : SVANTE_ODE_ROSENBROCK,
                 1.0);
        alone.parameter[0] = 1e-3;
        case_run(&alone, turn % 2 ? SVANTE_ODE_RADAU : SVANTE_ODE_ROSENBROCK,
                 1.0);
        for (int k = 0; k < 2 * n; k++)
            error += square(batch.state[k] - cos(1.0 + k % n)) / (2 * n);
        tap_ok(
            sqrt(error) < 1e-4 && batch.accepted[1] + batch.rejected[1] < 60 &&
                case_same(&batch, 0, &alone, 0, 1),
            "%d variables: error %.1e in %d steps, and no mark on a neighbour",
            n, sqrt(error), (int)batch.accepted[1]);
        free(text);
        case_free(&batch);
        case_free(&alone);
    }
}

int main(void)
{
    ON_BOTH(known_results);
    ON_CPU(vector_levels);
    ON_GPU(gpu_lanes);
    ON_BOTH(observed_order);
    ON_BOTH(falling_error);
    ON_BOTH(integrals);
    ON_BOTH(random_networks);
    return tap_done();
}
