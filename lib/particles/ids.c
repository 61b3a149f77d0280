#include "particles/ids.h"

#include <inttypes.h>
#include <stdlib.h>

struct named {
    int64_t id, index;
};

static int compare_named(const void *a, const void *b)
{
    return compare_integers(((const struct named *)a)->id,
                            ((const struct named *)b)->id);
}

static svante_status order_ids(struct id_index *ids, const int64_t *id)
{
    bool ordered = true;

    for (int64_t i = 0; i < ids->count; i++) {
        ids->named[i] = (struct named){id[i], i};
        ordered &= i == 0 || id[i - 1] < id[i];
    }
    if (!ordered)
        qsort(ids->named, (size_t)ids->count, sizeof *ids->named,
              compare_named);
    for (int64_t i = 1; i < ids->count; i++)
        if (ids->named[i].id == ids->named[i - 1].id)
            return FAIL(ids->message, SVANTE_ERROR_DATA,
                        "two particles have id %" PRId64
                        ", so what names it is ambiguous",
                        ids->named[i].id);
    return SVANTE_OK;
}

svante_status ids_open(struct id_index *ids, svante_particles *particles)
{
    const size_t bytes = (size_t)(particles->count + 1) * sizeof *ids->named;
    void *id = NULL;

    *ids = (struct id_index){&particles->context->message, particles->count,
                             malloc(bytes)};
    if (!ids->named)
        return FAIL_HOST_MEMORY(ids->message, bytes);

    svante_status status = store_download(particles, SVANTE_ID, &id);

    if (status == SVANTE_OK)
        status = order_ids(ids, id);
    free(id);
    return status;
}

void ids_close(struct id_index *ids)
{
    free(ids->named);
    ids->named = NULL;
}

static const struct named *look_up(const struct id_index *ids, int64_t id)
{
    if (ids->count == 0)
        return NULL;

    /* Ids mostly run without gaps. */
    const uint64_t guess = (uint64_t)id - (uint64_t)ids->named->id;

    if (guess < (uint64_t)ids->count && ids->named[guess].id == id)
        return ids->named + guess;
    return bsearch(&(struct named){id, 0}, ids->named, (size_t)ids->count,
                   sizeof *ids->named, compare_named);
}

svante_status ids_find(const struct id_index *ids, const char *whose,
                       const int64_t *id, int count, int32_t *index)
{
    for (int k = 0; k < count; k++) {
        const struct named *found = look_up(ids, id[k]);

        if (!found)
            return FAIL(ids->message, SVANTE_ERROR_DATA,
                        "%s has id %" PRId64 ", but no particle does", whose,
                        id[k]);
        index[k] = (int32_t)found->index;
    }
    return SVANTE_OK;
}
