/* P3M's estimate, by default for the textbook scheme. */
#include "core/number.h"
#include "estimate/estimate.h"

static void default_to(double *value, double fallback)
{
    *value = isnan(*value) ? fallback : *value;
}

static svante_status complete(struct tool *tool, struct parameters *given)
{
    static const int needed[] = {SVANTE_P3M_MESH_A, SVANTE_P3M_ORDER,
                                 SVANTE_COULOMB_CUTOFF, SVANTE_COULOMB_ALPHA};
    double *value = given->value;
    const bool polynomial =
        value[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_POLYNOMIAL;

    if (!isnan(value[SVANTE_EWALD_WAVE_CUTOFF]))
        return FAIL_USAGE(tool, "P3M has no --k-cut");
    for (int n = 0; n < COUNT_OF(needed) - polynomial; n++)
        if (isnan(value[needed[n]]))
            return FAIL_USAGE(tool, "give --%s", parameter_flag(needed[n]));
    if (polynomial && !isnan(value[SVANTE_COULOMB_ALPHA])) {
        tool_warn(tool, "--alpha has no effect on the polynomial splitting");
        value[SVANTE_COULOMB_ALPHA] = NAN;
    }
    default_to(&value[SVANTE_P3M_SPLITTING], SVANTE_SPLITTING_GAUSSIAN);
    default_to(&value[SVANTE_P3M_WINDOW],
               polynomial ? SVANTE_WINDOW_KAISER : SVANTE_WINDOW_BSPLINE);
    return SVANTE_OK;
}

static svante_status estimate(struct tool *tool,
                              const struct subject_system *system,
                              struct point *point)
{
    double *value = point->parameters.value, *error = point->error;
    int64_t whole[4]; /* the mesh, then the order */

    if (system->count < 0 || isnan(system->sum_q2))
        return FAIL_USAGE(tool, "give --n and --sum-q2");
    for (int n = 0; n < COUNT_OF(whole); n++) {
        const double given = value[SVANTE_P3M_MESH_A + n];

        if (!(fabs(given) <= INT32_MAX && given == floor(given)))
            return FAIL_USAGE(tool, "--%s: %s is not a whole number",
                              parameter_flag(SVANTE_P3M_MESH_A + n),
                              format_real(given).text);
        whole[n] = (int64_t)given;
    }
    default_to(&value[SVANTE_P3M_DIFFERENTIATION],
               value[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_POLYNOMIAL &&
                       whole[3] > 1
                   ? SVANTE_DIFFERENTIATION_ANALYTIC
                   : SVANTE_DIFFERENTIATION_IK);
    CALL(tool, svante_p3m_estimate(
                   tool->context, system->cell, system->count, system->sum_q2,
                   whole, whole[3], value[SVANTE_COULOMB_ALPHA],
                   value[SVANTE_COULOMB_CUTOFF],
                   (svante_splitting)value[SVANTE_P3M_SPLITTING],
                   (svante_window)value[SVANTE_P3M_WINDOW],
                   (svante_differentiation)value[SVANTE_P3M_DIFFERENTIATION],
                   &error[REAL_ERROR], &error[KSPACE_ERROR]));
    error[REAL_ERROR] *= fabs(system->prefactor);
    error[KSPACE_ERROR] *= fabs(system->prefactor);
    error[TOTAL_ERROR] = hypot(error[REAL_ERROR], error[KSPACE_ERROR]);
    return SVANTE_OK;
}

const struct estimator p3m_estimator = {
    .key = "p3m",
    .name = "P3M",
    .method = SVANTE_COULOMB_P3M,
    .first_parameter = SVANTE_COULOMB_CUTOFF,
    .last_parameter = SVANTE_P3M_DIFFERENTIATION,
    .periodic = SVANTE_PERIODIC_ALL,
    .periodic_need = "three periodic axes",
    .periodic_hint = "xyz",
    .complete = complete,
    .estimate = estimate,
    .measure = svante_p3m_measure_error};
