/* Copies between a caller's host array and a GPU. Threads pack the array, in
 * its own type, into pinned slots while earlier slots are on the bus; the
 * device converts. */
#ifndef SVANTE_PARTICLES_STAGING_H
#define SVANTE_PARTICLES_STAGING_H

#include "particles/array_math.h"

struct staging {
    struct backend *backend;
    const struct array_ops *ops;
    struct buffer packed; /* the array as it crosses the bus */
    int next_slot;
};

/* Both copy whole arrays, and change nothing if a value is bad. */
svante_status stage_to_device(struct staging *staging,
                              const struct array_copy *copy);
svante_status stage_to_host(struct staging *staging,
                            const struct array_copy *copy);

#endif
