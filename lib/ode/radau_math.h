/* Radau IIA with three stages, of order 5, after Hairer and Wanner, Solving
 * ODEs II, section IV.8. The stages' increments z are found by a simplified
 * Newton iteration in the variables w = T^-1 z, which splits its matrix into a
 * real and a complex one. */
#ifndef SVANTE_ODE_RADAU_MATH_H
#define SVANTE_ODE_RADAU_MATH_H

#include "ode/solve_math.h"

#define ERROR_ORDER 4
#define PREDICTS_ERROR true
#define GIVES_END_RATES false

/* The divided differences of the last step's polynomial, whose length is the
 * stepper's scale; then the increments of this step. */
#define STAGES 3
#define STEPPER_VECTORS (2 * STAGES)

#define MAX_ITERATIONS 10
#define FIRST_NODE 0.15505102572168219
#define SECOND_NODE 0.64494897427831781

/* The eigenvalues of the inverse of the method's matrix. */
#define REAL_ROOT 3.6378342527444957
#define ROOT_RE 2.6810828736277521
#define ROOT_IM 3.0504301992474106

HOT double radau_node(int stage)
{
    return stage == 0 ? FIRST_NODE : stage == 1 ? SECOND_NODE : 1;
}

HOT void transform(const struct team *team, bool to_split, const real *from,
                   real *to)
{
    static const double matrices[2][STAGES][STAGES] = {
        {{0.094438762488975241, -0.14125529502095421, -0.030029194105147424},
         {0.25021312296533331, 0.20412935229379993, 0.38294211275726194},
         {1, 1, 0}},
        {{4.1787185915519047, 0.32768282076106239, 0.52337644549944955},
         {-4.1787185915519047, -0.32768282076106239, 0.47662355450055045},
         {-0.50287263494578688, 2.5719269498556054, -0.59603920482822492}}};

    UNROLL
    for (int s = 0; s < STAGES; s++) {
        FOR_OWNED (team, i)
            VECTOR_AT(team, to, s)
        [i] = team_combine(team, from, matrices[to_split][s], STAGES, i);
    }
}

HOT void stepper_begin(struct team *team, struct stepper *stepper, mask fresh)
{
    (void)team;
    stepper->scale = choose(fresh, splat(0), stepper->scale);
}

#define stepper_limit(team, stepper, attempt) splat(INFINITY)

HOT void stepper_accept(struct team *team, struct stepper *stepper,
                        const struct attempt *attempt, mask accepted)
{
    real *kept = stepper->vectors;
    const real *z = VECTOR_AT(team, kept, STAGES);

    stepper->scale = choose(accepted, attempt->step, stepper->scale);
    FOR_OWNED (team, i) {
        const real z1 = z[i], z2 = VECTOR_AT(team, z, 1)[i];
        const real last =
            (z2 - VECTOR_AT(team, z, 2)[i]) * (1 / (SECOND_NODE - 1));
        const real middle = (z1 - z2) * (1 / (FIRST_NODE - SECOND_NODE));
        const real late_bend = (middle - last) * (1 / (FIRST_NODE - 1));
        const real early_bend =
            (middle - z1 * (1 / FIRST_NODE)) * (1 / SECOND_NODE);
        const real differences[STAGES] = {last, late_bend,
                                          late_bend - early_bend};

        UNROLL
        for (int s = 0; s < STAGES; s++)
            VECTOR_AT(team, kept, s)
        [i] = choose(accepted, differences[s], VECTOR_AT(team, kept, s)[i]);
    }
}

/* Extends the last step's polynomial, unless that step was too short for it. */
HOT void predict_stages(const struct team *team, const struct stepper *stepper,
                        real h, real *z)
{
    const real *kept = stepper->vectors;
    const mask known = less(real_abs(h), 10 * real_abs(stepper->scale));
    const real ratio = h * real_inverse(stepper->scale);

    UNROLL
    for (int s = 0; s < STAGES; s++) {
        const real x = radau_node(s) * ratio;

        FOR_OWNED (team, i)
            VECTOR_AT(team, z, s)
        [i] = choose(known,
                     x * (kept[i] + (x - (SECOND_NODE - 1)) *
                                        (VECTOR_AT(team, kept, 1)[i] +
                                         (x - (FIRST_NODE - 1)) *
                                             VECTOR_AT(team, kept, 2)[i])),
                     splat(0));
    }
}

struct newton {
    struct factors of_real, of_pair;
    real *z, *w, *weight;
    real *argument, *rates, *change;
};

