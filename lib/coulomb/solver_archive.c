/* A solver in a checkpoint. Unlike a plan's text, this keeps every bit that
 * decides its sums and when it next tunes. */
#include "core/archive.h"
#include "coulomb/drive.h"

#include <string.h>

/* Values by their keys, in any order, but for those that are unset. So the
 * records stay as they are when a parameter is added or moved. */
static svante_status archive_values(struct archive *archive, const char *prefix,
                                    double *values, int count, double unset)
{
    for (int i = 0; i < count; i++) {
        char key[24];

        (void)snprintf(key, sizeof key, "%s_%s", prefix,
                       parameter_infos[i].key);
        if (!archive_has(archive, key,
                         !same_bytes(values + i, &unset, sizeof unset)))
            continue;
        ARCHIVE(archive, key, values[i]);
        if (archive_is_reading(archive))
            i = -1;
    }
    return SVANTE_OK;
}

static svante_status archive_method(struct archive *archive,
                                    svante_coulomb_plan *plan)
{
    const void *key = plan->method ? plan->method->key : "";
    size_t bytes = strlen(key);

    TRY(archive_view(archive, "plan", &key, &bytes));
    for (int i = 0; methods[i]; i++)
        if (strlen(methods[i]->key) == bytes &&
            memcmp(methods[i]->key, key, bytes) == 0)
            plan->method = methods[i];
    if (plan->method)
        return SVANTE_OK;
    return FAIL(archive->message, SVANTE_ERROR_FORMAT,
                "%s: the checkpoint's plan has the method \"%.*s\", which this "
                "library does not know; it may be from a later version",
                archive->name, (int)smaller((int64_t)bytes, 40),
                (const char *)key);
}

static svante_status archive_sketch(struct archive *archive,
                                    struct charge_sketch *sketch)
{
    double terms[SKETCH_TERMS];

    for (int n = 0; n < SKETCH_TERMS; n++)
        terms[n] = sketch->term[n];
    ARCHIVE(archive, "sketch", terms);
    for (int n = 0; n < SKETCH_TERMS; n++) {
        if (!(fabs(terms[n]) <= (double)FLT_MAX) && archive_is_reading(archive))
            return archive_refuse(archive, "sketch");
        sketch->term[n] = (float)terms[n];
    }
    return SVANTE_OK;
}

static bool is_size(double value)
{
    return value >= 0.0 && isfinite(value);
}

static svante_status check_plan(struct archive *archive,
                                const svante_coulomb_plan *plan)
{
    for (int i = 0; i < PLAN_VALUES; i++)
        if (has_parameter(plan->method->kind, i))
            TRY(check_saved_value(i, plan->value[i], archive->message));
        else if (plan->value[i] != 0.0)
            return archive_refuse(archive, "plan");
    if (!is_size(plan->stretch) || plan->stretch == 0.0 ||
        !(plan->warning > 0.0 && plan->warning <= 1.0))
        return archive_refuse(archive, "plan");
    return check_saved_plan(plan, archive->message);
}

static svante_status archive_plan(struct archive *archive,
                                  svante_coulomb *solver)
{
    svante_coulomb_plan *plan = &solver->plan;
    bool measured = plan->method && !needs_measuring(solver);

    if (!archive_has(archive, "plan", plan->method))
        return SVANTE_OK;
    TRY(archive_method(archive, plan));
    ARCHIVE_WITHIN(archive, "plan_precision", plan->precision,
                   SVANTE_PRECISION_MIXED, SVANTE_PRECISION_DOUBLE);
    TRY(archive_values(archive, "plan", plan->value, PLAN_VALUES, 0.0));
    ARCHIVE(archive, "period", plan->period);
    ARCHIVE(archive, "stretch", plan->stretch);
    ARCHIVE(archive, "spacing", plan->spacing);
    ARCHIVE(archive, "calibration", plan->calibration);
    ARCHIVE(archive, "warning", plan->warning);
    TRY(archive_sketch(archive, &plan->charges));
    ARCHIVE(archive, "estimated_error",
            plan->figure[SVANTE_PLAN_ESTIMATED_ERROR]);
    ARCHIVE(archive, "measured_error",
            plan->figure[SVANTE_PLAN_MEASURED_ERROR]);
    ARCHIVE(archive, "seconds", plan->figure[SVANTE_PLAN_SECONDS]);
    ARCHIVE_WITHIN(archive, "loaded", solver->plan_loaded, 0, 1);
    ARCHIVE_WITHIN(archive, "measured", measured, 0, 1);
    ARCHIVE_WITHIN(archive, "tuned_count", solver->tuned_count, 0,
                   MAX_PARTICLES);
    if (!archive_is_reading(archive))
        return SVANTE_OK;
    solver->measured_revision = measured ? solver->particles->revision : -1;
    solver->footing = footing_of(solver->particles);
    return check_plan(archive, plan);
}

static svante_status check_settings(struct archive *archive,
                                    svante_coulomb *solver)
{
    const struct contract *contract = &solver->contract;

    TRY(check_accuracy(contract->relative, contract->absolute,
                       archive->message));
    TRY(svante_coulomb_set_prefactor(solver, contract->prefactor));
    TRY(svante_coulomb_set_method(solver, solver->method));
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (is_fixed(solver, i))
            TRY(check_parameter(i, solver->fixed[i], archive->message));
    if (!is_size(solver->held_cutoff) || !is_size(solver->held_alpha) ||
        (solver->held_alpha > 0.0 && solver->held_cutoff == 0.0))
        return archive_refuse(archive, "held_cutoff");
    return SVANTE_OK;
}

svante_status drive_archive(struct archive *archive, svante_coulomb *solver)
{
    ARCHIVE(archive, "accuracy", solver->contract.relative);
    ARCHIVE(archive, "abs_accuracy", solver->contract.absolute);
    ARCHIVE_WITHIN(archive, "accuracy_given", solver->accuracy_given, 0, 1);
    ARCHIVE(archive, "prefactor", solver->contract.prefactor);
    ARCHIVE_WITHIN(archive, "sources", solver->sources, 0, SVANTE_SOURCES_BOTH);
    ARCHIVE_WITHIN(archive, "method", solver->method, 0, INT32_MAX);
    ARCHIVE_WITHIN(archive, "precision", solver->precision, 0,
                   SVANTE_PRECISION_DOUBLE);
    ARCHIVE_WITHIN(archive, "part", solver->part, 0, SVANTE_COULOMB_LONG_RANGE);
    TRY(archive_values(archive, "fixed", solver->fixed, PUBLIC_PARAMETERS,
                       NAN));
    ARCHIVE(archive, "held_cutoff", solver->held_cutoff);
    ARCHIVE(archive, "held_alpha", solver->held_alpha);
    ARCHIVE_WITHIN(archive, "extent_varies", solver->extent_varies, 0, 1);
    TRY(exclusions_archive(archive, "coulomb_exclusions", &solver->exclusions));
    if (archive_is_reading(archive))
        TRY(check_settings(archive, solver));
    return archive_plan(archive, solver);
}
