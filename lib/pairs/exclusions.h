/* Pairs that count only in part. They are given by id, and looked up by index.
 */
#ifndef SVANTE_PAIRS_EXCLUSIONS_H
#define SVANTE_PAIRS_EXCLUSIONS_H

#include "core/backend.h"

struct partner {
    int64_t index;
    double removed; /* the part of the pair that does not count */
};

/* Each pair is listed under both its particles. first is NULL for no pairs. */
struct partners {
    const int64_t *first;
    const struct partner *partner;
};

SHARED bool is_excluded(const struct partners *partners, int64_t i, int64_t j)
{
    if (partners->first)
        for (int64_t k = partners->first[i]; k < partners->first[i + 1]; k++)
            if (partners->partner[k].index == j)
                return partners->partner[k].removed == 1.0;
    return false;
}

#ifndef __CUDACC__
#include "particles/store.h"

/* All zeros is none. */
struct exclusions {
    int64_t count;
    struct scaled_pair *pairs;
    bool resolved;
    int64_t id_revision; /* of the store, when they were */
    struct buffer first, partner;
};

/* Replaces the pairs; scales may be NULL for zeros. */
svante_status exclusions_set(struct exclusions *exclusions, int64_t count,
                             const int64_t *ids, const double *scales,
                             struct message *message);

/* The pairs as the store's ids now place them. Waits if those have changed. */
svante_status exclusions_resolve(struct exclusions *exclusions,
                                 svante_particles *particles,
                                 struct partners *partners);

void exclusions_release(struct backend *backend, struct exclusions *exclusions);
#endif

#endif
