#include "support/ewald_sum.h"

#include <stdlib.h>

/* alpha times the cutoff. Both halves end at the exponential of its square. */
#define SHARPNESS 6.1
#define ROUGH_SHARPNESS 4.0

/* The time of a pair over that of a particle's share in a wave. */
#define PAIR_COST 30.0

/* The waves n[0], n[1], from n[2] onwards; first is their place among all. */
struct row {
    int n[3], length;
    int64_t first;
};

struct waves {
    const struct system *system;
    struct geometry geometry;
    double alpha, most_k_sq, basis[3][3];
    int reach[3], most_reach;
    struct row *rows;
    int64_t row_count, count;
    double *factor; /* the real parts, then the imaginary ones */
};

static double wave_vector(const struct waves *waves, const int n[3], int step,
                          double k[3])
{
    for (int a = 0; a < 3; a++)
        k[a] = n[0] * waves->basis[0][a] + n[1] * waves->basis[1][a] +
               (n[2] + step) * waves->basis[2][a];
    return inner(k, k);
}

/* Of each wave and its opposite, just one. */
static void list_rows(struct waves *waves)
{
    const int *reach = waves->reach;
    double k[3];
    int n[3];

    waves->rows = must_allocate((int64_t)(reach[0] + 1) * (2 * reach[1] + 1),
                                sizeof *waves->rows);
    for (n[0] = 0; n[0] <= reach[0]; n[0]++)
        for (n[1] = n[0] ? -reach[1] : 0; n[1] <= reach[1]; n[1]++) {
            struct row row = {{n[0], n[1]}, 0, waves->count};

            for (n[2] = n[0] || n[1] ? -reach[2] : 1; n[2] <= reach[2]; n[2]++)
                if (wave_vector(waves, n, 0, k) <= waves->most_k_sq &&
                    row.length++ == 0)
                    row.n[2] = n[2];
            waves->rows[waves->row_count] = row;
            waves->row_count += row.length > 0;
            waves->count += row.length;
        }
}

/* One particle's phases for each whole number of waves along each vector. */
struct phases {
    double *memory, *cosine[3], *sine[3];
};

static struct phases phases_new(const struct waves *waves)
{
    const int64_t width = 2 * waves->most_reach + 1;
    struct phases made = {.memory = must_allocate(6 * width, sizeof(double))};

    for (int k = 0; k < 3; k++) {
        made.cosine[k] = made.memory + 2 * k * width + waves->most_reach;
        made.sine[k] = made.cosine[k] + width;
    }
    return made;
}

static void set_phases(const struct waves *waves, int64_t i,
                       const struct phases *phases)
{
    double d[3], fraction[3];

    fold(&waves->geometry, waves->system->position[i],
         waves->system->position[0], d, fraction);
    for (int k = 0; k < 3; k++) {
        double *c = phases->cosine[k], *s = phases->sine[k];

        c[0] = 1.0;
        for (int m = 1; m <= waves->reach[k]; m++) {
            c[m] = c[-m] = m == 1 ? cos(2 * M_PI * fraction[k])
                                  : c[m - 1] * c[1] - s[m - 1] * s[1];
            s[m] = m == 1 ? sin(2 * M_PI * fraction[k])
                          : s[m - 1] * c[1] + c[m - 1] * s[1];
            s[-m] = -s[m];
        }
    }
}

/* That of the row's first two numbers. */
static void row_phase(const struct phases *phases, const struct row *row,
                      double phase[2])
{
    const double c0 = phases->cosine[0][row->n[0]],
                 s0 = phases->sine[0][row->n[0]],
                 c1 = phases->cosine[1][row->n[1]],
                 s1 = phases->sine[1][row->n[1]];

    phase[0] = c0 * c1 - s0 * s1;
    phase[1] = s0 * c1 + c0 * s1;
}

/* The structure factor is the sum of (q + i mu.k) exp(i k.r). */
static void add_to_factor(const struct waves *waves,
                          const struct multipole *source,
                          const struct phases *phases, double *factor)
{
    const double q = source->charge,
                 slope[3] = {inner(source->dipole, waves->basis[0]),
                             inner(source->dipole, waves->basis[1]),
                             inner(source->dipole, waves->basis[2])};

    for (const struct row *row = waves->rows;
         row < waves->rows + waves->row_count; row++) {
        const double *c = phases->cosine[2] + row->n[2],
                     *s = phases->sine[2] + row->n[2];
        const double start =
            row->n[0] * slope[0] + row->n[1] * slope[1] + row->n[2] * slope[2];
        double *real = factor + row->first, *imaginary = real + waves->count,
               phase[2];

        row_phase(phases, row, phase);
#pragma omp simd
        for (int m = 0; m < row->length; m++) {
            const double along = start + m * slope[2],
                         cosine = phase[0] * c[m] - phase[1] * s[m],
                         sine = phase[1] * c[m] + phase[0] * s[m];

            real[m] += q * cosine - along * sine;
            imaginary[m] += q * sine + along * cosine;
        }
    }
}

