/* Computing: keeping a plan that holds, and adding its results to a store. */
#include "coulomb/tuning.h"

/* A plan tuned on this many times more or fewer particles is unlikely to be the
 * fastest. */
#define COUNT_TOLERANCE 4

/* A smaller change of the count or the cell cannot take a plan from before its
 * warning to beyond its limit. */
#define LEAP 0.003

#define WITH_POTENTIALS \
    (SVANTE_OUTPUT_POTENTIAL | SVANTE_OUTPUT_ENERGY | SVANTE_OUTPUT_VIRIAL)

/* Lets the plan follow the cell. Returns why it cannot serve, or NULL. */
static const char *adapt_plan(svante_coulomb *solver)
{
    svante_coulomb_plan *plan = &solver->plan;
    const int64_t count = solver->particles->count;

    if (!plan->method)
        return "there is none";
    if (!method_fits(solver, plan->method))
        return "it is for another method";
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

/* last is the report of the sum that failed, or of an earlier one. */
static svante_status replan(svante_coulomb *solver, const char *reason,
                            const struct report *last)
{
    const bool loaded = solver->plan_loaded;

    if (solver->plan.method)
        context_log(solver->context, SVANTE_LOG_INFO, "replacing the plan: %s",
                    reason);
    TRY(solver_catch_up(solver));
    TRY(retune(solver, solver->plan.method && !loaded &&
                           last->charges != solver->plan.value[BULK_CHARGES]));
    if (loaded)
        context_log(solver->context, SVANTE_LOG_WARNING,
                    "the loaded plan was replaced by tuning: %s", reason);
    return SVANTE_OK;
}

/* A plan that rests on a measurement, not on a bound, holds only for particles
 * like those measured. */
static bool needs_measuring(const svante_coulomb *solver)
{
    if (solver->plan.method->recalibrate)
        return solver->measured_revision < 0;
    return solver->plan.calibration < 1.0 &&
           solver->measured_revision != solver->particles->revision;
}

static svante_status ensure_plan(svante_coulomb *solver)
{
    const struct method *method = NULL;
    struct measurement measured;
    bool holds = false;

    TRY(solver_method(solver, &method));

    const char *obstacle = adapt_plan(solver);

    if (obstacle)
        return replan(solver, obstacle, &solver->report);
    if (!needs_measuring(solver))
        return SVANTE_OK;
    if (method->recalibrate) {
        TRY(method->recalibrate(solver, &holds));
    } else {
        TRY(measure_afresh(solver, &measured));
        holds = measured.worst_error <= measured.report.worst_error;
    }
    if (!holds)
        return replan(solver, "its measured error is too large",
                      &solver->report);
    solver->measured_revision = solver->particles->revision;
    solver->footing = footing_of(solver->particles);
    return SVANTE_OK;
}

svante_status gather_accumulators(svante_particles *store, unsigned outputs,
                                  struct accumulators *add_to)
{
    double **const slots[PROPERTIES] = {[SVANTE_FORCE] = &add_to->force,
                                        [SVANTE_POTENTIAL] = &add_to->potential,
                                        [SVANTE_FIELD] = &add_to->field,
                                        [SVANTE_ENERGY] = &add_to->energy,
                                        [SVANTE_VIRIAL] = &add_to->virial};

    for (svante_property property = 0; property < PROPERTIES; property++)
        if (slots[property] && outputs & property_infos[property].output) {
            TRY(store_require(store, property));
            *slots[property] = store->values[property].data;
        }
    return SVANTE_OK;
}

static svante_status run(svante_coulomb *solver, const struct method *method,
                         const svante_coulomb_plan *plan,
                         const struct request *request, struct report *report)
{
    backend_begin_step(&solver->context->backend, "summing", 0.0, 1.0);
    TRY(backend_progress(&solver->context->backend, 0.0));
    return method->evaluate(solver, plan, request, report);
}

/* In bulk nothing stands in for an enqueued sum that falls short, so after a
 * leap the host waits for the verdict. Charges that are set again may or may
 * not be new; the first time shows which kind of caller this is. */
static bool has_leapt(const svante_coulomb *solver)
{
    const struct footing *last = &solver->footing;
    const svante_particles *particles = solver->particles;

    return solver->plan.method->recalibrate &&
           (last->settings_changed ||
            (last->charge_revision != particles->charge_revision &&
             !last->charges_were_reset) ||
            fabs((double)(particles->count - last->count)) >
                LEAP * (double)last->count ||
            cell_change(&last->cell, &particles->cell) > LEAP);
}

static void advance_footing(svante_coulomb *solver)
{
    const struct footing last = solver->footing;

    solver->footing = footing_of(solver->particles);
    solver->footing.charges_were_reset =
        last.charges_were_reset ||
        last.charge_revision != solver->footing.charge_revision;
}

svante_status svante_coulomb_compute(svante_coulomb *solver, unsigned outputs)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;

    svante_particles *particles = solver->particles;
    struct request request = {.targets = TARGET_PARTICLES,
                              .potentials = outputs & WITH_POTENTIALS,

                              .long_range =
                                  solver->part == SVANTE_COULOMB_LONG_RANGE};
    struct report report = {0};

    TRY(store_check_outputs(particles, outputs));
    TRY(ensure_plan(solver));
    request.enqueue_only = particles->positions_from_device &&
                           particles->count > 0 && !has_leapt(solver);
    TRY(gather_accumulators(particles, outputs, &request.add_to));
    TRY(run(solver, solver->plan.method, &solver->plan, &request, &report));
    /* A fault may be mixed precision's own; tuning reports those that are not.
     */
    if (!request.enqueue_only && !report.accepted) {
        TRY(replan(solver, "it misses the accuracy on these particles",
                   &report));
        TRY(run(solver, solver->plan.method, &solver->plan, &request, &report));
        if (!report.accepted) {
            const struct fault fault = refusal(&report);

            return fault_report(&fault, &solver->context->message);
        }
    }
    advance_footing(solver);
    solver->report = report;
    solver->has_report = true;
    solver->outputs = outputs;
    solver->enqueued_by = request.enqueue_only ? solver->plan.method : NULL;
    return SVANTE_OK;
}

