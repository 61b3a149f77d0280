#include "coulomb/green.h"

#include "coulomb/splitting.h"
#include "coulomb/truncation.h"
#include "math/special.h"

/* Keeps the loops' counters within 32 bits. */
#define MOST_RANGE 1e9

/* In bare pairs. */
#define SCREENED_PRICE 3.0
#define WAVE_PRICE 5.0

static double longest_period(const struct lattice *lattice)
{
    return fmax(lattice->length[2], lattice->length[lattice->open]);
}

/* No wave then has less than pi for its exponent. */
static double alpha_of(const struct lattice *lattice)
{
    return sqrt(M_PI) / longest_period(lattice);
}

static void add_waves(const struct lattice *lattice,
                      const double weight[GREEN_NODES], struct green *green)
{
    const double limit = 2 * MAX_SHARPNESS * green->alpha;
    const int most = (int)(limit * longest_period(lattice) / (2 * M_PI));

    for (int b = 0; b <= (lattice->open == 1 ? most : 0); b++)
        for (int c = b ? -most : 1; c <= most; c++) {
            double k[3];

            reciprocal_vector(
                lattice, (const double[3]){0.0, 2 * M_PI * b, 2 * M_PI * c}, k);
            if (dot3(k, k) > square(limit) || green->waves == GREEN_WAVES)
                continue;

            struct green_wave *wave = &green->wave[green->waves++];

            memcpy(wave->k, k, sizeof k);
            for (int n = 0; n < GREEN_NODES; n++)
                wave->weight[n] =
                    2 * weight[n] * exp(-dot3(k, k) / (2 * green->decay[n]));
        }
}

void tabulate_green(const struct lattice *lattice, int replicas,
                    struct green *green)
{
    memset(green, 0, sizeof *green);
    if (replicas >= 0 || lattice->open == 3) {
        green->reach_sq = square(replicas);
        for (int64_t i = lattice->open; i < 3; i++)
            green->range[i] = replicas;
        return;
    }

    const double alpha = alpha_of(lattice), measure = periodic_measure(lattice);
    const double narrowest = sqrt(M_PI / NEGLIGIBLE_EXPONENT),
                 half = (1 - narrowest) / 2;
    double node[GREEN_NODES], weight[GREEN_NODES];

    green->alpha = alpha;
    green->reach_sq = square(MAX_SHARPNESS / alpha);
    for (int64_t i = lattice->open; i < 3; i++)
        green->range[i] =
            (int32_t)fmin((MAX_SHARPNESS / alpha + longest_period(lattice)) /
                              lattice->height[i],
                          MOST_RANGE);
    green->mean_weight =
        2 / measure * (lattice->open == 1 ? sqrt(M_PI) / alpha : 1.0);
    green->mean_constant = log(2 * measure * alpha) - EULER_GAMMA / 2;
    gauss_legendre(GREEN_NODES, node, weight);
    for (int n = 0; n < GREEN_NODES; n++) {
        const double v = narrowest + half * (1 + node[n]);

        green->decay[n] = 2 * square(alpha * v);
        weight[n] *=
            half * green->mean_weight / (lattice->open == 1 ? v * v : v);
    }
    add_waves(lattice, weight, green);
}

double green_price(const struct lattice *lattice, int replicas)
{
    const double axes = (double)(3 - lattice->open);

    if (replicas >= 0 || axes == 0)
        return pow(1 + 1.6 * fmax(replicas, 0), axes);

    const double images = pow(2 * MAX_SHARPNESS / alpha_of(lattice), axes) /
                          periodic_measure(lattice);

    return SCREENED_PRICE * images + WAVE_PRICE * pow(4, axes);
}
