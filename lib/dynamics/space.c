#include "dynamics/space.h"

#include <stdlib.h>

static bool is_open(const struct cell *cell, int i)
{
    return !(cell->periodic >> i & 1);
}

svante_status find_room(svante_particles *particles, struct room *room)
{
    double normal[3][3];
    void *position = NULL;

    *room = (struct room){0};
    if (particles->cell.periodic == ALL_PERIODIC)
        return SVANTE_OK;
    cell_normals(&particles->cell, normal);

    const svante_status status =
        store_download(particles, SVANTE_POSITION, &position);

    for (int64_t n = 0; n < particles->count && status == SVANTE_OK; n++)
        for (int i = 0; i < 3; i++) {
            const double along =
                dot3(normal[i], (const double *)position + 3 * n);

            room->low[i] = n ? fmin(room->low[i], along) : along;
            room->high[i] = n ? fmax(room->high[i], along) : along;
        }
    free(position);
    return status;
}

svante_status enclose(const struct cell *cell, const struct room *room,
                      double reach, struct lattice *lattice,
                      struct fence fences[3], struct message *message)
{
    struct cell closed = *cell;
    double normal[3][3];

    cell_normals(cell, normal);
    for (int i = 0; i < 3; i++) {
        const double length = 2 * (room->high[i] - room->low[i]) + 6 * reach;

        fences[i] = (struct fence){.half_width = (length - 1.01 * reach) / 2};
        if (!is_open(cell, i))
            continue;
        fences[i].middle = (room->low[i] + room->high[i]) / 2;
        for (int k = 0; k < 3; k++) {
            fences[i].normal[k] = normal[i][k];
            closed.vector[i][k] = length * normal[i][k];
        }
    }
    closed.periodic = ALL_PERIODIC;
    return cell_lattice(&closed, lattice, message);
}

svante_status find_periods(const struct cell *cell, double shrinking,
                           struct periods *periods, struct message *message)
{
    const double *first = cell_periodic_vector(cell);
    struct lattice lattice;
    struct fence unused[3];

    *periods = (struct periods){.safe_sq = HUGE_VAL};
    if (!first)
        return SVANTE_OK;
    TRY(enclose(cell, &(struct room){0}, vector_length(first), &lattice, unused,
                message));
    for (int i = 0; i < 3; i++) {
        const double edge[3] = {lattice.edge[0][i], lattice.edge[1][i],
                                lattice.edge[2][i]};

        if (is_open(cell, i))
            continue;
        for (int k = 0; k < 3; k++) {
            periods->vector[i][k] = from_frame(lattice.axis, edge, k);
            periods->dual[i][k] = lattice.to_fraction[i][k];
        }
        periods->safe_sq = fmin(periods->safe_sq,
                                square(0.499 * lattice.height[i] / shrinking));
    }
    return SVANTE_OK;
}
