/* From ids to owners, with no rank knowing them all. Each id has a keeper, to
 * which its owner reports. A pair visits the keepers of its two ids in turn,
 * and then goes to both owners. */
#include "mpi/links.h"

#include <inttypes.h>
#include <stdlib.h>

struct link {
    int64_t id[2];
    int32_t index[2];
    double scale;
};

struct directory {
    struct owned *owned;
    struct ranks *ranks;
    struct route route;
    struct index_map map;
    struct buffer items, sorted;
    int64_t count; /* of the items */
};

typedef int destination(const struct directory *directory, const void *item);

static int keeper_of(const struct directory *directory, const void *id)
{
    uint64_t state = *(const uint64_t *)id;

    return (int)random_below(&state, directory->ranks->size);
}

static int owner_of_link(const struct directory *directory, const void *link)
{
    return owner_of(directory->owned, ((const struct link *)link)->index[0]);
}

static svante_status count_items(struct directory *at, destination *rank_for,
                                 size_t bytes)
{
    TRY(route_open(at->ranks, &at->route));
    for (int64_t k = 0; k < at->count; k++)
        at->route
            .tally[rank_for(at, (char *)at->items.data + (size_t)k * bytes)]++;
    return reserve_items(at->ranks, &at->sorted, at->count, bytes);
}

/* Collective. Agrees on how the items came about, and replaces them by those
 * that are for this rank. */
static svante_status pass_on(struct directory *at, svante_status status,
                             destination *rank_for, size_t bytes)
{
    TRY(route_settle(at->ranks, &at->route,
                     status == SVANTE_OK ? count_items(at, rank_for, bytes)
                                         : status));
    for (int64_t k = 0; k < at->count; k++) {
        const char *item = (char *)at->items.data + (size_t)k * bytes;

        memcpy((char *)at->sorted.data +
                   (size_t)at->route.tally[rank_for(at, item)]++ * bytes,
               item, bytes);
    }
    at->count = at->route.in.total;
    AGREE(at->ranks, reserve_items(at->ranks, &at->items, at->count, bytes));
    return route_send(&at->route, at->sorted.data, at->items.data, bytes);
}

static svante_status list_names(struct directory *at, const int64_t *ids)
{
    const struct owned *owned = at->owned;

    at->count = owned->count;
    TRY(reserve_items(at->ranks, &at->items, at->count,
                      sizeof(struct named_index)));
    for (int64_t i = 0; i < at->count; i++)
        ((struct named_index *)at->items.data)[i] = (struct named_index){
            ids ? ids[i] : owned->first + i, owned->first + i};
    return SVANTE_OK;
}

static svante_status keep_names(struct directory *at)
{
    const struct named_index *names = at->items.data;

    TRY(map_reset(at->ranks, &at->map, at->count));
    for (int64_t k = 0; k < at->count; k++) {
        struct named_index *slot = map_slot(&at->map, names[k].id);

        if (slot->index >= 0)
            return FAIL(at->ranks->message, SVANTE_ERROR_DATA,
                        "two particles have id %" PRId64
                        ", so what names it is ambiguous",
                        slot->id);
        *slot = names[k];
    }
    return SVANTE_OK;
}

static svante_status list_pairs(struct directory *at,
                                const struct exclusions *given)
{
    TRY(keep_names(at));
    at->count = given->count;
    TRY(reserve_items(at->ranks, &at->items, at->count, sizeof(struct link)));
    for (int64_t k = 0; k < at->count; k++) {
        const struct scaled_pair *pair = &given->pairs[k];

        ((struct link *)at->items.data)[k] =
            (struct link){{pair->id[0], pair->id[1]}, {0, 0}, pair->scale};
    }
    return SVANTE_OK;
}

static struct link turned(struct link link)
{
    return (struct link){
        {link.id[1], link.id[0]}, {link.index[1], link.index[0]}, link.scale};
}

