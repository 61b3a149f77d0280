/* From listed constraints to the waters, trios and links of leapfrog.h. */
#ifndef SVANTE_DYNAMICS_CONSTRAINTS_H
#define SVANTE_DYNAMICS_CONSTRAINTS_H

#include "dynamics/leapfrog.h"
#include "dynamics/listed.h"
#include "particles/ids.h"

extern const struct list_shape constraint_shape;

enum constraint_buffer {
    CONSTRAINT_TRIOS,
    CONSTRAINT_SHAPES,
    CONSTRAINT_LINKS,
    CONSTRAINT_BUNDLES,
    CONSTRAINT_ROUNDS,
    CONSTRAINT_BUFFERS
};

/* All zeros is empty. Without waters, no trios are listed. */
struct constraint_layout {
    int64_t waters, trios;
    int32_t links, bundles;
    struct buffer memory[CONSTRAINT_BUFFERS], pulls;
};

svante_status constraints_upload(struct backend *backend,
                                 const struct listed *list,
                                 const struct id_index *ids, const double *mass,
                                 int32_t links_per_bundle,
                                 struct constraint_layout *layout);
void constraints_release(struct backend *backend,
                         struct constraint_layout *layout);

#endif
