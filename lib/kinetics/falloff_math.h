/* Third bodies, and the curves between the limits of low and high pressure. */
#ifndef SVANTE_KINETICS_FALLOFF_MATH_H
#define SVANTE_KINETICS_FALLOFF_MATH_H

#include "kinetics/gas_math.h"

#define SLOPE(number) ((slope_scalar)(number))

/* d ln k / dT */
HOT slope log_slope_of(struct log_arrhenius of, const struct temperature *at)
{
    return to_slope((of.power + of.barrier * at->inverse) *
                    (LN_2 * at->inverse));
}

/* Slopes are those of its logarithm. */
struct broadening_factor {
    slope value, by_log_pressure, by_temperature;
};

/* Gives log2 of the centre, and the slope of its natural logarithm. */
HOT slope log_centre(const struct centre *centre, const struct temperature *at,
                     slope *by_temperature)
{
    const slope t = to_slope(at->value), inverse = to_slope(at->inverse);
    slope sum = to_slope(splat(0)), change = sum;

    UNROLL
    for (int k = 0; k < 3; k++) {
        const slope_scalar rate = SLOPE(centre->rate[k]);

#ifndef __CUDACC__
        if (centre->weight[k] == 0)
            continue;
#endif
        const slope term = SLOPE(centre->weight[k]) *
                           slope_power_of_two(-rate * (k < 2 ? t : inverse));

        sum += term;
        change += k < 2 ? -rate * term : rate * term * inverse * inverse;
    }
    /* Where the logarithm has met its floor, it is flat. */
    *by_temperature =
        to_slope(choose(less(splat(0), sum),
                        SLOPE(LN_2) * change * slope_inverse(sum), splat(0)));
    return slope_log2(sum);
}

/* Gilbert, Luther and Troe, Ber. Bunsenges. Phys. Chem. 87, 169 (1983):
 * log F = log Fcent / (1 + (x / d)^2). */
HOT struct broadening_factor troe(const struct centre *centre,
                                  const struct temperature *at,
                                  slope log_pressure)
{
    slope centre_slope;
    const slope binary = log_centre(centre, at, &centre_slope),
                decimal = binary * SLOPE(LOG10_2);
    const slope x =
        log_pressure * SLOPE(LOG10_2) - SLOPE(0.4) - SLOPE(0.67) * decimal;
    const slope n = SLOPE(0.75) - SLOPE(1.27) * decimal,
                d = n - SLOPE(0.14) * x;
    const slope norm = slope_inverse(d * d + x * x), share = d * d * norm;
    const slope chain = -2 * decimal * x * d * norm * norm;
    const struct broadening_factor factor = {
        slope_power_of_two(binary * share), chain * n,
        centre_slope * (share + chain * (SLOPE(1.27) * x - SLOPE(0.67) * n))};

    return factor;
}

/* Stewart, Larson and Golden, Combust. Flame 75, 25 (1989):
 * F = d T^e centre^(1 / (1 + x^2)). */
HOT struct broadening_factor sri(const struct general_reaction *reaction,
                                 const struct temperature *at,
                                 slope log_pressure)
{
    slope centre_slope;
    const slope binary = log_centre(&reaction->centre, at, &centre_slope);
    const slope x = log_pressure * SLOPE(LOG10_2),
                share = slope_inverse(1 + x * x);
    const struct broadening_factor factor = {
        SLOPE(reaction->sri_scale) *
            slope_power_of_two(binary * share + to_slope(reaction->sri_power *
                                                         LOG2_E * at->log)),
        SLOPE(-2 * LOG10_2) * binary * x * share * share,
        centre_slope * share + to_slope(reaction->sri_power * at->inverse)};

    return factor;
}

/* What multiplies a rate constant, its slope by [M], and its logarithm's by T.
 */
struct collision {
    real factor, by_third_body;
    slope log_slope;
};

HOT struct collision plain_collision(real third_body)
{
    const struct collision collision = {third_body, splat(1),
                                        to_slope(splat(0))};

    return collision;
}

/* For the constant of low pressure. No slope divides by [M], which may be 0. */
HOT struct collision fall_off(real third_body, real reduced_pressure,
                              slope ratio_slope,
                              struct broadening_factor broadening)
{
    const real lindemann = real_inverse(1 + reduced_pressure),
               each = lindemann * broadening.value;
    const slope order = broadening.by_log_pressure + to_slope(lindemann);
    const struct collision collision = {
        each * third_body, each * order,
        broadening.by_temperature +
            ratio_slope * (broadening.by_log_pressure -
                           to_slope(reduced_pressure * lindemann))};

    return collision;
}

/* Falloff without its factor of [M]. F is flat at the floor of Pr. */
HOT struct collision activate(real third_body, real reduced_pressure,
                              real ratio, slope ratio_slope,
                              struct broadening_factor broadening)
{
    struct collision collision =
        fall_off(splat(1), reduced_pressure, ratio_slope, broadening);
    const real through_broadening =
        choose(less(splat(1e-100), third_body),
               broadening.by_log_pressure * real_inverse(third_body), splat(0));

    collision.by_third_body =
        collision.factor *
        (through_broadening - ratio * real_inverse(1 + reduced_pressure));
    return collision;
}

/* A rate's slope by the temperature, as the Jacobian takes it. The density
 * cancels in the other columns. */
HOT slope temperature_column(const struct team *team, const struct gas *gas,
                             real at_fixed_concentrations, real by_total)
{
    (void)team;
    if (!LAYOUT(team).constant_volume)
        at_fixed_concentrations -=
            by_total * (gas->total_concentration * gas->temperature.inverse);
    return to_slope(at_fixed_concentrations * gas->inverse_density);
}

#endif
