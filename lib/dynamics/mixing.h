/* Lennard-Jones between two species, from that of each with itself. */
#ifndef SVANTE_DYNAMICS_MIXING_H
#define SVANTE_DYNAMICS_MIXING_H

#include <math.h>
#include <svante/dynamics.h>

struct coefficients {
    double epsilon, sigma, cutoff;
};

static inline double mix_lengths(svante_mixing mixing, double a, double b)
{
    return mixing == SVANTE_MIX_ARITHMETIC ? (a + b) / 2 : sqrt(a * b);
}

static inline struct coefficients mix_coefficients(svante_mixing mixing,
                                                   struct coefficients a,
                                                   struct coefficients b)
{
    return (struct coefficients){sqrt(a.epsilon * b.epsilon),
                                 mix_lengths(mixing, a.sigma, b.sigma),
                                 mix_lengths(mixing, a.cutoff, b.cutoff)};
}

#endif
