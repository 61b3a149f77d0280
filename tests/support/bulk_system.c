#include "support/bulk_system.h"

#include "math/random.h"

#include <string.h>

enum arrangement {
    GAS,
    CLUSTERS,
    SLAB,
    MOLECULES,
    CRYSTAL,
    ARRANGEMENTS
};

static double between(double low, double high, uint64_t *state)
{
    return low + (high - low) * random_uniform(state);
}

static void place(struct system *system, int64_t i, const double fraction[3])
{
    for (int a = 0; a < 3; a++)
        system->position[i][a] = fraction[0] * system->cell[a] +
                                 fraction[1] * system->cell[3 + a] +
                                 fraction[2] * system->cell[6 + a];
}

struct system gas_system(int64_t count, const double cell[9], uint64_t seed)
{
    struct system system = system_new(count, 0.0);

    system.periodic = BULK;
    memcpy(system.cell, cell, sizeof system.cell);
    for (int64_t i = 0; i < count; i++) {
        double fraction[3];

        for (int k = 0; k < 3; k++)
            fraction[k] = random_uniform(&seed);
        place(&system, i, fraction);
        system.charge[i] = between(-1, 1, &seed);
    }
    return system;
}

struct system bulk_lattice(const int64_t sites[3], double jitter, uint64_t seed)
{
    struct system system = lattice_system(sites, jitter, false, seed);

    system.periodic = BULK;
    for (int k = 0; k < 3; k++)
        system.cell[4 * (ptrdiff_t)k] = 2.0 * (double)sites[k];
    return system;
}

static void scatter_around(struct system *system, int64_t i, int64_t centre,
                           double radius, uint64_t *state)
{
    for (int a = 0; a < 3; a++)
        system->position[i][a] =
            system->position[centre][a] + between(-radius, radius, state);
}

static void arrange(struct system *system, enum arrangement arrangement,
                    uint64_t *state)
{
    const double side =
        cbrt(fabs(system->cell[0] * system->cell[4] * system->cell[8]));
    const double size = pow(10, between(-2, -0.5, state)),
                 spacing = side / cbrt((double)system->count);
    const int64_t centres = 1 + random_below(state, 4),
                  sites = 2 * (int64_t)ceil(cbrt((double)system->count) / 2);
    const double clustered = between(0.05, 1.3, state);

    for (int64_t i = 0; i < system->count; i++) {
        const int64_t site[3] = {i % sites, i / sites % sites,
                                 i / sites / sites};
        double fraction[3];

        for (int k = 0; k < 3; k++)
            fraction[k] = arrangement == CRYSTAL
                              ? ((double)site[k] + between(0, size, state)) /
                                    (double)sites
                              : random_uniform(state) * (k == 1 ? size : 1);
        if (arrangement == SLAB || arrangement == CRYSTAL)
            place(system, i, fraction);
        if (arrangement == CRYSTAL)
            system->charge[i] = (site[0] + site[1] + site[2]) % 2 ? 1 : -1;
        if (arrangement == CLUSTERS && i >= centres &&
            random_uniform(state) < clustered)
            scatter_around(system, i, i % centres, size * side, state);
        if (arrangement == MOLECULES && i % 2) {
            scatter_around(system, i, i - 1, 0.3 * spacing, state);
            system->charge[i] = -system->charge[i - 1];
        }
    }
}

struct system varied_system(int64_t count, uint64_t seed)
{
    uint64_t state = random_bits(&seed);
    const double unit = pow(10, between(-2, 2, &state));
    const bool skewed = random_below(&state, 2);
    const int64_t charges = random_below(&state, 4);
    double cell[9] = {0};

    for (int i = 0; i < 3; i++) {
        cell[4 * (ptrdiff_t)i] = unit * pow(6, random_uniform(&state));
        for (int a = 0; a < i && skewed; a++)
            cell[3 * i + a] =
                between(-0.9, 0.9, &state) * cell[4 * (ptrdiff_t)a];
    }

    struct system system = gas_system(count, cell, random_bits(&state));

    for (int64_t i = 0; i < count; i++) {
        const double choices[] = {system.charge[i], i % 2 ? 1 : -1,
                                  0.3 + system.charge[i], i % 21 ? -1 : 20};

        system.charge[i] = choices[charges];
    }
    arrange(&system, (enum arrangement)random_below(&state, ARRANGEMENTS),
            &state);
    return system;
}

struct system supercell(const struct system *one, const int64_t copies[3])
{
    struct system all = gas_system(
        one->count * copies[0] * copies[1] * copies[2], one->cell, 0);

    for (int64_t i = 0; i < all.count; i++) {
        const int64_t copy = i / one->count;
        const int64_t shift[3] = {copy % copies[0],
                                  copy / copies[0] % copies[1],
                                  copy / copies[0] / copies[1]};

        place(&all, i,
              (const double[3]){(double)shift[0], (double)shift[1],
                                (double)shift[2]});
        for (int a = 0; a < 3; a++)
            all.position[i][a] += one->position[i % one->count][a];
        all.charge[i] = one->charge[i % one->count];
    }
    for (int i = 0; i < 3; i++)
        for (int a = 0; a < 3; a++)
            all.cell[3 * i + a] *= (double)copies[i];
    return all;
}

static void multiply(const double matrix[9], double vector[3])
{
    double product[3] = {0};

    for (int k = 0; k < 9; k++)
        product[k / 3] += matrix[k] * vector[k % 3];
    memcpy(vector, product, sizeof product);
}

void deform_system(struct system *system, const double matrix[9])
{
    for (int i = 0; i < 3; i++)
        multiply(matrix, system->cell + 3 * (ptrdiff_t)i);
    for (int64_t i = 0; i < system->count; i++)
        multiply(matrix, system->position[i]);
}

void strain_system(struct system *system, const double factor[3])
{
    deform_system(
        system,
        (const double[9]){[0] = factor[0], [4] = factor[1], [8] = factor[2]});
}
