/* The formulas of green.h, for one pair. doc/open.md derives them. */
#ifndef SVANTE_COULOMB_GREEN_MATH_H
#define SVANTE_COULOMB_GREEN_MATH_H

#include "coulomb/green.h"
#include "coulomb/truncation.h"
#include "dipolar/multipole.h"
#include "math/special.h"

/* What a target takes from its sources. */
struct green_sums {
    double row[DIPOLE_ROWS];
    double virial[SYMMETRIC]; /* without the trace over the periodic axes */
};

/* For orders 1 to 3, the integral of v^(power + 2 order) exp(-x v^2) from 0 to
 * 1. The power is -2, -1 or 0. */
HOT struct radial gaussian_moments(int power, double x)
{
    struct radial moments = ALL_ZERO;
    double *moment = moments.of_order;

    if (x > NEGLIGIBLE_EXPONENT + 12) {
        moment[1] = power == -1 ? 0.5 / x
                                : 0.5 * sqrt(M_PI / x) * (power ? 1 : 0.5 / x);
        moment[2] = moment[1] * (power + 3) / (2 * x);
        moment[3] = moment[2] * (power + 5) / (2 * x);
        return moments;
    }

    const double gauss = exp(-x);
    double term = gauss / (power + 7);

    for (int k = power + 9; term > DBL_EPSILON / 4 * moment[3]; k += 2) {
        moment[3] += term;
        term *= 2 * x / k;
    }
    moment[2] = (2 * x * moment[3] + gauss) / (power + 5);
    moment[1] = (2 * x * moment[2] + gauss) / (power + 3);
    return moments;
}

/* The integral of (1 - exp(-t)) / t from 0 to x. */
HOT double entire_exponential_integral(double x)
{
    double power = x * exp(-x), harmonic = 1.0, sum = 0.0;

    if (x > NEGLIGIBLE_EXPONENT)
        return log(x) + EULER_GAMMA;
    for (int k = 2; power * harmonic > DBL_EPSILON / 4 * sum; k++) {
        sum += power * harmonic;
        power *= x / k;
        harmonic += 1.0 / k;
    }
    return sum;
}

/* The smooth potential of a Gaussian that is spread over a plane, along a line,
 * or at a point, for 1, 2 or 3 axes across it. */
HOT struct radial smooth_radial(const struct green *green, int axes,
                                double distance_sq)
{
    const double x = square(green->alpha) * distance_sq;
    struct radial radial = gaussian_moments(axes - 3, x);
    double weight = axes == 3 ? M_2_SQRTPI * green->alpha : green->mean_weight;

    radial.of_order[0] =
        axes == 2 ? green->mean_constant - entire_exponential_integral(x) / 2
                  : (2 * x * radial.of_order[1] + exp(-x)) * (axes - 2);
    UNROLL
    for (int n = 0; n < 4; n++) {
        radial.of_order[n] *= weight;
        weight *= 2 * square(green->alpha);
    }
    return radial;
}

HOT struct radial screened_radial(double alpha, double distance_sq)
{
    const double inverse = inverse_root(distance_sq);
    double gauss = M_2_SQRTPI * alpha * exp(-square(alpha) * distance_sq);
    struct radial radial;

    radial.of_order[0] = erfc(alpha * distance_sq * inverse) * inverse;
    UNROLL
    for (int n = 1; n < 4; n++) {
        radial.of_order[n] =
            ((2 * n - 1) * radial.of_order[n - 1] + gauss) * square(inverse);
        gauss *= 2 * square(alpha);
    }
    return radial;
}

struct green_pair {
    double d[3];  /* to the target from the source's nearest image, */
    double scale; /* which counts so much; 0 if it lies on the target */
    struct multipole target, source;
};

HOT void add_nearest_image(const struct green *green,
                           const struct green_pair *pair,
                           struct green_sums *sums)
{
    const double distance_sq = dot3(pair->d, pair->d);
    const bool whole = pair->scale == 1.0 && green->alpha > 0.0;
    struct radial radial = ALL_ZERO;

    if (whole && distance_sq > green->reach_sq)
        return;
    if (pair->scale != 0.0)
        radial = whole ? screened_radial(green->alpha, distance_sq)
                       : bare_radial(inverse_root(distance_sq));
    if (!whole) {
        const struct radial none = ALL_ZERO;
        const struct radial smooth =
            green->alpha > 0.0 ? smooth_radial(green, 3, distance_sq) : none;

        UNROLL
        for (int n = 0; n < 4; n++)
            radial.of_order[n] =
                pair->scale * radial.of_order[n] - smooth.of_order[n];
    }
    add_pair(1.0, &radial, pair->d, &pair->target, &pair->source, sums->row,
             sums->virial);
}

HOT void add_other_images(const struct green *green,
                          const struct lattice *lattice,
                          const struct green_pair *pair,
                          struct green_sums *sums)
{
    const int32_t *range = green->range;

    for (int32_t a = -range[0]; a <= range[0]; a++)
        for (int32_t b = -range[1]; b <= range[1]; b++)
            for (int32_t c = -range[2]; c <= range[2]; c++) {
                const double shift[3] = {(double)a, (double)b, (double)c};
                double d[3];

                lattice_vector(lattice, shift, d);
                UNROLL
                for (int k = 0; k < 3; k++)
                    d[k] += pair->d[k];
                if (!(a | b | c) ||
                    (green->alpha > 0.0 ? dot3(d, d) : dot3(shift, shift)) >
                        green->reach_sq)
                    continue;

                const struct radial radial =
                    green->alpha > 0.0
                        ? screened_radial(green->alpha, dot3(d, d))
                        : bare_radial(inverse_root(dot3(d, d)));

                add_pair(1.0, &radial, d, &pair->target, &pair->source,
                         sums->row, sums->virial);
            }
}

