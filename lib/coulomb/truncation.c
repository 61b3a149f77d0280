#include "coulomb/truncation.h"

#include "core/growing.h"
#include "math/special.h"

#include <stdlib.h>

/* Of the trapezoid rule in the logarithm of the time, in mixed and then double
 * precision. */
static const double time_steps[2] = {0.4, 0.22};

/* Beyond the longest length, times grow twice exponentially up to this. */
#define LAST_NODE 3.7

/* Products of smaller factors would be subnormal, and slow. */
#define LEAST_FACTOR 1e-100

/* The transform of a Gaussian that is cut off at half this length each way. */
static double cut_gaussian(double length, int32_t number, double time)
{
    const double x = 2 * M_PI * number / length * sqrt(time),
                 y = length / (4 * sqrt(time));

    if (number == 0)
        return erf(y);
    return exp(-x * x) * tanh(M_PI * y / VOIGT_STEP) -
           (number % 2 ? -1 : 1) * exp(-y * y) * voigt_sum(x, y);
}

static void fill_axis(const struct lattice *lattice, int i, int32_t highest,
                      const double *time, int32_t nodes, double *table)
{
    const double length = lattice->length[i];

    for (int32_t number = 0; number <= highest; number++)
        for (int32_t n = 0; n < nodes; n++) {
            const double factor =
                i < lattice->open
                    ? cut_gaussian(length, number, time[n])
                    : exp(-square(2 * M_PI * number / length) * time[n]);

            *table++ = fabs(factor) > LEAST_FACTOR ? factor : 0.0;
        }
}

svante_status truncation_upload(struct backend *backend,
                                const struct lattice *lattice,
                                const int32_t highest[3], bool wide,
                                struct buffer *memory,
                                struct truncation *truncation)
{
    *truncation = (struct truncation){.open = (int32_t)lattice->open,
                                      .half_length = lattice->length[0] / 2};
    if (lattice->open < 2)
        return SVANTE_OK;

    /* A narrower Gaussian than the first is not cut off at all. */
    const double longest_sq = square(most_of(lattice->length)),
                 shortest = fmin(fmin(lattice->length[0], lattice->length[1]),
                                 lattice->length[lattice->open - 1]);
    const double first =
        log(square(shortest / 4) / NEGLIGIBLE_EXPONENT / longest_sq);
    const double step = time_steps[wide];
    const int32_t nodes = (int32_t)((LAST_NODE - first) / step) + 1;
    size_t start[4] = {2 * (size_t)nodes};
    double *table = NULL;

    for (int i = 0; i < 3; i++)
        start[i + 1] = start[i] + (size_t)(highest[i] + 1) * (size_t)nodes;
    ALLOCATE(backend->message, table, (int64_t)start[3]);
    for (int32_t n = 0; n < nodes; n++) {
        const double u = first + n * step;

        table[nodes + n] = longest_sq * exp(u + exp(u));
        table[n] = step * table[nodes + n] * (1 + exp(u));
    }
    for (int i = 0; i < 3; i++)
        fill_axis(lattice, i, highest[i], table + nodes, nodes,
                  table + start[i]);

    const svante_status status =
        buffer_upload(backend, memory, table, start[3] * sizeof *table);

    free(table);
    TRY(status);
    truncation->nodes = nodes;
    truncation->weight = memory->data;
    truncation->time = truncation->weight + nodes;
    for (int i = 0; i < 3; i++)
        truncation->along[i] = truncation->weight + start[i];
    return SVANTE_OK;
}

double truncated_mean(const struct lattice *lattice)
{
    const double half[3] = {lattice->length[0] / 2, lattice->length[1] / 2,
                            lattice->length[2] / 2};
    const double measure = periodic_measure(lattice);
    double sum = 0.0;

    if (lattice->open == 1)
        return -M_PI * half[0] / measure;
    if (lattice->open == 2) {
        const double aspect = half[0] / half[1];

        return (3 - aspect * atan(1 / aspect) - atan(aspect) / aspect -
                2 * (log(hypot(half[0], half[1]) / (2 * measure)) +
                     EULER_GAMMA)) /
               measure;
    }
    for (int i = 0; i < 3; i++) {
        const double a = half[i], b = half[(i + 1) % 3], c = half[(i + 2) % 3];

        sum += asinh(a / hypot(b, c)) / a -
               a / (2 * b * c) * atan(b * c / (a * sqrt(dot3(half, half))));
    }
    return sum;
}
