/* A step in the caller's hands. */
#include "dynamics/dynamics.h"

static svante_status begin_phase(svante_dynamics *dynamics, enum phase needed,
                                 const char *after)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    TRY(require_sound(dynamics));
    if (needed == PHASE_BETWEEN)
        TRY(require_between_steps(dynamics));
    if (dynamics->phase != needed)
        return FAIL(dynamics->message, SVANTE_ERROR_STATE,
                    "this phase comes after %s", after);
    dynamics->by_phases = true;
    dynamics->interrupted = false;
    return prepare_motion(dynamics);
}

/* A GPU's failure may show only some phases later. */
static svante_status end_phase(svante_dynamics *dynamics, enum phase reached)
{
    dynamics->phase = reached;
    return dynamics->bulletin->halted ? check_run(dynamics) : SVANTE_OK;
}

svante_status svante_dynamics_start(svante_dynamics *dynamics)
{
    TRY(begin_phase(dynamics, PHASE_BETWEEN, ""));
    TRY(make_step_vectors(dynamics));
    dynamics->fresh = true;
    return end_phase(dynamics, PHASE_MOVED);
}

svante_status svante_dynamics_move(svante_dynamics *dynamics)
{
    TRY(begin_phase(dynamics, PHASE_BETWEEN, ""));
    if (!dynamics->started && !was_set(dynamics, SVANTE_STEP) &&
        dynamics->particles->count > 0)
        return FAIL(
            dynamics->message, SVANTE_ERROR_STATE,
            "there are no step vectors yet; set them, or start or run first");
    dynamics->started = true;
    dynamics->fresh = false;
    TRY(take_parts(dynamics, PART_STIR | PART_MOVE));
    return end_phase(dynamics, PHASE_MOVED);
}

svante_status svante_dynamics_compute(svante_dynamics *dynamics,
                                      unsigned outputs)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    TRY(store_check_outputs(dynamics->particles, outputs));
    TRY(begin_phase(dynamics,
                    dynamics->phase == PHASE_BETWEEN ? PHASE_BETWEEN
                                                     : PHASE_MOVED,
                    "the move, and before the kick"));
    TRY(prepare_forces(dynamics));
    /* Before a start, as at one, a halt has no step to go back to. */
    if (dynamics->phase == PHASE_BETWEEN && needs_start(dynamics))
        dynamics->started = false;
    TRY(take_forces(dynamics, outputs & ENERGY_OUTPUTS, true));
    TRY(merge_forces(dynamics));
    return end_phase(dynamics, dynamics->phase);
}

svante_status svante_dynamics_kick(svante_dynamics *dynamics)
{
    TRY(begin_phase(dynamics, PHASE_MOVED, "a move or a start"));
    if (!dynamics->ticked && !dynamics->fresh) {
        if (dynamics->settings.barostat_interval > 0)
            return FAIL(dynamics->message, SVANTE_ERROR_STATE,
                        "with a barostat, the kick comes after the forces");
        TRY(make_book_entry(dynamics, ENTRY_TICK));
    }
    TRY(take_parts(dynamics, PART_KICK | (dynamics->fresh ? 0 : PART_BATH)));
    dynamics->kicked_revision = dynamics->particles->id_revision;
    return end_phase(dynamics, PHASE_KICKED);
}

svante_status svante_dynamics_constrain(svante_dynamics *dynamics)
{
    TRY(begin_phase(dynamics, PHASE_KICKED, "the kick"));
    if (dynamics->kicked_revision != dynamics->particles->id_revision) {
        dynamics->phase = PHASE_BETWEEN;
        dynamics->started = false;
        return FAIL(
            dynamics->message, SVANTE_ERROR_STATE,
            "particles cannot come or go between a kick and its constraints");
    }
    TRY(take_parts(dynamics, PART_SETTLE | PART_KEEP));
    if (is_barostat_step(dynamics) && !dynamics->fresh) {
        TRY(rescale_cell(dynamics));
        TRY(check_run(dynamics));
    }
    note_whole_step(dynamics);
    return end_phase(dynamics, PHASE_BETWEEN);
}
