#include "support/any_system.h"

#include "math/random.h"
#include "support/pair_sum.h"

#include <stdlib.h>
#include <string.h>

const struct kind kinds[] = {
    {OPEN, SVANTE_SOURCES_CHARGES, "open charges"},
    {WIRE, SVANTE_SOURCES_CHARGES, "a wire of charges"},
    {SLAB, SVANTE_SOURCES_CHARGES, "a slab of charges"},
    {OPEN, SVANTE_SOURCES_DIPOLES, "open dipoles"},
    {WIRE, SVANTE_SOURCES_DIPOLES, "a wire of dipoles"},
    {SLAB, SVANTE_SOURCES_DIPOLES, "a slab of dipoles"},
    {BULK, SVANTE_SOURCES_DIPOLES, "dipoles in bulk"},
    {OPEN, SVANTE_SOURCES_BOTH, "an open mixture"},
    {WIRE, SVANTE_SOURCES_BOTH, "a mixed wire"},
    {SLAB, SVANTE_SOURCES_BOTH, "a mixed slab"},
    {BULK, SVANTE_SOURCES_BOTH, "a mixture in bulk"}};
const int kind_count = COUNT_OF(kinds);

bool is_thorough(svante_context *context)
{
    return runs_on_gpu(context) || getenv("SVANTE_TEST_THOROUGH");
}

bool takes_kind(svante_context *context, const struct kind *kind, int first)
{
    return (kind - kinds) % 2 == first || is_thorough(context);
}

struct system cloud_system(const struct kind *kind, const int64_t sites[3],
                           uint64_t seed)
{
    struct system system = bulk_lattice(sites, 0.5, seed);

    system.periodic = kind->periodic;
    if (kind->sources != SVANTE_SOURCES_CHARGES)
        add_dipoles(&system, 2.0, ~seed);
    if (kind->sources == SVANTE_SOURCES_DIPOLES)
        remove_charges(&system);
    return system;
}

void move_outwards(const struct system *system, int64_t first, int64_t count,
                   double distance)
{
    const struct geometry geometry = geometry_of(system);

    for (int64_t i = first; i < first + count; i++)
        for (int a = 0; a < 3; a++)
            system->position[i][a] += distance * geometry.height[2] *
                                      (double)geometry.reciprocal[2][a];
}

static void scale_along(const struct system *system, const double unit[3],
                        double factor)
{
    for (int64_t i = 0; i < system->count; i++) {
        const double along = inner(system->position[i], unit);

        for (int a = 0; a < 3; a++)
            system->position[i][a] += (factor - 1) * along * unit[a];
    }
}

void swell(const struct system *system, double factor)
{
    const struct geometry geometry = geometry_of(system);

    for (int k = geometry.periodic_axes; k < 3; k++)
        scale_along(system, geometry.vector[k], factor);
}

static double power_between(double low, double high, uint64_t *state)
{
    return pow(10, low + (high - low) * random_uniform(state));
}

static bool one_in(int64_t chances, uint64_t *state)
{
    return random_below(state, chances) == 0;
}

/* One direction keeps some extent, or an open system would be a point. */
static void reshape(const struct system *system, uint64_t *state)
{
    const struct geometry geometry = geometry_of(system);

    for (int k = geometry.periodic_axes; k < 3; k++)
        if (k > 0 && one_in(6, state))
            scale_along(system, geometry.vector[k], 0.0);
        else if (one_in(3, state))
            scale_along(system, geometry.vector[k],
                        power_between(-2, 0.7, state));
}

/* A reflection, which also makes the cell left-handed. */
static void turn(struct system *system, uint64_t *state)
{
    double normal[3], matrix[9];

    for (int a = 0; a < 3; a++)
        normal[a] = random_uniform(state) - 0.5;
    for (int k = 0; k < 9; k++)
        matrix[k] = (k % 4 == 0) -
                    2 * normal[k / 3] * normal[k % 3] / inner(normal, normal);
    deform_system(system, matrix);
}

static void displace(const struct system *system, int64_t count,
                     double distance, uint64_t *state)
{
    for (int a = 0; a < 3; a++) {
        const double shift = distance * (random_uniform(state) - 0.5);

        for (int64_t i = system->count - count; i < system->count; i++)
            system->position[i][a] += shift;
    }
}

/* At random, aligned, or with a few that are much larger. */
static void vary_dipoles(struct system *system, double size, uint64_t *state)
{
    const int64_t pattern = random_below(state, 4);

    add_dipoles(system, size, random_bits(state));
    for (int64_t i = 0; i < system->count; i++)
        for (int a = 0; a < 3; a++)
            if (pattern == 0)
                system->dipole[i][a] = system->dipole[0][a];
            else if (pattern == 1 && i % 21 == 0)
                system->dipole[i][a] *= 20;
}

/* Each particle keeps either its charge or its dipole. */
static void separate_sources(const struct system *system)
{
    for (int64_t i = 0; i < system->count; i++)
        if (i % 3 == 0)
            memset(system->dipole[i], 0, sizeof *system->dipole);
        else
            system->charge[i] = 0.0;
}

struct system varied_any_system(int64_t count, unsigned periodic,
                                svante_sources sources, uint64_t seed)
{
    struct system system = varied_system(count, seed);
    const double size = cbrt(geometry_of(&system).volume);
    uint64_t state = seed ^ 0x5eedU;

    system.periodic = periodic;
    reshape(&system, &state);
    if (one_in(3, &state))
        turn(&system, &state);
    if (one_in(5, &state))
        for (int64_t last = smaller(count / 2, 3); last > 0; last--)
            displace(&system, last, size * power_between(0, 5, &state), &state);
    if (one_in(4, &state))
        displace(&system, count, size * power_between(0, 6, &state), &state);
    for (int k = 0; k < 9 && seed % 2; k++)
        system.cell[k] *= periodic >> k / 3 & 1;
    if (sources != SVANTE_SOURCES_CHARGES)
        vary_dipoles(&system,
                     size / cbrt((double)count) * power_between(-2, 1, &state),
                     &state);
    if (sources == SVANTE_SOURCES_DIPOLES)
        remove_charges(&system);
    if (sources == SVANTE_SOURCES_BOTH && one_in(2, &state))
        separate_sources(&system);
    return system;
}
