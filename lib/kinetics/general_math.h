/* The rate of progress of any reaction, and its slopes. The equilibrium is
 * taken in logarithms, so no temperature makes it overflow. */
#ifndef SVANTE_KINETICS_GENERAL_MATH_H
#define SVANTE_KINETICS_GENERAL_MATH_H

#include "kinetics/pressure_math.h"

/* Under this, a power that is not 1 is 0, and so is its slope. */
#define LEAST_CONCENTRATION 1e-100

#define WEIGHTED(team, list) TABLE(team, struct weighted, (list).at)

/* The product of the factors, or its slope by the one at an index. */
HOT real multiply_factors(const struct team *team, struct table_list list,
                          int differentiated)
{
    const struct weighted *factors = WEIGHTED(team, list);
    real product = splat(1), own = product;

    NO_UNROLL
    for (int k = 0; k < list.count; k++) {
        const real base = REACTANTS(team)[factors[k].species].concentration;
        const double order = factors[k].weight;
        const bool lowered = k == differentiated;

        if (order != 1)
            product *= choose(
                less(splat(LEAST_CONCENTRATION), base),
                (lowered ? order : 1) *
                    any_power_of_two((order - lowered) * floored_log2(base)),
                splat(0));
        else if (lowered)
            own = base;
        else
            product = joint_amount(product, base);
    }
    return joint_slope(own, product);
}

HOT struct collision general_collision(const struct team *team,
                                       const struct gas *gas,
                                       const struct general_reaction *reaction)
{
    const struct weighted *colliders = WEIGHTED(team, reaction->colliders);
    const struct temperature *at = &gas->temperature;
    real third_body = reaction->default_efficiency * gas->total_concentration;

    if (!reaction->has_third_body)
        return plain_collision(splat(1));
    NO_UNROLL
    for (int k = 0; k < reaction->colliders.count; k++)
        third_body += colliders[k].weight *
                      REACTANTS(team)[colliders[k].species].concentration;
    if (reaction->form != RATE_FALLOFF && reaction->form != RATE_ACTIVATED)
        return plain_collision(third_body);

    const real ratio = any_power_of_two(log_constant(reaction->ratio, at));
    const real pressure = ratio * third_body;
    const slope ratio_slope = log_slope_of(reaction->ratio, at),
                log_pressure = to_slope(floored_log2(pressure));
    const struct broadening_factor broadening =
        reaction->sri ? sri(reaction, at, log_pressure)
                      : troe(&reaction->centre, at, log_pressure);

    return reaction->form == RATE_FALLOFF
               ? fall_off(third_body, pressure, ratio_slope, broadening)
               : activate(third_body, pressure, ratio, ratio_slope, broadening);
}

HOT struct log_rate general_constant(const struct team *team,
                                     const struct gas *gas,
                                     const struct general_reaction *reaction,
                                     real log_pressure)
{
    if (reaction->form == RATE_PLOG)
        return plog_rate(team, reaction->levels, &gas->temperature,
                         log_pressure);
    if (reaction->form == RATE_CHEBYSHEV)
        return chebyshev_fit_rate(team, reaction->levels, &gas->temperature,
                                  log_pressure);
    return arrhenius_rate(reaction->rate, &gas->temperature);
}

HOT void store_general_slope(const struct team *team,
                             const struct general_reaction *reaction,
                             mask where, int index, real value)
{
    NO_UNROLL
    for (int k = 0; k < reaction->scales.count; k++) {
        slope *to =
            BORROWED(team) + reaction->slopes_at +
            (k * reaction->slope_count + index) * reaction->slope_stride;

        *to = to_slope(choose(
            where, WEIGHTED(team, reaction->scales)[k].weight * value, *to));
    }
}

HOT void react_in_general(const struct team *team, const struct gas *gas,
                          const struct general_reaction *reaction, mask where,
                          real log_pressure, bool with_slopes)
{
    const struct weighted *net = WEIGHTED(team, reaction->net);
    const struct log_rate rate =
        general_constant(team, gas, reaction, log_pressure);
    const struct collision collision = general_collision(team, gas, reaction);
    real log_reverse = rate.value, gibbs_slope = splat(0);

    NO_UNROLL
    for (int k = 0; k < reaction->net.count; k++) {
        log_reverse +=
            net[k].weight * REALS(team, log_gibbs_at)[net[k].species];
        if (with_slopes)
            gibbs_slope +=
                net[k].weight *
                BORROWED(team)[LAYOUT(team).gibbs_slopes_at + net[k].species];
    }

    const real forward_constant = any_power_of_two(rate.value),
               reverse_constant = any_power_of_two(log_reverse);
    const real reverse =
        reverse_constant * multiply_factors(team, reaction->reverse, -1);
    const real unhindered =
        forward_constant * multiply_factors(team, reaction->forward, -1) -
        reverse;
    const real progress = unhindered * collision.factor;

    NO_UNROLL
    for (int k = 0; k < reaction->scales.count; k++) {
        real *to = team->model_memory + reaction->progress_at + k;

        *to = choose(
            where, WEIGHTED(team, reaction->scales)[k].weight * progress, *to);
    }
    if (!with_slopes)
        return;

    const real by_third_body = unhindered * collision.by_third_body;
    const real by_log_pressure = progress * rate.by_log_pressure;
    const real by_total =
        by_third_body * reaction->default_efficiency +
        by_log_pressure * (gas->inverse_moles * gas->inverse_density);
    const real by_temperature =
        progress * (rate.by_temperature + collision.log_slope) +
        by_log_pressure * gas->temperature.inverse -
        reverse * collision.factor * gibbs_slope;
    const int forward_count = reaction->forward.count,
              factors = forward_count + reaction->reverse.count;

    store_general_slope(
        team, reaction, where, 0,
        temperature_column(team, gas, by_temperature, by_total));
    NO_UNROLL
    for (int k = 0; k < factors; k++) {
        const bool forward = k < forward_count;

        store_general_slope(
            team, reaction, where, 1 + k,
            (forward ? forward_constant : -reverse_constant) *
                collision.factor *
                multiply_factors(
                    team, forward ? reaction->forward : reaction->reverse,
                    forward ? k : k - forward_count));
    }
    NO_UNROLL
    for (int k = 0; reaction->pressed && k <= reaction->colliders.count; k++)
        store_general_slope(
            team, reaction, where, 1 + factors + k,
            k ? by_third_body *
                    WEIGHTED(team, reaction->colliders)[k - 1].weight
              : by_total);
}

/* Comes after the rounds, whose results it replaces at extreme temperatures. */
HOT void general_reactions(const struct team *team, const struct gas *gas,
                           mask active, bool with_slopes)
{
    const mask extreme = active & is_extreme(team, gas->temperature.value);
    const int own = LAYOUT(team).general_reactions;
    const int count = LAYOUT(team).reactions > own && any_of(extreme)
                          ? LAYOUT(team).reactions
                          : own;

    if (count == 0)
        return;

    const real log_pressure = floored_log2(
        GAS_CONSTANT * gas->total_concentration * gas->temperature.value);

    team_sync();
    NO_UNROLL
    FOR_SHARE (k, 0, count)
        react_in_general(
            team, gas,
            TABLE(team, struct general_reaction, LAYOUT(team).general_at) + k,
            extreme | all_if(k < own), log_pressure, with_slopes);
}

#endif
