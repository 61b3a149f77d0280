/* The rates of progress of the usual reactions, and their slopes. All members
 * run the same code on a round; layout.h has its words. */
#ifndef SVANTE_KINETICS_ROUNDS_MATH_H
#define SVANTE_KINETICS_ROUNDS_MATH_H

#include "kinetics/falloff_math.h"

/* A round's partners, and its rates over the rate constant. */
struct mass_action {
    const union word *reactants, *products; /* a plain round has one for both */
    real forward_factor[WIDE_SIDE], reverse_factor[WIDE_SIDE];
    real inverse_gibbs, forward, reverse;
};

HOT int product_field(int k, int side)
{
    return side == PLAIN_SIDE ? PLAIN_SIDE + k : k;
}

HOT void act(const struct team *team, struct mass_action *action, int side)
{
    UNROLL
    for (int k = 0; k < side; k++) {
        const struct reactant reactant = *AT_FIELD(
            const struct reactant, REACTANTS(team), action->reactants, k);
        const real product =
            *AT_FIELD(const real, REALS(team, products_at), action->products,
                      product_field(k, side));

        action->forward_factor[k] = reactant.concentration;
        action->reverse_factor[k] = product;
        action->forward =
            k ? joint_amount(action->forward, reactant.concentration)
              : reactant.concentration;
        action->reverse = k ? joint_amount(action->reverse, product) : product;
        action->inverse_gibbs =
            k ? action->inverse_gibbs * reactant.inverse_gibbs
              : reactant.inverse_gibbs;
    }
    action->reverse *= action->inverse_gibbs;
}

HOT real other_factors(const real *factor, int k, int side)
{
    return joint_slope(factor[k],
                       side == PLAIN_SIDE
                           ? factor[1 - k]
                           : joint_amount(factor[(k + 1) % WIDE_SIDE],
                                          factor[(k + 2) % WIDE_SIDE]));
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
        gibbs_slope +=
            *AT_FIELD(const slope, gibbs_slopes, action->products,
                      product_field(k, side)) -
            *AT_FIELD(const slope, gibbs_slopes, action->reactants, k);
        by_product[k] = *AT_FIELD(const real, REALS(team, gibbs_at),
                                  action->products, product_field(k, side)) *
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

    taken.scale = take_word(cursor)->number;
    taken.power = take_word(cursor)->number;
    taken.barrier = take_word(cursor)->number;
    return taken;
}

HOT real plain_round(const struct team *team, const struct gas *gas, int round,
                     bool varies, bool with_slopes)
{
    const union word *cursor =
        varies ? words_at(team, LAYOUT(team).arrhenius_at,
                          (round - LAYOUT(team).wide_rounds) *
                              (1 + ARRHENIUS_WORDS))
               : words_at(team, LAYOUT(team).constant_at,
                          (round - LAYOUT(team).arrhenius_rounds) * 2);
    struct mass_action action;
    slope log_slope = to_slope(splat(0));
    real constant;

    action.reactants = take_word(&cursor);
    action.products = action.reactants;
    act(team, &action, PLAIN_SIDE);
    if (varies) {
        const struct log_arrhenius rate = take_arrhenius(&cursor);

        constant = rate_power_of_two(log_constant(rate, &gas->temperature));
        log_slope = log_slope_of(rate, &gas->temperature);
    } else {
        constant = splat(take_word(&cursor)->number);
    }
    if (with_slopes)
        store_slopes(team, gas, &action, PLAIN_SIDE, constant, log_slope,
                     splat(0),
                     BORROWED(team) + LAYOUT(team).plain_slopes_at +
                         component_of((round - LAYOUT(team).wide_rounds) *
                                      (1 + 2 * PLAIN_SIDE)));
    return constant * (action.forward - action.reverse);
}

/* The default efficiency stands as collider -1. */
HOT double excess_of(const union word *efficiencies, int collider)
{
    return efficiencies[(collider < 0 ? 0
                                      : 2 + collider + collider / WORD_FIELDS) *
                        TEAM_LANES]
        .number;
}

