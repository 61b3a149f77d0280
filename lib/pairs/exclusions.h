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

SHARED double removed_part(const struct partners *partners, int64_t i,
                           int64_t j)
{
    if (partners->first)
        for (int64_t k = partners->first[i]; k < partners->first[i + 1]; k++)
            if (partners->partner[k].index == j)
                return partners->partner[k].removed;
    return 0.0;
}

SHARED bool is_excluded(const struct partners *partners, int64_t i, int64_t j)
{
    return removed_part(partners, i, j) == 1.0;
}

#ifndef __CUDACC__
#include "particles/ids.h"

struct archive;

struct scaled_pair {
    int64_t id[2]; /* the lower first */
    double scale;
};

struct indexed_pair {
    int32_t index[2];
    double scale;
};

struct partner_memory {
    struct buffer first, partner;
};

svante_status partners_upload(struct backend *backend, int64_t particles,
                              const struct indexed_pair *pairs, int64_t count,
                              struct partner_memory *memory);
void partners_release(struct backend *backend, struct partner_memory *memory);

static inline struct partners partners_in(const struct partner_memory *memory)
{
    return (struct partners){memory->first.data, memory->partner.data};
}

/* All zeros is none. */
struct exclusions {
    int64_t count;
    struct scaled_pair *pairs;
    bool resolved;
    int64_t id_revision; /* of the store, when they were */
    struct partner_memory memory;
};

/* Replaces the pairs; scales may be NULL for zeros. */
svante_status exclusions_set(struct exclusions *exclusions, int64_t count,
                             const int64_t *ids, const double *scales,
                             struct message *message);

/* The pairs by index, in memory that the caller frees. */
svante_status exclusions_index(const struct exclusions *exclusions,
                               const struct id_index *ids,
                               struct indexed_pair **pairs);

/* The pairs as the store's ids now place them. Waits if those have changed. */
svante_status exclusions_resolve(struct exclusions *exclusions,
                                 svante_particles *particles,
                                 struct partners *partners);

/* Writes them, or reads into an empty set. */
svante_status exclusions_archive(struct archive *archive, const char *key,
                                 struct exclusions *exclusions);

void exclusions_release(struct backend *backend, struct exclusions *exclusions);
#endif

#endif
