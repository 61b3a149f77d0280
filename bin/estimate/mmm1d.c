/* MMM1D's bound, from a Bessel cutoff or for one. */
#include "core/number.h"
#include "estimate/estimate.h"

static svante_status complete(struct tool *tool, struct parameters *given)
{
    if (isnan(given->value[SVANTE_MMM1D_SWITCH_RADIUS]))
        return FAIL_USAGE(tool, "give --switch-radius");
    if (isnan(given->value[SVANTE_MMM1D_BESSEL_CUTOFF]) ==
        isnan(given->value[SVANTE_MMM1D_PAIR_ERROR]))
        return FAIL_USAGE(tool, "give either --bessel-cutoff or --pair-error");
    return SVANTE_OK;
}

static svante_status estimate(struct tool *tool,
                              const struct subject_system *system,
                              struct point *point)
{
    double *value = point->parameters.value;
    const double period = wire_period(system),
                 radius = value[SVANTE_MMM1D_SWITCH_RADIUS],
                 given = value[SVANTE_MMM1D_BESSEL_CUTOFF];
    int64_t cutoff = 0;

    if (isnan(given))
        CALL(tool,
             svante_mmm1d_find_cutoff(tool->context, period, radius,
                                      value[SVANTE_MMM1D_PAIR_ERROR], &cutoff));
    else if (given >= 0 && given <= INT32_MAX && given == floor(given))
        cutoff = (int64_t)given;
    else
        return FAIL_USAGE(
            tool, "the Bessel cutoff, %s, is not a whole number from 0 to %d",
            format_real(given).text, INT32_MAX);
    value[SVANTE_MMM1D_BESSEL_CUTOFF] = (double)cutoff;
    CALL(tool, svante_mmm1d_estimate(tool->context, period, radius, cutoff,
                                     &value[SVANTE_MMM1D_PAIR_ERROR]));
    if (system->count > 0)
        point->error[TOTAL_ERROR] =
            fabs(system->prefactor) * value[SVANTE_MMM1D_PAIR_ERROR] *
            system->sum_q2 / sqrt((double)system->count);
    return SVANTE_OK;
}

static svante_status measure(svante_coulomb *solver, double *error)
{
    double scale = 0.0;

    TRY(svante_coulomb_measure_error(solver, error));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_FORCE_SCALE, &scale));
    *error *= scale;
    return SVANTE_OK;
}

const struct estimator mmm1d_estimator = {
    .key = "mmm1d",
    .name = "MMM1D",
    .method = SVANTE_COULOMB_MMM1D,
    .first_parameter = SVANTE_MMM1D_SWITCH_RADIUS,
    .last_parameter = SVANTE_MMM1D_PAIR_ERROR,
    .periodic = SVANTE_PERIODIC_C,
    .periodic_need = "exactly one periodic axis",
    .periodic_hint = "x, y or z",
    .complete = complete,
    .estimate = estimate,
    .measure = measure};
