/* A cell's way from the caller's arrays to a reactor's variables, and back. */
#ifndef SVANTE_KINETICS_CELL_MATH_H
#define SVANTE_KINETICS_CELL_MATH_H

#include "kinetics/reactor_math.h"

#define USUAL_TEMPERATURE 1000.0
#define MOST_TEMPERATURE_TRIALS 100

HOT const struct ode_column *cell_column(const struct team *team, int column)
{
    return &team->job->columns[LAYOUT(team).species + 1 + column];
}

HOT real read_cell(const struct team *team, mask where,
                   const struct ode_column *column)
{
    return seats_read(&team->seats, where, column, splat(0));
}

HOT void write_cell(const struct team *team, mask where,
                    const struct ode_column *column, real value)
{
    seats_write(&team->seats, where & is_leader(), column, value);
}

/* The masses that the caller gave, and 0 in the other places. */
HOT void read_masses(const struct team *team, mask where, real *masses)
{
    FOR_OWNED (team, i)
        masses[i] =
            is_species(team, i)
                ? read_cell(team, where, &team->job->columns[component_of(i)])
                : splat(0);
}

HOT void reactor_set_up(struct team *team)
{
    FOR_OWNED (team, i)
        team->atol[i] *= variable_word(team, i, WORD_INVERSE_MASS);
    FOR_SHARE (k, 0, LAYOUT(team).solution_at)
        team->model_memory[k] = splat(0);
    team_sync();
    FOR_SHARE (once, 0, 1) {
        const int one = ONE_AFTER(LAYOUT(team).species);
        const struct reactant unit = {splat(1), splat(1)};

        REACTANTS(team)[one] = unit;
        REALS(team, products_at)[one] = REALS(team, gibbs_at)[one] = splat(1);
    }
    team_sync();
}

/* Newton's method, within a bracket, since the polynomials may jump at their
 * joints and turn over beyond their ranges. NaN if no temperature has the
 * energy, which is per volume at the start. */
HOT real find_temperature(const struct team *team, mask going, const real *z,
                          real energy, real density, real guess)
{
    const real wanted = energy * real_inverse(GAS_CONSTANT * density);
    real low = splat(0), high = splat(INFINITY);

    NO_UNROLL
    for (int trial = 0; trial < MOST_TEMPERATURE_TRIALS && any_of(going);
         trial++) {
        const struct temperature at = temperature_of(guess);
        real excess = splat(0), capacity = splat(0);

        FOR_SPECIES(team, i)
        {
            const struct caloric of = caloric_of(team, i, &at);

            excess += z[i] * (of.enthalpy - held_work(team) * guess);
            capacity += z[i] * (of.capacity - held_work(team));
        }
        excess = team_sum(excess) - wanted;
        capacity = team_sum(capacity);

        const mask rising = less(splat(0), capacity),
                   cold = rising & less(excess, splat(0));
        const real newton =
            real_min(guess - excess * real_inverse(capacity), 1.5 * guess);
        const mask converged =
            rising & at_most(real_abs(newton - guess), 1e-8 * guess);

        low = choose(cold, guess, low);
        high = choose(cold, high, guess);

        const mask inside =
            converged | (rising & less(low, newton) & less(newton, high));
        const mask closed = at_most(high - low, 1e-13 * guess);
        /* A jump at a joint is far smaller than this. */
        const mask lost =
            opposite(is_finite(excess)) |
            but(closed,
                converged | at_most(real_abs(excess), 0.01 * capacity * guess));

        guess = choose(going,
                       choose(lost, splat(NAN),
                              choose(inside, newton, 0.5 * (low + high))),
                       guess);
        going = but(going, converged | closed | lost);
    }
    return choose(going, splat(NAN), guess);
}

HOT void keep(const struct team *team, mask fresh, int slot, real value)
{
    team->model_memory[slot] = choose(fresh, value, team->model_memory[slot]);
}

/* Returns where they are finite. */
HOT mask take_sources(struct team *team, mask fresh, real per_mass)
{
    real zero = splat(0);

    FOR_SPECIES(team, i)
    {
        const real source = read_cell(
            team, fresh, cell_column(team, CELL_COLUMNS + component_of(i)));

        keep(team, fresh, LAYOUT(team).sources_at + component_of(i),
             source * per_mass * variable_word(team, i, WORD_INVERSE_MASS));
        zero += 0.0 * source;
    }
    return is_finite(team_sum(zero));
}

