/* Finds where an event's expression crosses zero. A step that crosses is tried
 * again shorter, by the Pegasus method (Dowell and Jarratt, BIT 12, 503), so
 * the state at the event is that of a true step of the method in use. */
#ifndef SVANTE_ODE_EVENT_MATH_H
#define SVANTE_ODE_EVENT_MATH_H

#include "ode/stepper_math.h"

/* After these, the expression is not smooth, and halving is quicker. */
#define SECANT_TRIALS 10

struct bracket {
    real value;     /* at the system's time */
    real width;     /* to a time past the crossing; infinite if none is known */
    real near, far; /* the values' sizes, as the secant weighs them */
    real resolution, trials;

    real slope, length; /* of the last step; a length of 0 for none */
    real bend;  /* the largest of late, since it is 0 at an inflection */
    real peak;  /* the value's largest size so far */
    real reach; /* the longest step in which it cannot cross and return */
};

HOT void bracket_begin(struct bracket *bracket, mask fresh, real value)
{
    bracket->value = choose(fresh, value, bracket->value);
    bracket->width = choose(fresh, splat(INFINITY), bracket->width);
    bracket->length = choose(fresh, splat(0), bracket->length);
    bracket->peak = choose(fresh, splat(0), bracket->peak);
    bracket->reach = choose(fresh, splat(INFINITY), bracket->reach);
}

/* The error control does not see the expression, and an exponential method can
 * take many periods of a linear oscillator at once. So the expression's
 * curvature limits the steps too. Values far under the peak are not followed,
 * since they may be noise. */
HOT void follow_value(struct bracket *bracket, mask moved, real value,
                      real size)
{
    const real slope = (value - bracket->value) / size;
    const real bend = choose(less(splat(0), bracket->length),
                             real_max(2 * real_abs(slope - bracket->slope) /
                                          (size + bracket->length),
                                      0.7 * bracket->bend),
                             splat(0));
    const real peak = real_max(bracket->peak, real_abs(value));
    const real reach =
        real_sqrt(0.5 * real_max(real_abs(value), 0.01 * peak) / bend);

    bracket->reach = choose(
        moved,
        choose(is_finite(reach), real_max(reach, 0.5 * size), splat(INFINITY)),
        bracket->reach);
    bracket->bend = choose(moved, bend, bracket->bend);
    bracket->slope = choose(moved, slope, bracket->slope);
    bracket->length = choose(moved, size, bracket->length);
    bracket->peak = choose(moved, peak, bracket->peak);
}

/* The longest step to try. */
HOT real bracket_trial(const struct bracket *bracket)
{
    const real width = bracket->width, margin = 0.5 * bracket->resolution;
    const real share =
        choose(less(bracket->trials, splat(SECANT_TRIALS)),
               bracket->near / (bracket->near + bracket->far), splat(0.5));

    return choose(is_finite(width) & less(bracket->resolution, width),
                  real_max(real_min(share * width, width - margin), margin),
                  width);
}

/* Takes the value after a step that passed. Returns the steps to accept, and
 * among them those that arrived. */
HOT mask bracket_narrow(struct bracket *bracket, const struct ode_job *job,
                        mask passed, real value, real size, real elapsed,
                        mask *arrived)
{
    const real zero = splat(0), gap = real_abs(value);
    const mask rose = less(bracket->value, zero) & at_most(zero, value) &
                      all_if(job->crossing != SVANTE_ODE_FALLING);
    const mask fell = less(zero, bracket->value) & at_most(value, zero) &
                      all_if(job->crossing != SVANTE_ODE_RISING);
    const mask crossed = passed & (rose | fell);
    const mask found = but(crossed, is_finite(bracket->width));
    const mask nearer = but(passed, crossed);
    const real near = real_abs(bracket->value);

    follow_value(bracket, but(nearer, is_finite(bracket->width)), value, size);
    bracket->resolution = choose(found,
                                 real_max(8 * DBL_EPSILON * (elapsed + size),
                                          1e-3 * fmin(job->rtol, 1e-6) * size),
                                 bracket->resolution);
    bracket->trials = choose(found, zero, bracket->trials + 1);
    bracket->near = choose(but(crossed, found) & less(zero, gap),
                           bracket->near * bracket->far / (bracket->far + gap),
                           choose(found, near, bracket->near));
    bracket->far =
        choose(nearer & less(zero, near), bracket->far * near / (near + gap),
               choose(crossed, gap, bracket->far));
    bracket->near = choose(nearer, gap, bracket->near);
    bracket->value = choose(nearer, value, bracket->value);
    bracket->width = choose(
        crossed, size, choose(nearer, bracket->width - size, bracket->width));
    /* Shorter steps can move the crossing out of the bracket. */
    bracket->width =
        choose(less(zero, bracket->width), bracket->width, splat(INFINITY));
    *arrived = crossed & at_most(size, bracket->resolution);
    return nearer | *arrived;
}

#endif
