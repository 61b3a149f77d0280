/* NASA's polynomials (McBride, Zehe and Gordon, NASA TP-2002-211556), over any
 * type real. Energies and heat capacities are divided by the gas constant. */
#ifndef SVANTE_KINETICS_NASA_MATH_H
#define SVANTE_KINETICS_NASA_MATH_H

#include "kinetics/layout.h"

/* ln(R / P0) */
#define LOG_MOLAR_VOLUME (-2.5003366899611787)

/* Beyond these a stage has gone astray. */
#define LOWEST_TEMPERATURE 1e-3
#define HIGHEST_TEMPERATURE 1e6

struct temperature {
    real value, inverse, log;
};

/* With G = exp(g / RT) RT / P0, a reverse rate constant is the forward one
 * times the products' G over the reactants'. */
struct caloric {
    real capacity, capacity_slope, enthalpy, log_gibbs;
};

HOT struct caloric evaluate_nasa(const real *a, const struct temperature *at,
                                 bool nine_terms)
{
    const real t = at->value, inverse = at->inverse;
    struct caloric of;
    real gibbs =
        a[2] * (1 - at->log) + a[7] * inverse - a[8] -
        (0.5 * t) * (a[3] + (t * (1.0 / 3)) *
                                (a[4] + (0.5 * t) * (a[5] + (0.6 * t) * a[6])));

    of.capacity = a[2] + t * (a[3] + t * (a[4] + t * (a[5] + t * a[6])));
    of.capacity_slope =
        a[3] + (2 * t) * (a[4] + (1.5 * t) * (a[5] + (t * (4.0 / 3)) * a[6]));
    of.enthalpy =
        a[7] +
        t * (a[2] +
             (0.5 * t) *
                 (a[3] + (t * (2.0 / 3)) *
                             (a[4] + (0.75 * t) * (a[5] + (0.8 * t) * a[6]))));
    if (nine_terms) {
        const real first = a[0] * inverse;

        of.capacity += (first + a[1]) * inverse;
        of.capacity_slope -= (2 * first + a[1]) * inverse * inverse;
        of.enthalpy += a[1] * at->log - first;
        gibbs += (a[1] * (at->log + 1) - 0.5 * first) * inverse;
    }
    of.log_gibbs = gibbs * LOG2_E + (at->log + LOG_MOLAR_VOLUME) * LOG2_E;
    return of;
}

HOT real log_constant(struct log_arrhenius of, const struct temperature *at)
{
    return of.scale + of.power * at->log - of.barrier * at->inverse;
}

#endif
