/* Whether the numbers of a rate make sense. */
#include "mechanism/reaction.h"

#include "core/number.h"

#include <stdlib.h>

static bool is_finite(struct arrhenius rate)
{
    return isfinite(rate.factor) && isfinite(rate.activation);
}

static bool overflows(const struct draft *draft)
{
    const struct reaction *reaction = &draft->reaction;

    for (int k = 0; k < reaction->pressure_count; k++)
        if (!is_finite(draft->pressures[k].rate) ||
            !isfinite(draft->pressures[k].pressure))
            return true;
    if (reaction->form == RATE_CHEBYSHEV)
        return !isfinite(reaction->chebyshev.terms[0]) ||
               !isfinite(reaction->chebyshev.pressure[1]);
    return !is_finite(reaction->rate) || !is_finite(reaction->low);
}

static int compare_reals(double a, double b)
{
    return (a > b) - (a < b);
}

/* A full order, so that the sum's rounding does not depend on qsort. */
static int compare_pressures(const void *first, const void *second)
{
    const struct pressure_rate *a = first, *b = second;

    return 8 * compare_reals(a->pressure, b->pressure) +
           4 * compare_reals(b->rate.factor, a->rate.factor) +
           2 * compare_reals(a->rate.exponent, b->rate.exponent) +
           compare_reals(a->rate.activation, b->rate.activation);
}

/* Scaled by the largest term, since all of them may underflow. */
static bool sum_is_positive(const struct pressure_rate *terms, int count,
                            double temperature)
{
    double sum = 0, largest = -INFINITY;

    for (int k = 0; k < count; k++) {
        const struct arrhenius rate = terms[k].rate;
        const double power =
            rate.exponent * log(temperature) - rate.activation / temperature;

        if (rate.factor == 0)
            continue;
        if (power > largest) {
            sum *= exp(largest - power);
            largest = power;
        }
        sum += rate.factor * exp(power - largest);
    }
    return sum > 0;
}

static svante_status check_pressures(struct loader *loader, struct draft *draft)
{
    static const double temperatures[] = {300, 500, 1000, 2000, 5000, 10000};
    struct pressure_rate *list = draft->pressures;
    const int count = draft->reaction.pressure_count;

    qsort(list, (size_t)count, sizeof *list, compare_pressures);
    if (list[0].pressure <= 0)
        return REFUSE_REACTION(loader, &draft->equation, "%s",
                               "a pressure is not positive");
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && list[end].pressure == list[first].pressure)
            end++;
        for (int k = 0; k < COUNT_OF(temperatures); k++)
            if (!sum_is_positive(list + first, end - first, temperatures[k]))
                return REFUSE_REACTION(
                    loader, &draft->equation,
                    "the rate at %s Pa and %s K is not positive",
                    format_real(list[first].pressure).text,
                    format_real(temperatures[k]).text);
    }
    return SVANTE_OK;
}

static bool rises(const double range[2])
{
    return range[0] > 0 && range[1] > range[0];
}

svante_status check_rate(struct loader *loader, struct draft *draft)
{
    const struct reaction *reaction = &draft->reaction;
    const char *fault = NULL;

    if (overflows(draft))
        fault = "its numbers overflow in SI units";
    else if (reaction->form == RATE_PLOG)
        return check_pressures(loader, draft);
    else if (reaction->form == RATE_CHEBYSHEV &&
             (!rises(reaction->chebyshev.temperature) ||
              !rises(reaction->chebyshev.pressure)))
        fault = "a Chebyshev range must be positive and rise";
    else if (compare_reals(reaction->rate.factor, 0) *
                 compare_reals(reaction->low.factor, 0) <
             0)
        fault = "its two pressure limits differ in sign";
    else if (reaction->broadening == BROADENING_SRI &&
             (reaction->shape[2] < 0 || reaction->shape[3] < 0))
        fault = "the SRI parameters c and d must not be negative";
    if (fault)
        return REFUSE_REACTION(loader, &draft->equation, "%s", fault);
    return SVANTE_OK;
}
