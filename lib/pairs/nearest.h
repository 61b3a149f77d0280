/* Each particle's distance to its nearest neighbour, images included. */
#ifndef SVANTE_PAIRS_NEAREST_H
#define SVANTE_PAIRS_NEAREST_H

#include "core/backend.h"
#include "particles/cell.h"

/* Both arrays are on the host. A lone particle's distance is infinite. */
svante_status nearest_distances(struct backend *backend,
                                const struct cell *cell, int64_t count,
                                const double *position, double *distance);

#endif
