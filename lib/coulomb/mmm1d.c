/* MMM1D as a method: which switch radii are worth timing, and the cutoff that
 * goes with each. Lengths here are in periods unless they belong to a plan. */
#include "core/number.h"
#include "coulomb/allpairs_engine.h"
#include "coulomb/mmm1d_error.h"

#define SMALLEST_RADIUS 1e-3
#define SCOUT_RADIUS 0.7

/* Below this radius the far formula needs too many terms to be of use. */
#define SMALLEST_FAR_RADIUS 0.4

/* Radii that cover the whole wire differ only in the room that they leave. */
#define COVERING_RADII 3
#define WIDTH_MARGIN 1.03

/* No fit can do better than this, and none needs to be rougher than that. */
#define FINEST_FIT 1e-18
#define ROUGHEST_FIT 1.0

/* An audit pays for itself with this many particles, unless few pairs are near.
 */
#define FEWEST_TO_AUDIT 5000
#define WIDEST_TO_AUDIT 4.0

/* The part of the error that an audited plan leaves to what is still bounded.
 */
#define BOUNDED_SHARE 0.2

static const double ladder[] = {0.2, 0.28, 0.4, 0.55, 0.75, 1.0};

static svante_status check_radius(double radius, double period,
                                  struct message *message)
{
    TRY(check_switch_radius(radius, period, message));
    if (radius < SMALLEST_RADIUS * period)
        return FAIL(
            message, SVANTE_ERROR_ARGUMENT,
            "the switch radius, %s, is below a thousandth of the period, %s",
            format_real(radius).text, format_real(period).text);
    return SVANTE_OK;
}

static svante_status check(const svante_coulomb_plan *plan,
                           struct message *message)
{
    return check_radius(plan->value[SVANTE_MMM1D_SWITCH_RADIUS], plan->period,
                        message);
}

/* Adds a plan with this radius, in the caller's unit, unless it contradicts
 * what is fixed. NaN stands for a free parameter. */
static void propose_radius(const struct demand *demand, double radius,
                           double cutoff, double pair_error,
                           struct proposals *proposals)
{
    svante_coulomb_plan plan = demand->blank;
    const double per_area = 1 / square(plan.period);
    const double rho = radius / plan.period;
    const double fit_error =
        fmax(fmin(demand->pair_error, pair_error / per_area), FINEST_FIT);

    if (isnan(cutoff))
        cutoff = (double)bessel_cutoff_for(
            rho, isnan(pair_error) ? fit_error / 2 : pair_error / per_area,
            MAX_BESSEL_CUTOFF - 1);

    const double left_out = bessel_tail(rho, (int64_t)cutoff) * per_area;

    if (left_out > pair_error * (1 + 4 * DBL_EPSILON))
        return;
    plan.value[SVANTE_MMM1D_SWITCH_RADIUS] = radius;
    plan.value[SVANTE_MMM1D_BESSEL_CUTOFF] = cutoff;
    plan.value[SVANTE_MMM1D_PAIR_ERROR] =
        isnan(pair_error) ? fmax(left_out, DBL_MIN) : pair_error;
    plan.value[MMM1D_FIT_ERROR] = fit_error * per_area;
    plan.value[MMM1D_NEAR_ERROR] =
        fmax(fit_error, demand->audited_pair_error) * per_area;
    proposals->plan[proposals->count++] = plan;
}

/* The smallest radius that suits a fixed cutoff, or 0 if the cutoff is free. */
static double radius_for_cutoff(const svante_coulomb *solver,
                                const struct demand *demand)
{
    const double pair_error =
        solver->fixed[SVANTE_MMM1D_PAIR_ERROR] * square(demand->blank.period);

    if (!is_fixed(solver, SVANTE_MMM1D_BESSEL_CUTOFF))
        return 0.0;
    return bessel_reach((int64_t)solver->fixed[SVANTE_MMM1D_BESSEL_CUTOFF],
                        isnan(pair_error) ? demand->pair_error / 2
                                          : pair_error);
}

