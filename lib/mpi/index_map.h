/* A hash table from ids to indices. */
#ifndef SVANTE_MPI_INDEX_MAP_H
#define SVANTE_MPI_INDEX_MAP_H

#include "mpi/route.h"

#include <string.h>

struct named_index {
    int64_t id;
    int64_t index; /* negative in a free slot */
};

/* All zeros is an empty one. */
struct index_map {
    struct buffer slots;
    int shift;
};

/* Empties it, with room for so many. */
static inline svante_status map_reset(struct ranks *ranks,
                                      struct index_map *map, int64_t count)
{
    map->shift = __builtin_clzll((uint64_t)(count + count / 2 + 1));

    const int64_t slots = (int64_t)1 << (64 - map->shift);

    TRY(reserve_items(ranks, &map->slots, slots, sizeof(struct named_index)));
    memset(map->slots.data, -1, (size_t)slots * sizeof(struct named_index));
    return SVANTE_OK;
}

/* The slot that has an id, or else the free one that it belongs in. */
static inline struct named_index *map_slot(const struct index_map *map,
                                           int64_t id)
{
    struct named_index *slots = map->slots.data;
    uint64_t at = (uint64_t)id * 0x9E3779B97F4A7C15U >> map->shift;

    while (slots[at].index >= 0 && slots[at].id != id)
        at = (at + 1) & UINT64_MAX >> map->shift;
    return slots + at;
}

#endif
