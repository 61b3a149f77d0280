/* Rate constants that are tables or fits in the pressure. */
#ifndef SVANTE_KINETICS_PRESSURE_MATH_H
#define SVANTE_KINETICS_PRESSURE_MATH_H

#include "kinetics/falloff_math.h"

/* log2 k, and the slopes of ln k by T and by ln P. */
struct log_rate {
    real value, by_temperature, by_log_pressure;
};

HOT struct log_rate arrhenius_rate(struct log_arrhenius of,
                                   const struct temperature *at)
{
    const struct log_rate rate = {log_constant(of, at), log_slope_of(of, at),
                                  splat(0)};

    return rate;
}

/* Relative to the largest term, so that a cold sum does not underflow. */
HOT struct log_rate sum_of_terms(const struct signed_arrhenius *terms,
                                 int count, const struct temperature *at)
{
    struct log_rate rate = arrhenius_rate(terms[0].size, at);
    real sum = splat(0), change = splat(0);

    if (count == 1)
        return rate;
    NO_UNROLL
    for (int k = 1; k < count; k++)
        rate.value = real_max(rate.value, log_constant(terms[k].size, at));
    NO_UNROLL
    for (int k = 0; k < count; k++) {
        const struct log_rate term = arrhenius_rate(terms[k].size, at);
        const real size =
            terms[k].sign * any_power_of_two(term.value - rate.value);

        sum += size;
        change += size * term.by_temperature;
    }
    rate.value += floored_log2(sum);
    rate.by_temperature =
        choose(less(splat(0), sum), change * real_inverse(sum), splat(0));
    return rate;
}

/* Linear in the logarithms between levels, and constant beyond them. Each level
 * adds its hat function. */
HOT struct log_rate plog_rate(const struct team *team, struct table_list list,
                              const struct temperature *at, real log_pressure)
{
    const struct pressure_level *levels =
        TABLE(team, struct pressure_level, list.at);
    struct log_rate rate = {splat(0), splat(0), splat(0)};

    NO_UNROLL
    for (int k = 0; k < list.count; k++) {
        const double own = levels[k].log_pressure;
        const double lower = k > 0 ? levels[k - 1].log_pressure : -INFINITY;
        const double upper =
            k + 1 < list.count ? levels[k + 1].log_pressure : INFINITY;
        const mask near = at_most(splat(lower), log_pressure) &
                          less(log_pressure, splat(upper));

        if (!any_here(near))
            continue;

        const real incline =
            choose(less(log_pressure, splat(own)), splat(1 / (own - lower)),
                   splat(1 / (own - upper)));
        const real weight = 1 + incline * (log_pressure - own);
        const struct log_rate level =
            sum_of_terms(TABLE(team, struct signed_arrhenius, levels[k].first),
                         levels[k].count, at);

        rate.value += choose(near, weight * level.value, splat(0));
        rate.by_temperature +=
            choose(near, weight * level.by_temperature, splat(0));
        rate.by_log_pressure += choose(near, incline * level.value, splat(0));
    }
    return rate;
}

/* A Chebyshev polynomial and the one before it, with their derivatives. */
struct recurrence {
    real x, value, derivative, last, last_derivative;
};

HOT struct recurrence recurrence_at(real x)
{
    const struct recurrence first = {x, splat(1), splat(0), x, splat(1)};

    return first;
}

HOT void recur(struct recurrence *of)
{
    const struct recurrence next = {of->x, 2 * of->x * of->value - of->last,
                                    2 * (of->value + of->x * of->derivative) -
                                        of->last_derivative,
                                    of->value, of->derivative};

    *of = next;
}

HOT struct log_rate chebyshev_fit_rate(const struct team *team,
                                       struct table_list list,
                                       const struct temperature *at,
                                       real log_pressure)
{
    const struct chebyshev_head *head =
        TABLE(team, struct chebyshev_head, list.at);
    const double *term = (const double *)(head + 1);
    struct recurrence heat =
        recurrence_at(head->offset[0] + head->scale[0] * at->inverse);
    struct log_rate rate = {splat(0), splat(0), splat(0)};

    NO_UNROLL
    for (int i = 0; i < head->terms[0]; i++, recur(&heat)) {
        struct recurrence press =
            recurrence_at(head->offset[1] + head->scale[1] * log_pressure);

        NO_UNROLL
        for (int j = 0; j < head->terms[1]; j++, term++, recur(&press)) {
            rate.value += *term * heat.value * press.value;
            rate.by_temperature += *term * heat.derivative * press.value;
            rate.by_log_pressure += *term * heat.value * press.derivative;
        }
    }
    rate.by_temperature *= -LN_2 * head->scale[0] * at->inverse * at->inverse;
    rate.by_log_pressure *= head->scale[1];
    return rate;
}

#endif
