#include "support/ewald_sum.h"

#include <complex.h>
#include <stdlib.h>

/* alpha times the cutoff; both halves then end near 1e-15. */
#define SHARPNESS 5.9

/* Row i of reciprocal has a product of 1 with cell vector i. */
struct geometry {
    long double reciprocal[3][3];
    double volume, height[3], length[3];
};

static struct geometry geometry_of(const struct system *system)
{
    struct geometry made = {0};
    long double volume = 0;

    for (int i = 0; i < 3; i++)
        for (int a = 0; a < 3; a++) {
            const double *u = system->cell + 3 * (ptrdiff_t)((i + 1) % 3),
                         *v = system->cell + 3 * (ptrdiff_t)((i + 2) % 3);

            made.reciprocal[i][a] =
                (long double)u[(a + 1) % 3] * v[(a + 2) % 3] -
                (long double)u[(a + 2) % 3] * v[(a + 1) % 3];
        }
    for (int a = 0; a < 3; a++)
        volume += made.reciprocal[0][a] * system->cell[a];
    for (int i = 0; i < 3; i++) {
        for (int a = 0; a < 3; a++) {
            made.reciprocal[i][a] /= volume;
            made.height[i] += square((double)made.reciprocal[i][a]);
            made.length[i] += square(system->cell[3 * i + a]);
        }
        made.height[i] = 1 / sqrt(made.height[i]);
        made.length[i] = sqrt(made.length[i]);
    }
    made.volume = fabs((double)volume);
    return made;
}

/* Leaves the separation's fractions within 1/2. */
static void fold(const struct system *system, const struct geometry *geometry,
                 int64_t i, int64_t j, double d[3], double fraction[3])
{
    long double raw[3], periods[3];

    for (int a = 0; a < 3; a++)
        raw[a] = (long double)system->position[i][a] - system->position[j][a];
    for (int k = 0; k < 3; k++) {
        const long double *row = geometry->reciprocal[k];
        const double along =
            (double)(row[0] * raw[0] + row[1] * raw[1] + row[2] * raw[2]);

        periods[k] = rint(along);
        fraction[k] = along - rint(along);
    }
    for (int a = 0; a < 3; a++)
        d[a] = (double)(raw[a] - periods[0] * system->cell[a] -
                        periods[1] * system->cell[3 + a] -
                        periods[2] * system->cell[6 + a]);
}

static double shift(const struct system *system, const double d[3],
                    const int n[3], double image[3])
{
    for (int a = 0; a < 3; a++)
        image[a] = d[a] + n[0] * system->cell[a] + n[1] * system->cell[3 + a] +
                   n[2] * system->cell[6 + a];
    return square(image[0]) + square(image[1]) + square(image[2]);
}

typedef void image_visitor(const double image[3], double r_sq, void *user);

static void visit_images(const struct system *system,
                         const struct geometry *geometry, int64_t i, int64_t j,
                         double cutoff, image_visitor *visit, void *user)
{
    double d[3], fraction[3], image[3];
    int low[3], high[3], n[3] = {0};

    fold(system, geometry, i, j, d, fraction);
    cutoff =
        cutoff > 0.0 ? cutoff : 1.000001 * sqrt(shift(system, d, n, image));
    for (int k = 0; k < 3; k++) {
        low[k] = (int)ceil(-cutoff / geometry->height[k] - fraction[k]);
        high[k] = (int)floor(cutoff / geometry->height[k] - fraction[k]);
    }
    for (n[0] = low[0]; n[0] <= high[0]; n[0]++)
        for (n[1] = low[1]; n[1] <= high[1]; n[1]++)
            for (n[2] = low[2]; n[2] <= high[2]; n[2]++) {
                const double r_sq = shift(system, d, n, image);

                if (r_sq <= square(cutoff))
                    visit(image, r_sq, user);
            }
}

/* The separation, and then its square. */
static void keep_nearest(const double image[3], double r_sq, void *user)
{
    double *nearest = user;

    for (int a = 0; a < 4 && r_sq > 0.0 && r_sq < nearest[3]; a++)
        nearest[a] = a < 3 ? image[a] : r_sq;
}

