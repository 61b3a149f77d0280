/* What lies between a method and the control of its steps. A method's header
 * defines
 *
 *   ERROR_ORDER      its error estimate goes as this power of the step
 *   PREDICTS_ERROR   whether the next step follows the error's trend too
 *   GIVES_END_RATES  whether it sets f_new
 *   STEPPER_VECTORS  how many it keeps from step to step
 *   stepper_try      a step's result and error
 *
 * and, if it keeps any, stepper_begin, stepper_limit and stepper_accept. */
#ifndef SVANTE_ODE_STEPPER_MATH_H
#define SVANTE_ODE_STEPPER_MATH_H

/* One try at a step. */
struct attempt {
    mask active;
    mask wary;       /* the system's first, or one after a rejection */
    real time, step; /* the step has a sign */
    const real *y, *f;
    real *y_new, *f_new;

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
    MODEL(team, linearize)
    (team, attempt->active, attempt->time, attempt->step, attempt->y,
     attempt->f, drift);
}

/* The squared error of a step whose y_new is set. Leaves the weights. */
HOT real judge_step(const struct team *team, const struct attempt *attempt,
                    const real *error, real *weight)
{
    team_weigh(team, attempt->y, attempt->y_new, weight);
    return team_norm_squared(team, error, weight);
}

#endif
