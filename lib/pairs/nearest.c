/* A k-d tree, held as an order of the points: the middle of a range splits the
 * rest of it. */
#include "pairs/nearest.h"

#include "core/cpu.h"
#include "math/select.h"
#include "pairs/frame.h"

#include <stdlib.h>

#define LEAF 8
#define MAX_DEPTH 64
#define QUERIES_PER_THREAD 1024

struct tree {
    double *point; /* in the frame */
    int32_t *order;
    unsigned char *axis; /* at the middle of each range */
};

struct range {
    int64_t first, end;
    double gap_sq; /* no point of it is nearer to the query */
};

static int widest_axis(const struct tree *tree, struct range range)
{
    double widest = -1.0;
    int axis = 0;

    for (int a = 0; a < 3; a++) {
        double low = HUGE_VAL, high = -HUGE_VAL;

        for (int64_t i = range.first; i < range.end; i++) {
            const double x = tree->point[3 * (int64_t)tree->order[i] + a];

            low = x < low ? x : low;
            high = x > high ? x : high;
        }
        if (high - low > widest) {
            widest = high - low;
            axis = a;
        }
    }
    return axis;
}

static void build(struct tree *tree, int64_t count)
{
    struct range stack[MAX_DEPTH] = {{0, count, 0.0}};

    for (int depth = 1; depth > 0;) {
        const struct range range = stack[--depth];
        const int64_t middle = (range.first + range.end) / 2;

        if (range.end - range.first <= LEAF)
            continue;
        tree->axis[middle] = (unsigned char)widest_axis(tree, range);
        select_rank(tree->point + tree->axis[middle], 3,
                    tree->order + range.first, range.end - range.first,
                    middle - range.first);
        stack[depth++] = (struct range){range.first, middle, 0.0};
        stack[depth++] = (struct range){middle + 1, range.end, 0.0};
    }
}

static double nearer_sq(const struct tree *tree, int64_t rank, int32_t self,
                        const double query[3], double best_sq)
{
    const double *point = tree->point + 3 * (int64_t)tree->order[rank];
    const double distance_sq = square(point[0] - query[0]) +
                               square(point[1] - query[1]) +
                               square(point[2] - query[2]);

    return tree->order[rank] != self && distance_sq < best_sq ? distance_sq
                                                              : best_sq;
}

static double search(const struct tree *tree, int64_t count, int32_t self,
                     const double query[3], double best_sq)
{
    struct range stack[MAX_DEPTH];
    int depth = 0;

    stack[depth++] = (struct range){0, count, 0.0};
    while (depth > 0) {
        const struct range range = stack[--depth];
        const int64_t middle = (range.first + range.end) / 2;

        if (range.gap_sq >= best_sq)
            continue;
        if (range.end - range.first <= LEAF) {
            for (int64_t i = range.first; i < range.end; i++)
                best_sq = nearer_sq(tree, i, self, query, best_sq);
            continue;
        }

        const int a = tree->axis[middle];
        const double past =
            query[a] - tree->point[3 * (int64_t)tree->order[middle] + a];
        struct range below = {range.first, middle, range.gap_sq};
        struct range above = {middle + 1, range.end, range.gap_sq};

        best_sq = nearer_sq(tree, middle, self, query, best_sq);
        (past < 0.0 ? &above : &below)->gap_sq =
            fmax(range.gap_sq, past * past);
        stack[depth++] = past < 0.0 ? above : below;
        stack[depth++] = past < 0.0 ? below : above;
    }
    return best_sq;
}

/* The periods, in the unit and the frame of the tree's points. */
struct images {
    struct frame frame;     /* with at most one periodic axis */
    struct lattice lattice; /* with more */
    int axes;
};

static void place_point(const struct images *images, const double position[3],
                        double point[3])
{
    double fraction[3];

    if (images->axes < 2) {
        for (int a = 0; a < 3; a++)
            point[a] = frame_coordinate(&images->frame, position, a).high;
        return;
    }
    for (int i = 0; i < 3; i++)
        fraction[i] =
            fraction_of(lattice_word(&images->lattice, position, i, true));
    lattice_vector(&images->lattice, fraction, point);
    if (images->lattice.open)
        point[0] = dot3(images->lattice.axis[0], position);
}

static double nearest_in_lattice(const struct tree *tree,
                                 const struct lattice *lattice, int64_t count,
                                 int32_t self)
{
    const double *point = tree->point + 3 * (int64_t)self;
    double best_sq =
        search(tree, count, self, point, square(shortest_period(lattice)));
    int low[3] = {0}, high[3] = {0};

    for (int64_t i = lattice->open; i < 3; i++) {
        const double fraction = dot3(lattice->inverse[i], point),
                     reach = sqrt(best_sq) / lattice->height[i];

        /* A NaN from a device array makes no range. */
        low[i] = (int)fmin(fmax(ceil(-0.5 - reach - fraction), -3.0), 3.0);
        high[i] = (int)fmin(fmax(floor(0.5 + reach - fraction), -4.0), 3.0);
    }
    for (int a = low[0]; a <= high[0]; a++)
        for (int b = low[1]; b <= high[1]; b++)
            for (int c = low[2]; c <= high[2]; c++) {
                double image[3];

                lattice_vector(lattice, (const double[3]){a, b, c}, image);
                for (int k = 0; k < 3; k++)
                    image[k] += point[k];
                if (a || b || c)
                    best_sq = search(tree, count, self, image, best_sq);
            }
    return sqrt(best_sq);
}

static double nearest(const struct tree *tree, const struct images *images,
                      int64_t count, int32_t self)
{
    const double *point = tree->point + 3 * (int64_t)self;

    if (images->axes >= 2)
        return nearest_in_lattice(tree, &images->lattice, count, self);
    if (images->axes == 0)
        return sqrt(search(tree, count, self, point, HUGE_VAL));

    const double image[3] = {point[0], point[1],
                             point[2] - copysign(1.0, point[2])};
    double best_sq = search(tree, count, self, point, 1.0);

    if (square(0.5 - fabs(point[2])) < best_sq)
        best_sq = search(tree, count, self, image, best_sq);
    return images->frame.period * sqrt(best_sq);
}

svante_status nearest_distances(struct backend *backend,
                                const struct cell *cell, int64_t count,
                                const double *position, double *distance)
{
    struct images images = {.frame = frame_along(cell_periodic_vector(cell)),
                            .axes = cell_periodic_axes(cell)};

    if (images.axes >= 2)
        TRY(cell_lattice(cell, &images.lattice, backend->message));

    const size_t bytes =
        (size_t)count * (3 * sizeof(double) + sizeof(int32_t) + 1);
    struct tree tree = {.point = calloc(bytes + 1, 1)};

    if (!tree.point)
        return FAIL_HOST_MEMORY(backend->message, bytes);
    tree.order = (int32_t *)(tree.point + 3 * count);
    tree.axis = (unsigned char *)(tree.order + count);
    for (int64_t i = 0; i < count; i++) {
        tree.order[i] = (int32_t)i;
        place_point(&images, position + 3 * i, tree.point + 3 * i);
    }
    build(&tree, count);

#pragma omp parallel for schedule(dynamic, QUERIES_PER_THREAD) \
    num_threads(threads_for(backend, count, QUERIES_PER_THREAD))
    for (int64_t rank = 0; rank < count; rank++)
        distance[tree.order[rank]] =
            nearest(&tree, &images, count, tree.order[rank]);
    free(tree.point);
    return SVANTE_OK;
}
