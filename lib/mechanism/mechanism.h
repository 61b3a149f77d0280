/* A mechanism as either format's reader leaves it: checked, and in SI units
 * with kmol. */
#ifndef SVANTE_MECHANISM_MECHANISM_H
#define SVANTE_MECHANISM_MECHANISM_H

#include "core/context.h"
#include "core/elements.h"
#include "core/names.h"
#include "mechanism/constants.h"

#include <svante/kinetics.h>

#define MAX_SPECIES 10000
#define MAX_ELEMENTS 32

/* NASA's nine terms at the standard pressure. Seven are these without the first
 * two:  cp / R = a0 / T^2 + a1 / T + a2 + a3 T + ... + a6 T^4,  with a7 the
 * constant of h / R and a8 that of s / R. */
struct thermo_range {
    double highest; /* included; infinite in the last range */
    double a[9];
};

struct species {
    const char *name;
    double molar_mass;
    double atoms[MAX_ELEMENTS]; /* of electrons, fewer than none in a cation */
    int range_count;
    const struct thermo_range *ranges; /* rising */
};

static inline const double *terms_at(const struct species *species,
                                     double temperature)
{
    const struct thermo_range *range = species->ranges;

    while (range->highest < temperature)
        range++;
    return range->a;
}

/* No species is in a list twice. */
struct share {
    int32_t species;
    double amount;
};

struct shares {
    int count;
    const struct share *list;
};

/* factor T^exponent exp(-activation / T) */
struct arrhenius {
    double factor, exponent, activation;
};

enum broadening {
    BROADENING_NONE,
    BROADENING_TROE, /* alpha, T3, T1, T2; a 0 in the last three drops its term
                      */
    BROADENING_SRI   /* a, b, c, d, e; a c of 0 drops its term */
};

/* Those of one pressure add up, to a positive sum at all usual temperatures. */
struct pressure_rate {
    double pressure;
    struct arrhenius rate;
};

struct chebyshev_rate {
    double temperature[2], pressure[2]; /* the ranges */
    int temperature_terms, pressure_terms;
    const double *terms; /* of log10 k; pressure's index is the faster */
};

/* One with explicit reverse parameters is two irreversible ones. */
struct reaction {
    /* A collider that is written on both sides is in both. */
    struct shares reactants, products;
    struct shares orders; /* forward; the reactants, unless the file says */
    bool reversible;

    /* [M] multiplies the rate, except in the two forms that have it in Pr. */
    bool has_third_body;
    double default_efficiency;
    struct shares efficiencies;

    enum rate_form form;
    struct arrhenius rate, low; /* with Pr, the two factors have one sign */
    enum broadening broadening;
    double shape[5];
    int pressure_count;
    const struct pressure_rate *pressures; /* rising */
    struct chebyshev_rate chebyshev;
};

struct svante_mechanism {
    svante_context *context;
    int64_t users; /* the caller and its reactors */
    int element_count, species_count, reaction_count;
    const struct element *elements;
    const struct species *species;
    const struct reaction *reactions;
    struct names species_names;
    struct pool *memory; /* of all the above */
};

#endif
