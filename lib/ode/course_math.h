/* A system's course: its steps and their control, from the queue to its end.
 *
 * The loop runs over steps, not systems, so a seat whose system has ended takes
 * the next while its neighbours carry on. */
#ifndef SVANTE_ODE_COURSE_MATH_H
#define SVANTE_ODE_COURSE_MATH_H

#include "ode/event_math.h"

/* Beside the values of svante_ode_outcome. */
#define RUNNING (-1)

#define SAFETY 0.9
#define MAX_GROWTH 8.0
#define MAX_SHRINKING 0.2
#define SHORTEST_STEP 1e-200

/* Spares a last step that is a sliver. */
#define STRETCH 1.0001

struct course {
    real status;
    mask parked; /* it ended in an earlier global step */
    real end, direction;

    /* Lengths from the start, so that a late start costs no resolution. */
    real span, elapsed, step;
    real last_step, last_ideal; /* of the last accepted one, or 0 */
    mask wary;
    struct bracket bracket;
    real *y, *f;
};

#if !STEPPER_VECTORS
#define stepper_begin(team, stepper, fresh)
#define stepper_limit(team, stepper, attempt) splat(INFINITY)
#define stepper_accept(team, stepper, attempt, accepted)
#endif

HOT real time_of(const struct team *team, const struct course *course)
{
    return choose(equal(course->elapsed, course->span), course->end,
                  team->job->start + course->direction * course->elapsed);
}

HOT void set_status(struct course *course, mask where, int status)
{
    course->status = choose(where, splat(status), course->status);
}

HOT mask has_status(const struct course *course, int status)
{
    return equal(course->status, splat(status));
}

HOT real within_powers(real base)
{
    return real_min(real_max(base, splat(1e-30)), splat(1e30));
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

    /* How fast an event's expression changes is not known yet. */
    const real longest =
        team->shape.has_event ? 1e-3 * course->span : course->span;

    return real_max(real_min(choose(is_finite(bend), step, probe), longest),
                    splat(SHORTEST_STEP));
}

HOT void load_course(struct team *team, struct course *course, mask fresh)
{
    const struct ode_job *job = team->job;
    const struct seats *seats = &team->seats;
    const real zero = splat(0);
    real end = seats_read(seats, fresh, &job->common[COLUMN_END], zero);

    end = choose(less(end, splat(job->earliest)), splat(job->earliest), end);
    end = choose(less(splat(job->latest), end), splat(job->latest), end);
    course->end = choose(fresh, end, course->end);
    course->span = real_abs(course->end - job->start);
    course->direction =
        choose(less(course->end, splat(job->start)), splat(-1), splat(1));
    course->elapsed = choose(fresh, zero, course->elapsed);
    course->step =
        seats_read(seats, fresh, &job->common[COLUMN_STEP], course->step);
    course->last_step = choose(fresh, zero, course->last_step);
    course->wary = course->wary | fresh;
    UNROLL
    for (int k = 0; k < COUNTERS; k++)
        team->count[k] = choose(fresh, zero, team->count[k]);
    FOR_OWNED (team, i)
        if (is_component(team, i))
            course->y[i] = seats_read(
                seats, fresh, &job->columns[component_of(i)], course->y[i]);
    MODEL(team, load)(team, fresh);

    course->parked = but(course->parked, fresh);
    set_status(course, fresh, RUNNING);
    if (job->resumes) {
        const real before =
            seats_read(seats, fresh, &job->common[COLUMN_STATUS], zero);
        const mask parked =
            fresh & (less(zero, before) | equal(course->span, zero));

        course->parked = course->parked | parked;
        course->status = choose(parked, before, course->status);
    }
}