HOT struct collision collide(const struct team *team, const struct gas *gas,
                             const union word *cursor, int colliders,
                             bool falls_off)
{
    const struct temperature *at = &gas->temperature;
    real third_body = take_word(&cursor)->number * gas->total_concentration;
    struct centre centre;

    UNROLL_PLANNED
    for (int first = 0; first < colliders; first += WORD_FIELDS) {
        const union word *species = take_word(&cursor);

        UNROLL
        for (int c = 0; c < WORD_FIELDS; c++)
            if (first + c < colliders)
                third_body +=
                    take_word(&cursor)->number *
                    AT_FIELD(const struct reactant, REACTANTS(team), species, c)
                        ->concentration;
    }
    if (!falls_off)
        return plain_collision(third_body);

    const struct log_arrhenius ratio = take_arrhenius(&cursor);
    const real pressure =
        third_body * rate_power_of_two(log_constant(ratio, at));

    UNROLL
    for (int k = 0; k < CENTRE_WORDS / 2; k++) {
        centre.weight[k] = take_word(&cursor)->number;
        centre.rate[k] = take_word(&cursor)->number;
    }
    return fall_off(third_body, pressure, log_slope_of(ratio, at),
                    troe(&centre, at, slope_log2(to_slope(pressure))));
}

HOT real wide_round(const struct team *team, const struct gas *gas, int round,
                    int words_before, int slopes_before, int colliders,
                    bool with_slopes)
{
    const union word *cursor =
        words_at(team, LAYOUT(team).wide_at, words_before);
    const bool pressed = round < LAYOUT(team).third_body_rounds;
    struct mass_action action;

    action.reactants = take_word(&cursor);
    action.products = take_word(&cursor);
    act(team, &action, WIDE_SIDE);

    const struct log_arrhenius rate = take_arrhenius(&cursor);
    const real constant =
        rate_power_of_two(log_constant(rate, &gas->temperature));
    const real unhindered = constant * (action.forward - action.reverse);
    const struct collision collision =
        pressed ? collide(team, gas, cursor, colliders,
                          round < LAYOUT(team).falloff_rounds)
                : plain_collision(splat(1));

    if (with_slopes) {
        slope *slopes = BORROWED(team) + LAYOUT(team).slopes_at +
                        component_of(slopes_before);
        const real by_third_body = unhindered * collision.by_third_body;

        store_slopes(
            team, gas, &action, WIDE_SIDE, constant * collision.factor,
            log_slope_of(rate, &gas->temperature) + collision.log_slope,
            pressed ? by_third_body * excess_of(cursor, -1) : splat(0), slopes);
        UNROLL_PLANNED
        for (int c = 0; c < (pressed ? 1 + colliders : 0); c++)
            slopes[(1 + 2 * WIDE_SIDE + c) * TEAM_LANES] =
                to_slope(by_third_body * excess_of(cursor, c - 1));
    }
    return unhindered * collision.factor;
}

HOT void run_rounds(const struct team *team, const struct gas *gas,
                    bool with_slopes)
{
    real *progress = REALS(team, progress_at) + component_of(0);

#ifdef MIXED_PRECISION
#define WIDE(round, ...)      \
    const real rate_##round = \
        wide_round(team, gas, round, __VA_ARGS__, with_slopes);
#define PLAIN(round)                       \
    const real rate_##round = plain_round( \
        team, gas, round, round < known_layout.arrhenius_rounds, with_slopes);
#define KEEP(round) progress[round * TEAM_LANES] = rate_##round;
    if (!with_slopes) {
        PLANNED_ROUNDS
        return;
    }
    /* With its slopes, a plain round is long enough for a loop. */
    PLANNED_WIDE_ROUNDS
#else
    const int32_t *plan = &PLAN(team, 0);

    NO_UNROLL
    for (int round = 0; round < LAYOUT(team).wide_rounds;
         round++, plan += ROUND_FIELDS)
        progress[round * TEAM_LANES] = wide_round(
            team, gas, round, plan[ROUND_WORDS_BEFORE],
            plan[ROUND_SLOPES_BEFORE], plan[ROUND_COLLIDERS], with_slopes);
#endif
    NO_UNROLL
    for (int round = LAYOUT(team).wide_rounds;
         round < LAYOUT(team).arrhenius_rounds; round++)
        progress[round * TEAM_LANES] =
            plain_round(team, gas, round, true, with_slopes);
    NO_UNROLL
    for (int round = LAYOUT(team).arrhenius_rounds; round < LAYOUT(team).rounds;
         round++)
        progress[round * TEAM_LANES] =
            plain_round(team, gas, round, false, with_slopes);
}

#endif
