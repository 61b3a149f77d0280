/* The order of the parts of a step, and of a start. */
#include "dynamics/dynamics.h"

#include <inttypes.h>

#define UP_TO_SETTLE (PART_BATH | PART_MERGE | PART_KICK | PART_SETTLE)

svante_status adjust_particles(svante_dynamics *dynamics,
                               enum adjustment adjustment)
{
    dynamics->published = false;
    return dynamics->ops->adjust(dynamics->backend, &dynamics->job, adjustment);
}

static svante_status launch_parts(svante_dynamics *dynamics, unsigned parts)
{
    struct leapfrog_job job = dynamics->job;

    if (parts == 0 || (parts == PART_SETTLE && !job.trio))
        return SVANTE_OK;
    if (!dynamics->side_pending)
        job.side = NULL;
    dynamics->side_pending = dynamics->published = false;
    return dynamics->ops->advance(dynamics->backend, &job, parts);
}

/* Those that one thread cannot meet on its own. */
static svante_status constrain_others(svante_dynamics *dynamics, bool virial)
{
    dynamics->published = false;
    if (dynamics->job.links.count > 0)
        TRY(dynamics->ops->shake(dynamics->backend, &dynamics->job));
    return dynamics->constrainer.constraints
               ? call_constraint_callback(dynamics, virial)
               : SVANTE_OK;
}

/* The kick has merged the forces. */
static svante_status observe_motion(svante_dynamics *dynamics)
{
    struct leapfrog_job job = dynamics->job;

    job.side = NULL;
    return dynamics->ops->observe(dynamics->backend, &job);
}

svante_status take_parts(svante_dynamics *dynamics, unsigned parts)
{
    const bool split =
        dynamics->job.links.count > 0 || dynamics->constrainer.constraints;

    if (dynamics->job.friction == 0.0)
        parts &= ~(unsigned)PART_STIR;
    if (split && parts & PART_SETTLE) {
        TRY(launch_parts(dynamics, parts & UP_TO_SETTLE));
        TRY(constrain_others(dynamics, parts & PART_KEEP));
        parts &= ~(unsigned)UP_TO_SETTLE;
    }
    if (split && parts & PART_STIR) {
        TRY(launch_parts(dynamics, PART_STIR));
        TRY(constrain_others(dynamics, false));
        parts &= ~(unsigned)PART_STIR;
    }
    TRY(launch_parts(dynamics, parts));
    if (parts & PART_MOVE) {
        dynamics->step++;
        dynamics->ticked = dynamics->measured = false;
    }
    return parts & PART_KEEP ? observe_motion(dynamics) : SVANTE_OK;
}

svante_status shift_particles(svante_dynamics *dynamics)
{
    TRY(take_parts(dynamics, PART_SETTLE));
    return adjust_particles(dynamics, ADJUST_SHIFT);
}

svante_status project_positions(svante_dynamics *dynamics)
{
    if (dynamics->constraints.count == 0 && !dynamics->constrainer.constraints)
        return SVANTE_OK;
    TRY(adjust_particles(dynamics, ADJUST_REST));
    TRY(shift_particles(dynamics));
    return check_run(dynamics);
}

svante_status make_step_vectors(svante_dynamics *dynamics)
{
    TRY(adjust_particles(dynamics, ADJUST_BEGIN));
    TRY(take_parts(dynamics, PART_SETTLE));
    return adjust_particles(dynamics, ADJUST_TURN);
}

static svante_status restart_step(svante_dynamics *dynamics)
{
    TRY(merge_forces(dynamics));
    TRY(make_step_vectors(dynamics));
    return take_parts(dynamics, PART_KICK | PART_SETTLE | PART_KEEP);
}

/* The step is taken again in the new cell, which makes the barostat's work the
 * plain difference of two energies. */
svante_status rescale_cell(svante_dynamics *dynamics)
{
    TRY(make_book_entry(dynamics, ENTRY_SQUEEZE));
    if (has_callbacks(dynamics))
        TRY(check_run(dynamics));
    TRY(adjust_particles(dynamics, ADJUST_SQUEEZE));
    TRY(shift_particles(dynamics));
    TRY(sum_built_in(dynamics, EVALUATE_AGAIN));
    TRY(call_force_callbacks(dynamics, dynamics->job.force, true));
    TRY(restart_step(dynamics));
    return make_book_entry(dynamics, ENTRY_SQUEEZED);
}

svante_status take_step(svante_dynamics *dynamics, bool last, bool energies)
{
    const unsigned kick = PART_BATH | PART_KICK | PART_SETTLE;

    TRY(take_forces(dynamics, energies, has_callbacks(dynamics)));
    if (!last && !is_barostat_step(dynamics))
        return take_parts(dynamics, kick | PART_STIR | PART_MOVE);
    TRY(take_parts(dynamics, kick | PART_MERGE | PART_KEEP));
    if (is_barostat_step(dynamics))
        TRY(rescale_cell(dynamics));
    return last ? SVANTE_OK : take_parts(dynamics, PART_STIR | PART_MOVE);
}

bool was_set(const svante_dynamics *dynamics, svante_property property)
{
    return dynamics->particles->times_set[property] !=
           dynamics->at_last_step.times_set[property];
}

bool needs_start(const svante_dynamics *dynamics)
{
    static const svante_property sources[] = {SVANTE_POSITION, SVANTE_VELOCITY,
                                              SVANTE_CHARGE, SVANTE_MASS,
                                              SVANTE_SPECIES};
    bool changed =
        !dynamics->started || dynamics->stale ||
        dynamics->particles->id_revision != dynamics->at_last_step.id_revision;

    for (int n = 0; n < COUNT_OF(sources); n++)
        changed |= was_set(dynamics, sources[n]);
    return changed && !was_set(dynamics, SVANTE_STEP);
}

svante_status require_sound(svante_dynamics *dynamics)
{
    dynamics->broken &= !was_set(dynamics, SVANTE_POSITION);
    if (dynamics->broken)
        return FAIL(dynamics->message, SVANTE_ERROR_STATE,
                    "step %" PRId64
                    " failed; set the positions and velocities anew",
                    dynamics->step);
    return SVANTE_OK;
}

void note_whole_step(svante_dynamics *dynamics)
{
    dynamics->phase = PHASE_BETWEEN;
    dynamics->started = true;
    dynamics->stale = false;
    dynamics->at_last_step = marks_of(dynamics->particles);
}

svante_status ensure_start(svante_dynamics *dynamics, bool energies)
{
    if (!needs_start(dynamics))
        return SVANTE_OK;
    dynamics->started = false;
    TRY(project_positions(dynamics));
    TRY(take_forces(dynamics, energies, true));
    TRY(restart_step(dynamics));
    TRY(check_run(dynamics));
    note_whole_step(dynamics);
    return SVANTE_OK;
}
