/* Before a step: checking the settings, and following what the caller has
 * changed. */
#include "dynamics/dynamics.h"

#include <inttypes.h>

/* Lennard-Jones in mixed precision errs by about a third of this. */
#define BEST_MIXED_ACCURACY 5e-6

static svante_status check_settings(svante_dynamics *dynamics)
{
    const struct settings *settings = &dynamics->settings;
    const bool bulk = dynamics->particles->cell.periodic == ALL_PERIODIC;
    struct message *message = dynamics->message;

    TRY(store_check_positions(dynamics->particles, "particles"));
    if (settings->time_step == 0.0)
        return FAIL(message, SVANTE_ERROR_STATE,
                    "the time step has not been set");
    if (!isnormal(square(settings->time_step) / settings->inertia))
        return FAIL(
            message, SVANTE_ERROR_DATA,
            "the square of the time step over the inertia is beyond double "
            "precision; choose units in which they are nearer to 1");
    if (dynamics->callbacks_owed > 0)
        return FAIL(message, SVANTE_ERROR_STATE,
                    "the checkpoint was written with callbacks, and %" PRId64
                    " must still be given again",
                    dynamics->callbacks_owed);
    for (const struct pair_term *term = dynamics->pair_terms; term;
         term = term->next)
        if (term->form == SVANTE_LENNARD_JONES_TAIL && !bulk)
            return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                        "a tail correction needs three periodic axes");
    TRY(check_walls_in_cell(dynamics));
    if (settings->barostat_interval == 0)
        return SVANTE_OK;
    if (dynamics->frozen_species.used > 0)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "the barostat would move the frozen particles");
    if (!bulk || !settings->thermostat)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED, "the barostat needs %s",
                    bulk ? "a thermostat" : "three periodic axes");
    if (dynamics->solver && dynamics->solver->part != SVANTE_COULOMB_WHOLE)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "the barostat stretches the Coulomb cutoff, and so needs "
                    "the whole sum");
    return SVANTE_OK;
}

static bool wants_double(const svante_dynamics *dynamics)
{
    const svante_coulomb *solver = dynamics->solver;

    if (dynamics->overlapping ||
        dynamics->settings.precision != SVANTE_PRECISION_AUTO)
        return dynamics->overlapping ||
               dynamics->settings.precision == SVANTE_PRECISION_DOUBLE;
    if (!solver)
        return false;
    return solver->contract.relative > 0.0
               ? solver->contract.relative < BEST_MIXED_ACCURACY
               : solver->plan.method &&
                     solver->plan.precision == SVANTE_PRECISION_DOUBLE;
}

/* A cell that the caller has set replaces the kernels' own. */
static svante_status follow_cell(svante_dynamics *dynamics)
{
    const struct cell given = dynamics->particles->cell;

    if (same_cell(&given, &dynamics->shown_cell)) {
        if (dynamics->settings.barostat_interval == 0 ||
            dynamics->bulletin->books.per_scale > most_shrinking(dynamics))
            TRY(fold_scale(dynamics));
        return SVANTE_OK;
    }
    TRY(fold_scale(dynamics));
    dynamics->particles->cell = dynamics->cell = dynamics->shown_cell = given;
    dynamics->room_mark = 0;
    dynamics->stale = true;
    dynamics->laid_out = false;
    return SVANTE_OK;
}

static svante_status follow_positions(svante_dynamics *dynamics)
{
    const int64_t mark = dynamics->particles->times_set[SVANTE_POSITION];

    if (!dynamics->pair_terms || dynamics->cell.periodic == ALL_PERIODIC ||
        dynamics->room_mark == mark)
        return SVANTE_OK;
    dynamics->laid_out = false;
    TRY(find_room(dynamics->particles, &dynamics->room));
    dynamics->room_mark = mark;
    return SVANTE_OK;
}

svante_status prepare_motion(svante_dynamics *dynamics)
{
    const bool wide = wants_double(dynamics);

    TRY(check_settings(dynamics));
    TRY(follow_cell(dynamics));
    TRY(follow_positions(dynamics));
    TRY(resolve_terms(dynamics));
    if (dynamics->laid_out && wide == dynamics->wide &&
        dynamics->releases == dynamics->backend->releases)
        return SVANTE_OK;
    dynamics->wide = wide;
    return lay_out_jobs(dynamics);
}

svante_status prepare_forces(svante_dynamics *dynamics)
{
    TRY(prepare_motion(dynamics));
    if (!dynamics->books_job.has_coulomb)
        return SVANTE_OK;
    if (!drive_has_plan(dynamics->solver, &dynamics->cell)) {
        TRY(fold_scale(dynamics));
        TRY(drive_make_plan(dynamics->solver));
        TRY(prepare_motion(dynamics));
    }
    dynamics->books_job.warning = dynamics->solver->plan.warning;
    return SVANTE_OK;
}
