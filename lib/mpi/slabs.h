/* The way of a mesh between the domains' blocks and the transform's slabs. */
#ifndef SVANTE_MPI_SLABS_H
#define SVANTE_MPI_SLABS_H

#include "mpi/block.h"
#include "mpi/transform.h"

/* All zeros is an empty one. */
struct slabs {
    struct blocks blocks;
    struct transform transform;
    struct route route; /* of values, from the blocks */
    struct buffer at_block, at_slab;
};

/* A block in a small cell's mesh, or NULL values for a domain that is empty. */
struct block_values {
    void *values;
    int64_t row, plane;
};

/* The next three are collective. */
svante_status slabs_prepare(struct ranks *ranks, struct slabs *slabs,
                            const struct blocks *blocks, bool wide, bool spare);

/* Sets the slabs to the sum of the blocks, taken in the order of the ranks. */
svante_status slabs_take(struct slabs *slabs, struct block_values block);
svante_status slabs_give(struct slabs *slabs, struct block_values block);

void slabs_release(struct ranks *ranks, struct slabs *slabs);

#endif
