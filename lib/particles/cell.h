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

/* For a checked cell. Open axes are as long as its first period, or 1. */
svante_status cell_lattice(const struct cell *cell, struct lattice *lattice,
                           struct message *message);

/* The same with the caller's own periodic vectors, however long. */
svante_status cell_lattice_as_given(const struct cell *cell,
                                    struct lattice *lattice,
                                    struct message *message);

svante_status check_lattice_range(const struct lattice *lattice,
                                  struct message *message);

/* The cell vector that axis i of its lattice stands for. */
int cell_vector_of_axis(unsigned periodic, int i);

/* Unit vectors for the open axes, at right angles to each other and to the
 * periodic vectors; and zeros for the other axes. */
void cell_normals(const struct cell *cell, double normal[3][3]);

bool same_cell(const struct cell *a, const struct cell *b);

/* The largest move of a periodic vector, over its length before. */
double cell_change(const struct cell *before, const struct cell *after);

int cell_periodic_axes(const struct cell *cell);

/* The first periodic vector, or NULL. */
const double *cell_periodic_vector(const struct cell *cell);

static inline double vector_length(const double v[3])
{
    return hypot(hypot(v[0], v[1]), v[2]);
}

#endif
