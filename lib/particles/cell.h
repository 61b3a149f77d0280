/* The cell and its periodic axes. */
#ifndef SVANTE_PARTICLES_CELL_H
#define SVANTE_PARTICLES_CELL_H

#include "core/message.h"
#include "particles/lattice_math.h"

#define ALL_PERIODIC 7U

struct cell {
    double vector[3][3];
    unsigned periodic; /* bit i for vector i */
};

/* Refuses values that are not finite, and periodic vectors that are not
 * independent. */
svante_status cell_check(const struct cell *cell, struct message *message);

/* For a checked cell that is periodic along all its vectors. */
svante_status cell_lattice(const struct cell *cell, struct lattice *lattice,
                           struct message *message);

bool same_cell(const struct cell *a, const struct cell *b);

/* The largest move of a vector, over its length before. */
double cell_change(const struct cell *before, const struct cell *after);

int cell_periodic_axes(const struct cell *cell);

/* The first periodic vector, or NULL. */
const double *cell_periodic_vector(const struct cell *cell);

static inline double vector_length(const double v[3])
{
    return hypot(hypot(v[0], v[1]), v[2]);
}

#endif
