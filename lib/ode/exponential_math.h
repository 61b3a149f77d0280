/* An exponential method of three stages. Each applies phi functions of h J to a
 * vector: the first to the rates, the others to what is not linear in the rates
 * at their arguments. A method's header adds exponential_method(). */
#ifndef SVANTE_ODE_EXPONENTIAL_MATH_H
#define SVANTE_ODE_EXPONENTIAL_MATH_H

#include "ode/krylov_math.h"

#define ERROR_ORDER 4
#define PREDICTS_ERROR true
#define GIVES_END_RATES false
#define STEPPER_VECTORS 0

#define STAGES 3
#define SLOPES (STAGES * KRYLOV_RESULTS)

/* The weights are those of the stages' results in turn; see find_coefficients.
 */
struct exponential_method {
    int parts[STAGES];
    double node[STAGES];
    double of_stage[STAGES][SLOPES], of_step[SLOPES], of_error[SLOPES];
};

HOT const struct exponential_method *exponential_method(void);

HOT void find_remainder(struct team *team, const struct attempt *attempt,
                        const struct krylov *krylov, int stage,
                        const real *slopes, real *change)
{
    const struct exponential_method *method = exponential_method();
    const mask active = but(attempt->active, attempt->stalled);
    const real lapse = method->node[stage] * attempt->step;
    real *remainder = krylov->basis;

    FOR_OWNED (team, i) {
        change[i] =
            attempt->step *
            team_combine(team, slopes, method->of_stage[stage], SLOPES, i);
        attempt->y_new[i] = attempt->y[i] + change[i];
    }
    team_rates(team, active, attempt->time + lapse, attempt->y_new,
               attempt->f_new);
    team_multiply(team, active, change, remainder);
    FOR_OWNED (team, i)
        remainder[i] = attempt->f_new[i] - attempt->f[i] - remainder[i] -
                       lapse * krylov->drift[i];
}

HOT void stepper_try(struct team *team, struct stepper *stepper,
                     struct attempt *attempt)
{
    const struct exponential_method *method = exponential_method();
    const real h = attempt->step;
    struct krylov krylov = ALL_ZERO;
    real tails[MAX_KRYLOV + 1];

    VECTORS(team, basis, KRYLOV_VECTORS(team) + 1);
    VECTORS(team, slopes, SLOPES);
    VECTORS(team, drift, 1);
    VECTORS(team, weight, 1);
    VECTORS(team, change, 1);

    (void)stepper;
    krylov_place(team, &krylov);
    krylov.basis = basis;
    krylov.tails = tails;
    krylov.drift = drift;
    krylov.weight = weight;
    team_linearize(team, attempt, drift);
    team_weigh(team, attempt->y, attempt->y, weight);
    FOR_OWNED (team, i) {
        basis[i] = attempt->f[i];
        for (int k = 0; k < SLOPES; k++)
            VECTOR_AT(team, slopes, k)[i] = splat(0);
    }
    /* The time weighs as much as the rates that it brings about. */
    if (team->shape.timed)
        krylov.time_weight =
            real_abs(h) * real_sqrt(team_norm_squared(team, drift, weight));
    NO_UNROLL
    for (int stage = 0; stage < STAGES; stage++) {
        if (stage > 0)
            find_remainder(team, attempt, &krylov, stage, slopes, change);
        tails[0] = stage == 0 ? krylov.time_weight : splat(0);
        krylov_apply(team, &krylov, attempt, method->parts[stage],
                     VECTOR_AT(team, slopes, stage * KRYLOV_RESULTS));
    }
    FOR_OWNED (team, i) {
        attempt->y_new[i] =
            attempt->y[i] +
            h * team_combine(team, slopes, method->of_step, SLOPES, i);
        change[i] = h * team_combine(team, slopes, method->of_error, SLOPES, i);
    }
    attempt->error = judge_step(team, attempt, change, weight);
}

#endif
