#include "particles/cell.h"

#include <string.h>

bool same_cell(const struct cell *a, const struct cell *b)
{
    for (int i = 0; i < 9; i++)
        if (a->vector[i / 3][i % 3] != b->vector[i / 3][i % 3])
            return false;
    return a->periodic == b->periodic;
}

double cell_change(const struct cell *before, const struct cell *after)
{
    double most = 0.0;

    for (int i = 0; i < 3; i++) {
        const double *from = before->vector[i], *to = after->vector[i];
        const double move[3] = {to[0] - from[0], to[1] - from[1],
                                to[2] - from[2]};

        most = fmax(most, vector_length(move) / vector_length(from));
    }
    return most;
}

int cell_periodic_axes(const struct cell *cell)
{
    return __builtin_popcount(cell->periodic);
}

const double *cell_periodic_vector(const struct cell *cell)
{
    return cell->periodic ? cell->vector[__builtin_ctz(cell->periodic)] : NULL;
}

static void remove_part_along(double v[3], const double unit[3])
{
    const double along = dot3(v, unit);

    for (int a = 0; a < 3; a++)
        v[a] -= along * unit[a];
}

svante_status cell_check(const struct cell *cell, struct message *message)
{
    double across[3][3];
    int found = 0;

    for (int i = 0; i < 3; i++) {
        const double length = vector_length(cell->vector[i]);

        if (!isfinite(length))
            return FAIL(message, SVANTE_ERROR_DATA,
                        "cell vector %c is NaN or infinite", 'a' + i);
        if (!(cell->periodic >> i & 1))
            continue;
        if (length < DBL_MIN)
            return FAIL(message, SVANTE_ERROR_DATA,
                        "the cell is singular: vector %c is periodic but has "
                        "no length",
                        'a' + i);
        for (int a = 0; a < 3; a++)
            across[found][a] = cell->vector[i][a] / length;
        for (int earlier = 0; earlier < found; earlier++)
            remove_part_along(across[found], across[earlier]);

        const double sine = vector_length(across[found]);

        if (sine < FLAT_CELL)
            return FAIL(message, SVANTE_ERROR_DATA,
                        "the cell is singular: periodic vector %c is a "
                        "combination of the others",
                        'a' + i);
        for (int a = 0; a < 3; a++)
            across[found][a] /= sine;
        found++;
    }
    return SVANTE_OK;
}

svante_status cell_lattice(const struct cell *cell, struct lattice *lattice,
                           struct message *message)
{
    double vectors[9];

    memcpy(vectors, cell->vector, sizeof vectors);
    *lattice = lattice_of(vectors);
    if (!lattice_in_range(lattice))
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the cell's lengths lie outside %g to %g; choose units in "
                    "which they are nearer to 1",
                    SHORTEST_EDGE, LONGEST_EDGE);
    return SVANTE_OK;
}
