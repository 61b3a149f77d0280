/* The influence function of a mesh, or of a slice of it, kept from one sum to
 * the next. */
#ifndef SVANTE_COULOMB_INFLUENCE_H
#define SVANTE_COULOMB_INFLUENCE_H

#include "coulomb/design.h"
#include "coulomb/modes.h"

/* All zeros but for the first two is an empty one. */
struct influence {
    const struct modes_ops *ops;
    void *scratch;
    bool has_rows; /* for the scheme; to be cleared when that changes */
    bool has_values;
    struct modes_job modes;
    struct buffer rows, screening, values, truncation;
    struct buffer spare_waves; /* for the ik derivative */
};

struct influence_order {
    const struct scheme *scheme;
    double ratio; /* of cutoff to spacing, that the scheme was designed for */
    const struct lattice *lattice; /* in cutoffs */
    struct mesh_shape shape;
    struct span slice; /* as in struct modes_job */
};

/* Sets self, in the back end's memory, whenever it makes the values anew. */
svante_status influence_prepare(struct backend *backend,
                                struct influence *influence,
                                const struct influence_order *order,
                                double *self);
void influence_release(struct backend *backend, struct influence *influence);

#endif
