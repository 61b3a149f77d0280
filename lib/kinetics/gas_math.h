/* The state of the gas, and the species' factors that reactions read. */
#ifndef SVANTE_KINETICS_GAS_MATH_H
#define SVANTE_KINETICS_GAS_MATH_H

#include "kinetics/precision_math.h"

struct reactant {
    ALIGNED_TO(16) ALIGNED_TO(real) real concentration;
    real inverse_gibbs;
};

/* Energy is the kind that the reactor conserves, over the gas constant. */
struct gas {
    struct temperature temperature;
    real inverse_moles, total_concentration, density, inverse_density;
    real *energy;
    real capacity; /* this member's share */

    /* For the Jacobian. */
    real *capacities;
    real capacity_slope;
};

#define REACTANTS(team) ((struct reactant *)REALS(team, reactants_at))

/* Of concentrations, and negative if either is. Otherwise two undershoots would
 * consume each other ever faster. */
HOT real joint_amount(real a, real b)
{
    return real_of(bits_of(a * b) | (bits_of(a) & SIGN_BIT));
}

/* Its slope by one of them. */
HOT real joint_slope(real own, real other)
{
    return real_of(bits_of(other) & ~(bits_of(own) & SIGN_BIT));
}

HOT bool is_species(const struct team *team, int i)
{
    (void)team;
    /* For a group, the first test is settled by the compiler. */
    return (i + 1) * TEAM_LANES <= LAYOUT(team).species ||
           component_of(i) < LAYOUT(team).species;
}

#define FOR_SPECIES(team, i) \
    FOR_OWNED (team, i)      \
        if (is_species(team, i))

HOT real temperature_in(const struct team *team, const real *vector)
{
    (void)team;
    return team_broadcast(vector[LAYOUT(team).species / TEAM_LANES],
                          LAYOUT(team).species % TEAM_LANES);
}

HOT void set_temperature_in(const struct team *team, real *vector, real value)
{
    const int place = LAYOUT(team).species / TEAM_LANES;

    (void)team;
    if (component_of(place) == LAYOUT(team).species)
        vector[place] = value;
}

HOT real sum_over_species(const struct team *team, const real *vector)
{
    real sum = splat(0);

    FOR_SPECIES(team, i)
    sum += vector[i];
    return team_sum(sum);
}

HOT double variable_word(const struct team *team, int i, int word)
{
    const int words =
        WORD_RANGES + LAYOUT(team).ranges * RANGE_WORDS + LAYOUT(team).elements;

    return words_at(team, LAYOUT(team).variables_at,
                    i * words)[word * TEAM_LANES]
        .number;
}

HOT struct temperature temperature_of(real value)
{
    const struct temperature of = {value, real_inverse(value),
                                   quick_log(value)};

    return of;
}

/* All zeros for a place that has no species. */
HOT struct caloric caloric_in(const struct team *team, int i,
                              const struct temperature *at, bool nine_terms)
{
    const int first = nine_terms ? 0 : 2, terms = RANGE_WORDS - 1;
    real a[RANGE_WORDS - 1];

#ifdef __CUDACC__
    int word = WORD_RANGES + 1;

    UNROLL
    for (int range = 1; range < LAYOUT(team).ranges; range++)
        word += variable_word(team, i, WORD_RANGES + range * RANGE_WORDS) <
                        at->value
                    ? RANGE_WORDS
                    : 0;
    UNROLL
    for (int c = first; c < terms; c++)
        a[c] = variable_word(team, i, word + c);
#else
    int word = WORD_RANGES + (LAYOUT(team).ranges - 1) * RANGE_WORDS;

    /* From the top, since hot cells take most of the steps. */
    UNROLL
    for (int c = first; c < terms; c++)
        a[c] = splat(variable_word(team, i, word + 1 + c));
    for (; word > WORD_RANGES; word -= RANGE_WORDS) {
        const mask below =
            at_most(at->value, splat(variable_word(team, i, word)));

        if (!any_of(below))
            break;
        UNROLL
        for (int c = first; c < terms; c++)
            a[c] = choose(
                below,
                splat(variable_word(team, i, word - RANGE_WORDS + 1 + c)),
                a[c]);
    }
#endif
    return evaluate_nasa(a, at, nine_terms);
}

