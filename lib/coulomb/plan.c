#include "coulomb/plan.h"

#include "core/number.h"
#include "coulomb/mmm1d_tables.h"
#include "coulomb/splitting.h"
#include "mesh/mesh.h"
#include "particles/cell.h"

const struct method *const methods[] = {&direct_method,         &mmm1d_method,
                                        &ewald_method,          &p3m_method,
                                        &dipolar_direct_method, NULL};

const struct method *method_named(svante_coulomb_method id)
{
    const struct method *const *method = methods;

    while (*method && (*method)->id != id)
        method++;
    return *method;
}

const char *const precision_keys[] = {"auto", "mixed", "double"};

enum {
    MMM1D = 1 << SVANTE_COULOMB_MMM1D,
    EWALD = 1 << SVANTE_COULOMB_EWALD,
    P3M = 1 << SVANTE_COULOMB_P3M,
    REPLICATED = 1 << DIPOLAR_DIRECT,
    WAVES = EWALD | P3M,
    BULK = WAVES | REPLICATED
};

#define HULL_MIDDLE "hull's middle", BULK, .optional = true, .any_sign = true
#define OPEN_LENGTH "open axis's length", BULK, .optional = true

const struct parameter_info parameter_infos[PLAN_VALUES] = {
    [SVANTE_MMM1D_SWITCH_RADIUS] = {"switch_radius", "switch radius", MMM1D,
                                    .length_power = 1},
    [SVANTE_MMM1D_BESSEL_CUTOFF] = {"bessel_cutoff", "Bessel cutoff", MMM1D,
                                    .most = MAX_BESSEL_CUTOFF},
    [SVANTE_MMM1D_PAIR_ERROR] = {"pair_error", "pair error", MMM1D,
                                 .length_power = -2},
    [SVANTE_COULOMB_CUTOFF] = {"r_cut", "cutoff", WAVES, .length_power = 1},
    [SVANTE_COULOMB_ALPHA] = {"alpha", "splitting alpha", WAVES,
                              .length_power = -1, .zero_in_plan = true},
    [SVANTE_EWALD_WAVE_CUTOFF] = {"k_cut", "wave cutoff", EWALD,
                                  .length_power = -1},
    [SVANTE_P3M_MESH_A] = {"mesh_a", "mesh side", P3M, .least = 1,
                           .most = MAX_MESH_SIDE},
    [SVANTE_P3M_MESH_B] = {"mesh_b", "mesh side", P3M, .least = 1,
                           .most = MAX_MESH_SIDE},
    [SVANTE_P3M_MESH_C] = {"mesh_c", "mesh side", P3M, .least = 1,
                           .most = MAX_MESH_SIDE},
    [SVANTE_P3M_ORDER] = {"cao", "charge assignment order", P3M, .least = 1,
                          .most = MAX_ORDER},
    [SVANTE_P3M_SPLITTING] = {"splitting", "kind of splitting", P3M, .most = 1,
                              .words = {"gaussian", "polynomial"}},
    [SVANTE_P3M_WINDOW] = {"window", "kind of window", P3M, .most = 1,
                           .words = {"bspline", "kaiser"}},
    [SVANTE_P3M_DIFFERENTIATION] = {"differentiation",
                                    "kind of differentiation", P3M, .most = 1,
                                    .words = {"ik", "analytic"}},
    [SVANTE_DIRECT_REPLICAS] = {"replicas", "number of replicas", REPLICATED,
                                .most = MAX_REPLICAS},
    [MMM1D_FIT_ERROR] = {"fit_error", "fit error", MMM1D, .length_power = -2},
    [MMM1D_NEAR_ERROR] = {"near_error", "near error", MMM1D,
                          .length_power = -2},
    [P3M_BETA] = {"beta", "window's beta", P3M, .zero_in_plan = true},
    [P3M_DEGREE] = {"degree", "polynomial's degree", P3M, .most = MAX_DEGREE},
    [P3M_RATIO] = {"ratio", "design ratio", P3M, .length_power = 0},
    [BULK_COLUMN_WIDTH] = {"column_width", "column width", BULK,
                           .length_power = 1},
    [BULK_CHARGES_VARY] = {"charges", "kind of charges", BULK, .most = 1,
                           .words = {"steady", "varying"}},
    [BULK_SOURCES] = {"sources", "kind of sources", BULK, .most = 2,
                      .optional = true,
                      .words = {"charges", "dipoles", "both"}},
    [BULK_OPEN] = {"open_axes", "mask of open axes", BULK, .most = ALL_PERIODIC,
                   .optional = true},
    [BULK_MIDDLE] = {"middle_1", HULL_MIDDLE},
    [BULK_MIDDLE + 1] = {"middle_2", HULL_MIDDLE},
    [BULK_MIDDLE + 2] = {"middle_3", HULL_MIDDLE},
    [BULK_LENGTH] = {"length_1", OPEN_LENGTH},
    [BULK_LENGTH + 1] = {"length_2", OPEN_LENGTH},
    [BULK_LENGTH + 2] = {"length_3", OPEN_LENGTH},
    [BULK_STRAYS] = {"strays", "number of strays", BULK, .most = MAX_PARTICLES,
                     .optional = true},
    [BULK_CROWDING] = {"crowding", "crowding", BULK, .length_power = 0},
    [BULK_POTENTIAL_SHARE] = {"potential_share", "potentials' share", BULK,
                              .zero_in_plan = true},
    [BULK_FIELD_CALIBRATION] = {"field_calibration", "fields' calibration",
                                BULK, .optional = true},
    [BULK_FORCE_SCALE] = {"force_scale", "force scale", BULK,
                          .zero_in_plan = true}};

