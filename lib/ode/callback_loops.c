/* Calls the caller's functions for each lane that needs them. */
#include "ode/team_lanes.h"

#include "ode/callback.h"

static void set_up(struct team *team)
{
    (void)team;
}

static mask load(struct team *team, mask fresh)
{
    return team_read_parameters(team, fresh, team->model_memory);
}

static void call(struct team *team, svante_ode_function function, mask active,
                 real time, const real *y, int count, real *results)
{
    const struct callbacks *callbacks = team->model;
    const int64_t *names = team->seats.queue->names;
    double *parameters =
        (double *)(team->model_memory + team->shape.parameters);
    double *state = parameters + team->shape.parameters;
    double *result = state + team->shape.variables;

    FOR_LANES_IN (lane, active) {
        const int64_t system = team->seats.system[lane];

        for (int k = 0; k < team->shape.parameters; k++)
            parameters[k] = LANE(team->model_memory[k], lane);
        FOR_OWNED (team, i)
            state[i] = LANE(y[i], lane);
        memset(result, 0, (size_t)count * sizeof *result);

        const int refused =
            function(callbacks->user, names ? names[system] : system,
                     LANE(time, lane), state, parameters, result);

        for (int k = 0; k < count; k++)
            LANE(results[k], lane) = refused ? (double)NAN : result[k];
    }
}

static void rates(struct team *team, mask active, real time, const real *y,
                  real *f)
{
    const struct callbacks *callbacks = team->model;

    call(team, callbacks->rates, active, time, y, team->shape.variables, f);
}

/* The least increment is such that the rates' rounding stays a thousandth of
 * the matrix's diagonal, 1 / step. */
static void take_differences(struct team *team, mask active, real time,
                             real step, const real *y, const real *f)
{
    const int n = team->shape.variables;

    VECTORS(team, weight, 1);
    VECTORS(team, moved, 1);
    VECTORS(team, changed, 1);

    team_weigh(team, y, y, weight);

    const real least =
        real_max(1e3 * DBL_EPSILON * n * real_abs(step) *
                     real_sqrt(team_norm_squared(team, f, weight)),
                 splat(sqrt(DBL_EPSILON)));

    memcpy(moved, y, (size_t)n * sizeof *y);
    for (int j = 0; j < n; j++) {
        moved[j] +=
            real_max(sqrt(DBL_EPSILON) * real_abs(y[j]), least / weight[j]);
        rates(team, active, time, moved, changed);

        const real inverse = 1 / (moved[j] - y[j]);

        FOR_OWNED (team, i)
            team->jacobian[i * n + j] = (changed[i] - f[i]) * inverse;
        moved[j] = y[j];
    }
}

static void linearize(struct team *team, mask active, real time, real step,
                      const real *y, real *f, real *drift)
{
    const struct callbacks *callbacks = team->model;
    /* Within the step, where the caller's function has to hold. */
    const real share = real_sqrt(DBL_EPSILON * (1 + real_abs(time / step)));
    const real later = time + real_min(share, splat(1)) * step;

    if (callbacks->jacobian)
        call(team, callbacks->jacobian, active, time, y, team->shape.entries,
             team->jacobian);
    else
        take_differences(team, active, time, step, y, f);
    for (int e = 0; e < team->shape.entries; e++)
        team->jacobian[e] = usable_slope(team->jacobian[e]);
    rates(team, active, later, y, drift);
    FOR_OWNED (team, i)
        drift[i] = usable_slope((drift[i] - f[i]) / (later - time));
}

static real event(struct team *team, mask active, real time, const real *y)
{
    const struct callbacks *callbacks = team->model;
    real value = splat(0);

    call(team, callbacks->event, active, time, y, 1, &value);
    return value;
}

const struct lane_model OWN_KERNELS(callback_lanes) = {.set_up = set_up,
                                                       .load = load,
                                                       .rates = rates,
                                                       .linearize = linearize,
                                                       .event = event};
