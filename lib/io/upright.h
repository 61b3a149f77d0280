/* A cell as LAMMPS and DCD have it: a along x, and b in the xy plane. */
#ifndef SVANTE_IO_UPRIGHT_H
#define SVANTE_IO_UPRIGHT_H

#include "particles/cell.h"

struct upright {
    double axis[3][3];   /* the new axes, in the old coordinates */
    double vector[3][3]; /* of the same lattice, in the new ones */
};

/* A cell with an open axis is not turned. */
static inline struct upright upright_of(const double lattice[9],
                                        unsigned periodic)
{
    struct upright cell = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0}}};
    const bool turns = periodic == ALL_PERIODIC;

    if (turns) {
        cross3(lattice, lattice + 3, cell.axis[2]);

        const double length = vector_length(lattice),
                     area = vector_length(cell.axis[2]);

        for (int k = 0; k < 3; k++) {
            cell.axis[0][k] = lattice[k] / length;
            cell.axis[2][k] /= area;
        }
        cross3(cell.axis[2], cell.axis[0], cell.axis[1]);
    }
    for (int i = 0; i < 3; i++) {
        const double *given = lattice + 3 * i;
        const double sign =
            turns && dot3(given, cell.axis[i]) < 0.0 ? -1.0 : 1.0;

        for (int k = 0; k < (turns ? i + 1 : 3); k++)
            cell.vector[i][k] = sign * dot3(given, cell.axis[k]);
    }
    return cell;
}

/* Whether the periodic vectors have come out in that form. */
static inline bool is_upright(const struct upright *cell, unsigned periodic)
{
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3 && periodic >> i & 1; k++)
            if (k == i ? !(cell->vector[i][k] > 0.0)
                       : cell->vector[i][k] != 0.0 &&
                             (k > i || !(periodic >> k & 1)))
                return false;
    return true;
}

#endif