svante_coulomb_plan blank_plan(const struct method *method,
                               svante_precision precision)
{
    return (svante_coulomb_plan){.method = method,
                                 .precision = precision,
                                 .stretch = 1.0,
                                 .calibration = 1.0,
                                 .warning = 1.0,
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
        !(value >= info->least && value <= info->most && value == floor(value)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the %s, %s, is not a whole number from %d to %d",
                    info->name, format_real(value).text, info->least,
                    info->most);
    if (!info->most && !(value > 0.0 && isfinite(value)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the %s, %s, is not a positive number", info->name,
                    format_real(value).text);
    return SVANTE_OK;
}

svante_status check_saved_value(int index, double value,
                                struct message *message)
{
    const struct parameter_info *info = &parameter_infos[index];

    if ((value == 0.0 && (info->zero_in_plan || info->optional)) ||
        (info->any_sign && isfinite(value)))
        return SVANTE_OK;
    return check_parameter(index, value, message);
}

svante_status check_saved_plan(const svante_coulomb_plan *plan,
                               struct message *message)
{
    if (!(plan->calibration > 0.0 && isfinite(plan->calibration)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the calibration is not a positive number");
    if (!(plan->spacing >= 0.0 && isfinite(plan->spacing)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the spacing is neither 0 nor a positive number");
    return plan->method->check(plan, message);
}

svante_status check_p3m_values(const double value[PUBLIC_PARAMETERS],
                               struct message *message)
{
    if (value[SVANTE_P3M_MESH_A] * value[SVANTE_P3M_MESH_B] *
            value[SVANTE_P3M_MESH_C] >
        MAX_MESH_POINTS)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the mesh has more than %.0f points", MAX_MESH_POINTS);
    if (value[SVANTE_P3M_ORDER] == 1 &&
        value[SVANTE_P3M_DIFFERENTIATION] == SVANTE_DIFFERENTIATION_ANALYTIC)
        return FAIL(
            message, SVANTE_ERROR_ARGUMENT,
            "a window of order 1 has no slope, so it needs ik differentiation");
    if (value[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_POLYNOMIAL &&
        value[SVANTE_COULOMB_ALPHA] > 0.0)
        return FAIL(
            message, SVANTE_ERROR_ARGUMENT,
            "the polynomial splitting has no alpha; its cutoff sets its width");
    return SVANTE_OK;
}

svante_status check_dipolar_values(const double value[PUBLIC_PARAMETERS],
                                   struct message *message)
{
    if (value[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_POLYNOMIAL ||
        value[SVANTE_P3M_DIFFERENTIATION] == SVANTE_DIFFERENTIATION_IK ||
        value[SVANTE_P3M_ORDER] < LEAST_DIPOLAR_ORDER)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "dipoles on a mesh need the Gaussian splitting, an order "
                    "of %d or more, and analytic differentiation",
                    LEAST_DIPOLAR_ORDER);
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
        !has_parameter(plan->method->kind, (int)parameter) ||
        (parameter == SVANTE_COULOMB_ALPHA && plan->value[parameter] == 0.0))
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