HOT struct caloric caloric_of(const struct team *team, int i,
                              const struct temperature *at)
{
    return LAYOUT(team).nine_terms ? caloric_in(team, i, at, true)
                                   : caloric_in(team, i, at, false);
}

/* What the expansion adds to a mole's heat capacity, unless it is held. */
HOT double held_work(const struct team *team)
{
    (void)team;
    return LAYOUT(team).constant_volume ? 1 : 0;
}

HOT mask is_extreme(const struct team *team, real temperature)
{
    (void)team;
    return less(temperature, splat(LAYOUT(team).coldest)) |
           less(splat(LAYOUT(team).hottest), temperature);
}

HOT mask is_possible(const struct team *team, real temperature, real moles)
{
    const mask possible = less(splat(LOWEST_TEMPERATURE), temperature) &
                          less(temperature, splat(HIGHEST_TEMPERATURE)) &
                          less(splat(0), moles);

#ifdef MIXED_PRECISION
    return but(possible, is_extreme(team, temperature));
#else
    (void)team;
    return possible;
#endif
}

/* An impossible state gives NaN, which rejects its step. */
HOT void weigh_gas(const struct team *team, const real *z, struct gas *gas)
{
    const real moles = sum_over_species(team, z),
               held = team->model_memory[SLOT_HELD];
    const real temperature = temperature_in(team, z);

    gas->temperature = temperature_of(
        choose(is_possible(team, temperature, moles), temperature, splat(NAN)));
    gas->inverse_moles = real_inverse(moles);
    if (LAYOUT(team).constant_volume) {
        gas->total_concentration = held * moles;
        gas->density = held;
        gas->inverse_density = real_inverse(held);
    } else {
        gas->total_concentration = held * gas->temperature.inverse;
        gas->density = gas->total_concentration * gas->inverse_moles;
        gas->inverse_density = temperature * moles * real_inverse(held);
    }
}

HOT void publish_species(const struct team *team, const struct gas *gas, int i,
                         real amount, real log_gibbs, bool with_slopes)
{
    const int k = component_of(i);
    const real gibbs = power_of_two(log_gibbs),
               concentration = gas->density * amount;
    const struct reactant reactant = {concentration, real_inverse(gibbs)};
    const real enthalpy =
        gas->energy[i] * gas->temperature.inverse + held_work(team);

    if (!is_species(team, i))
        return;
    REACTANTS(team)[k] = reactant;
    REALS(team, products_at)[k] = concentration * gibbs;
    if (LAYOUT(team).reactions > 0)
        REALS(team, log_gibbs_at)[k] = log_gibbs;
    if (with_slopes) {
        REALS(team, gibbs_at)[k] = gibbs;
        BORROWED(team)
        [LAYOUT(team).gibbs_slopes_at + k] =
            to_slope((1 - enthalpy) * gas->temperature.inverse);
        BORROWED(team)[LAYOUT(team).amounts_at + k] = to_slope(amount);
    }
}

HOT void describe_gas(struct team *team, const real *z, struct gas *gas,
                      bool with_slopes)
{
    VECTORS(team, log_gibbs, 1);

    weigh_gas(team, z, gas);

    const struct temperature at = gas->temperature;
    const real work = held_work(team) * at.value;
    real capacity = splat(0), capacity_slope = splat(0);

    FOR_OWNED (team, i) {
        const struct caloric of = caloric_of(team, i, &at);
        const real own = of.capacity - held_work(team);
        const real amount = is_species(team, i) ? z[i] : splat(0);

        gas->energy[i] = of.enthalpy - work;
        log_gibbs[i] = of.log_gibbs;
        capacity += own * amount;
        if (with_slopes) {
            gas->capacities[i] = own;
            capacity_slope += of.capacity_slope * amount;
        }
    }
    gas->capacity = capacity;
    gas->capacity_slope = capacity_slope;
    team_sync();
    FOR_OWNED (team, i)
        publish_species(team, gas, i, z[i], log_gibbs[i], with_slopes);
    if (with_slopes) {
        FOR_SHARE (k, 0, 2)
            BORROWED(team)
        [k] = BORROWED(
            team)[LAYOUT(team).gibbs_slopes_at + LAYOUT(team).species + k] =
            to_slope(splat(0));
    }
    team_sync();
}

#endif