static void sum_factor(struct waves *waves)
{
    waves->factor = must_allocate(2 * waves->count, sizeof(double));
#pragma omp parallel
    {
        double *own = must_allocate(2 * waves->count, sizeof *own);
        const struct phases phases = phases_new(waves);

#pragma omp for
        for (int64_t i = 0; i < waves->system->count; i++) {
            const struct multipole source = multipole_of(waves->system, i);

            set_phases(waves, i, &phases);
            add_to_factor(waves, &source, &phases, own);
        }
#pragma omp critical
        for (int64_t w = 0; w < 2 * waves->count; w++)
            waves->factor[w] += own[w];
        free(own);
        free(phases.memory);
    }
}

/* Weighs the factor by the Green function, and gives the waves' whole virial
 * with the dipoles strained. */
static void weigh_factor(const struct waves *waves, double virial[9])
{
    for (const struct row *row = waves->rows;
         row < waves->rows + waves->row_count; row++)
        for (int m = 0; m < row->length; m++) {
            double *real = waves->factor + row->first + m,
                   *imaginary = real + waves->count, k[3];
            const double k_sq = wave_vector(waves, row->n, m, k),
                         exponent = k_sq / square(2 * waves->alpha),
                         weight = 8 * M_PI / waves->geometry.volume *
                                  exp(-exponent) / k_sq,
                         energy =
                             weight * (square(*real) + square(*imaginary)) / 2;

            for (int e = 0; e < 9; e++)
                virial[e] +=
                    energy * ((e % 4 == 0) -
                              2 * (1 + exponent) * k[e / 3] * k[e % 3] / k_sq);
            *real *= weight;
            *imaginary *= weight;
        }
}

static void feel_waves(const struct waves *waves, int64_t i,
                       const struct multipole *target, struct felt *part)
{
    const struct phases phases = phases_new(waves);

    set_phases(waves, i, &phases);
    for (const struct row *row = waves->rows;
         row < waves->rows + waves->row_count; row++) {
        const double *c = phases.cosine[2] + row->n[2],
                     *s = phases.sine[2] + row->n[2],
                     *real = waves->factor + row->first,
                     *imaginary = real + waves->count;
        double phase[2], k[3];

        row_phase(&phases, row, phase);
        for (int m = 0; m < row->length; m++) {
            const double cosine = phase[0] * c[m] - phase[1] * s[m],
                         sine = phase[1] * c[m] + phase[0] * s[m],
                         even = cosine * real[m] + sine * imaginary[m],
                         odd = sine * real[m] - cosine * imaginary[m];

            wave_vector(waves, row->n, m, k);

            const double push =
                target->charge * odd + inner(target->dipole, k) * even;

            part->potential += even;
            for (int a = 0; a < 3; a++) {
                part->field[a] += odd * k[a];
                part->force[a] += push * k[a];
            }
        }
    }
    free(phases.memory);
}

static struct waves waves_new(const struct system *system, double filled,
                              const struct targets *targets, double *cutoff)
{
    const double sharpness = targets->rough ? ROUGH_SHARPNESS : SHARPNESS;
    const double shares =
        1 / (double)targets->count + 4 / (double)system->count;
    struct waves waves = {.system = system, .geometry = geometry_of(system)};

    /* Where the pairs cost as much as the waves. */
    *cutoff = sharpness * cbrt(waves.geometry.volume) / sqrt(M_PI) *
              pow(filled * shares / (2 * PAIR_COST), 1.0 / 6);
    waves.alpha = sharpness / *cutoff;
    waves.most_k_sq = square(2 * waves.alpha * sharpness);
    for (int k = 0; k < 3; k++) {
        const double *vector = waves.geometry.vector[k];

        for (int a = 0; a < 3; a++)
            waves.basis[k][a] =
                2 * M_PI * (double)waves.geometry.reciprocal[k][a];
        waves.reach[k] =
            (int)(sqrt(waves.most_k_sq * inner(vector, vector)) / (2 * M_PI));
        if (waves.reach[k] > waves.most_reach)
            waves.most_reach = waves.reach[k];
    }
    list_rows(&waves);
    sum_factor(&waves);
    return waves;
}

void feel_bulk(const struct system *system, double filled,
               const struct targets *targets)
{
    double cutoff = 0.0, net = 0.0;
    struct waves waves = waves_new(system, filled, targets, &cutoff);

    for (int64_t i = 0; i < system->count; i++)
        net += system->charge[i];

    const double background =
        -M_PI * net / (square(waves.alpha) * waves.geometry.volume);

    weigh_factor(&waves, targets->felt->virial);
    for (int e = 0; e < 9; e += 4)
        targets->felt->virial[e] += net * background / 2;
#pragma omp parallel for schedule(dynamic)
    for (int64_t t = 0; t < targets->count; t++) {
        const int64_t i = targets->index[t];
        const struct multipole target = multipole_of(system, i);
        struct felt part = {.potential = background};

        feel_neighbours(system, &waves.geometry, i, waves.alpha, cutoff,
                        &targets->felt[t]);
        feel_waves(&waves, i, &target, &part);
        add_strained_part(&target, &part, &targets->felt[t]);
    }
    free(waves.rows);
    free(waves.factor);
}
