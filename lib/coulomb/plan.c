#include "coulomb/plan.h"

#include "core/number.h"
#include "coulomb/mmm1d_tables.h"

const struct method *const methods[] = {&direct_method, &mmm1d_method, NULL};

const char *const precision_keys[] = {"auto", "mixed", "double"};

const struct parameter_info parameter_infos[PLAN_VALUES] = {
    [SVANTE_MMM1D_SWITCH_RADIUS] = {"switch_radius", "switch radius",
                                    SVANTE_COULOMB_MMM1D, 1, 0},
    [SVANTE_MMM1D_BESSEL_CUTOFF] = {"bessel_cutoff", "Bessel cutoff",
                                    SVANTE_COULOMB_MMM1D, 0, MAX_BESSEL_CUTOFF},
    [SVANTE_MMM1D_PAIR_ERROR] = {"pair_error", "pair error",
                                 SVANTE_COULOMB_MMM1D, -2, 0},
    [MMM1D_FIT_ERROR] = {"fit_error", "fit error", SVANTE_COULOMB_MMM1D, -2, 0},
    [MMM1D_NEAR_ERROR] = {"near_error", "near error", SVANTE_COULOMB_MMM1D, -2,
                          0}};

svante_coulomb_plan blank_plan(const struct method *method,
                               svante_precision precision)
{
    return (svante_coulomb_plan){.method = method,
                                 .precision = precision,
                                 .stretch = 1.0,
                                 .calibration = 1.0,
                                 .figure = {NAN, NAN, NAN}};
}

double plan_value(const svante_coulomb_plan *plan, int index)
{
    return plan->value[index] *
           pow(plan->stretch, parameter_infos[index].length_power);
}

svante_status check_parameter(int index, double value, struct message *message)
{
    const struct parameter_info *info = &parameter_infos[index];

    if (info->most &&
        !(value >= 0 && value <= info->most && value == floor(value)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the %s, %s, is not a whole number from 0 to %d",
                    info->name, format_real(value).text, info->most);
    if (!info->most && !(value > 0.0 && isfinite(value)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the %s, %s, is not a positive number", info->name,
                    format_real(value).text);
    return SVANTE_OK;
}

svante_status svante_coulomb_plan_get_method(const svante_coulomb_plan *plan,
                                             svante_coulomb_method *method)
{
    if (!plan || !plan->method || !method)
        return SVANTE_ERROR_ARGUMENT;
    *method = plan->method->id;
    return SVANTE_OK;
}

svante_status svante_coulomb_plan_get_precision(const svante_coulomb_plan *plan,
                                                svante_precision *precision)
{
    if (!plan || !precision)
        return SVANTE_ERROR_ARGUMENT;
    *precision = plan->precision;
    return SVANTE_OK;
}

svante_status
svante_coulomb_plan_get_parameter(const svante_coulomb_plan *plan,
                                  svante_coulomb_parameter parameter,
                                  double *value)
{
    if (!plan || !plan->method || !value ||
        (unsigned)parameter >= PUBLIC_PARAMETERS ||
        parameter_infos[parameter].method != plan->method->id)
        return SVANTE_ERROR_ARGUMENT;
    *value = plan_value(plan, (int)parameter);
    return SVANTE_OK;
}

svante_status svante_coulomb_plan_get_figure(const svante_coulomb_plan *plan,
                                             svante_plan_figure figure,
                                             double *value)
{
    if (!plan || !value || (unsigned)figure > SVANTE_PLAN_SECONDS)
        return SVANTE_ERROR_ARGUMENT;
    *value = plan->figure[figure];
    return SVANTE_OK;
}
