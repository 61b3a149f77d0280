#include "common/solver_flags.h"

#include "math/median.h"

#include <stdlib.h>
#include <string.h>

/* No plan comes near this size. */
#define MAX_PLAN_BYTES ((size_t)1 << 20)

static const char *const method_words[] = {"auto", "direct", "mmm1d", "ewald",
                                           "p3m"};
static const char *const precision_words[] = {"auto", "mixed", "double"};

const struct flag solver_flags[] = {
    {"--accuracy", FLAG_POSITIVE, offsetof(struct solver_options, accuracy),
     "X", "the relative rms force error (1e-5)"},
    {"--abs-accuracy", FLAG_POSITIVE,
     offsetof(struct solver_options, abs_accuracy), "X",
     "the rms force error in the input's units"},
    {"--method", FLAG_CHOICE, offsetof(struct solver_options, method),
     "auto|direct|mmm1d|ewald|p3m", "the method (auto)"},
    {"--precision", FLAG_CHOICE, offsetof(struct solver_options, precision),
     "auto|mixed|double", "the arithmetic (auto)"},
    {"--plan", FLAG_TEXT, offsetof(struct solver_options, plan), "FILE",
     "use a saved plan in place of tuning"},
    {0}};

const struct flag repeat_flags[] = {
    {"--repeat", FLAG_COUNT, offsetof(struct solver_options, repeat), "N",
     "time N more evaluations of the forces"},
    {0}};

static svante_status load_plan(struct tool *tool, const char *path,
                               svante_coulomb *solver)
{
    struct text_reader reader;
    struct growing text = {0};
    svante_status status = text_open_path(&reader, path, &tool->message);

    if (status == SVANTE_OK)
        status = text_read_rest(&reader, MAX_PLAN_BYTES, "a plan", &text);
    if (status == SVANTE_OK)
        status = tool_check(
            tool, svante_coulomb_load_plan(solver, text.data, reader.name));
    text_close(&reader);
    free(text.data);
    return status;
}

static svante_status configure(const struct solver_options *options,
                               double prefactor, svante_coulomb *solver)
{
    TRY(svante_coulomb_set_prefactor(solver, prefactor));
    TRY(svante_coulomb_set_method(solver,
                                  (svante_coulomb_method)options->method));
    TRY(svante_coulomb_set_precision(solver,
                                     (svante_precision)options->precision));
    if (options->accuracy > 0.0 || options->abs_accuracy > 0.0)
        TRY(svante_coulomb_set_accuracy(solver, options->accuracy,
                                        options->abs_accuracy));
    for (int i = 0; i < PLAN_PARAMETERS; i++)
        if (!isnan(options->fixed.value[i]))
            TRY(svante_coulomb_fix_parameter(
                solver, (svante_coulomb_parameter)i, options->fixed.value[i]));
    return SVANTE_OK;
}

svante_status configure_solver(struct tool *tool,
                               const struct solver_options *options,
                               double prefactor, svante_coulomb *solver)
{
    const svante_status status = configure(options, prefactor, solver);

    /* An accuracy that no input could have is bad usage. */
    if (status != SVANTE_OK)
        tool->exit_status = EXIT_USAGE;
    CALL(tool, status);
    return options->plan ? load_plan(tool, options->plan, solver) : SVANTE_OK;
}

svante_status start_solver(struct tool *tool,
                           const struct solver_options *options,
                           struct charges *charges, svante_coulomb **solver)
{
    if (!charges->particles) {
        TRY(tool_open_device(tool));
        TRY(charges_store(tool, charges));
    }
    CALL(tool, svante_coulomb_create(charges->particles, solver));
    TRY(charges_scale_pairs(tool, charges, *solver));
    return configure_solver(tool, options, charges->units.prefactor, *solver);
}

svante_status time_forces(struct tool *tool, const struct charges *charges,
                          svante_coulomb *solver, int64_t repeat,
                          double *seconds)
{
    if (repeat == 0)
        return SVANTE_OK;

    double *times = malloc((size_t)repeat * sizeof *times);
    svante_status status = SVANTE_OK;

    if (!times)
        return FAIL_HOST_MEMORY(&tool->message, (size_t)repeat * sizeof *times);
    /* A compute keeps nothing from the last one's positions. */
    for (int64_t i = 0; i < repeat && status == SVANTE_OK; i++) {
        const double start = wall_seconds();

        status = svante_coulomb_compute(solver, SVANTE_OUTPUT_FORCE);
        if (status == SVANTE_OK)
            status = svante_context_wait(tool->context);
        times[i] = wall_seconds() - start;
    }
    if (status == SVANTE_OK)
        *seconds = median(times, (size_t)repeat);
    free(times);
    return charges_check(tool, charges, NULL, status);
}

struct plan_summary summarise_plan(const svante_coulomb_plan *plan)
{
    struct plan_summary summary = {.parameters = no_parameters()};
    svante_coulomb_method method = SVANTE_COULOMB_AUTO;
    svante_precision precision = SVANTE_PRECISION_AUTO;

    /* These fail only for a parameter of another method, which then stays NaN.
     */
    (void)svante_coulomb_plan_get_method(plan, &method);
    (void)svante_coulomb_plan_get_precision(plan, &precision);
    for (int i = 0; i < PLAN_PARAMETERS; i++)
        (void)svante_coulomb_plan_get_parameter(
            plan, (svante_coulomb_parameter)i, &summary.parameters.value[i]);
    (void)svante_coulomb_plan_get_figure(plan, SVANTE_PLAN_ESTIMATED_ERROR,
                                         &summary.estimated_error);
    (void)svante_coulomb_plan_get_figure(plan, SVANTE_PLAN_MEASURED_ERROR,
                                         &summary.measured_error);
    (void)svante_coulomb_plan_get_figure(plan, SVANTE_PLAN_SECONDS,
                                         &summary.seconds);
    summary.method = method_words[method];
    summary.precision = precision_words[precision];
    return summary;
}

void json_plan(struct json *json, const struct plan_summary *plan)
{
    json_text(json, "method", plan->method);
    json_text(json, "precision", plan->precision);
    json_parameters(json, &plan->parameters);
}

void print_plan(FILE *stream, const struct plan_summary *plan,
                const struct units *units)
{
    print_row(stream, "method", "%s, %s precision", plan->method,
              plan->precision);
    print_parameters(stream, &plan->parameters, units->length);
}
