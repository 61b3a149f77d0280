/* The solver's life, its settings and its figures. */
#include "coulomb/solver.h"

#include "core/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

svante_status svante_coulomb_create(svante_particles *particles,
                                    svante_coulomb **solver)
{
    if (!particles)
        return SVANTE_ERROR_ARGUMENT;
    if (!solver)
        return FAIL_NULL(&particles->context->message, solver);

    svante_coulomb *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(&particles->context->message, sizeof *made);
    made->references = 1;
    made->particles = particles;
    made->context = particles->context;
    made->contract =
        (struct contract){.relative = DEFAULT_ACCURACY, .prefactor = 1.0};
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        made->fixed[i] = NAN;
    store_retain(particles);
    *solver = made;
    return SVANTE_OK;
}

void svante_coulomb_destroy(svante_coulomb *solver)
{
    if (!solver || --solver->references > 0)
        return;
    if (solver->delegate)
        solver->delegate->release(solver);
    for (int i = 0; methods[i]; i++)
        methods[i]->release(solver);
    batch_release(solver);
    exclusions_release(&solver->context->backend, &solver->exclusions);
    svante_particles_destroy(solver->particles);
    free(solver);
}

svante_status svante_coulomb_set_prefactor(svante_coulomb *solver,
                                           double prefactor)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!isfinite(prefactor))
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "the prefactor is NaN or infinite");
    solver->footing.settings_changed |= solver->contract.absolute > 0.0 &&
                                        prefactor != solver->contract.prefactor;
    solver->contract.prefactor = prefactor;
    return SVANTE_OK;
}

svante_status check_accuracy(double relative, double absolute,
                             struct message *message)
{
    if (!(relative >= 0.0 && relative < 1.0))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the accuracy, %s, is a relative error and must lie "
                    "between 0 and 1",
                    format_real(relative).text);
    if (!(absolute >= 0.0 && isfinite(absolute)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the absolute accuracy, %s, is not a positive number",
                    format_real(absolute).text);
    if (relative == 0.0 && absolute == 0.0)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the accuracy is 0; give a relative or an absolute bound");
    if (relative > 0.0 && relative < BEST_ACCURACY)
        return FAIL(message, SVANTE_ERROR_ACCURACY,
                    "the accuracy %s is out of reach: the best is %s",
                    format_real(relative).text,
                    format_real(BEST_ACCURACY).text);
    return SVANTE_OK;
}

/* A tuned plan answers the old question, and might now be needlessly slow. A
 * loaded one stays for as long as it meets the settings. */
static void settings_changed(svante_coulomb *solver, bool changed)
{
    solver->footing.settings_changed |= changed;
    if (changed)
        solver->charge_habit = CHARGES_STEADY;
    if (changed && !solver->plan_loaded)
        solver->plan.method = NULL;
}

svante_status svante_coulomb_set_accuracy(svante_coulomb *solver,
                                          double relative, double absolute)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    TRY(check_accuracy(relative, absolute, &solver->context->message));
    settings_changed(solver, relative != solver->contract.relative ||
                                 absolute != solver->contract.absolute);
    solver->contract.relative = relative;
    solver->contract.absolute = absolute;
    solver->accuracy_given = true;
    return SVANTE_OK;
}

svante_status svante_coulomb_set_sources(svante_coulomb *solver,
                                         svante_sources sources)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)sources > SVANTE_SOURCES_BOTH)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown sources %d", (int)sources);
    settings_changed(solver, sources != solver->sources);
    solver->sources = sources;
    return SVANTE_OK;
}

svante_status svante_coulomb_set_method(svante_coulomb *solver,
                                        svante_coulomb_method method)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (method != SVANTE_COULOMB_AUTO && !method_named(method))
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown method %d", (int)method);
    settings_changed(solver, method != solver->method);
    solver->method = method;
    return SVANTE_OK;
}

svante_status svante_coulomb_set_precision(svante_coulomb *solver,
                                           svante_precision precision)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)precision > SVANTE_PRECISION_DOUBLE)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown precision %d", (int)precision);
    settings_changed(solver, precision != solver->precision);
    solver->precision = precision;
    return SVANTE_OK;
}

static void hold_splitting(svante_coulomb *solver)
{
    const svante_coulomb_plan *plan = &solver->plan;
    const bool holds =
        solver->part == SVANTE_COULOMB_LONG_RANGE && plan->method;

    solver->held_cutoff = holds ? plan_value(plan, SVANTE_COULOMB_CUTOFF) : 0.0;
    solver->held_alpha = holds ? plan_value(plan, SVANTE_COULOMB_ALPHA) : 0.0;
}

void solver_adopt_plan(svante_coulomb *solver, const svante_coulomb_plan *plan)
{
    (void)plan->method->was_outgrown(solver);
    solver->plan = *plan;
    solver->plan_missed = false;
    solver->footing = footing_of(solver->particles);
    hold_splitting(solver);
}

svante_status svante_coulomb_set_part(svante_coulomb *solver,
                                      svante_coulomb_part part)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)part > SVANTE_COULOMB_LONG_RANGE)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown part %d", (int)part);
    if (part != solver->part) {
        solver->part = part;
        solver->footing.settings_changed = true;
        hold_splitting(solver);
    }
    return SVANTE_OK;
}

