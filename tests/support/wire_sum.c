#include "support/wire_sum.h"

#include "support/pair_sum.h"

/* On each side; the rest is an integral with corrections. */
#define IMAGES 16
#define ROUGH_IMAGES 3
#define EULER 0.577215664901532860607

/* of[a][b] is (-1/rho d/drho)^a (d/dz)^b of a unit charge's potential. */
struct terms {
    double of[4][4];
};

/* Adds the images at side * (u + 1/2), side * (u + 3/2), ... for period 1, by
 * Euler-Maclaurin, up to a + b = order. */
static void add_far_images(double rho_sq, double u, int side, int order,
                           struct terms *sum)
{
    static const double weights[] = {1.0 / 24, -7.0 / 5760, 31.0 / 967680,
                                     -127.0 / 154828800, 73.0 / 3503554560};
    const double r = sqrt(rho_sq + u * u), inverse = 1 / r, w = 1 / (r + u),
                 inverse_sq = square(inverse), x = u * inverse;
    const double integral[4] = {
        log(2 * w) - EULER, inverse * w, (2 + x) * inverse_sq * square(w),
        (8 + 9 * x + 3 * x * x) * inverse_sq * inverse * square(w) * w};
    double power = inverse;

    for (int a = 0; a <= order; a++) {
        /* f[k + 1] is the k-th derivative, and f[0] minus the integral. */
        double f[2 * COUNT_OF(weights) + 5] = {-integral[a], power};

        for (int k = 0; k < 2 * COUNT_OF(weights) - 1 + order - a; k++)
            f[k + 2] =
                -((2 * a + 1 + 2 * k) * u * f[k + 1] + k * (2 * a + k) * f[k]) *
                inverse_sq;
        for (int b = 0; a + b <= order; b++) {
            double tail = -f[b];

            for (int k = 0; k < COUNT_OF(weights); k++)
                tail += weights[k] * f[b + 2 * k + 2];
            sum->of[a][b] += b % 2 ? side * tail : tail;
        }
        power *= (2 * a + 1) * inverse_sq;
    }
}

static void add_image(double rho_sq, double z, int order, struct terms *sum)
{
    const double inverse_sq = 1 / (rho_sq + z * z), b0 = sqrt(inverse_sq),
                 b1 = b0 * inverse_sq, b2 = 3 * b1 * inverse_sq,
                 b3 = 5 * b2 * inverse_sq;

    sum->of[0][0] += b0;
    sum->of[1][0] += b1;
    sum->of[0][1] -= z * b1;
    if (order == 1)
        return;
    sum->of[2][0] += b2;
    sum->of[1][1] -= z * b2;
    sum->of[0][2] += z * z * b2 - b1;
    sum->of[3][0] += b3;
    sum->of[2][1] -= z * b3;
    sum->of[1][2] += z * z * b3 - b2;
    sum->of[0][3] += z * (3 * b2 - z * z * b3);
}

/* For period 1. A charge has no energy with its own images. */
static struct terms wire_terms(double rho_sq, double z, int images, int order)
{
    const bool own = rho_sq == 0.0 && z == 0.0;
    struct terms sum = {0};

    add_far_images(rho_sq, images + 0.5 + z, 1, order, &sum);
    add_far_images(rho_sq, images + 0.5 - z, -1, order, &sum);
    for (int n = images; n > 0; n--) {
        add_image(rho_sq, z + n, order, &sum);
        add_image(rho_sq, z - n, order, &sum);
    }
    if (own)
        sum.of[0][0] = sum.of[0][1] = sum.of[1][1] = sum.of[0][3] = 0.0;
    else
        add_image(rho_sq, z, order, &sum);
    return sum;
}

/* Here vectors have two components across the axis, and then the one along it.
 * A slope is a derivative of the potential along one, two or three of them. */
struct pair {
    double x[3];
    struct terms terms;
};

static double across(const double u[3], const double v[3])
{
    return u[0] * v[0] + u[1] * v[1];
}

static double slope(const struct pair *pair, int a, int b, const double u[3])
{
    return u[2] * pair->terms.of[a][b + 1] -
           across(u, pair->x) * pair->terms.of[a + 1][b];
}

static double slope2(const struct pair *pair, int a, int b, const double u[3],
                     const double v[3])
{
    return v[2] * slope(pair, a, b + 1, u) -
           across(v, pair->x) * slope(pair, a + 1, b, u) -
           across(u, v) * pair->terms.of[a + 1][b];
}

static double slope3(const struct pair *pair, const double u[3],
                     const double v[3], const double w[3])
{
    return w[2] * slope2(pair, 0, 1, u, v) -
           across(w, pair->x) * slope2(pair, 1, 0, u, v) -
           across(u, w) * slope(pair, 1, 0, v) -
           across(v, w) * slope(pair, 1, 0, u);
}