double bulk_nearest(const struct system *system, int64_t i)
{
    const struct geometry geometry = geometry_of(system);
    double nearest[4] = {0.0, 0.0, 0.0, square(geometry.length[0])};

    for (int64_t j = 0; j < system->count; j++)
        visit_images(system, &geometry, i, j, sqrt(nearest[3]), keep_nearest,
                     nearest);
    return sqrt(nearest[3]);
}

static void bulk_separation(const struct system *system, int64_t i, int64_t j,
                            double d[3])
{
    const struct geometry geometry = geometry_of(system);
    double nearest[4] = {0.0, 0.0, 0.0, HUGE_VAL};

    visit_images(system, &geometry, i, j, 0.0, keep_nearest, nearest);
    for (int a = 0; a < 3; a++)
        d[a] = nearest[a];
}

/* For unit charges. At no distance there is only the screening. */
struct pair_sum {
    double alpha;
    double field[3], potential, virial[9];
};

static void add_image(const double image[3], double r_sq, void *user)
{
    struct pair_sum *sum = user;
    const double r = sqrt(r_sq), peak = M_2_SQRTPI * sum->alpha;

    if (r_sq == 0.0) {
        sum->potential -= peak;
        return;
    }

    const double potential = erfc(sum->alpha * r) / r;
    const double strength =
        (potential + peak * exp(-square(sum->alpha) * r_sq)) / r_sq;

    sum->potential += potential;
    for (int k = 0; k < 9; k++)
        sum->virial[k] += strength * image[k / 3] * image[k % 3];
    for (int a = 0; a < 3; a++)
        sum->field[a] += strength * image[a];
}

static void add_at(const struct system *system, int64_t i, double factor,
                   const double field[3], double potential, struct results *to)
{
    for (int a = 0; a < 3; a++) {
        to->field[i][a] += factor * field[a];
        to->force[i][a] += system->charge[i] * factor * field[a];
    }
    to->potential[i] += factor * potential;
    to->energy += system->charge[i] * factor * potential / 2;
}

static void share_out(const struct system *system, int64_t i, int64_t j,
                      double weight, const struct pair_sum *sum,
                      struct results *to)
{
    const double reverse[3] = {-sum->field[0], -sum->field[1], -sum->field[2]};

    add_at(system, i, weight * system->charge[j], sum->field, sum->potential,
           to);
    add_at(system, j, weight * system->charge[i], reverse, sum->potential, to);
    for (int k = 0; k < 9; k++)
        to->virial[k] +=
            weight * system->charge[i] * system->charge[j] * sum->virial[k];
}

void add_pair(const struct system *system, int64_t i, int64_t j, double weight,
              double alpha, struct results *to)
{
    struct pair_sum sum = {.alpha = alpha};
    double d[3];

    bulk_separation(system, i, j, d);
    add_image(d, square(d[0]) + square(d[1]) + square(d[2]), &sum);
    share_out(system, i, j, weight, &sum, to);
}

static void add_real_half(const struct system *system, double alpha,
                          double cutoff, bool with_self, struct results *to)
{
    const struct geometry geometry = geometry_of(system);

    for (int64_t i = 0; i < system->count; i++)
        for (int64_t j = 0; j <= i; j++) {
            struct pair_sum sum = {.alpha = alpha};

            if (i == j && !with_self)
                sum.potential = M_2_SQRTPI * alpha;
            visit_images(system, &geometry, i, j, cutoff, add_image, &sum);
            share_out(system, i, j, i == j ? 0.5 : 1.0, &sum, to);
        }
}

void add_screened_pairs(const struct system *system, double alpha,
                        double cutoff, struct results *to)
{
    add_real_half(system, alpha, cutoff, false, to);
}

struct waves {
    const struct system *system;
    struct geometry geometry;
    double alpha;
    int reach[3];
    double complex *phase[3]; /* [number + reach][particle] */
    double complex *product;
};

