/* Breadth first from a far end, after Cuthill and McKee (1969). */
#include "ode/band.h"

#include <stdlib.h>
#include <string.h>

struct coupling {
    int variables;
    bool *linked;   /* a symmetric matrix */
    int32_t *place; /* in the order so far, or -1 */
    int32_t *degree;
};

/* The unplaced variable of least degree that is linked to one, or any for -1.
 */
static int32_t next_variable(const struct coupling *coupling, int32_t from)
{
    int32_t best = -1;

    for (int32_t v = 0; v < coupling->variables; v++)
        if (coupling->place[v] < 0 &&
            (from < 0 || coupling->linked[from * coupling->variables + v]) &&
            (best < 0 || coupling->degree[v] < coupling->degree[best]))
            best = v;
    return best;
}

/* Places all that can be reached from a root, and returns the new count. */
static int32_t spread_from(const struct coupling *coupling, int32_t root,
                           int32_t placed, int32_t *order)
{
    int32_t visited = placed;

    for (int32_t v = root; v >= 0;) {
        coupling->place[v] = placed;
        order[placed++] = v;
        while (visited < placed &&
               (v = next_variable(coupling, order[visited])) < 0)
            visited++;
    }
    return placed;
}

/* The width of the factors; a NULL place is the order as given. */
static int band_width(const struct derivative *entries, size_t count,
                      int variables, const int32_t *place)
{
    int64_t below = 0, above = 0;

    for (size_t e = 0; e < count; e++)
        if (entries[e].column < variables) {
            const int row = entries[e].row, column = entries[e].column;
            const int distance =
                place ? place[row] - place[column] : row - column;

            below = larger(below, distance);
            above = larger(above, -distance);
        }
    return (int)smaller(variables, 2 * below + above);
}

svante_status order_for_band(const struct derivative *entries, size_t count,
                             int variables, int32_t *order,
                             struct message *message)
{
    const size_t n = (size_t)variables, bytes = n * (2 * sizeof(int32_t) + n);
    struct coupling coupling = {variables, NULL, calloc(1, bytes), NULL};

    if (!coupling.place)
        return FAIL_HOST_MEMORY(message, bytes);
    coupling.degree = coupling.place + n;
    coupling.linked = (bool *)(coupling.degree + n);
    memset(coupling.place, 0xff, n * sizeof(int32_t));
    for (size_t e = 0; e < count; e++)
        if (entries[e].column < variables) {
            const int row = entries[e].row, column = entries[e].column;

            coupling.linked[row * variables + column] = true;
            coupling.linked[column * variables + row] = true;
            coupling.degree[row]++;
            coupling.degree[column]++;
        }
    for (int32_t placed = 0; placed < variables;) {
        const int32_t end =
            spread_from(&coupling, next_variable(&coupling, -1), placed, order);

        for (int32_t k = placed; k < end; k++)
            coupling.place[order[k]] = -1;
        placed = spread_from(&coupling, order[end - 1], placed, order);
    }
    if (band_width(entries, count, variables, coupling.place) >=
        band_width(entries, count, variables, NULL))
        for (int32_t k = 0; k < variables; k++)
            order[k] = k;
    free(coupling.place);
    return SVANTE_OK;
}