/* A pair as a wave sees it: with the parts across the periodic axes alone, and
 * the source split into what is in phase with the target and what is not. */
struct wave_pair {
    double across[3], own[3];
    double own_phase; /* the wave vector times the target's dipole */
    struct multipole source[2];
};

HOT struct wave_pair wave_pair_of(const struct green_pair *pair, int64_t open,
                                  const double k[3])
{
    const double phase = dot3(k, pair->d),
                 other_phase = dot3(k, pair->source.dipole);
    const double cosine = cos(phase), sine = sin(phase);
    struct wave_pair seen;

    seen.own_phase = dot3(k, pair->target.dipole);
    seen.source[0].charge = pair->source.charge * cosine + other_phase * sine;
    seen.source[1].charge = pair->source.charge * sine - other_phase * cosine;
    UNROLL
    for (int a = 0; a < 3; a++) {
        const double kept = a < open;

        seen.across[a] = kept * pair->d[a];
        seen.own[a] = kept * pair->target.dipole[a];
        seen.source[0].dipole[a] = kept * cosine * pair->source.dipole[a];
        seen.source[1].dipole[a] = kept * sine * pair->source.dipole[a];
    }
    return seen;
}

/* Adds a wave with this profile across the axes, and returns its energy. */
HOT double add_wave(const struct wave_pair *seen, const double k[3],
                    const struct radial *profile, double charge,
                    double sum[DIPOLE_ROWS])
{
    double in[DIPOLE_ROWS], out[DIPOLE_ROWS];

    pair_rows(profile, seen->across, seen->own, &seen->source[0], in);
    pair_rows(profile, seen->across, seen->own, &seen->source[1], out);

    const double slope =
        seen->own_phase * in[POTENTIAL_ROW] - dot3(seen->own, out);

    UNROLL
    for (int a = 0; a < 3; a++) {
        sum[a] += in[a] + k[a] * out[POTENTIAL_ROW];
        sum[PULL_ROW + a] +=
            in[PULL_ROW + a] - seen->own_phase * out[a] + k[a] * slope;
    }
    sum[POTENTIAL_ROW] += in[POTENTIAL_ROW];
    return charge * in[POTENTIAL_ROW] - seen->own_phase * out[POTENTIAL_ROW] -
           dot3(seen->own, in);
}

HOT void add_periodic_waves(const struct green *green, int64_t open,
                            const struct green_pair *pair, double across_sq,
                            double sum[DIPOLE_ROWS], double *virial)
{
    double gauss[GREEN_NODES];

    for (int n = 0; n < GREEN_NODES; n++)
        gauss[n] = exp(-green->decay[n] * across_sq / 2);
    for (int32_t w = 0; w < green->waves; w++) {
        const struct green_wave *wave = &green->wave[w];
        const struct wave_pair seen = wave_pair_of(pair, open, wave->k);
        struct radial profile = ALL_ZERO;
        double broader = 0.0, unused[DIPOLE_ROWS] = {0.0};

        for (int n = 0; n < GREEN_NODES; n++) {
            double term = wave->weight[n] * gauss[n];

            if (virial)
                broader += term / green->decay[n];
            UNROLL
            for (int order = 0; order < 4; order++) {
                profile.of_order[order] += term;
                term *= green->decay[n];
            }
        }
        add_wave(&seen, wave->k, &profile, 0.0, sum);
        if (!virial)
            continue;

        /* The derivative by k^2 is minus half the profile of one order less. */
        const struct radial lower = {{broader, profile.of_order[0],
                                      profile.of_order[1],
                                      profile.of_order[2]}};

        add_dyad(
            virial,
            -add_wave(&seen, wave->k, &lower, pair->target.charge, unused) / 2,
            wave->k);
    }
}

HOT void add_green(const struct green *green, const struct lattice *lattice,
                   const struct green_pair *pair, bool virial,
                   struct green_sums *sums)
{
    const double none[3] = {0.0, 0.0, 0.0};
    const int open = (int)lattice->open;
    double across_sq = 0.0, waves[DIPOLE_ROWS] = {0.0}, half_force[3];

    UNROLL
    for (int a = 0; a < 3; a++)
        across_sq += a < open ? square(pair->d[a]) : 0.0;
    add_nearest_image(green, pair, sums);
    if (green->alpha == 0.0 || across_sq < green->reach_sq)
        add_other_images(green, lattice, pair, sums);
    if (green->alpha == 0.0)
        return;

    const struct wave_pair level = wave_pair_of(pair, open, none);
    const struct radial mean = smooth_radial(green, open, across_sq);

    add_wave(&level, none, &mean, 0.0, waves);
    /* The longest wave fades as exp(-2 sqrt(pi) alpha rho). */
    if (4 * M_PI * square(green->alpha) * across_sq <
        square(NEGLIGIBLE_EXPONENT))
        add_periodic_waves(green, open, pair, across_sq, waves,
                           virial && open == 1 ? sums->virial : NULL);
    UNROLL
    for (int row = 0; row < DIPOLE_ROWS; row++)
        sums->row[row] += waves[row];
    UNROLL
    for (int a = 0; a < 3; a++)
        half_force[a] =
            (pair->target.charge * waves[a] + waves[PULL_ROW + a]) / 2;
    add_open_virial(sums->virial, open, pair->d, half_force,
                    pair->target.dipole, waves);
}

#endif