static int list_radii(const svante_coulomb *solver, const struct demand *demand,
                      double *radii)
{
    const double covering = WIDTH_MARGIN * demand->width / demand->blank.period;
    const double suited = fmin(radius_for_cutoff(solver, demand), 1.0);
    const double least = is_fixed(solver, SVANTE_MMM1D_PAIR_ERROR)
                             ? suited
                             : fmin(suited, covering);
    const double first_covering = fmax(covering, least);
    int count = 0, covered = 0;

    if (first_covering > ladder[0] && first_covering < 1.0) {
        radii[count++] = first_covering;
        covered++;
    }
    for (int i = 0; i < COUNT_OF(ladder) && covered < COVERING_RADII; i++) {
        if (ladder[i] < fmin(covering, SMALLEST_FAR_RADIUS) ||
            ladder[i] < least)
            continue;
        radii[count++] = ladder[i];
        covered += ladder[i] >= covering;
    }
    return count;
}

/* A caller who fixes the pair error wants it of every pair. */
static struct demand share_out(const svante_coulomb *solver,
                               struct demand demand)
{
    if (solver->particles->count < FEWEST_TO_AUDIT ||
        is_fixed(solver, SVANTE_MMM1D_PAIR_ERROR) ||
        demand.width > WIDEST_TO_AUDIT * demand.blank.period)
        demand.audited_pair_error = 0.0;
    if (demand.audited_pair_error > demand.pair_error)
        demand.pair_error *= BOUNDED_SHARE;
    return demand;
}

static svante_status propose(svante_coulomb *solver, const struct demand *asked,
                             struct proposals *proposals)
{
    const struct demand shared_out = share_out(solver, *asked),
                        *demand = &shared_out;
    struct message *message = &solver->context->message;
    const double period = demand->blank.period;
    const double cutoff = solver->fixed[SVANTE_MMM1D_BESSEL_CUTOFF];
    const double pair_error = solver->fixed[SVANTE_MMM1D_PAIR_ERROR];
    const double fixed_radius = solver->fixed[SVANTE_MMM1D_SWITCH_RADIUS];
    double radii[MAX_PROPOSALS];

    TRY(check_radius(isnan(fixed_radius) ? period : fixed_radius, period,
                     message));
    proposals->audited = demand->audited_pair_error > demand->pair_error;
    if (demand->scouting)
        propose_radius(demand, SCOUT_RADIUS * period, NAN, NAN, proposals);
    else if (!isnan(fixed_radius))
        propose_radius(demand, fixed_radius, cutoff, pair_error, proposals);
    else
        for (int i = 0, count = list_radii(solver, demand, radii); i < count;
             i++)
            propose_radius(demand, radii[i] * period, cutoff, pair_error,
                           proposals);
    if (proposals->count == 0)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the fixed pair error, %s, needs a larger switch radius or "
                    "Bessel cutoff",
                    format_real(pair_error).text);
    return SVANTE_OK;
}

static void tighten(svante_coulomb_plan *plan, const struct report *report,
                    double factor)
{
    plan->value[MMM1D_NEAR_ERROR] =
        fmax(plan->value[MMM1D_FIT_ERROR],
             factor * report->audited_pair_error / square(plan->period));
}

static svante_status evaluate(svante_coulomb *solver,
                              const svante_coulomb_plan *plan,
                              const struct request *request,
                              struct report *report)
{
    if (!plan)
        return allpairs_evaluate(solver, NULL, NULL, request, report);

    const double fit_error =
        plan->value[MMM1D_FIT_ERROR] * square(plan->period);
    const struct mmm1d_recipe recipe = {
        .switch_radius = plan->value[SVANTE_MMM1D_SWITCH_RADIUS] / plan->period,
        .error = fmin(fmax(fit_error, FINEST_FIT), ROUGHEST_FIT),
        .near_error = plan->value[MMM1D_NEAR_ERROR] * square(plan->period),
        .bessel_cutoff = (int)plan->value[SVANTE_MMM1D_BESSEL_CUTOFF],
        .wide = plan->precision == SVANTE_PRECISION_DOUBLE};

    return allpairs_evaluate(solver, plan, &recipe, request, report);
}

const struct method mmm1d_method = {.id = SVANTE_COULOMB_MMM1D,
                                    .kind = SVANTE_COULOMB_MMM1D,
                                    .key = "mmm1d",
                                    .name = "MMM1D",
                                    .periodic_axes = 1,
                                    .for_charges = true,
                                    .search = allpairs_search,
                                    .adapt = allpairs_adapt,
                                    .propose = propose,
                                    .tighten = tighten,
                                    .check = check,
                                    .evaluate = evaluate,
                                    .fetch_report = allpairs_fetch_report,
                                    .was_outgrown = allpairs_needed_stand_in,
                                    .release = allpairs_release};
