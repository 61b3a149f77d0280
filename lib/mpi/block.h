/* The part of a mesh that a domain works on (coulomb/domain_sum.h). */
#ifndef SVANTE_MPI_BLOCK_H
#define SVANTE_MPI_BLOCK_H

#include "mpi/domains.h"

/* Along one axis, in mesh spacings. */
struct block_axis {
    int32_t whole;  /* the points of the whole mesh, */
    int32_t first;  /* and the one that is the block's origin */
    int32_t points; /* of the small cell */
    int32_t below;  /* the origin, that its halo reaches */
    int32_t filled; /* by the domain */
    int32_t met;    /* points that its charges are spread on */
};

struct blocks {
    const struct domains *domains;
    int32_t points[3], order;
};

void block_of(const struct blocks *blocks, int rank, struct block_axis axis[3]);

struct atom_source {
    struct blocks blocks;
    const double *charge;
    double per_charge;
    bool wide;
};

/* An item_packer of atoms in the rank's small cell, for a struct atom_source.
 */
void pack_atoms(const void *source, int rank, const int32_t *list, int count,
                void *items);

#endif