svante_status svante_coulomb_set_exclusions(svante_coulomb *solver,
                                            int64_t count, const int64_t *ids,
                                            const double *scales)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    solver_note_exclusions(solver);
    return exclusions_set(&solver->exclusions, count, ids, scales,
                          &solver->context->message);
}

static svante_status check_known(svante_coulomb *solver,
                                 svante_coulomb_parameter parameter)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)parameter >= PUBLIC_PARAMETERS)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown parameter %d", (int)parameter);
    return SVANTE_OK;
}

svante_status svante_coulomb_fix_parameter(svante_coulomb *solver,
                                           svante_coulomb_parameter parameter,
                                           double value)
{
    TRY(check_known(solver, parameter));
    TRY(check_parameter((int)parameter, value, &solver->context->message));
    settings_changed(solver, value != solver->fixed[parameter]);
    /* Setting one half of the splitting is a request to choose the other anew.
     */
    if (value != solver->fixed[parameter] &&
        ((parameter == SVANTE_COULOMB_CUTOFF && value != solver->held_cutoff) ||
         (parameter == SVANTE_COULOMB_ALPHA && value != solver->held_alpha)))
        solver->held_alpha = 0.0;
    solver->fixed[parameter] = value;
    return SVANTE_OK;
}

svante_status svante_coulomb_free_parameter(svante_coulomb *solver,
                                            svante_coulomb_parameter parameter)
{
    TRY(check_known(solver, parameter));
    settings_changed(solver, is_fixed(solver, (int)parameter));
    solver->fixed[parameter] = NAN;
    return SVANTE_OK;
}

double solver_period(const svante_coulomb *solver)
{
    const double *vector = cell_periodic_vector(&solver->particles->cell);

    return vector ? vector_length(vector) : 0.0;
}

svante_status solver_catch_up(svante_coulomb *solver)
{
    TRY(backend_wait(&solver->context->backend));
    if (solver->enqueued_by)
        solver->enqueued_by->fetch_report(solver, &solver->report);
    solver->enqueued_by = NULL;
    return SVANTE_OK;
}

static svante_status require_report(svante_coulomb *solver,
                                    svante_property property)
{
    struct message *message = &solver->context->message;

    if (!solver->has_report)
        return FAIL(message, SVANTE_ERROR_STATE,
                    "nothing has been computed yet");
    if (property != SVANTE_FORCE &&
        !(solver->outputs & property_infos[property].output))
        return FAIL(message, SVANTE_ERROR_STATE,
                    "the last compute did not ask for the %s",
                    property_infos[property].subject.name);
    TRY(solver_catch_up(solver));
    if (solver->report.accepted)
        return SVANTE_OK;

    const struct fault fault = refusal(&solver->report);

    return fault_report(&fault, message);
}

svante_status svante_coulomb_get_energy(svante_coulomb *solver, double *energy)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!energy)
        return FAIL_NULL(&solver->context->message, energy);
    TRY(require_report(solver, SVANTE_ENERGY));
    *energy = solver->report.energy;
    return SVANTE_OK;
}

svante_status svante_coulomb_get_virial(svante_coulomb *solver, double *virial)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!virial)
        return FAIL_NULL(&solver->context->message, virial);
    TRY(require_report(solver, SVANTE_VIRIAL));
    memcpy(virial, solver->report.virial, sizeof solver->report.virial);
    return SVANTE_OK;
}

svante_status svante_coulomb_get_figure(svante_coulomb *solver,
                                        svante_coulomb_figure figure,
                                        double *value)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!value)
        return FAIL_NULL(&solver->context->message, value);
    if ((unsigned)figure > SVANTE_COULOMB_TUNE_SECONDS)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown figure %d", (int)figure);
    if (figure <= SVANTE_COULOMB_ESTIMATED_ERROR)
        TRY(require_report(solver, SVANTE_FORCE));

    const double figures[] = {
        [SVANTE_COULOMB_RMS_FORCE] = solver->report.rms_force,
        [SVANTE_COULOMB_FORCE_SCALE] = solver->report.force_scale,
        [SVANTE_COULOMB_ESTIMATED_ERROR] = solver->report.force_error,
        [SVANTE_COULOMB_TUNINGS] = (double)solver->tunings,
        [SVANTE_COULOMB_TUNE_SECONDS] = solver->tune_seconds};

    *value = figures[figure];
    return SVANTE_OK;
}

svante_status svante_coulomb_get_plan(svante_coulomb *solver,
                                      const svante_coulomb_plan **plan)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!plan)
        return FAIL_NULL(&solver->context->message, plan);
    if (!solver->plan.method)
        return FAIL(&solver->context->message, SVANTE_ERROR_STATE,
                    "there is no plan; tune, compute or load one first");
    *plan = &solver->plan;
    return SVANTE_OK;
}

svante_status svante_coulomb_count_candidates(svante_coulomb *solver,
                                              int64_t *count)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!count)
        return FAIL_NULL(&solver->context->message, count);
    *count = solver->candidates.count;
    return SVANTE_OK;
}

svante_status svante_coulomb_get_candidate(svante_coulomb *solver,
                                           int64_t index,
                                           const svante_coulomb_plan **plan)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!plan)
        return FAIL_NULL(&solver->context->message, plan);
    if (index < 0 || index >= solver->candidates.count)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "there is no candidate %" PRId64 " among the %d", index,
                    solver->candidates.count);
    *plan = &solver->candidates.plan[index];
    return SVANTE_OK;
}
