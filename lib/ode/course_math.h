/* A system's course: its steps, from the queue to its end.
 *
 * The loop runs over steps, not systems, so a seat whose system has ended takes
 * the next while its neighbours carry on. */
#ifndef SVANTE_ODE_COURSE_MATH_H
#define SVANTE_ODE_COURSE_MATH_H

#include "ode/control_math.h"

#if !STEPPER_VECTORS
#define stepper_begin(team, stepper, fresh)
#define stepper_limit(team, stepper, attempt) splat(INFINITY)
#define stepper_accept(team, stepper, attempt, accepted)
#endif

/* Whether the rates at a step's start come with its Jacobian. */
#define RATES_COME_LATE(team) (!GIVES_END_RATES && STRUCTURED(team))

HOT real time_of(const struct team *team, const struct course *course)
{
    return choose(equal(course->elapsed, course->span), course->end,
                  team->job->start + course->direction * course->elapsed);
}

HOT void load_course(struct team *team, struct course *course, mask fresh)
{
    const struct ode_job *job = team->job;
    const struct seats *seats = &team->seats;
    const real zero = splat(0);
    real end = seats_read(seats, fresh, &job->common[COLUMN_END], zero);

    /* Not even the limits below may make a bad end look good. */
    end = choose(is_finite(end), end, splat(NAN));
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
        if (!STRUCTURED(team) && is_component(team, i))
            course->y[i] = seats_read(
                seats, fresh, &job->columns[component_of(i)], course->y[i]);

    course->parked = but(course->parked, fresh);
    set_outcome(course, fresh, RUNNING);
    if (job->resumes) {
        const real before =
            seats_read(seats, fresh, &job->common[COLUMN_OUTCOME], zero);
        const mask parked =
            fresh & (less(zero, before) | equal(course->span, zero));

        course->parked = course->parked | parked;
        course->outcome = choose(parked, before, course->outcome);
    }
}

HOT void begin_course(struct team *team, struct course *course, mask fresh)
{
    const struct ode_job *job = team->job;
    const real start = splat(job->start);

    load_course(team, course, fresh);

    const mask loaded = STRUCTURED(team)
                            ? STRUCTURE(team, take, fresh, course->y)
                            : MODEL(team, load)(team, fresh);
    const mask starting = but(fresh, course->parked);
    const mask sound = starting & loaded & is_finite(course->span) &
                       team_is_finite(team, course->y);
    const mask moving = but(sound, equal(course->span, splat(0)));

    set_outcome(course, starting, SVANTE_ODE_NOT_FINITE);
    set_outcome(course, but(sound, moving), SVANTE_ODE_DONE);
    if (RATES_COME_LATE(team)) {
        set_outcome(course, moving, RUNNING);
    } else {
        VECTORS(team, f, 1);

        team_rates(team, moving, start, course->y, f);
        team_select(team, moving, f, course->f);
        set_outcome(course, moving & team_is_finite(team, f), RUNNING);
    }
    if (team->shape.has_event) {
        const real value = MODEL(team, event)(team, moving, start, course->y);

        bracket_begin(&course->bracket, moving, value);
        set_outcome(course, but(moving, is_finite(value)),
                    SVANTE_ODE_NOT_FINITE);
    }

    const mask unsized = but(fresh & has_outcome(course, RUNNING),
                             at_most(splat(SHORTEST_STEP), course->step));

    if (job->fixed_step > 0)
        course->step = splat(job->fixed_step);
    else if (RATES_COME_LATE(team))
        course->step =
            choose(unsized, longest_first_step(team, course), course->step);
    else if (any_of(unsized))
        course->step =
            choose(unsized, first_step(team, course, unsized), course->step);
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

    if (!RATES_COME_LATE(team) && any_of(but(passed, last))) {
        if (!GIVES_END_RATES)
            team_rates(team, but(passed, last), time, y_new, f_new);
        sound = but(sound, but(but(passed, last), team_is_finite(team, f_new)));
    }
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
    if (!RATES_COME_LATE(team))
        team_select(team, accepted, f_new, course->f);
    course->elapsed =
        choose(accepted, choose(last, course->span, course->elapsed + size),
               course->elapsed);
    set_outcome(course, accepted & last, SVANTE_ODE_DONE);
    set_outcome(course, arrived, SVANTE_ODE_EVENT);
    if (!fixed)
        control_step(course, &attempt, passed, sound, wanted, STRUCTURED(team));
    if (!fixed && team->shape.has_event)
        course->step =
            choose(active, real_min(course->step, course->bracket.reach),
                   course->step);
    check_progress(team, course, passed, sound | attempt.stalled);
}

/* Whether the second pass has to take a system again. */
HOT mask needs_retaking(struct team *team, struct course *course, mask ended)
{
#ifdef MIXED_PRECISION
    const mask trusted = STRUCTURE(
        team, settle, ended, course->direction * course->elapsed, course->y);

    return less(splat(SVANTE_ODE_EVENT), course->outcome) | opposite(trusted);
#else
    (void)team;
    (void)ended;
    return at_most(splat(SVANTE_ODE_STEP_TOO_SMALL), course->outcome);
#endif
}

HOT void end_course(struct team *team, struct course *course, mask ended)
{
    const struct ode_job *job = team->job;
    const struct seats *seats = &team->seats;

    if (job->pass == PASS_DEFERRING) {
        const mask stiff =
            but(ended, course->parked) & needs_retaking(team, course, ended);

        seats_record(seats, stiff & is_leader(), &job->tally->deferred,
                     job->deferred);
        ended = but(ended, stiff);
    }
    seats_record(seats,
                 ended & is_leader() &
                     less(splat(SVANTE_ODE_EVENT), course->outcome),
                 &job->tally->failed, NULL);
    ended = but(ended, course->parked);

    const real time = time_of(team, course);
    const mask led = ended & is_leader();

    FOR_OWNED (team, i)
        if (!STRUCTURED(team) && is_component(team, i))
            seats_write(seats, ended, &job->columns[component_of(i)],
                        course->y[i]);
    seats_write(seats, led, &job->common[COLUMN_STEP], course->step);
    seats_write(seats, led, &job->common[COLUMN_OUTCOME], course->outcome);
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
    if (STRUCTURED(team))
        STRUCTURE(team, give, ended,
                  opposite(has_outcome(course, SVANTE_ODE_NOT_FINITE)),
                  course->direction * course->elapsed, course->y);
    else if (team->shape.auxiliaries > 0)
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
        if (any_of(has_outcome(&course, RUNNING)))
            advance_course(team, &course, &stepper,
                           has_outcome(&course, RUNNING));

        const mask ended = but(busy, has_outcome(&course, RUNNING));

        if (any_of(ended))
            end_course(team, &course, ended);
        busy = but(busy, ended);
    }
}

#endif
