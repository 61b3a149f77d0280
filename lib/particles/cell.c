#include "particles/cell.h"

#include "particles/basis_math.h"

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

        if (before->periodic >> i & 1)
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

/* Takes out of v its parts along some unit vectors, and returns its length. */
static double make_unit_across(double v[3], double (*units)[3], int count)
{
    for (int n = 0; n < count; n++)
        remove_part_along(v, units[n]);

    const double length = vector_length(v);

    for (int k = 0; k < 3 && length > 0.0; k++)
        v[k] /= length;
    return length;
}

void cell_normals(const struct cell *cell, double normal[3][3])
{
    double units[3][3];
    int count = 0;

    memset(normal, 0, sizeof units);
    for (int i = 0; i < 3; i++)
        if (cell->periodic >> i & 1) {
            memcpy(units[count], cell->vector[i], sizeof *units);
            /* Twice, since the first pass loses digits in a sheared cell. */
            make_unit_across(units[count], units, count);
            make_unit_across(units[count], units, count);
            count++;
        }
    /* Some coordinate axis keeps over half its length. */
    for (int i = 0; i < 3; i++)
        for (int n = 0; n < 3 && !(cell->periodic >> i & 1); n++) {
            double axis[3] = {0.0, 0.0, 0.0};

            axis[(i + n) % 3] = 1.0;
            if (make_unit_across(axis, units, count) > 0.5) {
                memcpy(normal[i], axis, sizeof axis);
                memcpy(units[count++], axis, sizeof axis);
                break;
            }
        }
}

int cell_vector_of_axis(unsigned periodic, int i)
{
    for (int n = 0;; n++)
        if ((periodic >> n % 3 & 1) == (n >= 3) && i-- == 0)
            return n % 3;
}

svante_status check_lattice_range(const struct lattice *lattice,
                                  struct message *message)
{
    if (lattice_in_range(lattice))
        return SVANTE_OK;
    return FAIL(message, SVANTE_ERROR_DATA,
                "the %s lengths lie outside %g to %g; choose units in "
                "which they are nearer to 1",
                lattice->open ? "system's" : "cell's", SHORTEST_EDGE,
                LONGEST_EDGE);
}

static svante_status make_lattice(const struct cell *cell, bool reduced,
                                  struct lattice *lattice,
                                  struct message *message)
{
    const double *first = cell_periodic_vector(cell);
    const double length = first ? vector_length(first) : 1.0;
    const int open = 3 - cell_periodic_axes(cell);
    double normal[3][3], vectors[9];

    cell_normals(cell, normal);
    for (int k = 0; k < 9; k++) {
        const int from = cell_vector_of_axis(cell->periodic, k / 3);

        vectors[k] = k / 3 < open ? length * normal[from][k % 3]
                                  : cell->vector[from][k % 3];
    }
    *lattice = lattice_of(vectors, reduced);
    lattice->open = open;
    for (int i = 0; i < open; i++)
        resize_open_axis(lattice, i, lattice->length[i]);
    return check_lattice_range(lattice, message);
}

svante_status cell_lattice(const struct cell *cell, struct lattice *lattice,
                           struct message *message)
{
    return make_lattice(cell, true, lattice, message);
}

svante_status cell_lattice_as_given(const struct cell *cell,
                                    struct lattice *lattice,
                                    struct message *message)
{
    return make_lattice(cell, false, lattice, message);
}
