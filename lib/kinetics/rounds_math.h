/* The rates of progress of the usual reactions, and their slopes. All members
 * run the same code on a round; layout.h has its words. */
#ifndef SVANTE_KINETICS_ROUNDS_MATH_H
#define SVANTE_KINETICS_ROUNDS_MATH_H

#include "kinetics/falloff_math.h"

/* Rounds that are read before any is stored, to overlap their latency. */
#ifndef ROUND_BLOCK
#define ROUND_BLOCK 2
#endif

/* A round's partners, and its rates over the rate constant. */
struct mass_action {
    int reactant[WIDE_SIDE], product[WIDE_SIDE];
    real forward_factor[WIDE_SIDE], reverse_factor[WIDE_SIDE];
    real inverse_gibbs, forward, reverse;
};

HOT void act(const struct team *team, struct mass_action *action, int side)
{
    UNROLL
    for (int k = 0; k < side; k++) {
        const struct reactant reactant = REACTANTS(team)[action->reactant[k]];
        const real product = REALS(team, products_at)[action->product[k]];

        action->forward_factor[k] = reactant.concentration;
        action->reverse_factor[k] = product;
        action->forward = k ? action->forward * reactant.concentration
                            : reactant.concentration;
        action->reverse = k ? action->reverse * product : product;
        action->inverse_gibbs =
            k ? action->inverse_gibbs * reactant.inverse_gibbs
              : reactant.inverse_gibbs;
    }
    action->reverse *= action->inverse_gibbs;
}

HOT real other_factors(const real *factor, int k, int side)
{
    return side == PLAIN_SIDE
               ? factor[1 - k]
               : factor[(k + 1) % WIDE_SIDE] * factor[(k + 2) % WIDE_SIDE];
}

HOT void store_slopes(const struct team *team, const struct gas *gas,
                      const struct mass_action *action, int side, real constant,
                      slope log_slope, real by_total, slope *slopes)
{
    const slope *gibbs_slopes = BORROWED(team) + LAYOUT(team).gibbs_slopes_at;
    slope gibbs_slope = to_slope(splat(0));
    real by_product[WIDE_SIDE];

    UNROLL
    for (int k = 0; k < side; k++) {
        gibbs_slope += gibbs_slopes[action->product[k]] -
                       gibbs_slopes[action->reactant[k]];
        by_product[k] = REALS(team, gibbs_at)[action->product[k]] *
                        other_factors(action->reverse_factor, k, side) *
                        action->inverse_gibbs;
    }
    slopes[0] = temperature_column(
        team, gas,
        constant * ((action->forward - action->reverse) * log_slope -
                    action->reverse * gibbs_slope),
        by_total);
    UNROLL
    for (int k = 0; k < side; k++) {
        slopes[(1 + k) * TEAM_LANES] =
            to_slope(constant * other_factors(action->forward_factor, k, side));
        slopes[(1 + side + k) * TEAM_LANES] =
            to_slope(-constant * by_product[k]);
    }
}

HOT struct log_arrhenius take_arrhenius(const union word **cursor)
{
    struct log_arrhenius taken;

    taken.scale = take_word(cursor).number;
    taken.power = take_word(cursor).number;
    taken.barrier = take_word(cursor).number;
    return taken;
}

HOT real plain_round(const struct team *team, const struct gas *gas,
                     const union word **cursor, bool varies, slope *slopes,
                     bool with_slopes)
{
    const union word partners = take_word(cursor);
    struct mass_action action;
    slope log_slope = to_slope(splat(0));
    real constant;

    UNROLL
    for (int k = 0; k < PLAIN_SIDE; k++) {
        action.reactant[k] = field_of(partners, k);
        action.product[k] = field_of(partners, PLAIN_SIDE + k);
    }
    act(team, &action, PLAIN_SIDE);
    if (varies) {
        const struct log_arrhenius rate = take_arrhenius(cursor);

        constant = rate_power_of_two(log_constant(rate, &gas->temperature));
        log_slope = log_slope_of(rate, &gas->temperature);
    } else {
        constant = splat(take_word(cursor).number);
    }
    if (with_slopes)
        store_slopes(team, gas, &action, PLAIN_SIDE, constant, log_slope,
                     splat(0), slopes);
    return constant * (action.forward - action.reverse);
}

