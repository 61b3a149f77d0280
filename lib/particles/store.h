/* The particle store as solvers see it. Every property is packed, in the
 * caller's order, as doubles or int64_t in the back end's memory. */
#ifndef SVANTE_PARTICLES_STORE_H
#define SVANTE_PARTICLES_STORE_H

#include "core/context.h"
#include "particles/cell.h"
#include "particles/staging.h"

#define PROPERTIES (SVANTE_STEP + 1)

struct property_info {
    struct subject subject;
    int width;
    unsigned output; /* its bit in a mask, or 0 */
    int start, step; /* the value until it is set: start + step * index */
    bool per_particle, integer;
};

extern const struct property_info property_infos[PROPERTIES];

struct svante_particles {
    svante_context *context;
    int64_t references;
    int64_t count;
    struct cell cell;
    struct buffer values[PROPERTIES]; /* empty until needed */
    struct staging staging;
    /* Then the caller expects that computing does not wait. */
    bool positions_from_device;
    /* Counts changes of the count, the cell, the charges and the dipoles. */
    int64_t revision;
    /* These count changes of the count or the ids; and of those, the charges or
     * the dipoles.
     */
    int64_t id_revision, charge_revision;
    int64_t times_set[PROPERTIES]; /* by the caller */
};

void store_retain(svante_particles *particles);

/* A property's values or, if it has none, its defaults. */
struct array store_array(const svante_particles *particles,
                         svante_property property);

/* The number of elements: the count, or 1 for a property of the system. */
int64_t store_elements(const svante_particles *particles,
                       svante_property property);

/* Gives a property memory, filled with its defaults, if it has none. */
svante_status store_require(svante_particles *particles,
                            svante_property property);

/* Copies a property, or its defaults, to host memory that the caller frees. */
svante_status store_download(svante_particles *particles,
                             svante_property property, void **values);

/* Adds packed doubles on the host to an accumulator that has memory. */
svante_status store_add(svante_particles *particles, svante_property property,
                        const double *values);

/* whose names them in the message, as in "particles". */
svante_status store_check_positions(const svante_particles *particles,
                                    const char *whose);

svante_status store_check_outputs(svante_particles *particles,
                                  unsigned outputs);

#endif
