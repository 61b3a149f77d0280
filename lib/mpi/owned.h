/* A rank's own store as the host sees it, and its place among the others. */
#ifndef SVANTE_MPI_OWNED_H
#define SVANTE_MPI_OWNED_H

#include "coulomb/private.h"
#include "mpi/route.h"

#define CORE (svante_private_coulomb)

/* An index counts through the stores of all ranks in turn. */
struct owned {
    struct ranks *ranks;
    svante_particles *store;
    int64_t count, first, total;
    const int64_t *firsts; /* of each rank, and then the total */
    struct buffer copy[PROPERTIES];
    struct buffer firsts_memory;
};

static inline bool is_on_host(const struct owned *owned)
{
    return !owned->store->context->backend.module;
}

/* Collective. Sets the counts, and refuses a total beyond MAX_PARTICLES. */
svante_status owned_count(struct owned *owned);

int owner_of(const struct owned *owned, int64_t index);

/* The packed values, or the defaults, until the next call for that property. */
svante_status owned_read(struct owned *owned, svante_property property,
                         const void **values);

static inline svante_status owned_reals(struct owned *owned,
                                        svante_property property,
                                        const double **values)
{
    const void *found = NULL;
    const svante_status status = owned_read(owned, property, &found);

    *values = found;
    return status;
}

/* Results are added in three steps, of which only the first can lack memory.
 * The second gives packed doubles to add them to. */
svante_status owned_expect(struct owned *owned, unsigned outputs);
double *owned_sums(const struct owned *owned, unsigned outputs,
                   svante_property property);
svante_status owned_deliver(struct owned *owned, unsigned outputs);

void owned_release(struct owned *owned);

#endif
