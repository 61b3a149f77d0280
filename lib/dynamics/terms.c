/* The calls that give a dynamics its forces and constraints. They may come in
 * the middle of a step, when particles have migrated. */
#include "dynamics/dynamics.h"

#include "pairs/neighbours.h"

#include <inttypes.h>

#define DEFAULT_TOLERANCE 1e-10
#define LEAST_TOLERANCE 1e-14

svante_status svante_dynamics_set_coulomb(svante_dynamics *dynamics,
                                          svante_coulomb *solver)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (solver && solver->particles != dynamics->particles)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the solver is for another store than the dynamics");
    if (solver && solver->delegate)
        return FAIL(dynamics->message, SVANTE_ERROR_UNSUPPORTED,
                    "a dynamics sees only its own rank; call a solver of "
                    "several ranks between the phases instead");
    if (solver) {
        solver->references++;
        /* Even its first hull needs room for the particles to move in. */
        solver->extent_varies = true;
    }
    svante_coulomb_destroy(dynamics->solver);
    dynamics->solver = solver;
    note_new_terms(dynamics);
    return SVANTE_OK;
}

svante_status svante_dynamics_add_pairs(svante_dynamics *dynamics,
                                        svante_pair_form form,
                                        svante_mixing mixing, double cutoff,
                                        int64_t count, const int64_t *species,
                                        const double *parameters)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)form > SVANTE_WCA || (unsigned)mixing > SVANTE_MIX_GEOMETRIC)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown pair form %d or mixing rule %d", (int)form,
                    (int)mixing);
    TRY(require_positive(dynamics, "cutoff", cutoff, true));

    struct pair_term *term = calloc(1, sizeof *term),
                     **end = &dynamics->pair_terms;

    if (!term)
        return FAIL_HOST_MEMORY(dynamics->message, sizeof *term);
    term->form = form;
    term->mixing = mixing;
    term->cutoff = cutoff;

    const svante_status status = pair_term_fill(
        term, (struct listed){count, species, parameters}, dynamics->message);

    if (status != SVANTE_OK) {
        pair_term_destroy(dynamics->backend, term);
        return status;
    }
    while (*end)
        end = &(*end)->next;
    *end = term;
    note_new_terms(dynamics);
    return SVANTE_OK;
}

svante_status svante_dynamics_set_exclusions(svante_dynamics *dynamics,
                                             int64_t count, const int64_t *ids,
                                             const double *scales)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    TRY(exclusions_set(&dynamics->exclusions, count, ids, scales,
                       dynamics->message));
    note_new_terms(dynamics);
    return SVANTE_OK;
}

/* Fills a set that is not yet in use, so that a failure changes nothing. */
static svante_status list_neighbours(svante_dynamics *dynamics, int64_t count,
                                     const int64_t *ids, const double *scales,
                                     struct exclusions *exclusions)
{
    struct neighbours found = {0};

    if (!scales)
        return SVANTE_OK;

    svante_status status =
        find_bonded_neighbours(count, ids, scales, &found, dynamics->message);

    if (status == SVANTE_OK)
        status = exclusions_set(
            exclusions, found.count, (const int64_t *)found.ids.data,
            (const double *)found.scales.data, dynamics->message);
    neighbours_free(&found);
    return status;
}

static void exchange(struct exclusions *a, struct exclusions *b)
{
    const struct exclusions held = *a;

    *a = *b;
    *b = held;
}

