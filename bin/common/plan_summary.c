#include "common/plan_summary.h"

static const char *const method_words[] = {"auto", "direct", "mmm1d", "ewald",
                                           "p3m"};
static const char *const precision_words[] = {"auto", "mixed", "double"};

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
