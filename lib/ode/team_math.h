/* A team works on systems in step: the lanes of a CPU vector (team_lanes.h) on
 * one each, a GPU thread (team_thread.cuh) on one, or a group of GPU lanes
 * (team_group.cuh) on one together. Each of those headers defines, before this:
 *
 *   real, mask       a number and a truth for each system
 *   any_of(mask)     whether work for the mask is needed; the same for all that
 *                    must keep in step, so every branch goes by it
 *   VECTORS, OWNED   the components of a vector that this member holds
 *   FOR_SHARE        its share of a loop over memory that the team has in
 *                    common, which team_sync() orders
 *   team_sum, ...    a sum, a broadcast and a search across its members
 *   UNROLL_...       how far each kind of loop is unrolled
 *   struct seats     which systems it has, and the queue for more
 *
 * A system's results never depend on its neighbours: work outside a mask is
 * thrown away. */
#ifndef SVANTE_ODE_TEAM_MATH_H
#define SVANTE_ODE_TEAM_MATH_H

#include "ode/job.h"

struct team {
    const struct ode_job *job;
    struct ode_shape shape;
    struct seats seats;
    const void *model; /* of the model's kind */
    const int32_t *tables;
    real *count; /* an array here would keep the rest out of registers */
    real *atol;

    real *model_memory, *jacobian, *algebra;
    real *exchange; /* a whole vector, for a group */
    real *unused;   /* where a CPU takes its next vectors from */
};

#define FOR_OWNED(team, i) \
    UNROLL_OWNED for (int(i) = 0; (i) < OWNED(team); (i)++)

#define VECTOR_AT(team, vectors, k) ((vectors) + (k)*OWNED(team))

HOT real real_max(real a, real b)
{
    return choose(less(a, b), b, a);
}

HOT mask is_finite(real value)
{
    return less(real_abs(value), splat(INFINITY));
}

HOT mask but(mask these, mask excepted)
{
    return these & opposite(excepted);
}

/* An infinite slope, as of a root at 0, is left to the error control. */
HOT real usable_slope(real slope)
{
    return choose(is_finite(slope), slope, splat(0));
}

/* A group's last members can hold fewer components than the rest. The places
 * that are left over stay 0 in every vector. */
HOT bool is_component(const struct team *team, int i)
{
    return TEAM_LANES == 1 || component_of(i) < team->shape.variables;
}

HOT void team_count(struct team *team, enum counter counter, mask active)
{
    team->count[counter] += choose(active, splat(1), splat(0));
}

HOT void team_select(struct team *team, mask where, const real *from, real *to)
{
    (void)team;
    FOR_OWNED (team, i)
        to[i] = choose(where, from[i], to[i]);
}

/* Component i of the sum of the first count vectors, with weights. */
HOT real team_combine(const struct team *team, const real *vectors,
                      const double *weights, int count, int i)
{
    real sum = weights[0] * vectors[i];

    (void)team;
    UNROLL
    for (int k = 1; k < count; k++)
        sum += weights[k] * VECTOR_AT(team, vectors, k)[i];
    return sum;
}

/* The inverse tolerances for a step between two states. */
HOT void team_weigh(const struct team *team, const real *from, const real *to,
                    real *weight)
{
    FOR_OWNED (team, i)
        weight[i] = real_inverse(
            team->atol[i] +
            team->job->rtol * real_max(real_abs(from[i]), real_abs(to[i])));
}

/* The mean of the weighted products. */
HOT real team_dot(const struct team *team, const real *a, const real *b,
                  const real *weight)
{
    real sum = splat(0);

    FOR_OWNED (team, i)
        sum += (a[i] * weight[i]) * (b[i] * weight[i]);
    return team_sum(sum) * (1.0 / team->shape.variables);
}

HOT real team_norm_squared(const struct team *team, const real *vector,
                           const real *weight)
{
    return team_dot(team, vector, vector, weight);
}

HOT mask team_is_finite(const struct team *team, const real *vector)
{
    real zero = splat(0);

    (void)team;
    FOR_OWNED (team, i)
        zero += 0.0 * vector[i];
    return is_finite(team_sum(zero));
}

/* Reads fresh systems' parameters into memory that the team has in common.
 * Returns where they are all finite. */
HOT mask team_read_parameters(struct team *team, mask fresh, real *parameters)
{
    const struct ode_column *columns =
        team->job->columns + team->shape.variables;
    real zero = splat(0);

    team_sync();
    UNROLL_COPY
    FOR_SHARE (k, 0, team->shape.parameters) {
        parameters[k] =
            seats_read(&team->seats, fresh, &columns[k], parameters[k]);
        zero += 0.0 * parameters[k];
    }
    team_sync();
    return is_finite(team_sum(zero));
}

/* Makes a whole vector readable to every member. */
HOT const real *team_spread(struct team *team, const real *vector)
{
    if (TEAM_LANES == 1)
        return vector;
    team_sync();
    FOR_OWNED (team, i)
        if (is_component(team, i))
            team->exchange[component_of(i)] = vector[i];
    team_sync();
    return team->exchange;
}

#endif