/* Of the virial, only the columns across the axis. */
static void feel_images(const struct pair *pair, const struct multipole *target,
                        const struct multipole *source, int order,
                        struct felt *felt)
{
    static const double unit[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const double q = source->charge, *own = target->dipole,
                 *other = source->dipole;

    felt->potential += q * pair->terms.of[0][0] - slope(pair, 0, 0, other);
    for (int a = 0; a < 3; a++) {
        double field = -q * slope(pair, 0, 0, unit[a]), force = 0.0;

        if (order > 1) {
            field += slope2(pair, 0, 0, other, unit[a]);
            force = slope3(pair, other, own, unit[a]) -
                    q * slope2(pair, 0, 0, own, unit[a]);
        }
        force += target->charge * field;
        felt->field[a] += field;
        felt->force[a] += force;
        for (int c = 0; c < 2; c++)
            felt->virial[3 * a + c] += force * pair->x[c] / 2;
    }
}

/* With the dipoles strained too, the virial is symmetric and its trace is the
 * energy. */
static void complete_virial(const struct multipole *target, struct felt *felt)
{
    double *virial = felt->virial;

    for (int e = 0; e < 9; e++)
        virial[e] += felt->field[e / 3] * target->dipole[e % 3];
    virial[2] = virial[6];
    virial[5] = virial[7];
    virial[8] = energy_share(target, felt) - virial[0] - virial[4];
}

/* The wire's own coordinates, whose unit of length is its period. */
struct wire {
    struct geometry geometry;
    double axis[3][3], period;
};

static void to_wire(const struct wire *wire, const double v[3], double made[3])
{
    for (int k = 0; k < 3; k++)
        made[k] = inner(v, wire->axis[k]) / wire->period;
}

static struct multipole multipole_in(const struct wire *wire,
                                     const struct system *system, int64_t i)
{
    struct multipole made = {.charge = system->charge[i]};

    if (system->dipole)
        to_wire(wire, system->dipole[i], made.dipole);
    return made;
}

static struct felt from_wire(const struct wire *wire, const struct felt *felt)
{
    const double(*axis)[3] = wire->axis, period = wire->period;
    struct felt made = {.potential = felt->potential / period};

    for (int e = 0; e < 9; e++) {
        const int k = e / 3, a = e % 3;

        made.field[a] += felt->field[k] * axis[k][a] / square(period);
        made.force[a] += felt->force[k] * axis[k][a] / square(period);
        for (int f = 0; f < 9; f++)
            made.virial[e] += felt->virial[f] * axis[f / 3][e / 3] *
                              axis[f % 3][e % 3] / period;
    }
    return made;
}

static struct felt felt_in_wire(const struct wire *wire,
                                const struct system *system, int64_t i,
                                int images)
{
    const struct multipole target = multipole_in(wire, system, i);
    const int order = system->dipole ? 3 : 1;
    struct felt felt = {0};
    struct tally tally = {0};

    for (int64_t j = 0; j < system->count; j++) {
        const struct multipole source = multipole_in(wire, system, j);
        double d[3], fraction[3];
        struct pair pair;

        if (j % TALLY_EVERY == 0)
            move_to_tally(&felt, &tally);
        if (!is_source(&source))
            continue;
        fold(&wire->geometry, system->position[i], system->position[j], d,
             fraction);
        to_wire(wire, d, pair.x);
        pair.terms =
            wire_terms(across(pair.x, pair.x), pair.x[2], images, order);
        feel_images(&pair, &target, &source, order, &felt);
    }
    add_tally(&tally, &felt);
    complete_virial(&target, &felt);
    return from_wire(wire, &felt);
}

void feel_wire(const struct system *system, const struct targets *targets)
{
    struct wire wire = {.geometry = geometry_of(system)};

    wire.period = sqrt(inner(wire.geometry.vector[0], wire.geometry.vector[0]));
    for (int e = 0; e < 9; e++)
        wire.axis[e / 3][e % 3] = wire.geometry.vector[(e / 3 + 1) % 3][e % 3] /
                                  (e < 6 ? 1 : wire.period);
#pragma omp parallel for schedule(dynamic)
    for (int64_t t = 0; t < targets->count; t++) {
        const int64_t i = targets->index[t];
        const struct multipole target = multipole_of(system, i);
        const struct felt part = felt_in_wire(
            &wire, system, i, targets->rough ? ROUGH_IMAGES : IMAGES);

        add_strained_part(&target, &part, &targets->felt[t]);
    }
}
