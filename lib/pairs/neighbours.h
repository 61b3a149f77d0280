/* The pairs that lie one, two or three bonds apart, by the shortest way. */
#ifndef SVANTE_PAIRS_NEIGHBOURS_H
#define SVANTE_PAIRS_NEIGHBOURS_H

#include "core/growing.h"

/* As svante_coulomb_set_exclusions takes them. All zeros is none. */
struct neighbours {
    int64_t count;
    struct growing ids, scales;
};

/* Lists those whose scale is not 1. */
svante_status find_bonded_neighbours(int64_t bonds, const int64_t *ids,
                                     const double scales[3],
                                     struct neighbours *found,
                                     struct message *message);
void neighbours_free(struct neighbours *found);

#endif
