#include "coulomb/upkeep.h"

#include "coulomb/tuning.h"

/* A plan tuned on this many times more or fewer particles is unlikely to be the
 * fastest. */
#define COUNT_TOLERANCE 4

/* A smaller change of the count or the cell cannot take a plan from before its
 * warning to beyond its limit. */
#define LEAP 0.003

const char *adapt_plan(svante_coulomb *solver)
{
    svante_coulomb_plan *plan = &solver->plan;
    const int64_t count = solver->particles->count;

    if (!plan->method)
        return "there is none";
    if (!method_fits(solver, plan->method))
        return "it is for another method";
    if (plan_sources(plan) != solver_sources(solver))
        return "it is for other sources";
    if (solver->precision != SVANTE_PRECISION_AUTO &&
        solver->precision != plan->precision)
        return "it is for another precision";

    const char *obstacle = plan->method->adapt(solver, plan);

    if (obstacle)
        return obstacle;
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (is_fixed(solver, i) && plan_value(plan, i) != solver->fixed[i])
            return "it differs from a fixed parameter";
    solver->plan_missed |= plan->method->was_outgrown(solver);
    if (solver->plan_missed)
        return "an enqueued compute has outgrown it";
    if (!solver->plan_loaded &&
        (count > COUNT_TOLERANCE * solver->tuned_count ||
         (count > 0 && COUNT_TOLERANCE * count < solver->tuned_count)))
        return "it was tuned on a very different number of particles";
    return NULL;
}

static bool has_room(const svante_coulomb_plan *plan)
{
    return plan->value[BULK_CHARGES_VARY] != 0.0;
}

static svante_status replan(svante_coulomb *solver, const char *reason)
{
    const bool loaded = solver->plan_loaded,
               roomy = solver->charge_habit == CHARGES_VARY;

    if (solver->plan.method)
        context_log(solver->context, SVANTE_LOG_INFO, "replacing the plan: %s",
                    reason);
    /* An enqueued sum's fault must not pass for a lack of room. */
    TRY(solver_catch_up(solver));

    svante_status status = retune(solver, roomy);

    if (status == SVANTE_ERROR_ACCURACY && roomy) {
        solver->charge_habit = CHARGES_VARY_WITHOUT_ROOM;
        status = retune(solver, false);
    }
    if (status == SVANTE_OK && loaded)
        context_log(solver->context, SVANTE_LOG_WARNING,
                    "the loaded plan was replaced by tuning: %s", reason);
    return status;
}

/* A plan that rests on a measurement, not on a bound, holds only for particles
 * like those measured. */
bool needs_measuring(const svante_coulomb *solver)
{
    if (is_bulk(solver->plan.method))
        return solver->measured_revision < 0;
    return solver->plan.calibration < 1.0 &&
           solver->measured_revision != solver->particles->revision;
}

static svante_status remeasure(svante_coulomb *solver)
{
    struct measurement measured;
    bool holds = false;

    if (is_bulk(solver->plan.method)) {
        TRY(solver->plan.method->recalibrate(solver, &holds));
    } else {
        TRY(measure_afresh(solver, &measured));
        holds = measured.worst_error <= measured.report.worst_error;
    }
    if (!holds)
        return replan(solver, "it no longer holds when measured");
    solver->measured_revision = solver->particles->revision;
    solver->footing = footing_of(solver->particles);
    return SVANTE_OK;
}

svante_status ensure_plan(svante_coulomb *solver)
{
    const struct method *method = NULL;

    TRY(solver_method(solver, &method));

    const char *obstacle = adapt_plan(solver);

    if (obstacle)
        return replan(solver, obstacle);
    return needs_measuring(solver) ? remeasure(solver) : SVANTE_OK;
}

/* New charges and a new hull are measured. If the first keep coming, a tighter
 * plan is cheaper. */
svante_status mend_plan(svante_coulomb *solver, const struct report *refused)
{
    if (refused->left_hull)
        return remeasure(solver);
    if (refused->charge_change == 0.0 || refused->fault.kind != FAULT_NONE)
        return replan(solver, "it misses the accuracy on these particles");
    if (solver->charge_habit < CHARGES_VARY)
        solver->charge_habit = solver->charge_habit == CHARGES_STEADY
                                   ? CHARGES_CHANGED_ONCE
                                   : CHARGES_VARY;
    if (solver->charge_habit == CHARGES_VARY && !solver->plan_loaded)
        return replan(solver, "it misses the accuracy as the charges vary");
    return remeasure(solver);
}

/* In bulk nothing stands in for an enqueued sum that falls short. Charges that
 * are set again may or may not be new; the first time shows which kind of
 * caller this is. Sums of forces alone give no warning for the potentials,
 * whose scale follows the particles along open axes. */
bool has_leapt(const svante_coulomb *solver, bool potentials)
{
    const struct footing *last = &solver->footing;
    const svante_particles *particles = solver->particles;

    return is_bulk(solver->plan.method) &&
           (last->settings_changed ||
            (potentials && !(solver->outputs & WITH_POTENTIALS) &&
             particles->cell.periodic != ALL_PERIODIC) ||
            (last->charge_revision != particles->charge_revision &&
             !last->charges_repeat && !has_room(&solver->plan)) ||
            fabs((double)(particles->count - last->count)) >
                LEAP * (double)last->count ||
            cell_change(&last->cell, &particles->cell) > LEAP);
}

void advance_footing(svante_coulomb *solver, const struct report *report)
{
    const struct footing last = solver->footing;
    const bool changed = report->charge_change > 0.0;

    solver->footing = footing_of(solver->particles);
    solver->footing.charges_repeat =
        !changed && (last.charges_repeat ||
                     last.charge_revision != solver->footing.charge_revision);
    /* With room for any charges, such a caller need not be kept waiting. */
    if (changed && solver->particles->positions_from_device &&
        !has_room(&solver->plan) && !solver->plan_loaded &&
        solver->charge_habit != CHARGES_VARY_WITHOUT_ROOM) {
        solver->charge_habit = CHARGES_VARY;
        solver->plan_missed = true;
    }
}
