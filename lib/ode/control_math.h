/* The length of a system's steps, and when to give it up. */
#ifndef SVANTE_ODE_CONTROL_MATH_H
#define SVANTE_ODE_CONTROL_MATH_H

#include "ode/event_math.h"

/* Beside the values of svante_ode_outcome. */
#define RUNNING (-1)

#define SAFETY 0.9
/* A reactor's transients die away smoothly, so a falling error can be followed
 * too. That saves up to a twelfth of the steps, at the same error. */
#define STRUCTURED_TREND 1.3
#define MAX_GROWTH 8.0
#define MAX_SHRINKING 0.2
#define SHORTEST_STEP 1e-200

/* Spares a last step that is a sliver. */
#define STRETCH 1.0001

struct course {
    real outcome;
    mask parked; /* it ended in an earlier global step */
    real end, direction;

    /* Lengths from the start, so that a late start costs no resolution. */
    real span, elapsed, step;
    real last_step, last_ideal; /* of the last accepted one, or 0 */
    mask wary;
    struct bracket bracket;
    real *y, *f;
};

HOT void set_outcome(struct course *course, mask where, int outcome)
{
    course->outcome = choose(where, splat(outcome), course->outcome);
}

HOT mask has_outcome(const struct course *course, int outcome)
{
    return equal(course->outcome, splat(outcome));
}

HOT real within_powers(real base)
{
    return real_min(real_max(base, splat(1e-30)), splat(1e30));
}

/* How fast an event's expression changes is not known yet. */
HOT real longest_first_step(const struct team *team,
                            const struct course *course)
{
    return team->shape.has_event ? 1e-3 * course->span : course->span;
}

/* From the time in which the state, or its first or second derivative, changes
 * by its own size. The choice does not depend on the unit of time. */
HOT real first_step(struct team *team, const struct course *course, mask active)
{
    VECTORS(team, weight, 1);
    VECTORS(team, ahead, 1);
    VECTORS(team, change, 1);

    team_weigh(team, course->y, course->y, weight);

    const real size =
        real_max(team_norm_squared(team, course->y, weight), splat(1));
    const real pace =
        real_max(real_sqrt(team_norm_squared(team, course->f, weight) / size),
                 1 / course->span);
    const real probe = 0.01 / pace;

    FOR_OWNED (team, i)
        ahead[i] = course->y[i] + course->direction * probe * course->f[i];
    team_rates(team, active, team->job->start + course->direction * probe,
               ahead, change);
    FOR_OWNED (team, i)
        change[i] -= course->f[i];

    const real bend = real_sqrt(
        real_sqrt(team_norm_squared(team, change, weight) / size) / probe);
    const real step = rough_power(within_powers(size), -0.5 / ERROR_ORDER) /
                      real_max(pace, bend);

    return real_max(real_min(choose(is_finite(bend), step, probe),
                             longest_first_step(team, course)),
                    splat(SHORTEST_STEP));
}

/* Sets the next step from the error of this one, which was cut short if it is
 * less than what was wanted. The trend is Gustafsson's (ACM TOMS 20, 496). */
HOT void control_step(struct course *course, const struct attempt *attempt,
                      mask passed, mask sound, real wanted, bool structured)
{
    const real size = real_abs(attempt->step);
    const mask whole = passed & at_most(wanted, size);
    const real ideal =
        rough_power(within_powers(attempt->error), -0.5 / ERROR_ORDER);
    const mask first = equal(course->last_step, splat(0));
    const real least =
        choose(first, splat(MAX_SHRINKING / 10), splat(MAX_SHRINKING));
    real factor = SAFETY * ideal;

    if (PREDICTS_ERROR) {
        const real trend =
            size * ideal * real_inverse(course->last_step * course->last_ideal);

        factor *=
            choose(but(whole, first),
                   real_min(trend, splat(structured ? STRUCTURED_TREND : 1)),
                   splat(1));
        /* A tiny error is noise, and shows no trend. */
        course->last_ideal =
            choose(whole, real_min(ideal, splat(2.5)), course->last_ideal);
    }
    /* It began with the whole span, far beyond where the error has its order.
     */
    if (structured)
        factor *=
            choose(but(first, passed), real_min(ideal, splat(1)), splat(1));
    factor = real_max(factor, least);
    factor = real_min(
        factor, choose(but(course->wary, first), splat(1), attempt->growth));
    factor = choose(sound, factor, least);
    factor = choose(attempt->stalled, splat(0.5), factor);

    const mask unharmed =
        but(passed, whole) & at_most(splat(1), SAFETY * ideal);

    course->step =
        choose(attempt->active,
               real_max(size * factor, choose(unharmed, wanted, splat(0))),
               course->step);
    course->last_step = choose(whole, size, course->last_step);
    course->wary = but(attempt->active, passed);
}

HOT void check_progress(const struct team *team, struct course *course,
                        mask passed, mask sound)
{
    const struct ode_job *job = team->job;
    const mask running = has_outcome(course, RUNNING);
    const real tried =
        team->count[COUNT_ACCEPTED] + team->count[COUNT_REJECTED];
    const mask worn =
        at_most(splat(job->max_steps), tried) |
        at_most(splat(job->max_rate_calls), team->count[COUNT_RATES]);
    const real least =
        real_max(splat(SHORTEST_STEP), 4 * DBL_EPSILON * course->elapsed);
    const mask stuck =
        job->fixed_step > 0
            ? opposite(passed)
            : less(course->step, least) |
                  but(less(course->step, splat(job->min_step)), passed);

    set_outcome(course, running & worn, SVANTE_ODE_TOO_MANY_STEPS);
    set_outcome(course, running & stuck, SVANTE_ODE_NOT_FINITE);
    set_outcome(course, running & stuck & sound, SVANTE_ODE_STEP_TOO_SMALL);
}

#endif
