/* The host's side of the books: reading them, and mending what halts a run. */
#include "dynamics/dynamics.h"

#include <inttypes.h>

svante_status catch_up(svante_dynamics *dynamics)
{
    struct cell *shown = &dynamics->shown_cell;

    if (dynamics->published)
        return SVANTE_OK;
    TRY(make_book_entry(dynamics, ENTRY_PUBLISH));

    /* The books say more of a failure than the fault does. */
    const svante_status status = backend_wait(dynamics->backend);

    if (status != SVANTE_ERROR_UNSTABLE || !dynamics->bulletin->books.failure)
        TRY(status);
    dynamics->published = true;

    const bool follows = same_cell(shown, &dynamics->particles->cell);

    for (int k = 0; k < 9; k++)
        shown->vector[k / 3][k % 3] = dynamics->bulletin->books.scale *
                                      dynamics->cell.vector[k / 3][k % 3];
    return follows ? svante_particles_set_cell(
                         dynamics->particles, shown->vector[0], shown->periodic)
                   : SVANTE_OK;
}

svante_status write_books(svante_dynamics *dynamics, const struct books *books)
{
    TRY(dynamics->backend->ops->copy(dynamics->backend,
                                     dynamics->memory[DYNAMICS_BOOKS].data,
                                     books, sizeof *books));
    dynamics->bulletin->books = *books;
    dynamics->bulletin->halted = books->halt != 0;
    dynamics->published = true;
    return SVANTE_OK;
}

/* Every call that may change the scale catches up before it returns. */
svante_status fold_scale(svante_dynamics *dynamics)
{
    if (dynamics->bulletin->books.scale == 1.0)
        return SVANTE_OK;
    TRY(catch_up(dynamics));

    struct books books = dynamics->bulletin->books;

    books.scale = books.per_scale = 1.0;
    dynamics->cell = dynamics->shown_cell;
    dynamics->laid_out = false;
    return write_books(dynamics, &books);
}

/* Opens the books again at a step. */
static svante_status lift_halt(svante_dynamics *dynamics, struct books books,
                               int64_t step)
{
    dynamics->ticked = false;
    books.halt = books.failure = 0;
    books.step = books.moved = dynamics->step = step;
    for (int need = 0; need < NEEDS; need++)
        books.needs[need] = 0;
    return write_books(dynamics, &books);
}

svante_status give_up(svante_dynamics *dynamics, svante_status status)
{
    const struct message cause = *dynamics->message;

    dynamics->broken = true;
    dynamics->started = dynamics->measured = dynamics->side_pending = false;
    dynamics->phase = PHASE_BETWEEN;
    dynamics->at_last_step = marks_of(dynamics->particles);
    message_set(dynamics->message, "step %" PRId64 ": %.900s", dynamics->step,
                cause.text);
    dynamics->message->culprit[0] = cause.culprit[0];
    dynamics->message->culprit[1] = cause.culprit[1];
    return status;
}

static svante_status replace_plan(svante_dynamics *dynamics)
{
    struct books books = dynamics->bulletin->books;
    const struct report *verdict = &books.verdict;

    if (books.plan_is_new) {
        const struct fault fault = refusal(verdict);

        books.plan_is_new = 0;
        TRY(write_books(dynamics, &books));
        return fault_report(&fault, dynamics->message);
    }
    context_log(dynamics->particles->context, SVANTE_LOG_INFO,
                "replacing the plan at step %" PRId64
                ": its error is %.2e, of %.2e allowed",
                dynamics->step, verdict->worst_error, verdict->allowed_error);
    TRY(drive_replace_plan(dynamics->solver, verdict));
    books.plan_is_new = 1;
    books.energy_before = dynamics->started && verdict->fault.kind == FAULT_NONE
                              ? verdict->energy
                              : NAN;
    return write_books(dynamics, &books);
}

/* The step may have had no verdict, so the energy is summed before and after.
 * There is none before if too many particles have left at once. */
static svante_status move_hull(svante_dynamics *dynamics)
{
    TRY(judge_coulomb(dynamics));

    const struct report before = dynamics->bulletin->books.verdict;

    context_log(dynamics->particles->context, SVANTE_LOG_INFO,
                "following the particles with the plan at step %" PRId64,
                dynamics->step);
    TRY(drive_replace_plan(dynamics->solver, &before));
    dynamics->restless_until = dynamics->step + REVIEW_INTERVAL;
    TRY(judge_coulomb(dynamics));

    struct books books = dynamics->bulletin->books;

    TRY(fault_report(&books.verdict.fault, dynamics->message));
    if (books.verdict.left_hull)
        return FAIL(dynamics->message, SVANTE_ERROR_ACCURACY,
                    "no Coulomb plan holds the particles along the open axes");
    if (dynamics->started && before.fault.kind == FAULT_NONE)
        books.work += books.verdict.energy - before.energy;
    return write_books(dynamics, &books);
}

static svante_status meet_needs(svante_dynamics *dynamics,
                                const int32_t needs[NEEDS])
{
    dynamics->overlapping |= needs[NEED_DOUBLE] != 0;
    dynamics->laid_out = false;
    if (needs[NEED_ROOM])
        TRY(find_room(dynamics->particles, &dynamics->room));
    if (needs[NEED_CELL] || needs[NEED_PLAN])
        TRY(fold_scale(dynamics));
    if (needs[NEED_PLAN])
        TRY(replace_plan(dynamics));
    if (needs[NEED_HULL])
        TRY(move_hull(dynamics));
    return prepare_forces(dynamics);
}

svante_status mend_halt(svante_dynamics *dynamics, int64_t earliest)
{
    const struct books books = dynamics->bulletin->books;
    const int64_t halt = (int64_t)~books.halt;

    TRY(lift_halt(dynamics, books,
                  halt - (books.failure >> FAILURE_SHIFT > FAILURE_BOND)));
    if (books.failure)
        return give_up(dynamics, explain_failure(dynamics, &books));
    if (halt < earliest)
        return give_up(dynamics,
                       FAIL(dynamics->message, SVANTE_ERROR_UNSTABLE,
                            "the run has blown up: two particles overlap"));

    const svante_status status = meet_needs(dynamics, books.needs);

    /* A start that cannot be planned for has spoilt nothing, and neither has a
     * lack of memory. */
    return status == SVANTE_OK || status == SVANTE_ERROR_MEMORY ||
                   !dynamics->started
               ? status
               : give_up(dynamics, status);
}

svante_status check_run(svante_dynamics *dynamics)
{
    TRY(catch_up(dynamics));
    return dynamics->bulletin->halted ? mend_halt(dynamics, INT64_MAX)
                                      : SVANTE_OK;
}
