/* Many steps with one wait. A GPU replays recordings of the ordinary ones. */
#include "dynamics/dynamics.h"

#include <inttypes.h>
#include <string.h>

/* The longer divides the steps between two verdicts. */
static const int64_t recorded_steps[RECORDINGS] = {1, 11};

/* How many steps from this one on are ordinary. */
static int64_t ordinary_steps(const svante_dynamics *dynamics, int64_t target)
{
    const int64_t step = dynamics->step,
                  interval = dynamics->settings.barostat_interval,
                  review = review_interval(dynamics, step + 1);

    if (is_judged_step(dynamics))
        return 0;
    if (dynamics->books_job.has_coulomb)
        target = smaller(target, step - step % review + review);
    return interval > 0 ? smaller(target - step, interval - step % interval)
                        : target - step;
}

static void check_recordings(svante_dynamics *dynamics)
{
    const svante_coulomb *solver = dynamics->solver;
    struct conditions now;

    memset(&now, 0, sizeof now);
    now.layouts = dynamics->layouts;
    now.releases = dynamics->backend->releases;
    if (solver) {
        now.own_sums = solver->own_sums;
        now.exclusion_revision = solver->exclusion_revision;
        now.charge_revision = dynamics->particles->charge_revision;
        memcpy(&now.plan, &solver->plan, sizeof now.plan);
        now.contract = solver->contract;
        now.part = solver->part;
    }
    if (same_bytes(&now, &dynamics->conditions, sizeof now))
        return;
    memcpy(&dynamics->conditions, &now, sizeof now);
    memset(dynamics->recorded, 0, sizeof dynamics->recorded);
    dynamics->warm = false;
}

static svante_status record(svante_dynamics *dynamics, int n)
{
    const struct queue_ops *queue = dynamics->queue_ops;
    const int64_t step = dynamics->step;
    svante_status status = SVANTE_OK;

    TRY(queue->start_recording(dynamics->backend, dynamics->queues[n]));
    for (int64_t k = 0; k < recorded_steps[n] && status == SVANTE_OK; k++)
        status = take_step(dynamics, false, false);
    dynamics->step = step;
    TRY(queue->stop_recording(dynamics->backend, dynamics->queues[n], status));
    dynamics->recorded[n] = true;
    return SVANTE_OK;
}

/* One step or more. A step just like the one before allocates and uploads
 * nothing, and so can be recorded. */
static svante_status enqueue_some(svante_dynamics *dynamics, int64_t target)
{
    const int64_t ordinary = ordinary_steps(dynamics, target);
    int n = RECORDINGS - 1;

    if (!dynamics->queue_ops || has_callbacks(dynamics) || ordinary == 0)
        return take_step(dynamics, false, false);
    check_recordings(dynamics);
    while (n > 0 && recorded_steps[n] > ordinary)
        n--;
    if (!dynamics->recorded[n] && !dynamics->warm) {
        dynamics->warm = true;
        return take_step(dynamics, false, false);
    }
    if (!dynamics->recorded[n])
        TRY(record(dynamics, n));
    dynamics->step += recorded_steps[n];
    dynamics->published = false;
    return dynamics->queue_ops->replay(dynamics->backend, dynamics->queues[n]);
}

/* From after a move. A cancelled run still ends on a whole step. */
static svante_status run_to(svante_dynamics *dynamics, int64_t target,
                            bool energies, bool *cancelled)
{
    const int64_t first = dynamics->step - 1;

    for (;;) {
        while (dynamics->step < target && !dynamics->bulletin->halted) {
            TRY(enqueue_some(dynamics, target));
            backend_begin_step(dynamics->backend, "running", 0.0, 1.0);
            *cancelled |=
                backend_progress(dynamics->backend,
                                 (double)(dynamics->step - first) /
                                     (double)(target - first)) != SVANTE_OK;
            if (*cancelled)
                target = dynamics->step;
        }
        if (!dynamics->bulletin->halted)
            TRY(take_step(dynamics, true, energies));
        TRY(catch_up(dynamics));
        if (!dynamics->bulletin->halted)
            return SVANTE_OK;
        TRY(mend_halt(dynamics,
                      has_callbacks(dynamics) ? dynamics->step : first));
    }
}

/* Only summing the forces and planning for that need memory, and both can be
 * done again. */
static svante_status break_off(svante_dynamics *dynamics, svante_status status)
{
    if (dynamics->broken)
        return status;
    if (status != SVANTE_ERROR_MEMORY || dynamics->ticked ||
        catch_up(dynamics) != SVANTE_OK || dynamics->bulletin->halted)
        return give_up(dynamics, status);
    dynamics->phase = PHASE_MOVED;
    dynamics->fresh = false;
    dynamics->interrupted = true;
    return status;
}

static svante_status finish_interrupted(svante_dynamics *dynamics)
{
    bool cancelled = false;

    TRY(prepare_forces(dynamics));
    dynamics->interrupted = false;
    note_whole_step(dynamics);

    const svante_status status =
        run_to(dynamics, dynamics->step, false, &cancelled);

    return status == SVANTE_OK ? status : break_off(dynamics, status);
}

svante_status svante_dynamics_run(svante_dynamics *dynamics, int64_t steps,
                                  unsigned outputs)
{
    const bool energies = outputs & ENERGY_OUTPUTS;
    bool cancelled = false;

    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (dynamics->interrupted)
        TRY(finish_interrupted(dynamics));
    TRY(require_between_steps(dynamics));
    TRY(store_check_outputs(dynamics->particles, outputs));
    if (steps < 0 || steps > LAST_STEP - dynamics->step)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the number of steps, %" PRId64
                    ", is negative or leads beyond 2^53",
                    steps);
    TRY(require_sound(dynamics));
    TRY(prepare_forces(dynamics));
    TRY(check_run(dynamics));
    dynamics->by_phases = false;
    TRY(ensure_start(dynamics, energies && steps == 0));
    if (steps == 0) {
        if (energies)
            TRY(measure_energies(dynamics));
        return check_run(dynamics);
    }
    note_whole_step(dynamics);

    const int64_t target = dynamics->step + steps;
    svante_status status = take_parts(dynamics, PART_STIR | PART_MOVE);

    if (status != SVANTE_OK)
        return dynamics->broken ? status : give_up(dynamics, status);
    status = run_to(dynamics, target, energies, &cancelled);
    if (status != SVANTE_OK)
        return break_off(dynamics, status);
    if (cancelled)
        return FAIL(dynamics->message, SVANTE_ERROR_CANCELLED,
                    "the run was cancelled at step %" PRId64, dynamics->step);
    return SVANTE_OK;
}
