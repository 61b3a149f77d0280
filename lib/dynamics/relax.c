/* Steepest descent. Each particle goes along its force over its mass, but no
 * further than a limit, so that any number of overlaps come apart at once. The
 * stride starts as that of a time step, which suits the ordinary forces. */
#include "dynamics/dynamics.h"

#define GROWTH 1.2
#define SHRINKING 0.5

/* So many failures in a row show that rounding now decides the energy. */
#define MOST_REJECTIONS 24

struct descent {
    struct buffer best; /* the positions, and then the forces */
    double energy, stride, limit;
};

static svante_status exchange_best(svante_dynamics *dynamics,
                                   struct descent *descent, bool keep)
{
    struct backend *backend = dynamics->backend;
    const size_t bytes = vector_bytes(dynamics);
    void *const present[2] = {dynamics->job.position, dynamics->job.force};

    for (size_t n = 0; n < 2; n++) {
        void *best = (char *)descent->best.data + n * bytes;

        TRY(backend->ops->copy(backend, keep ? best : present[n],
                               keep ? present[n] : best, bytes));
    }
    return SVANTE_OK;
}

static svante_status evaluate(svante_dynamics *dynamics, double *energy)
{
    const struct books *books = &dynamics->bulletin->books;

    TRY(sum_with_care(dynamics, EVALUATE_TRIAL));
    TRY(call_force_callbacks(dynamics, dynamics->job.force, true));
    TRY(merge_forces(dynamics));
    TRY(check_run(dynamics));
    *energy = dynamics->books_job.has_coulomb &&
                      books->verdict.fault.kind != FAULT_NONE
                  ? NAN
                  : books->potential;
    return SVANTE_OK;
}

static svante_status try_stride(svante_dynamics *dynamics,
                                const struct descent *descent, double *energy)
{
    struct leapfrog_job job = dynamics->job;

    job.kick *= descent->stride;
    job.longest_move = descent->limit;
    TRY(dynamics->ops->adjust(dynamics->backend, &job, ADJUST_DESCEND));
    TRY(shift_particles(dynamics));
    TRY(check_run(dynamics));
    return evaluate(dynamics, energy);
}

static svante_status descend(svante_dynamics *dynamics, struct descent *descent,
                             int64_t steps)
{
    const double longest = descent->limit;

    TRY(buffer_reserve(dynamics->backend, &descent->best,
                       2 * vector_bytes(dynamics)));
    TRY(project_positions(dynamics));
    TRY(evaluate(dynamics, &descent->energy));
    if (!isfinite(descent->energy))
        return FAIL(dynamics->message, SVANTE_ERROR_DATA,
                    "the energy is not finite, so there is nothing to descend");
    TRY(exchange_best(dynamics, descent, true));
    for (int64_t step = 0, rejections = 0;
         step < steps && rejections < MOST_REJECTIONS; step++) {
        double energy = NAN;
        const svante_status status = try_stride(dynamics, descent, &energy);
        const bool better = energy < descent->energy;

        /* Going back mends whatever the trial has broken, or sent through a
         * wall. */
        dynamics->broken = false;
        TRY(exchange_best(dynamics, descent, better));
        if (status != SVANTE_ERROR_UNSTABLE && status != SVANTE_ERROR_DATA)
            TRY(status);
        descent->energy = better ? energy : descent->energy;
        descent->stride *= better ? GROWTH : SHRINKING;
        descent->limit =
            fmin(descent->limit * (better ? GROWTH : SHRINKING), longest);
        rejections = better ? 0 : rejections + 1;
        backend_begin_step(dynamics->backend, "relaxing", 0.0, 1.0);
        TRY(backend_progress(dynamics->backend,
                             (double)(step + 1) / (double)steps));
    }
    return SVANTE_OK;
}

svante_status svante_dynamics_relax(svante_dynamics *dynamics, int64_t steps,
                                    double longest_move)
{
    struct descent descent = {.stride = 1.0, .limit = longest_move};

    TRY(require_between_steps(dynamics));
    TRY(require_positive(dynamics, "number of steps", (double)steps, true));
    TRY(require_positive(dynamics, "longest move", longest_move, false));
    TRY(require_sound(dynamics));
    TRY(prepare_forces(dynamics));
    if (steps == 0 || dynamics->particles->count == 0)
        return SVANTE_OK;
    dynamics->started = dynamics->measured = dynamics->by_phases = false;
    dynamics->at_last_step = marks_of(dynamics->particles);

    const svante_status status = descend(dynamics, &descent, steps);

    buffer_release(dynamics->backend, &descent.best);
    dynamics->overlapping = false;
    /* A plan for the overlaps would be too rough, or needlessly slow. */
    if (dynamics->solver && !dynamics->solver->plan_loaded)
        dynamics->solver->plan.method = NULL;
    return status;
}