/* One iteration. Returns the squared size of its change. */
HOT real iterate(struct team *team, const struct attempt *attempt,
                 const struct newton *newton, mask active)
{
    const real inverse = real_inverse(attempt->step);
    real *change = newton->change, *w = newton->w;
    real *change_re = VECTOR_AT(team, change, 1),
         *change_im = VECTOR_AT(team, change, 2);
    real size = splat(0);

    UNROLL
    for (int s = 0; s < STAGES; s++) {
        FOR_OWNED (team, i)
            newton->argument[i] =
                attempt->y[i] + VECTOR_AT(team, newton->z, s)[i];
        team_rates(team, active, attempt->time + radau_node(s) * attempt->step,
                   newton->argument, VECTOR_AT(team, newton->rates, s));
    }
    transform(team, true, newton->rates, change);
    FOR_OWNED (team, i) {
        const real re = VECTOR_AT(team, w, 1)[i], im = VECTOR_AT(team, w, 2)[i];

        change[i] -= inverse * REAL_ROOT * w[i];
        change_re[i] -= inverse * (ROOT_RE * re - ROOT_IM * im);
        change_im[i] -= inverse * (ROOT_IM * re + ROOT_RE * im);
    }
    team_solve(team, &newton->of_real, active, change, change);
    team_solve(team, &newton->of_pair, active, change_re, change_im);
    UNROLL
    for (int s = 0; s < STAGES; s++) {
        real *part = VECTOR_AT(team, w, s);

        size +=
            team_norm_squared(team, VECTOR_AT(team, change, s), newton->weight);
        FOR_OWNED (team, i)
            part[i] = choose(active, part[i] + VECTOR_AT(team, change, s)[i],
                             part[i]);
    }
    transform(team, false, w, newton->z);
    return size * (1.0 / STAGES);
}

/* Returns where it failed to converge, though its values are finite. */
HOT mask solve_stages(struct team *team, const struct attempt *attempt,
                      const struct newton *newton)
{
    const double rtol = fmax(team->job->rtol, 1e-14);
    const double tolerance =
        fmax(10 * DBL_EPSILON / rtol, fmin(0.03, sqrt(rtol)));
    mask going = attempt->active, stalled = all_if(false);
    real before = splat(0);

    NO_UNROLL
    for (int k = 0; k < MAX_ITERATIONS && any_of(going); k++) {
        const real size = real_sqrt(iterate(team, attempt, newton, going));
        /* What is left at this rate is size^2 / (before - size). */
        const mask converged =
            at_most(size, splat(0.1 * tolerance)) |
            (all_if(k > 0) & at_most(size * size, tolerance * (before - size)));
        const mask diverged = all_if(k > 0) & less(0.9 * before, size) &
                              less(splat(tolerance), size);

        going = but(going, converged) & is_finite(size);
        stalled = stalled | (going & diverged);
        going = but(going, diverged);
        before = size;
    }
    return stalled | going;
}

/* The difference from an embedded formula, with its stiff part damped. */
HOT void estimate_error(struct team *team, const struct attempt *attempt,
                        const struct newton *newton, mask active, const real *f,
                        real *error)
{
    static const double of_stage[STAGES] = {-10.048809399827416,
                                            1.3821427331607489, -1.0 / 3};
    const real inverse = real_inverse(attempt->step);

    FOR_OWNED (team, i)
        error[i] =
            f[i] + inverse * team_combine(team, newton->z, of_stage, STAGES, i);
    team_solve(team, &newton->of_real, active, error, error);
}

HOT void stepper_try(struct team *team, struct stepper *stepper,
                     struct attempt *attempt)
{
    const real inverse = real_inverse(attempt->step);

    VECTORS(team, split, STAGES);
    VECTORS(team, rates, STAGES);
    VECTORS(team, change, STAGES);
    VECTORS(team, argument, 1);
    VECTORS(team, weight, 1);

    struct newton newton = {
        factors_in(team, team->algebra, false),
        factors_in(team, team->algebra + factor_reals(&team->shape, 1), true),
        VECTOR_AT(team, stepper->vectors, STAGES),
        split,
        weight,
        argument,
        rates,
        change};

    team_linearize(team, attempt, argument);
    team_factor(team, &newton.of_real, attempt->active, REAL_ROOT * inverse,
                splat(0));
    team_factor(team, &newton.of_pair, attempt->active, ROOT_RE * inverse,
                ROOT_IM * inverse);
    team_weigh(team, attempt->y, attempt->y, weight);
    predict_stages(team, stepper, attempt->step, newton.z);
    transform(team, true, newton.z, split);
    attempt->stalled = solve_stages(team, attempt, &newton);

    const mask solved = but(attempt->active, attempt->stalled);

    FOR_OWNED (team, i)
        attempt->y_new[i] =
            attempt->y[i] + VECTOR_AT(team, newton.z, STAGES - 1)[i];
    estimate_error(team, attempt, &newton, solved, attempt->f, change);
    attempt->error = judge_step(team, attempt, change, weight);

    /* Off the slow manifold, the estimate stays large however short the step.
     */
    const mask doubtful = solved & attempt->wary &
                          less(splat(1), attempt->error) &
                          is_finite(attempt->error);

    if (any_of(doubtful)) {
        FOR_OWNED (team, i)
            argument[i] = attempt->y[i] + change[i];
        team_rates(team, doubtful, attempt->time, argument, rates);
        estimate_error(team, attempt, &newton, doubtful, rates, change);
        attempt->error = choose(
            doubtful,
            real_min(team_norm_squared(team, change, weight), attempt->error),
            attempt->error);
    }
    attempt->error =
        choose(newton.of_real.outrun, splat(HOPELESS_ERROR), attempt->error);
}

#endif
