/* A model from text, for any team: its programs' way in and out. The team's
 * model is their layout, and its model memory the slots. */
#ifndef SVANTE_ODE_PROGRAM_MATH_H
#define SVANTE_ODE_PROGRAM_MATH_H

#include "ode/program_layout.h"

/* Each team has its own. Slots outside the mask may be left as they were. */
HOT void run_program(struct team *team, enum program program, mask active);

HOT const struct program_layout *layout_of(const struct team *team)
{
    return (const struct program_layout *)team->model;
}

HOT real output_of(const struct team *team, enum program program, int k)
{
    return team
        ->model_memory[team->tables[layout_of(team)->outputs_at[program] + k]];
}

HOT void run_at(struct team *team, enum program program, mask active, real time,
                const real *y)
{
    team_sync();
    FOR_SHARE (once, 0, 1)
        team->model_memory[TIME_SLOT] = time;
    FOR_OWNED (team, i)
        if (is_component(team, i))
            team->model_memory[FIRST_VARIABLE_SLOT + component_of(i)] = y[i];
    team_sync();
    run_program(team, program, active);
}

HOT void program_set_up(struct team *team)
{
    const struct program_layout *layout = layout_of(team);

    UNROLL_COPY
    FOR_SHARE (k, 0, layout->constants) {
        const uint64_t bits = constant_bits(layout, team->tables, k);
        double value = 0;

        memcpy(&value, &bits, sizeof value);
        team->model_memory[layout->first_constant + k] = splat(value);
    }
}

HOT mask program_load(struct team *team, mask fresh)
{
    const mask finite = team_read_parameters(
        team, fresh,
        team->model_memory + FIRST_VARIABLE_SLOT + team->shape.variables);

    run_program(team, PROGRAM_LOAD, all_if(true));
    return finite;
}

HOT void program_rates(struct team *team, mask active, real time, const real *y,
                       real *f)
{
    run_at(team, PROGRAM_RATES, active, time, y);
    FOR_OWNED (team, i)
        f[i] = is_component(team, i)
                   ? output_of(team, PROGRAM_RATES, component_of(i))
                   : splat(0);
}

HOT void program_linearize(struct team *team, mask active, real time, real step,
                           const real *y, real *f, real *drift)
{
    const int entries = team->shape.entries;

    (void)step;
    (void)f;
    run_at(team, PROGRAM_JACOBIAN, active, time, y);
    UNROLL_COPY
    FOR_SHARE (e, 0, entries)
        team->jacobian[e] = usable_slope(output_of(team, PROGRAM_JACOBIAN, e));
    FOR_OWNED (team, i)
        drift[i] = team->shape.timed && is_component(team, i)
                       ? usable_slope(output_of(team, PROGRAM_JACOBIAN,
                                                entries + component_of(i)))
                       : splat(0);
    team_sync();
}

HOT real program_event(struct team *team, mask active, real time, const real *y)
{
    run_at(team, PROGRAM_EVENT, active, time, y);
    return output_of(team, PROGRAM_EVENT, 0);
}

HOT void program_report(struct team *team, mask active, real time,
                        const real *y)
{
    const struct ode_column *columns =
        team->job->columns + team->shape.variables + team->shape.parameters;

    run_at(team, PROGRAM_REPORT, active, time, y);
    UNROLL_COPY
    FOR_SHARE (k, 0, team->shape.auxiliaries)
        seats_write(&team->seats, active, &columns[k],
                    output_of(team, PROGRAM_REPORT, k));
}

#endif
