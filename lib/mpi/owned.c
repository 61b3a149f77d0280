#include "mpi/owned.h"

#include <inttypes.h>
#include <string.h>

svante_status owned_count(struct owned *owned)
{
    struct ranks *ranks = owned->ranks;
    const int64_t *counts = NULL;

    owned->count = owned->store->count;
    AGREE(ranks, reserve_items(ranks, &owned->firsts_memory, ranks->size,
                               sizeof *counts));
    COLLECT(ranks, owned->count, counts);

    int64_t *firsts = owned->firsts_memory.data;

    firsts[0] = 0;
    for (int rank = 0; rank < ranks->size; rank++)
        firsts[rank + 1] = firsts[rank] + counts[rank];
    owned->firsts = firsts;
    owned->first = firsts[ranks->rank];
    owned->total = firsts[ranks->size];
    if (owned->total > MAX_PARTICLES)
        return FAIL(ranks->message, SVANTE_ERROR_ARGUMENT,
                    "the ranks have %" PRId64
                    " particles in all, but the most is %d",
                    owned->total, MAX_PARTICLES);
    return SVANTE_OK;
}

int owner_of(const struct owned *owned, int64_t index)
{
    int low = 0, end = owned->ranks->size;

    while (end - low > 1) {
        const int middle = (low + end) / 2;

        *(owned->firsts[middle] <= index ? &low : &end) = middle;
    }
    return low;
}

static svante_status reserve_copy(struct owned *owned, svante_property property)
{
    const struct property_info *info = &CORE.properties[property];

    return reserve_items(owned->ranks, &owned->copy[property],
                         info->per_particle ? owned->count : 1,
                         (size_t)info->width * sizeof(double));
}

svante_status owned_read(struct owned *owned, svante_property property,
                         const void **values)
{
    *values = owned->store->values[property].data;
    if (*values && is_on_host(owned))
        return SVANTE_OK;
    TRY(reserve_copy(owned, property));
    *values = owned->copy[property].data;
    return svante_particles_get(
        owned->store, property, owned->copy[property].data,
        CORE.properties[property].integer ? SVANTE_INT64 : SVANTE_DOUBLE,
        SVANTE_HOST, 0, 0, SVANTE_OVERWRITE);
}

svante_status owned_expect(struct owned *owned, unsigned outputs)
{
    for (svante_property property = 0; property < PROPERTIES; property++) {
        if (!(outputs & CORE.properties[property].output))
            continue;
        TRY(CORE.store_require(owned->store, property));
        if (is_on_host(owned))
            continue;
        TRY(reserve_copy(owned, property));
        TRY(buffer_reserve(&owned->store->context->backend,
                           &owned->store->staging.packed,
                           owned->copy[property].bytes));
        memset(owned->copy[property].data, 0, owned->copy[property].bytes);
    }
    return SVANTE_OK;
}

double *owned_sums(const struct owned *owned, unsigned outputs,
                   svante_property property)
{
    if (!(outputs & CORE.properties[property].output))
        return NULL;
    return is_on_host(owned) ? owned->store->values[property].data
                             : owned->copy[property].data;
}

svante_status owned_deliver(struct owned *owned, unsigned outputs)
{
    for (svante_property property = 0; property < PROPERTIES; property++)
        if (outputs & CORE.properties[property].output && !is_on_host(owned))
            TRY(CORE.store_add(owned->store, property,
                               owned->copy[property].data));
    return SVANTE_OK;
}

void owned_release(struct owned *owned)
{
    for (int property = 0; property < PROPERTIES; property++)
        release_items(owned->ranks, &owned->copy[property]);
    release_items(owned->ranks, &owned->firsts_memory);
}
