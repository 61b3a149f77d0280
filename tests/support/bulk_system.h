/* Seeded systems that are periodic along all three vectors. */
#ifndef SVANTE_TESTS_BULK_SYSTEM_H
#define SVANTE_TESTS_BULK_SYSTEM_H

#include "support/system.h"

#define BULK (SVANTE_PERIODIC_A | SVANTE_PERIODIC_B | SVANTE_PERIODIC_C)

/* Uniform in the cell, with charges between -1 and 1. */
struct system gas_system(int64_t count, const double cell[9], uint64_t seed);

/* lattice_system, in a cell that just holds it. */
struct system bulk_lattice(const int64_t sites[3], double jitter,
                           uint64_t seed);

/* Of any shape, density and kind of charges; as a gas, clusters, a slab,
 * molecules or a crystal. */
struct system varied_system(int64_t count, uint64_t seed);

/* So many copies along each vector, one after the other. */
struct system supercell(const struct system *one, const int64_t copies[3]);

/* Multiplies the positions and the cell vectors by a matrix, given by rows. */
void deform_system(struct system *system, const double matrix[9]);

/* Scales the positions and the cell by a factor along each coordinate axis. */
void strain_system(struct system *system, const double factor[3]);

#endif
