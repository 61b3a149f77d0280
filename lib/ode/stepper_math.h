/* What lies between a method and the control of its steps. A method's header
 * defines
 *
 *   ERROR_ORDER      its error estimate goes as this power of the step
 *   PREDICTS_ERROR   whether the next step follows the error's trend too
 *   GIVES_END_RATES  whether it sets f_new
 *   STEPPER_VECTORS  how many it keeps from step to step
 *   stepper_try      a step's result and error
 *
 * and, if it keeps any, stepper_begin, stepper_limit and stepper_accept.
 *
 * A structured model knows more of itself than a pattern can say. It moves the
 * state between the caller's terms and its own, gives the rates along with its
 * Jacobian, and does the linear algebra with that. Those functions of struct
 * lane_model are called through STRUCTURE. */
#ifndef SVANTE_ODE_STEPPER_MATH_H
#define SVANTE_ODE_STEPPER_MATH_H

#ifndef STRUCTURED
#define STRUCTURED(team) false
#define STRUCTURE(team, function, ...) false
#endif

/* Shortens the next step as much as any error does. */
#define HOPELESS_ERROR 1e30

/* One try at a step. */
struct attempt {
    mask active;
    mask wary;       /* the system's first, or one after a rejection */
    real time, step; /* the step has a sign */
    const real *y;
    real *f, *y_new, *f_new;

    real error;   /* squared, in units of the tolerance */
    mask stalled; /* an iteration did not converge, so there is no result */
    real growth;  /* the next step may be this much longer */
};

/* What a method keeps for a system. */
struct stepper {
    real *vectors;
    real scale, age; /* as the method defines them */
};

HOT void team_rates(struct team *team, mask active, real time, const real *y,
                    real *f)
{
    team_count(team, COUNT_RATES, active);
    MODEL(team, rates)(team, active, time, y, f);
}

/* The Jacobian at the start of a step, and the rates' derivative by time. */
HOT void team_linearize(struct team *team, const struct attempt *attempt,
                        real *drift)
{
    team_count(team, COUNT_JACOBIANS, attempt->active);
    if (STRUCTURED(team))
        team_count(team, COUNT_RATES, attempt->active);
    MODEL(team, linearize)
    (team, attempt->active, attempt->time, attempt->step, attempt->y,
     attempt->f, drift);
}

/* By the Jacobian. */
HOT void team_multiply(struct team *team, mask active, const real *vector,
                       real *product)
{
    const int32_t *starts = team->tables + team->shape.row_starts_at;
    const int32_t *columns = team->tables + team->shape.columns_at;

    team_count(team, COUNT_LINEAR, active);
    if (STRUCTURED(team)) {
        STRUCTURE(team, multiply, vector, product);
        return;
    }

    const real *whole = team_spread(team, vector);

    FOR_OWNED (team, i) {
        const int row = component_of(i);
        real sum = splat(0);

        if (is_component(team, i))
            for (int e = starts[row]; e < starts[row + 1]; e++)
                sum += team->jacobian[e] * whole[columns[e]];
        product[i] = sum;
    }
}

/* The squared error of a step whose y_new is set. Leaves the weights. */
HOT real judge_step(const struct team *team, const struct attempt *attempt,
                    const real *error, real *weight)
{
    team_weigh(team, attempt->y, attempt->y_new, weight);
    return team_norm_squared(team, error, weight);
}

#endif
