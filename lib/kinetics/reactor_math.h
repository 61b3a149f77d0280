/* An adiabatic reactor's rates and their Jacobian.
 *
 * With energies e and capacities c, T' = -sum(e f) / sum(c z). So the true row
 * of T is mostly minus the sum of the species' rows, with weights e / sum(c z).
 * It is stored without that part, and whoever uses it does the same to the
 * vector instead. */
#ifndef SVANTE_KINETICS_REACTOR_MATH_H
#define SVANTE_KINETICS_REACTOR_MATH_H

#include "kinetics/general_math.h"
#include "kinetics/rounds_math.h"

#ifdef MIXED_PRECISION
#include "kinetics/inverse.cuh"
#else
#include "kinetics/sparse_math.h"
#include "kinetics/sums_math.h"
#endif

#ifndef RUN_APART
#define RUN_APART(work, ...) work(__VA_ARGS__)
#endif

HOT void react(const struct team *team, const struct gas *gas, mask active,
               bool with_slopes)
{
    run_rounds(team, gas, with_slopes);
    if (LAYOUT(team).reactions > 0)
        general_reactions(team, gas, active, with_slopes);
}

HOT void react_with_slopes(const struct team *team, struct gas gas, mask active)
{
    react(team, &gas, active, true);
}

HOT void sum_with_slopes(const struct team *team)
{
    RUN_SUMS(team, rate_sums, team->model_memory, team->model_memory);
    RUN_SUMS(team, slope_sums, BORROWED(team), JACOBIAN(team));
}

/* The production rates in kmol/(m^3 s), and 0 in the other places. */
HOT void produce(struct team *team, mask active, const real *z, struct gas *gas,
                 real *production, bool with_slopes)
{
    describe_gas(team, z, gas, with_slopes);
    if (with_slopes) {
        struct gas whole = *gas;

        /* These point to a member's registers. */
        whole.energy = whole.capacities = NULL;
        RUN_APART(react_with_slopes, team, whole, active);
        RUN_APART(sum_with_slopes, team);
    } else {
        react(team, gas, active, false);
        RUN_SUMS(team, rate_sums, team->model_memory, team->model_memory);
    }
    FOR_OWNED (team, i)
        production[i] = is_species(team, i)
                            ? REALS(team, production_at)[component_of(i)]
                            : splat(0);
}

HOT real source_of(const struct team *team, int i)
{
    return LAYOUT(team).has_sources && is_species(team, i)
               ? REALS(team, sources_at)[component_of(i)]
               : splat(0);
}

/* A source beside energy brings none with it, so it cools or heats. */
HOT real heating_part(const struct team *team, int i, real chemical)
{
    return LAYOUT(team).has_sources && LAYOUT(team).by_density
               ? chemical + source_of(team, i)
               : chemical;
}

/* Turns production into the chemical part of the rates. Returns T', without a
 * source of temperature. */
HOT real find_heating(const struct team *team, const struct gas *gas, real *f,
                      real *inverse_capacity)
{
    const real *slot = team->model_memory;
    real release = splat(0);

    FOR_OWNED (team, i) {
        f[i] *= gas->inverse_density;
        release -= gas->energy[i] * heating_part(team, i, f[i]);
    }
    release = team_sum(release);
    if (LAYOUT(team).has_sources && LAYOUT(team).by_density)
        release += slot[SLOT_HEATING] *
                   real_inverse(GAS_CONSTANT * slot[SLOT_DENSITY]);
    *inverse_capacity = slope_inverse(slope_sum(to_slope(gas->capacity)));
    return release * *inverse_capacity;
}

HOT void complete_rates(const struct team *team, real *f, real heating)
{
    if (LAYOUT(team).has_sources) {
        FOR_OWNED (team, i)
            f[i] += source_of(team, i);
        if (!LAYOUT(team).by_density)
            heating += team->model_memory[SLOT_HEATING];
    }
    set_temperature_in(team, f, heating);
}

HOT void reactor_rates(struct team *team, mask active, real time, const real *y,
                       real *f)
{
    real *const unused = team->unused;
    struct gas gas;
    real inverse_capacity;

    VECTORS(team, energy, 1);

    (void)time;
    gas.energy = energy;
    if (LAYOUT(team).observes) {
        FOR_OWNED (team, i)
            f[i] = splat(0);
    } else {
        produce(team, active, y, &gas, f, false);
        complete_rates(team, f, find_heating(team, &gas, f, &inverse_capacity));
    }
    team->unused = unused;
}

HOT void store_energy_row(const struct team *team, const struct gas *gas,
                          const real *f, real heating, real inverse_capacity)
{
    slope *row = JACOBIAN(team) + LAYOUT(team).energy_row_at;
    real corner = heating * gas->capacity_slope;

    FOR_SPECIES(team, i)
    {
        corner += gas->capacities[i] * heating_part(team, i, f[i]);
        row[component_of(i)] =
            to_slope(-heating * inverse_capacity * gas->capacities[i]);
        JACOBIAN(team)
        [LAYOUT(team).weights_at + component_of(i)] =
            to_slope(gas->energy[i] * inverse_capacity);
    }
    corner = team_sum(corner);
    FOR_SHARE (once, 0, 1) {
        row[LAYOUT(team).species] = to_slope(-corner * inverse_capacity);
        row[MOLES_AFTER(LAYOUT(team).species)] = JACOBIAN(team)[0] =
            to_slope(splat(0));
    }
}

HOT void reactor_linearize(struct team *team, mask active, real time, real step,
                           const real *y, real *f, real *drift)
{
    real *const unused = team->unused;
    struct gas gas;
    real inverse_capacity;

    VECTORS(team, energy, 1);
    VECTORS(team, capacities, 1);

    (void)time;
    (void)step;
    gas.energy = energy;
    gas.capacities = capacities;
    produce(team, active, y, &gas, f, true);

    const real heating = find_heating(team, &gas, f, &inverse_capacity);

    store_energy_row(team, &gas, f, heating, inverse_capacity);
    team_sync();
    complete_rows(team, &gas, f);
    complete_rates(team, f, heating);
    FOR_OWNED (team, i)
        drift[i] = splat(0);
    team->unused = unused;
}

#endif