static svante_status check_probes(svante_coulomb *solver,
                                  const svante_particles *probes,
                                  unsigned outputs)
{
    struct message *message = &solver->context->message;

    if (!probes)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the store of probes is NULL");
    if (probes->context != solver->context || probes == solver->particles)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the probes must be another store of the solver's context");
    if (outputs & ~(unsigned)(SVANTE_OUTPUT_POTENTIAL | SVANTE_OUTPUT_FIELD))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "probes have only a potential and a field");
    if (probes->count > 0 && !probes->values[SVANTE_POSITION].data)
        return FAIL(message, SVANTE_ERROR_STATE,
                    "the probes' positions have not been set");
    return SVANTE_OK;
}

/* The plan is the quick way, if its estimate holds at the probes. An absolute
 * accuracy is a force, which gives a probe nothing to go by. In bulk, no
 * tighter sum can stand in for an enqueued one. */
static bool plan_serves_probes(svante_coulomb *solver,
                               const struct request *request)
{
    if (adapt_plan(solver) || solver->contract.absolute != 0.0)
        return false;
    if (solver->plan.method->recalibrate)
        return !request->enqueue_only && !needs_measuring(solver);
    return solver->plan.calibration >= 1.0;
}

svante_status svante_coulomb_probe(svante_coulomb *solver,
                                   svante_particles *probes, unsigned outputs)
{
    const struct method *method = NULL;
    struct report report = {0};

    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    TRY(check_probes(solver, probes, outputs));
    TRY(solver_method(solver, &method));

    struct request request = {
        .targets = TARGET_PROBES,
        .probe_count = probes->count,
        .probe_position = probes->values[SVANTE_POSITION].data,
        .potentials = outputs & SVANTE_OUTPUT_POTENTIAL,
        .enqueue_only = probes->positions_from_device ||
                        solver->particles->positions_from_device,
        .long_range = solver->part == SVANTE_COULOMB_LONG_RANGE};

    TRY(gather_accumulators(probes, outputs, &request.add_to));
    /* Only the plan has the splitting that the caller's own pairs go with. */
    if (request.long_range) {
        TRY(ensure_plan(solver));
    } else if (plan_serves_probes(solver, &request)) {
        TRY(run(solver, method, &solver->plan, &request, &report));
        if (request.enqueue_only || report.accepted)
            return SVANTE_OK;
    }
    request.unconditional = true;
    TRY(run(solver, method, request.long_range ? &solver->plan : NULL, &request,
            &report));
    return fault_report(&report.fault, &solver->context->message);
}

svante_status svante_coulomb_measure_error(svante_coulomb *solver,
                                           double *error)
{
    struct measurement measured;

    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!error)
        return FAIL_NULL(&solver->context->message, error);
    TRY(ensure_plan(solver));
    TRY(measure_afresh(solver, &measured));
    *error = measured.force_error;
    return SVANTE_OK;
}