/* Looks up the first id of each pair, and puts the other first. */
static svante_status look_up(struct directory *at)
{
    struct link *links = at->items.data;

    for (int64_t k = 0; k < at->count; k++) {
        const int64_t index = map_slot(&at->map, links[k].id[0])->index;

        if (index < 0)
            return FAIL(at->ranks->message, SVANTE_ERROR_DATA,
                        "an excluded pair has id %" PRId64
                        ", but no particle does",
                        links[k].id[0]);
        links[k].index[0] = (int32_t)index;
        links[k] = turned(links[k]);
    }
    return SVANTE_OK;
}

static svante_status list_both_ways(struct directory *at)
{
    TRY(look_up(at));
    TRY(reserve_items(at->ranks, &at->sorted, 2 * at->count,
                      sizeof(struct link)));

    const struct buffer once = at->items;
    struct link *twice = at->sorted.data;

    for (int64_t k = 0; k < at->count; k++) {
        twice[2 * k] = ((const struct link *)once.data)[k];
        twice[2 * k + 1] = turned(twice[2 * k]);
    }
    at->items = at->sorted;
    at->sorted = once;
    at->count *= 2;
    return SVANTE_OK;
}

static int compare_partners(const void *a, const void *b)
{
    return compare_integers(((const struct link *)a)->index[1],
                            ((const struct link *)b)->index[1]);
}

/* Leaves each particle's end in first. */
static void sort_by_particle(const struct directory *at, int64_t *first)
{
    const struct link *links = at->items.data;
    const int64_t offset = at->owned->first;

    memset(first, 0, (size_t)(at->owned->count + 1) * sizeof *first);
    for (int64_t k = 0; k < at->count; k++)
        first[links[k].index[0] - offset + 1]++;
    for (int64_t i = 0; i < at->owned->count; i++)
        first[i + 1] += first[i];
    for (int64_t k = 0; k < at->count; k++)
        ((struct link *)at->sorted.data)[first[links[k].index[0] - offset]++] =
            links[k];
}

/* A pair that several ranks have named counts once. */
static svante_status keep_links(struct directory *at, struct partner_memory *to)
{
    TRY(reserve_items(at->ranks, &at->sorted, at->count, sizeof(struct link)));
    TRY(reserve_items(at->ranks, &to->first, at->owned->count,
                      sizeof(int64_t)));
    TRY(reserve_items(at->ranks, &to->partner, at->count,
                      sizeof(struct partner)));

    struct link *links = at->sorted.data;
    int64_t *first = to->first.data, kept = 0;

    sort_by_particle(at, first);
    for (int64_t i = 0, start = 0; i < at->owned->count; i++) {
        const int64_t end = first[i];

        qsort(links + start, (size_t)(end - start), sizeof *links,
              compare_partners);
        first[i] = kept;
        for (int64_t k = start; k < end; k++)
            if (k == start || links[k].index[1] != links[k - 1].index[1])
                ((struct partner *)to->partner.data)[kept++] =
                    (struct partner){links[k].index[1], 1.0 - links[k].scale};
            else if (links[k].scale != links[k - 1].scale)
                return FAIL(at->ranks->message, SVANTE_ERROR_DATA,
                            "the pair of ids %" PRId64 " and %" PRId64
                            " is given with two different scales",
                            links[k].id[0], links[k].id[1]);
        start = end;
    }
    first[at->owned->count] = kept;
    return SVANTE_OK;
}

static svante_status resolve(struct directory *at, const int64_t *ids,
                             const struct exclusions *given,
                             struct partner_memory *links)
{
    TRY(pass_on(at, list_names(at, ids), keeper_of,
                sizeof(struct named_index)));
    TRY(pass_on(at, list_pairs(at, given), keeper_of, sizeof(struct link)));
    TRY(pass_on(at, look_up(at), keeper_of, sizeof(struct link)));
    TRY(pass_on(at, list_both_ways(at), owner_of_link, sizeof(struct link)));
    return ranks_agree(at->ranks, keep_links(at, links));
}

svante_status resolve_links(struct owned *owned, const int64_t *ids,
                            const struct exclusions *given,
                            struct partner_memory *links)
{
    struct directory at = {.owned = owned, .ranks = owned->ranks};
    const svante_status status = resolve(&at, ids, given, links);

    route_close(&at.route);
    release_items(at.ranks, &at.map.slots);
    release_items(at.ranks, &at.items);
    release_items(at.ranks, &at.sorted);
    return status;
}