static void add_wave(const struct waves *waves, const int n[3],
                     struct results *to)
{
    const struct system *system = waves->system;
    const double complex *phase[3];
    double complex factor = 0;
    double k[3] = {0};

    for (int i = 0; i < 3; i++) {
        phase[i] = waves->phase[i] + (n[i] + waves->reach[i]) * system->count;
        for (int a = 0; a < 3; a++)
            k[a] += 2 * M_PI * n[i] * (double)waves->geometry.reciprocal[i][a];
    }

    const double k_sq = square(k[0]) + square(k[1]) + square(k[2]);
    const double exponent = k_sq / square(2 * waves->alpha);

    if (k_sq == 0.0 || exponent > square(SHARPNESS))
        return;

    /* A wave with n[0] > 0 stands for its opposite too. */
    const double weight =
        (n[0] ? 8 : 4) * M_PI / waves->geometry.volume * exp(-exponent) / k_sq;

    for (int64_t i = 0; i < system->count; i++) {
        waves->product[i] = phase[0][i] * phase[1][i] * phase[2][i];
        factor += system->charge[i] * waves->product[i];
    }
    for (int64_t i = 0; i < system->count; i++) {
        const double complex seen = waves->product[i] * conj(factor);
        const double field[3] = {cimag(seen) * k[0], cimag(seen) * k[1],
                                 cimag(seen) * k[2]};

        add_at(system, i, weight, field, creal(seen), to);
    }
    for (int m = 0; m < 9; m++)
        to->virial[m] +=
            weight * square(cabs(factor)) / 2 *
            ((m % 4 == 0) - 2 * (1 + exponent) * k[m / 3] * k[m % 3] / k_sq);
}

static void add_wave_half(const struct system *system, double alpha,
                          struct results *to)
{
    struct waves waves = {
        .system = system,
        .geometry = geometry_of(system),
        .alpha = alpha,
        .product = must_allocate(system->count, sizeof(double complex))};
    int n[3];

    for (int k = 0; k < 3; k++) {
        const long double *row = waves.geometry.reciprocal[k];
        const int reach = waves.reach[k] =
            (int)(alpha * SHARPNESS * waves.geometry.length[k] / M_PI);

        waves.phase[k] = must_allocate((2 * reach + 1) * system->count,
                                       sizeof(double complex));
        for (int64_t i = 0; i < system->count; i++) {
            const double *x = system->position[i];
            const long double along =
                row[0] * x[0] + row[1] * x[1] + row[2] * x[2];

            for (int m = -reach; m <= reach; m++)
                waves.phase[k][(m + reach) * system->count + i] =
                    cexp(2 * M_PI * I * (double)(m * along - rintl(m * along)));
        }
    }
    for (n[0] = 0; n[0] <= waves.reach[0]; n[0]++)
        for (n[1] = -waves.reach[1]; n[1] <= waves.reach[1]; n[1]++)
            for (n[2] = -waves.reach[2]; n[2] <= waves.reach[2]; n[2]++)
                add_wave(&waves, n, to);
    for (int k = 0; k < 3; k++)
        free(waves.phase[k]);
    free(waves.product);
}

struct results ewald_results(const struct system *system)
{
    const double volume = geometry_of(system).volume;
    const double cutoff =
        2.2 * cbrt(volume) / pow((double)system->count, 1.0 / 6);
    const double alpha = SHARPNESS / cutoff, no_field[3] = {0};
    struct results exact = results_new(system->count);
    double net = 0.0;

    add_real_half(system, alpha, cutoff, true, &exact);
    add_wave_half(system, alpha, &exact);
    for (int64_t i = 0; i < system->count; i++)
        net += system->charge[i];

    const double background = -M_PI * net / (square(alpha) * volume);

    for (int64_t i = 0; i < system->count; i++)
        add_at(system, i, 1.0, no_field, background, &exact);
    for (int m = 0; m < 9; m += 4)
        exact.virial[m] += net * background / 2;
    return exact;
}
