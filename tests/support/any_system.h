/* Seeded systems with any periodic axes and any sources. */
#ifndef SVANTE_TESTS_ANY_SYSTEM_H
#define SVANTE_TESTS_ANY_SYSTEM_H

#include "support/bulk_system.h"

#define OPEN 0U
#define WIRE ((unsigned)SVANTE_PERIODIC_C)
#define SLAB ((unsigned)(SVANTE_PERIODIC_A | SVANTE_PERIODIC_B))

struct kind {
    unsigned periodic;
    svante_sources sources;
    const char *name;
};

/* Each periodicity with charges, with dipoles and with both, except for charges
 * in bulk, which have tests of their own. */
extern const struct kind kinds[];
extern const int kind_count;

/* Whether to run every case: on a GPU, and if SVANTE_TEST_THOROUGH is set. */
bool is_thorough(svante_context *context);

/* Whether a test takes this kind. Unless it is thorough it takes every other
 * one, from the first or the second. */
bool takes_kind(svante_context *context, const struct kind *kind, int first);

/* A jittered lattice of spacing 2, so that no close pair hides an error. */
struct system cloud_system(const struct kind *kind, const int64_t sites[3],
                           uint64_t seed);

/* varied_system with other periodic axes, and at random: flat, collinear, thin,
 * thick, turned, far from the origin, or with outliers. */
struct system varied_any_system(int64_t count, unsigned periodic,
                                svante_sources sources, uint64_t seed);

/* Moves so many particles along an open direction; in bulk, along a normal of
 * the cell. */
void move_outwards(const struct system *system, int64_t first, int64_t count,
                   double distance);

/* Scales the positions along every open direction, about the origin. */
void swell(const struct system *system, double factor);

#endif
