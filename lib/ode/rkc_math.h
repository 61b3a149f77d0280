/* The Runge-Kutta-Chebyshev method of order 2 (Sommeijer, Shampine and Verwer,
 * J. Comput. Appl. Math. 88, 315, 1998). With s stages it is stable for real
 * eigenvalues down to -0.65 s^2 / h. */
#ifndef SVANTE_ODE_RKC_MATH_H
#define SVANTE_ODE_RKC_MATH_H

#include "ode/stepper_math.h"

#define ERROR_ORDER 3
#define PREDICTS_ERROR true
#define GIVES_END_RATES true

/* The Jacobian's leading eigenvector. The stepper's scale is a bound on its
 * eigenvalue, and the age counts the steps since that was found. */
#define STEPPER_VECTORS 1

#define MAX_AGE 25
#define MAX_POWERS 30
#define MAX_STAGES 1000
#define STAGES_SQUARED_PER_STIFFNESS 1.54

HOT void stepper_begin(struct team *team, struct stepper *stepper, mask fresh)
{
    stepper->scale = choose(fresh, splat(0), stepper->scale);
    FOR_OWNED (team, i)
        stepper->vectors[i] = choose(fresh, splat(0), stepper->vectors[i]);
}

HOT void stepper_accept(struct team *team, struct stepper *stepper,
                        const struct attempt *attempt, mask accepted)
{
    (void)team;
    (void)attempt;
    stepper->age += choose(accepted, splat(1), splat(0));
}

/* A power iteration on differences of the rates. */
HOT void bound_eigenvalues(struct team *team, struct stepper *stepper,
                           const struct attempt *attempt, mask going)
{
    real *direction = stepper->vectors;
    real before = splat(0);

    VECTORS(team, weight, 1);
    VECTORS(team, argument, 1);
    VECTORS(team, change, 1);

    team_weigh(team, attempt->y, attempt->y, weight);

    const real reach =
        sqrt(DBL_EPSILON) *
        real_sqrt(
            real_max(team_norm_squared(team, attempt->y, weight), splat(1e8)));

    /* A little of every mode, since another may have taken the lead. */
    FOR_OWNED (team, i)
        if (is_component(team, i))
            direction[i] +=
                choose(going,
                       (component_of(i) * 7 % 11 * 0.001 + 0.01) *
                           (component_of(i) % 2 ? -1 : 1) / weight[i],
                       splat(0));
    NO_UNROLL
    for (int k = 0; k < MAX_POWERS && any_of(going); k++) {
        const real scale =
            reach / real_sqrt(team_norm_squared(team, direction, weight));

        FOR_OWNED (team, i)
            argument[i] = attempt->y[i] + scale * direction[i];
        team_rates(team, going, attempt->time, argument, change);
        FOR_OWNED (team, i)
            change[i] -= attempt->f[i];

        const real size = real_sqrt(team_norm_squared(team, change, weight));
        const real estimate = size / reach;

        going = going & is_finite(estimate);
        /* A complex pair of eigenvalues makes the estimates alternate. */
        stepper->scale =
            choose(going, 1.2 * (k > 1 ? real_max(estimate, before) : estimate),
                   stepper->scale);
        going = going & less(splat(0), size);
        FOR_OWNED (team, i)
            direction[i] = choose(going, change[i] / size, direction[i]);
        going = going & less(0.01 * estimate, real_abs(estimate - before));
        before = estimate;
    }
}

/* Rounding grows with the square of the stages, which limits them. */
HOT real stepper_limit(struct team *team, struct stepper *stepper,
                       const struct attempt *attempt)
{
    const double most_squared = fmin(
        square(MAX_STAGES), fmax(team->job->rtol, 1e-12) / (10 * DBL_EPSILON));
    const mask stale = attempt->active &
                       (attempt->wary | at_most(splat(MAX_AGE), stepper->age));

    if (any_of(stale))
        bound_eigenvalues(team, stepper, attempt, stale);
    stepper->age = choose(stale, splat(0), stepper->age);
    return most_squared / (STAGES_SQUARED_PER_STIFFNESS * stepper->scale);
}

/* A Chebyshev polynomial at some point, with its derivatives. */
struct chebyshev_term {
    real value, slope, bend;
};