HOT void plain_rounds(const struct team *team, const struct gas *gas,
                      bool varies, bool with_slopes)
{
    const int first =
        varies ? LAYOUT(team).wide_rounds : LAYOUT(team).arrhenius_rounds;
    const int end =
        varies ? LAYOUT(team).arrhenius_rounds : LAYOUT(team).rounds;
    const int blocked = with_slopes ? first : end - (end - first) % ROUND_BLOCK;
    const int stride = (1 + 2 * PLAIN_SIDE) * TEAM_LANES;
    const union word *cursor =
        TABLE(team, union word,
              varies ? LAYOUT(team).arrhenius_at : LAYOUT(team).constant_at) +
        component_of(0);
    real *progress = REALS(team, progress_at) + component_of(0);
    slope *slopes =
        BORROWED(team) + LAYOUT(team).plain_slopes_at + component_of(0);

    NO_UNROLL
    for (int round = first; round < blocked; round += ROUND_BLOCK) {
        real results[ROUND_BLOCK];

        UNROLL
        for (int k = 0; k < ROUND_BLOCK; k++)
            results[k] = plain_round(team, gas, &cursor, varies, slopes, false);
        UNROLL
        for (int k = 0; k < ROUND_BLOCK; k++)
            progress[(round + k) * TEAM_LANES] = results[k];
    }
    NO_UNROLL
    for (int round = blocked; round < end; round++)
        progress[round * TEAM_LANES] = plain_round(
            team, gas, &cursor, varies,
            slopes + (round - LAYOUT(team).wide_rounds) * stride, with_slopes);
}

HOT struct collision take_collision(const struct team *team,
                                    const struct gas *gas,
                                    const union word **cursor, int colliders,
                                    bool falls_off)
{
    const struct temperature *at = &gas->temperature;
    real third_body = take_word(cursor).number * gas->total_concentration;
    struct centre centre;

    for (int c = 0; c < colliders; c++) {
        const int species = field_of(take_word(cursor), 0);

        third_body +=
            take_word(cursor).number * REACTANTS(team)[species].concentration;
    }
    if (!falls_off)
        return plain_collision(third_body);

    const struct log_arrhenius ratio = take_arrhenius(cursor);
    const real pressure =
        third_body * rate_power_of_two(log_constant(ratio, at));

    UNROLL
    for (int k = 0; k < CENTRE_WORDS / 2; k++) {
        centre.weight[k] = take_word(cursor).number;
        centre.rate[k] = take_word(cursor).number;
    }
    return fall_off(third_body, pressure, log_slope_of(ratio, at),
                    troe(&centre, at, slope_log2(to_slope(pressure))));
}

HOT void wide_rounds(const struct team *team, const struct gas *gas,
                     bool with_slopes)
{
    const union word *cursor =
        TABLE(team, union word, LAYOUT(team).wide_at) + component_of(0);
    slope *slopes = BORROWED(team) + LAYOUT(team).slopes_at + component_of(0);

    NO_UNROLL
    for (int round = 0; round < LAYOUT(team).wide_rounds; round++) {
        const union word reactants = take_word(&cursor),
                         products = take_word(&cursor);
        const struct log_arrhenius rate = take_arrhenius(&cursor);
        const union word *efficiencies = cursor;
        const int colliders = field_of(reactants, WIDE_SIDE);
        const bool pressed = round < LAYOUT(team).third_body_rounds;
        struct collision collision = plain_collision(splat(1));
        struct mass_action action;

        UNROLL
        for (int k = 0; k < WIDE_SIDE; k++) {
            action.reactant[k] = field_of(reactants, k);
            action.product[k] = field_of(products, k);
        }
        act(team, &action, WIDE_SIDE);

        const real constant =
            rate_power_of_two(log_constant(rate, &gas->temperature));
        const real unhindered = constant * (action.forward - action.reverse);

        if (pressed)
            collision = take_collision(team, gas, &cursor, colliders,
                                       round < LAYOUT(team).falloff_rounds);
        REALS(team, progress_at)
        [component_of(round)] = unhindered * collision.factor;
        if (!with_slopes)
            continue;

        const real by_third_body = unhindered * collision.by_third_body;
        const real by_total =
            pressed ? by_third_body * efficiencies->number : splat(0);

        store_slopes(team, gas, &action, WIDE_SIDE, constant * collision.factor,
                     log_slope_of(rate, &gas->temperature) +
                         collision.log_slope,
                     by_total, slopes);
        slopes += (1 + 2 * WIDE_SIDE) * TEAM_LANES;
        for (int c = 0; pressed && c <= colliders; c++, slopes += TEAM_LANES)
            *slopes = to_slope(by_third_body *
                               efficiencies[2 * c * TEAM_LANES].number);
    }
}

#endif
