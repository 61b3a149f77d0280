#include "common/solver_flags.h"

#include "math/median.h"

#include <stdlib.h>

static const char *const method_words[] = {"auto", "direct", "mmm1d", "ewald",
                                           "p3m"};
static const char *const precision_words[] = {"auto", "mixed", "double"};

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

svante_status compute_with(svante_coulomb *solver, int index, unsigned outputs)
{
    crew_announce((struct step){
        .kind = STEP_COMPUTE, .index = index, .outputs = outputs});
    return svante_coulomb_compute(solver, outputs);
}

svante_status time_forces(struct tool *tool, const struct charges *charges,
                          svante_coulomb *solver, int index, int64_t repeat,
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

        status = compute_with(solver, index, SVANTE_OUTPUT_FORCE);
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

void print_named_plan(FILE *stream, const char *label,
                      const struct plan_summary *plan,
                      const struct units *units)
{
    print_row(stream, label, "%s, %s precision", plan->method, plan->precision);
    print_parameters(stream, &plan->parameters, units->length);
}

void print_plan(FILE *stream, const struct plan_summary *plan,
                const struct units *units)
{
    print_named_plan(stream, "method", plan, units);
}