HOT void begin_course(struct team *team, struct course *course, mask fresh)
{
    const struct ode_job *job = team->job;
    const real start = splat(job->start);

    load_course(team, course, fresh);

    const mask starting = but(fresh, course->parked);
    const mask sound =
        starting & is_finite(course->span) & team_is_finite(team, course->y);
    const mask moving = but(sound, equal(course->span, splat(0)));

    VECTORS(team, f, 1);

    team_rates(team, moving, start, course->y, f);
    team_select(team, moving, f, course->f);
    set_status(course, starting, SVANTE_ODE_NOT_FINITE);
    set_status(course, but(sound, moving), SVANTE_ODE_DONE);
    set_status(course, moving & team_is_finite(team, f), RUNNING);
    if (team->shape.has_event) {
        const real value = MODEL(team, event)(team, moving, start, course->y);

        bracket_begin(&course->bracket, moving, value);
        set_status(course, but(moving, is_finite(value)),
                   SVANTE_ODE_NOT_FINITE);
    }

    const mask unsized = but(fresh & has_status(course, RUNNING),
                             at_most(splat(SHORTEST_STEP), course->step));

    if (job->fixed_step > 0)
        course->step = splat(job->fixed_step);
    else if (any_of(unsized))
        course->step =
            choose(unsized, first_step(team, course, unsized), course->step);
}

/* Sets the next step from the error of this one, which was cut short if it is
 * less than what was wanted. The trend is Gustafsson's (ACM TOMS 20, 496). */
HOT void control_step(struct course *course, const struct attempt *attempt,
                      mask passed, mask sound, real wanted)
{
    const real size = real_abs(attempt->step);
    const mask whole = passed & at_most(wanted, size);
    const real ideal =
        rough_power(within_powers(attempt->error), -0.5 / ERROR_ORDER);
    const mask first = equal(course->last_step, splat(0));
    real factor = SAFETY * ideal;

    if (PREDICTS_ERROR) {
        const real trend =
            size * ideal * real_inverse(course->last_step * course->last_ideal);

        factor *=
            choose(but(whole, first), real_min(trend, splat(1)), splat(1));
        /* A tiny error is noise, and shows no trend. */
        course->last_ideal =
            choose(whole, real_min(ideal, splat(2.5)), course->last_ideal);
    }
    factor = real_max(
        factor, choose(first, splat(MAX_SHRINKING / 10), splat(MAX_SHRINKING)));
    factor = real_min(
        factor, choose(but(course->wary, first), splat(1), attempt->growth));
    factor = choose(sound, factor, splat(MAX_SHRINKING));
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
    const mask running = has_status(course, RUNNING);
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

    set_status(course, running & worn, SVANTE_ODE_TOO_MANY_STEPS);
    set_status(course, running & stuck, SVANTE_ODE_NOT_FINITE);
    set_status(course, running & stuck & sound, SVANTE_ODE_STEP_TOO_SMALL);
}

HOT void advance_course(struct team *team, struct course *course,
                        struct stepper *stepper, mask active)
{
    const struct ode_job *job = team->job;
    const bool fixed = job->fixed_step > 0;
    struct attempt attempt = ALL_ZERO;

    VECTORS(team, y_new, 1);
    VECTORS(team, f_new, 1);

    attempt.active = active;
    attempt.wary = course->wary;
    attempt.time = job->start + course->direction * course->elapsed;
    attempt.y = course->y;
    attempt.f = course->f;
    attempt.y_new = y_new;
    attempt.f_new = f_new;
    attempt.growth = splat(MAX_GROWTH);

    const real left = course->span - course->elapsed;
    const real wanted =
        real_min(real_min(real_max(course->step, splat(job->min_step)),
                          splat(job->max_step)),
                 stepper_limit(team, stepper, &attempt));
    real size = choose(at_most(left, STRETCH * wanted), left, wanted);

    if (team->shape.has_event)
        size = real_min(size, bracket_trial(&course->bracket));
    attempt.step = course->direction * size;
    stepper_try(team, stepper, &attempt);

    const mask last = equal(size, left);
    const real time = choose(last, course->end, attempt.time + attempt.step);
    mask sound = is_finite(attempt.error) & team_is_finite(team, y_new);
    mask passed = but(active & sound, attempt.stalled) &
                  (at_most(attempt.error, splat(1)) | all_if(fixed));
    mask accepted, arrived = all_if(false);

