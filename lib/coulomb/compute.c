/* Computing: running a plan, and adding its results to a store. */
#include "coulomb/measure.h"
#include "coulomb/upkeep.h"

svante_status gather_accumulators(svante_particles *store, unsigned outputs,
                                  struct accumulators *add_to)
{
    double **const slots[PROPERTIES] = {[SVANTE_FORCE] = &add_to->force,
                                        [SVANTE_TORQUE] = &add_to->torque,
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

svante_status svante_coulomb_compute(svante_coulomb *solver, unsigned outputs)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (solver->delegate)
        return solver->delegate->call(
            solver,
            &(struct solver_call){.kind = CALL_COMPUTE, .outputs = outputs});

    svante_particles *particles = solver->particles;
    struct request request = {.targets = TARGET_PARTICLES,
                              .potentials = outputs & WITH_POTENTIALS,
                              .long_range =
                                  solver->part == SVANTE_COULOMB_LONG_RANGE};
    struct report report = {0};

    TRY(store_check_outputs(particles, outputs));
    TRY(ensure_plan(solver));
    request.enqueue_only =
        caller_only_enqueues(solver) &&
        (particles->count > 1 ||
         (particles->count > 0 && particles->cell.periodic)) &&
        !has_leapt(solver, request.potentials);
    if (!solver->remote)
        TRY(gather_accumulators(particles, outputs, &request.add_to));
    TRY(run(solver, solver->plan.method, &solver->plan, &request, &report));
    /* A fault may be mixed precision's own; tuning reports those that are not.
     */
    if (!request.enqueue_only && !report.accepted) {
        TRY(mend_plan(solver, &report));
        TRY(run(solver, solver->plan.method, &solver->plan, &request, &report));
        if (!report.accepted) {
            const struct fault fault = refusal(&report);

            return fault_report(&fault, &solver->context->message);
        }
    }
    advance_footing(solver, &report);
    solver->report = report;
    solver->has_report = true;
    solver->outputs = outputs;
    solver->enqueued_by = request.enqueue_only ? solver->plan.method : NULL;
    return SVANTE_OK;
}

svante_status check_probes(svante_coulomb *solver,
                           const svante_particles *probes, unsigned outputs)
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
    return store_check_positions(probes, "probes");
}

/* The plan is the quick way, if its estimate holds at the probes. An absolute
 * accuracy is a force, which gives a probe nothing to go by. In bulk, no
 * tighter sum can stand in for an enqueued one. */
static bool plan_serves_probes(svante_coulomb *solver,
                               const struct request *request)
{
    if (adapt_plan(solver) || solver->contract.absolute != 0.0)
        return false;
    if (is_bulk(solver->plan.method))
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
    if (solver->delegate)
        return solver->delegate->call(solver,
                                      &(struct solver_call){.kind = CALL_PROBE,
                                                            .outputs = outputs,
                                                            .probes = probes});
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
        TRY(run(solver, solver->plan.method, &solver->plan, &request, &report));
        if (request.enqueue_only || report.accepted)
            return SVANTE_OK;
    }
    request.unconditional = true;
    method = request.long_range ? solver->plan.method
                                : exact_method(solver, probes->count, false);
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
    if (solver->delegate)
        return solver->delegate->call(
            solver,
            &(struct solver_call){.kind = CALL_MEASURE_ERROR, .error = error});
    if (!error)
        return FAIL_NULL(&solver->context->message, error);
    TRY(ensure_plan(solver));
    TRY(measure_afresh(solver, &measured));
    if (measured.report.fault.kind == FAULT_OUTGROWN) {
        TRY(mend_plan(solver, &measured.report));
        TRY(measure_afresh(solver, &measured));
    }
    *error = measured.force_error;
    return SVANTE_OK;
}
