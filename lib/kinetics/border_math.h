/* What both kinds of algebra do about the Jacobian's dense border. */
#ifndef SVANTE_KINETICS_BORDER_MATH_H
#define SVANTE_KINETICS_BORDER_MATH_H

#include "kinetics/gas_math.h"

struct border {
    slope by_temperature, by_moles;
};

/* A species' last two entries, given those that the reactions have summed and
 * the product of the rest of its row with z. At constant pressure every
 * variable moves the density, which goes as 1 / (T sum(z)). */
HOT struct border complete_border(const struct team *team,
                                  const struct gas *gas, const slope *summed,
                                  slope product, real rate)
{
    struct border border = {summed[0], summed[0]};

    (void)team;
    if (LAYOUT(team).constant_volume) {
        border.by_moles = summed[1];
    } else {
        const slope by_log_volume = to_slope(rate) - product;

        border.by_temperature +=
            by_log_volume * to_slope(gas->temperature.inverse);
        border.by_moles = by_log_volume * to_slope(gas->inverse_moles);
    }
    return border;
}

/* The temperature's component, plus a multiple of the weighted species'. */
HOT slope mix_energy(const struct team *team, const real *vector,
                     slope_scalar multiple)
{
    const slope *weights = JACOBIAN(team) + LAYOUT(team).weights_at;
    slope sum = to_slope(splat(0));

    FOR_OWNED (team, i)
        sum += is_species(team, i)
                   ? multiple * weights[component_of(i)] * to_slope(vector[i])
                   : to_slope(vector[i]);
    return slope_sum(sum);
}

#endif