svante_status svante_dynamics_scale_neighbours(svante_dynamics *dynamics,
                                               int64_t count,
                                               const int64_t *ids,
                                               const double *pair_scales,
                                               const double *coulomb_scales)
{
    struct exclusions of_pairs = {0}, of_charges = {0};

    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (count < 0 || count > INT32_MAX || (count > 0 && !ids))
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the number of bonds, %" PRId64
                    ", is outside 0..%d, or their ids are NULL",
                    count, INT32_MAX);
    if (coulomb_scales && !dynamics->solver)
        return FAIL(
            dynamics->message, SVANTE_ERROR_STATE,
            "there are scales for Coulomb pairs, but no solver has been set");

    svante_status status =
        list_neighbours(dynamics, count, ids, pair_scales, &of_pairs);

    if (status == SVANTE_OK)
        status =
            list_neighbours(dynamics, count, ids, coulomb_scales, &of_charges);
    if (status == SVANTE_OK && pair_scales)
        exchange(&dynamics->exclusions, &of_pairs);
    if (status == SVANTE_OK && coulomb_scales) {
        exchange(&dynamics->solver->exclusions, &of_charges);
        solver_note_exclusions(dynamics->solver);
    }
    if (status == SVANTE_OK)
        note_new_terms(dynamics);
    exclusions_release(dynamics->backend, &of_pairs);
    exclusions_release(dynamics->backend, &of_charges);
    return status;
}

svante_status svante_dynamics_set_bonded(svante_dynamics *dynamics,
                                         svante_bonded_form form, int64_t count,
                                         const int64_t *ids,
                                         const double *parameters)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)form >= BONDED_FORMS)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown bonded form %d", (int)form);
    TRY(listed_set(dynamics->bonded + form, bonded_shapes + form,
                   (struct listed){count, ids, parameters}, dynamics->message));
    note_new_terms(dynamics);
    return SVANTE_OK;
}

svante_status svante_dynamics_set_constraints(svante_dynamics *dynamics,
                                              int64_t count, const int64_t *ids,
                                              const double *lengths,
                                              double tolerance)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (tolerance != 0.0 && !(tolerance >= LEAST_TOLERANCE && tolerance < 0.1))
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the constraints' tolerance is outside 1e-14..0.1");
    TRY(listed_set(&dynamics->constraints, &constraint_shape,
                   (struct listed){count, ids, lengths}, dynamics->message));
    dynamics->settings.tolerance =
        tolerance > 0.0 ? tolerance : DEFAULT_TOLERANCE;
    note_new_terms(dynamics);
    return SVANTE_OK;
}

static svante_status check_place(svante_dynamics *dynamics, svante_place place)
{
    if ((unsigned)place > SVANTE_DEVICE)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown place %d", (int)place);
    if (place == SVANTE_DEVICE && !dynamics->backend->module)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the callback takes device arrays, but the context runs on "
                    "the CPU");
    return SVANTE_OK;
}

/* Giving back what a checkpoint was written with changes nothing. */
static void note_callback(svante_dynamics *dynamics)
{
    dynamics->laid_out = false;
    if (dynamics->callbacks_owed > 0)
        dynamics->callbacks_owed--;
    else
        note_new_terms(dynamics);
}

svante_status svante_dynamics_add_force_callback(svante_dynamics *dynamics,
                                                 svante_force_callback callback,
                                                 void *user, svante_place place)
{
    const struct callback added = {
        .forces = callback, .user = user, .place = place};

    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (!callback)
        return FAIL_NULL(dynamics->message, callback);
    TRY(check_place(dynamics, place));
    TRY(growing_append(&dynamics->callbacks, &added, sizeof added,
                       dynamics->message));
    note_callback(dynamics);
    return SVANTE_OK;
}

svante_status svante_dynamics_set_constraint_callback(
    svante_dynamics *dynamics, svante_constraint_callback callback, void *user,
    svante_place place, int64_t count)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    TRY(check_place(dynamics, place));
    if (count < 0 || count > 3 * (int64_t)MAX_PARTICLES)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the number of the caller's constraints, %" PRId64
                    ", is out of range",
                    count);
    if (!callback)
        TRY(forget_callers_virial(dynamics));
    dynamics->constrainer = (struct callback){
        .constraints = callback, .user = user, .place = place};
    dynamics->callers_constraints = callback ? count : 0;
    note_callback(dynamics);
    return SVANTE_OK;
}