    if (!GIVES_END_RATES && any_of(but(passed, last)))
        team_rates(team, but(passed, last), time, y_new, f_new);
    if (any_of(but(passed, last)))
        sound = but(sound, but(but(passed, last), team_is_finite(team, f_new)));
    accepted = passed = passed & sound;
    if (team->shape.has_event) {
        const real value = MODEL(team, event)(team, passed, time, y_new);

        sound = but(sound, but(passed, is_finite(value)));
        passed = passed & sound;
        accepted = bracket_narrow(&course->bracket, job, passed, value, size,
                                  course->elapsed, &arrived);
    }
    team_count(team, COUNT_ACCEPTED, accepted);
    team_count(team, COUNT_REJECTED, but(active, accepted));
    stepper_accept(team, stepper, &attempt, accepted);
    team_select(team, accepted, y_new, course->y);
    team_select(team, accepted, f_new, course->f);
    course->elapsed =
        choose(accepted, choose(last, course->span, course->elapsed + size),
               course->elapsed);
    set_status(course, accepted & last, SVANTE_ODE_DONE);
    set_status(course, arrived, SVANTE_ODE_EVENT);
    if (!fixed)
        control_step(course, &attempt, passed, sound, wanted);
    if (!fixed && team->shape.has_event)
        course->step =
            choose(active, real_min(course->step, course->bracket.reach),
                   course->step);
    check_progress(team, course, passed, sound | attempt.stalled);
}

HOT void end_course(struct team *team, const struct course *course, mask ended)
{
    const struct ode_job *job = team->job;
    const struct seats *seats = &team->seats;

    if (job->pass == PASS_DEFERRING) {
        const mask stiff =
            but(ended, course->parked) &
            at_most(splat(SVANTE_ODE_STEP_TOO_SMALL), course->status);

        seats_record(seats, stiff & is_leader(), &job->tally->deferred,
                     job->deferred);
        ended = but(ended, stiff);
    }
    seats_record(seats,
                 ended & is_leader() &
                     less(splat(SVANTE_ODE_EVENT), course->status),
                 &job->tally->failed, NULL);
    ended = but(ended, course->parked);

    const real time = time_of(team, course);
    const mask led = ended & is_leader();

    FOR_OWNED (team, i)
        if (is_component(team, i))
            seats_write(seats, ended, &job->columns[component_of(i)],
                        course->y[i]);
    seats_write(seats, led, &job->common[COLUMN_STEP], course->step);
    seats_write(seats, led, &job->common[COLUMN_STATUS], course->status);
    seats_write(seats, led, &job->common[COLUMN_TIME], time);
    UNROLL
    for (int k = 0; k < COUNTERS; k++) {
        const struct ode_column *column = &job->common[COLUMN_COUNTERS + k];

        if (column->data)
            seats_write(seats, led, column,
                        team->count[k] + seats_read(seats,
                                                    led & all_if(job->resumes),
                                                    column, splat(0)));
    }
    if (team->shape.auxiliaries > 0)
        MODEL(team, report)(team, ended, time, course->y);
}

HOT void integrate_systems(struct team *team)
{
    struct course course = ALL_ZERO;
    struct stepper stepper = ALL_ZERO;
    mask busy = all_if(false);
    real count[COUNTERS] = ALL_ZERO;

    VECTORS(team, atol, 1);
    VECTORS(team, state, 2);
    VECTORS(team, kept, STEPPER_VECTORS + 1);

    real *const unused = team->unused;

    team->count = count;
    team->atol = atol;
    course.y = state;
    course.f = VECTOR_AT(team, state, 1);
    stepper.vectors = kept;
    FOR_OWNED (team, i) {
        atol[i] =
            splat(is_component(team, i) ? team->job->atol[component_of(i)] : 1);
        course.y[i] = course.f[i] = splat(0);
        UNROLL
        for (int k = 0; k < STEPPER_VECTORS; k++)
            VECTOR_AT(team, kept, k)[i] = splat(0);
    }
    MODEL(team, set_up)(team);
    for (;;) {
        const mask fresh = seats_fill(&team->seats, team->job, opposite(busy));

        team->unused = unused;
        if (any_of(fresh)) {
            begin_course(team, &course, fresh);
            stepper_begin(team, &stepper, fresh);
        }
        busy = busy | fresh;
        if (!team_has_work(busy))
            return;
        team->unused = unused;
        if (any_of(has_status(&course, RUNNING)))
            advance_course(team, &course, &stepper,
                           has_status(&course, RUNNING));

        const mask ended = but(busy, has_status(&course, RUNNING));

        if (any_of(ended))
            end_course(team, &course, ended);
        busy = but(busy, ended);
    }
}

#endif