HOT struct chebyshev_term next_term(real x, struct chebyshev_term last,
                                    struct chebyshev_term older)
{
    const struct chebyshev_term next = {
        2 * x * last.value - older.value,
        2 * x * last.slope - older.slope + 2 * last.value,
        2 * x * last.bend - older.bend + 4 * last.slope};

    return next;
}

/* The factor from h J to the polynomial's variable that gives order 2. */
HOT real chebyshev_scale(real x, real stages)
{
    struct chebyshev_term older = {splat(1), splat(0), splat(0)};
    struct chebyshev_term last = {x, splat(1), splat(0)};
    real slope = splat(1), bend = splat(1);

    for (int j = 2; any_of(at_most(splat(j), stages)); j++) {
        const struct chebyshev_term term = next_term(x, last, older);

        slope = choose(equal(splat(j), stages), term.slope, slope);
        bend = choose(equal(splat(j), stages), term.bend, bend);
        older = last;
        last = term;
    }
    return slope / bend;
}

/* Leaves the change of the state in last_change. */
HOT void run_stages(struct team *team, const struct attempt *attempt,
                    real stages, real *last_change)
{
    const real h = attempt->step;
    const real x = 1 + (2.0 / 13) / (stages * stages);
    const real scale = chebyshev_scale(x, stages);
    struct chebyshev_term older = {splat(1), splat(0), splat(0)};
    struct chebyshev_term last = {x, splat(1), splat(0)};
    real last_b = 0.25 / (x * x), older_b = last_b;
    real last_node = scale * last_b, older_node = splat(0);

    VECTORS(team, older_change, 1);

    FOR_OWNED (team, i) {
        older_change[i] = splat(0);
        last_change[i] = last_node * h * attempt->f[i];
    }
    NO_UNROLL
    for (int j = 2; any_of(at_most(splat(j), stages)); j++) {
        const mask going = at_most(splat(j), stages);
        const struct chebyshev_term term = next_term(x, last, older);
        const real b = term.bend * real_inverse(term.slope * term.slope);
        const real ratio = 2 * b * real_inverse(last_b);
        const real of_last = x * ratio, of_older = -b * real_inverse(older_b);
        const real of_rates = scale * ratio, of_first = 1 - last.value * last_b;
        const real node = of_last * last_node + of_older * older_node +
                          of_rates * (1 - of_first);

        FOR_OWNED (team, i)
            attempt->y_new[i] = attempt->y[i] + last_change[i];
        team_rates(team, going, attempt->time + last_node * h, attempt->y_new,
                   attempt->f_new);
        FOR_OWNED (team, i) {
            const real change =
                of_last * last_change[i] + of_older * older_change[i] +
                h * of_rates * (attempt->f_new[i] - of_first * attempt->f[i]);

            older_change[i] = last_change[i];
            last_change[i] = choose(going, change, last_change[i]);
        }
        older = last;
        last = term;
        older_b = last_b;
        last_b = b;
        older_node = last_node;
        last_node = node;
    }
}

HOT void stepper_try(struct team *team, struct stepper *stepper,
                     struct attempt *attempt)
{
    const real h = attempt->step;
    const real root = real_sqrt(1 + STAGES_SQUARED_PER_STIFFNESS * real_abs(h) *
                                        stepper->scale);
    /* Adding and taking away 1.5 * 2^52 rounds to a whole number. */
    const real rounded = (root + 0.5 + 6755399441055744.0) - 6755399441055744.0;
    const real stages =
        real_max(real_min(rounded, splat(MAX_STAGES + 2)), splat(2));

    VECTORS(team, change, 1);
    VECTORS(team, weight, 1);

    run_stages(team, attempt, choose(attempt->active, stages, splat(0)),
               change);
    FOR_OWNED (team, i)
        attempt->y_new[i] = attempt->y[i] + change[i];
    team_rates(team, attempt->active, attempt->time + h, attempt->y_new,
               attempt->f_new);
    FOR_OWNED (team, i)
        change[i] =
            0.4 * h * (attempt->f[i] + attempt->f_new[i]) - 0.8 * change[i];
    attempt->error = judge_step(team, attempt, change, weight);
}

#endif
