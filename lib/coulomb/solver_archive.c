/* A solver in a checkpoint. Unlike a plan's text, this keeps every bit that
 * decides its sums and when it next tunes. */
#include "coulomb/drive.h"

static svante_status check_plan(struct archive *archive,
                                const svante_coulomb_plan *plan)
{
    struct message why;

    for (int i = 0; i < PLAN_VALUES; i++)
        if (has_parameter(plan->method->kind, i)
                ? check_saved_value(i, plan->value[i], &why) != SVANTE_OK
                : plan->value[i] != 0.0)
            return archive_refuse(archive, parameter_infos[i].key);
    if (!(plan->calibration > 0.0 && plan->stretch > 0.0) ||
        (plan->method->check && plan->method->check(plan, &why)))
        return archive_refuse(archive, "plan");
    return SVANTE_OK;
}

static svante_status archive_plan(struct archive *archive,
                                  svante_coulomb_plan *plan)
{
    int kind = plan->method ? plan->method->kind : SVANTE_COULOMB_AUTO;

    ARCHIVE_WITHIN(archive, "plan", kind, 0, DIPOLAR_DIRECT);
    for (int i = 0; methods[i]; i++)
        if (methods[i]->kind == kind)
            plan->method = methods[i];
    if (!plan->method)
        return SVANTE_OK;
    ARCHIVE_WITHIN(archive, "plan_precision", plan->precision,
                   SVANTE_PRECISION_MIXED, SVANTE_PRECISION_DOUBLE);
    for (int i = 0; i < PLAN_VALUES; i++)
        ARCHIVE(archive, parameter_infos[i].key, plan->value[i]);
    ARCHIVE(archive, "period", plan->period);
    ARCHIVE(archive, "stretch", plan->stretch);
    ARCHIVE(archive, "spacing", plan->spacing);
    ARCHIVE(archive, "calibration", plan->calibration);
    ARCHIVE(archive, "sketch", plan->charges.term);
    ARCHIVE(archive, "warning", plan->warning);
    ARCHIVE(archive, "plan_figures", plan->figure);
    return check_plan(archive, plan);
}

svante_status drive_archive(struct archive *archive, svante_coulomb *solver)
{
    struct contract *contract = &solver->contract;
    struct message why;
    bool measured = solver->plan.method && !needs_measuring(solver);

    ARCHIVE(archive, "accuracy", contract->relative);
    ARCHIVE(archive, "abs_accuracy", contract->absolute);
    ARCHIVE(archive, "prefactor", contract->prefactor);
    if (check_accuracy(contract->relative, contract->absolute, &why))
        return archive_refuse(archive, "accuracy");
    ARCHIVE_WITHIN(archive, "accuracy_given", solver->accuracy_given, 0, 1);
    ARCHIVE_WITHIN(archive, "sources", solver->sources, 0, SVANTE_SOURCES_BOTH);
    ARCHIVE_WITHIN(archive, "method", solver->method, 0, SVANTE_COULOMB_P3M);
    ARCHIVE_WITHIN(archive, "precision", solver->precision, 0,
                   SVANTE_PRECISION_DOUBLE);
    ARCHIVE_WITHIN(archive, "part", solver->part, 0, SVANTE_COULOMB_LONG_RANGE);
    ARCHIVE(archive, "fixed", solver->fixed);
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (is_fixed(solver, i) && check_parameter(i, solver->fixed[i], &why))
            return archive_refuse(archive, "fixed");
    TRY(exclusions_archive(archive, "coulomb_exclusions", &solver->exclusions));
    TRY(archive_plan(archive, &solver->plan));
    ARCHIVE_WITHIN(archive, "plan_loaded", solver->plan_loaded, 0, 1);
    ARCHIVE_WITHIN(archive, "plan_measured", measured, 0, 1);
    ARCHIVE_WITHIN(archive, "tuned_count", solver->tuned_count, 0,
                   MAX_PARTICLES);
    ARCHIVE_WITHIN(archive, "extent_varies", solver->extent_varies, 0, 1);
    ARCHIVE(archive, "held_cutoff", solver->held_cutoff);
    ARCHIVE(archive, "held_alpha", solver->held_alpha);
    if (!archive->stream) {
        solver->measured_revision = measured ? solver->particles->revision : -1;
        solver->footing = footing_of(solver->particles);
    }
    return SVANTE_OK;
}
