/* From listed terms to the arrays of bonded.h. */
#ifndef SVANTE_DYNAMICS_BONDED_LAYOUT_H
#define SVANTE_DYNAMICS_BONDED_LAYOUT_H

#include "dynamics/bonded.h"
#include "dynamics/listed.h"
#include "particles/ids.h"

extern const struct list_shape bonded_shapes[BONDED_FORMS];

/* All zeros is empty. */
struct bonded_layout {
    int64_t count;
    struct buffer terms, corner_start, corner_list, corner_force;
};

/* Appends a struct bonded_term for each listed one. */
svante_status bonded_index(const struct listed lists[BONDED_FORMS],
                           const struct id_index *ids, struct growing *terms);

svante_status bonded_upload(struct backend *backend, struct growing *terms,
                            int64_t particles, struct bonded_layout *layout);
void bonded_release(struct backend *backend, struct bonded_layout *layout);

#endif
