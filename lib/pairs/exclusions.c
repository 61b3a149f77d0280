#include "pairs/exclusions.h"

#include "core/archive.h"
#include "core/growing.h"

#include <inttypes.h>
#include <string.h>

#define MAX_EXCLUSIONS ((int64_t)1 << 40)

static int compare_pairs(const void *a, const void *b)
{
    const struct scaled_pair *x = a, *y = b;
    const int k = x->id[0] == y->id[0];

    return compare_integers(x->id[k], y->id[k]);
}

/* A pair that is listed again with the same scale counts once. */
static svante_status copy_pairs(struct scaled_pair *pairs, int64_t *count,
                                const int64_t *ids, const double *scales,
                                struct message *message)
{
    int64_t kept = 0;

    for (int64_t k = 0; k < *count; k++) {
        const int64_t a = ids[2 * k], b = ids[2 * k + 1];

        pairs[k] = (struct scaled_pair){{smaller(a, b), larger(a, b)},
                                        scales ? scales[k] : 0.0};
        if (a == b)
            return FAIL(message, SVANTE_ERROR_DATA,
                        "excluded pair %" PRId64 " has id %" PRId64 " twice", k,
                        a);
        if (!isfinite(pairs[k].scale))
            return FAIL(
                message, SVANTE_ERROR_DATA,
                "the scale of excluded pair %" PRId64 " is NaN or infinite", k);
    }
    qsort(pairs, (size_t)*count, sizeof *pairs, compare_pairs);
    for (int64_t k = 0; k < *count; k++)
        if (kept == 0 || compare_pairs(&pairs[kept - 1], &pairs[k]) != 0)
            pairs[kept++] = pairs[k];
        else if (pairs[kept - 1].scale != pairs[k].scale)
            return FAIL(message, SVANTE_ERROR_DATA,
                        "the pair of ids %" PRId64 " and %" PRId64
                        " is given with two different scales",
                        pairs[k].id[0], pairs[k].id[1]);
    *count = kept;
    return SVANTE_OK;
}

svante_status exclusions_set(struct exclusions *exclusions, int64_t count,
                             const int64_t *ids, const double *scales,
                             struct message *message)
{
    struct scaled_pair *pairs = NULL;

    if (count < 0 || count > MAX_EXCLUSIONS)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the number of excluded pairs, %" PRId64
                    ", is negative or beyond 2^40",
                    count);
    if (count > 0 && !ids)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the excluded pairs' array of ids is NULL");
    ALLOCATE(message, pairs, count);

    const svante_status status =
        copy_pairs(pairs, &count, ids, scales, message);

    if (status != SVANTE_OK) {
        free(pairs);
        return status;
    }
    free(exclusions->pairs);
    exclusions->pairs = pairs;
    exclusions->count = count;
    exclusions->resolved = false;
    return SVANTE_OK;
}

static void fill_lists(int64_t particles, const struct indexed_pair *pairs,
                       int64_t count, int64_t *first, struct partner *partner)
{
    /* Each start serves as the cursor of the list before it. */
    for (int64_t k = 0; k < 2 * count; k++)
        first[pairs[k / 2].index[k % 2] + 2]++;
    for (int64_t i = 0; i < particles; i++)
        first[i + 2] += first[i + 1];
    for (int64_t k = 0; k < 2 * count; k++)
        partner[first[pairs[k / 2].index[k % 2] + 1]++] = (struct partner){
            pairs[k / 2].index[1 - k % 2], 1.0 - pairs[k / 2].scale};
}

svante_status partners_upload(struct backend *backend, int64_t particles,
                              const struct indexed_pair *pairs, int64_t count,
                              struct partner_memory *memory)
{
    const size_t first_bytes = (size_t)(particles + 2) * sizeof(int64_t),
                 partner_bytes = 2 * (size_t)count * sizeof(struct partner);
    int64_t *first = calloc(1, first_bytes + partner_bytes);

    if (!first)
        return FAIL_HOST_MEMORY(backend->message, first_bytes + partner_bytes);

    struct partner *partner = (struct partner *)(first + particles + 2);

    fill_lists(particles, pairs, count, first, partner);

    svante_status status =
        buffer_upload(backend, &memory->first, first, first_bytes);

    if (status == SVANTE_OK)
        status =
            buffer_upload(backend, &memory->partner, partner, partner_bytes);
    free(first);
    return status;
}

svante_status exclusions_index(const struct exclusions *exclusions,
                               const struct id_index *ids,
                               struct indexed_pair **pairs)
{
    ALLOCATE(ids->message, *pairs, exclusions->count);
    for (int64_t k = 0; k < exclusions->count; k++) {
        (*pairs)[k].scale = exclusions->pairs[k].scale;
        TRY(ids_find(ids, "an excluded pair", exclusions->pairs[k].id, 2,
                     (*pairs)[k].index));
    }
    return SVANTE_OK;
}

static svante_status resolve(struct exclusions *exclusions,
                             svante_particles *particles)
{
    struct id_index ids;
    struct indexed_pair *pairs = NULL;
    svante_status status = ids_open(&ids, particles);

    if (status == SVANTE_OK)
        status = exclusions_index(exclusions, &ids, &pairs);
    if (status == SVANTE_OK)
        status = partners_upload(&particles->context->backend, particles->count,
                                 pairs, exclusions->count, &exclusions->memory);
    free(pairs);
    ids_close(&ids);
    return status;
}

svante_status exclusions_resolve(struct exclusions *exclusions,
                                 svante_particles *particles,
                                 struct partners *partners)
{
    *partners = (struct partners){0};
    if (exclusions->count == 0)
        return SVANTE_OK;
    if (!exclusions->resolved ||
        exclusions->id_revision != particles->id_revision) {
        exclusions->resolved = false;
        TRY(resolve(exclusions, particles));
        exclusions->resolved = true;
        exclusions->id_revision = particles->id_revision;
    }
    *partners = partners_in(&exclusions->memory);
    return SVANTE_OK;
}

_Static_assert(sizeof(struct scaled_pair) == 3 * sizeof(int64_t),
               "a checkpoint has two ids and a scale for each pair");

svante_status exclusions_archive(struct archive *archive, const char *key,
                                 struct exclusions *exclusions)
{
    const void *stored = exclusions->pairs;
    int64_t count = exclusions->count;

    if (!archive_has(archive, key, count > 0))
        return SVANTE_OK;
    TRY(archive_items(archive, key, &stored, sizeof *exclusions->pairs,
                      &count));
    if (!archive_is_reading(archive))
        return SVANTE_OK;

    const struct scaled_pair *pairs = stored;

    for (int64_t k = 0; k < count; k++)
        if (pairs[k].id[0] >= pairs[k].id[1] || !isfinite(pairs[k].scale) ||
            (k > 0 && compare_pairs(pairs + k - 1, pairs + k) >= 0))
            return archive_refuse(archive, key);
    ALLOCATE(archive->message, exclusions->pairs, count);
    memcpy(exclusions->pairs, pairs, (size_t)count * sizeof *pairs);
    exclusions->count = count;
    return SVANTE_OK;
}

void partners_release(struct backend *backend, struct partner_memory *memory)
{
    buffer_release(backend, &memory->first);
    buffer_release(backend, &memory->partner);
}

void exclusions_release(struct backend *backend, struct exclusions *exclusions)
{
    free(exclusions->pairs);
    partners_release(backend, &exclusions->memory);
}
