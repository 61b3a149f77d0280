#include "pairs/exclusions.h"

#include <inttypes.h>
#include <stdlib.h>

struct scaled_pair {
    int64_t id[2]; /* the lower first */
    double scale;
};

struct named {
    int64_t id, index;
};

static int compare_integers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_pairs(const void *a, const void *b)
{
    const struct scaled_pair *x = a, *y = b;
    const int k = x->id[0] == y->id[0];

    return compare_integers(x->id[k], y->id[k]);
}

static int compare_named(const void *a, const void *b)
{
    return compare_integers(((const struct named *)a)->id,
                            ((const struct named *)b)->id);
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
    const size_t bytes = (size_t)(count + 1) * sizeof(struct scaled_pair);
    struct scaled_pair *pairs = malloc(bytes);

    if (!pairs)
        return FAIL_HOST_MEMORY(message, bytes);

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

/* The lists on the host, in one allocation. */
struct lists {
    struct named *named;
    int64_t *first; /* with a spare entry at the front */
    int64_t *ends;  /* the two indices of each pair */
    struct partner *partner;
};

static svante_status name_particles(svante_particles *particles,
                                    const struct lists *lists)
{
    struct backend *backend = &particles->context->backend;
    const void *ids = particles->values[SVANTE_ID].data;
    const size_t count = (size_t)particles->count;

    if (ids)
        TRY(backend->ops->copy(backend, lists->first, ids,
                               count * sizeof(int64_t)));
    for (int64_t i = 0; i < particles->count; i++) {
        lists->named[i] = (struct named){ids ? lists->first[i] : i, i};
        lists->first[i] = 0;
    }
    if (ids)
        qsort(lists->named, count, sizeof *lists->named, compare_named);
    for (int64_t i = 1; i < particles->count; i++)
        if (lists->named[i].id == lists->named[i - 1].id)
            return FAIL(backend->message, SVANTE_ERROR_DATA,
                        "two particles have id %" PRId64
                        ", so the exclusions are ambiguous",
                        lists->named[i].id);
    return SVANTE_OK;
}

static svante_status fill_lists(const struct exclusions *exclusions,
                                svante_particles *particles,
                                const struct lists *lists)
{
    TRY(name_particles(particles, lists));
    for (int64_t k = 0; k < 2 * exclusions->count; k++) {
        const struct named key = {exclusions->pairs[k / 2].id[k % 2], 0};
        const struct named *found =
            bsearch(&key, lists->named, (size_t)particles->count, sizeof key,
                    compare_named);

        if (!found)
            return FAIL(&particles->context->message, SVANTE_ERROR_DATA,
                        "an excluded pair has id %" PRId64
                        ", but no particle does",
                        key.id);
        lists->ends[k] = found->index;
        lists->first[found->index + 2]++;
    }
    for (int64_t i = 0; i < particles->count; i++)
        lists->first[i + 2] += lists->first[i + 1];
    for (int64_t k = 0; k < 2 * exclusions->count; k++)
        lists->partner[lists->first[lists->ends[k] + 1]++] = (struct partner){
            lists->ends[k ^ 1], 1.0 - exclusions->pairs[k / 2].scale};
    return SVANTE_OK;
}

static svante_status resolve_with(struct exclusions *exclusions,
                                  svante_particles *particles, void *memory)
{
    struct backend *backend = &particles->context->backend;
    struct lists lists = {.named = memory};

    lists.first = (int64_t *)(lists.named + particles->count);
    lists.ends = lists.first + particles->count + 2;
    lists.partner = (struct partner *)(lists.ends + 2 * exclusions->count);
    TRY(fill_lists(exclusions, particles, &lists));
    TRY(buffer_upload(backend, &exclusions->first, lists.first,
                      (size_t)(particles->count + 1) * sizeof *lists.first));
    return buffer_upload(backend, &exclusions->partner, lists.partner,
                         2 * (size_t)exclusions->count * sizeof *lists.partner);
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
        const size_t bytes = (size_t)(particles->count + 2) *
                                 (sizeof(struct named) + sizeof(int64_t)) +
                             2 * (size_t)exclusions->count *
                                 (sizeof(struct partner) + sizeof(int64_t));
        void *memory = calloc(1, bytes);

        if (!memory)
            return FAIL_HOST_MEMORY(&particles->context->message, bytes);

        const svante_status status =
            resolve_with(exclusions, particles, memory);

        free(memory);
        exclusions->resolved = status == SVANTE_OK;
        exclusions->id_revision = particles->id_revision;
        TRY(status);
    }
    *partners =
        (struct partners){exclusions->first.data, exclusions->partner.data};
    return SVANTE_OK;
}

void exclusions_release(struct backend *backend, struct exclusions *exclusions)
{
    free(exclusions->pairs);
    buffer_release(backend, &exclusions->first);
    buffer_release(backend, &exclusions->partner);
}