/* Returns where they are finite, which the heat release tells of all. */
HOT mask give_rates(struct team *team, mask fresh, mask sound, const real *y)
{
    const struct ode_column *columns =
        cell_column(team, CELL_COLUMNS + LAYOUT(team).species);
    struct gas gas;
    real release = splat(0);

    VECTORS(team, energy, 1);
    VECTORS(team, production, 1);

    gas.energy = energy;
    produce(team, sound, y, &gas, production, false);
    FOR_SPECIES(team, i)
    {
        release -= (energy[i] + held_work(team) * gas.temperature.value) *
                   production[i];
    }
    release = GAS_CONSTANT * team_sum(release);
    sound = sound & is_finite(release);
    FOR_SPECIES(team, i)
    {
        seats_write(&team->seats, fresh, &columns[component_of(i)],
                    choose(sound, production[i], splat(NAN)));
    }
    write_cell(team, fresh, &columns[LAYOUT(team).species],
               choose(sound, release, splat(NAN)));
    return sound;
}

HOT mask reactor_take(struct team *team, mask fresh, real *y)
{
    const bool by_density = LAYOUT(team).by_density;
    const real energy =
        by_density ? read_cell(team, fresh, cell_column(team, CELL_ENERGY))
                   : splat(0);
    const real heating =
        LAYOUT(team).has_sources
            ? read_cell(team, fresh, cell_column(team, CELL_HEATING))
            : splat(0);
    real density = splat(1), temperature, pressure;

    VECTORS(team, z, 1);

    read_masses(team, fresh, z);
    if (by_density)
        density = sum_over_species(team, z);

    const real per_mass = by_density ? real_inverse(density) : density;

    FOR_OWNED (team, i)
        z[i] *= per_mass * variable_word(team, i, WORD_INVERSE_MASS);

    const real moles = sum_over_species(team, z);

    if (by_density) {
        temperature = find_temperature(team, fresh, z, energy, density,
                                       splat(USUAL_TEMPERATURE));
        pressure = density * moles * temperature;
    } else {
        temperature =
            read_cell(team, fresh, &team->job->columns[LAYOUT(team).species]);
        pressure = read_cell(team, fresh, cell_column(team, CELL_PRESSURE)) *
                   (1 / GAS_CONSTANT);
        density = pressure * real_inverse(moles * temperature);
    }
    set_temperature_in(team, z, temperature);
    team_select(team, fresh, z, y);
    team_sync();
    FOR_SHARE (once, 0, 1) {
        keep(team, fresh, SLOT_HELD,
             LAYOUT(team).constant_volume ? density : pressure);
        keep(team, fresh, SLOT_DENSITY, density);
        keep(team, fresh, SLOT_ENERGY, energy);
        keep(team, fresh, SLOT_HEATING, heating);
        keep(team, fresh, SLOT_THRESHOLD,
             temperature + cell_column(team, CELL_RISE)->value);
    }

    const mask sourced = LAYOUT(team).has_sources
                             ? take_sources(team, fresh, per_mass)
                             : all_if(true);

    team_sync();

    const mask sound = sourced & is_finite(heating + density) &
                       less(splat(0), density) &
                       is_possible(team, temperature, moles);

    return LAYOUT(team).observes ? give_rates(team, fresh, fresh & sound, y)
                                 : sound;
}

HOT real reactor_event(struct team *team, mask active, real time, const real *y)
{
    (void)active;
    (void)time;
    return temperature_in(team, y) - team->model_memory[SLOT_THRESHOLD];
}

/* A cell that has not moved keeps its bits. */
HOT void reactor_give(struct team *team, mask ended, mask sound, real lapse,
                      const real *y)
{
    const bool by_density = LAYOUT(team).by_density,
               held = LAYOUT(team).constant_volume;
    const real *slot = team->model_memory;
    const mask moved =
        but(ended & all_if(!LAYOUT(team).observes), equal(lapse, splat(0)));
    const mask shown = by_density ? ended : moved;
    const real moles = sum_over_species(team, y),
               energy = slot[SLOT_ENERGY] + lapse * slot[SLOT_HEATING];
    real temperature =
        choose(sound | moved, temperature_in(team, y), splat(NAN));

    /* The energy is known exactly, which the integrated temperature is not. */
    if (by_density)
        temperature = find_temperature(team, moved, y, energy,
                                       slot[SLOT_DENSITY], temperature);

    const real density =
        held ? slot[SLOT_HELD] : slot[SLOT_HELD] / (moles * temperature);

    FOR_SPECIES(team, i)
    seats_write(&team->seats, moved, &team->job->columns[component_of(i)],
                (by_density ? density * y[i] : y[i]) *
                    variable_word(team, i, WORD_MASS));
    write_cell(team, shown, &team->job->columns[LAYOUT(team).species],
               temperature);
    if (by_density || held)
        write_cell(team, shown, cell_column(team, CELL_PRESSURE),
                   GAS_CONSTANT * density * moles * temperature);
    if (by_density)
        write_cell(team, moved, cell_column(team, CELL_ENERGY),
                   held ? energy : energy * (density / slot[SLOT_DENSITY]));
}

#endif
