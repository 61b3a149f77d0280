#include "support/pair_sum.h"

#include <string.h>

static void cross(const double u[3], const double v[3], long double product[3])
{
    for (int a = 0; a < 3; a++)
        product[a] = (long double)u[(a + 1) % 3] * v[(a + 2) % 3] -
                     (long double)u[(a + 2) % 3] * v[(a + 1) % 3];
}

static void unit_normal(const double u[3], const double v[3], double normal[3])
{
    long double n[3];

    cross(u, v, n);
    for (int a = 0; a < 3; a++)
        normal[a] = (double)(n[a] / hypotl(hypotl(n[0], n[1]), n[2]));
}

static void complete_basis(double vector[3][3], int given)
{
    double aside[3] = {0};

    if (given == 0)
        vector[0][0] = 1.0;
    aside[fabs(vector[0][0]) > fabs(vector[0][1])] = 1.0;
    if (given < 2)
        unit_normal(vector[0], aside, vector[1]);
    if (given < 3)
        unit_normal(vector[0], vector[1], vector[2]);
}

struct geometry geometry_of(const struct system *system)
{
    struct geometry made = {0};
    long double volume = 0;

    for (int i = 0; i < 3; i++)
        if (system->periodic >> i & 1)
            memcpy(made.vector[made.periodic_axes++],
                   system->cell + 3 * (ptrdiff_t)i, sizeof *made.vector);
    complete_basis(made.vector, made.periodic_axes);
    for (int i = 0; i < 3; i++)
        cross(made.vector[(i + 1) % 3], made.vector[(i + 2) % 3],
              made.reciprocal[i]);
    for (int a = 0; a < 3; a++)
        volume += made.reciprocal[0][a] * made.vector[0][a];
    for (int i = 0; i < 3; i++) {
        for (int a = 0; a < 3; a++) {
            made.reciprocal[i][a] /= volume;
            made.height[i] += square((double)made.reciprocal[i][a]);
        }
        made.height[i] = 1 / sqrt(made.height[i]);
    }
    made.volume = fabs((double)volume);
    return made;
}

void fold(const struct geometry *geometry, const double to[3],
          const double from[3], double d[3], double fraction[3])
{
    const long double raw[3] = {(long double)to[0] - from[0],
                                (long double)to[1] - from[1],
                                (long double)to[2] - from[2]};
    const double(*vector)[3] = geometry->vector;
    double periods[3] = {0};

    fraction[0] = fraction[1] = fraction[2] = 0.0;
    for (int k = 0; k < geometry->periodic_axes; k++) {
        const long double *row = geometry->reciprocal[k];
        const long double along =
            row[0] * raw[0] + row[1] * raw[1] + row[2] * raw[2];

        periods[k] = rint((double)along);
        fraction[k] = (double)(along - periods[k]);
    }
    for (int a = 0; a < 3; a++) {
        long double rest = raw[a];

        /* The product of a long double is exact only for few periods. */
        for (int k = 0; k < geometry->periodic_axes; k++)
            rest = fabs(periods[k]) < 2048
                       ? rest - (long double)periods[k] * vector[k][a]
                       : fmal(-periods[k], vector[k][a], rest);
        d[a] = (double)rest;
    }
}

static void shift(const struct geometry *geometry, const double d[3],
                  const int n[3], double image[3])
{
    for (int a = 0; a < 3; a++)
        image[a] = d[a] + n[0] * geometry->vector[0][a] +
                   n[1] * geometry->vector[1][a] +
                   n[2] * geometry->vector[2][a];
}

typedef void image_visitor(const double image[3], void *user);

static inline void visit_images(const struct geometry *geometry,
                                const double to[3], const double from[3],
                                double cutoff, image_visitor *visit, void *user)
{
    double d[3], fraction[3], image[3];
    int low[3] = {0}, high[3] = {0}, n[3];

    fold(geometry, to, from, d, fraction);
    for (int k = 0; k < geometry->periodic_axes; k++) {
        low[k] = (int)ceil(-cutoff / geometry->height[k] - fraction[k]);
        high[k] = (int)floor(cutoff / geometry->height[k] - fraction[k]);
    }
    for (n[0] = low[0]; n[0] <= high[0]; n[0]++)
        for (n[1] = low[1]; n[1] <= high[1]; n[1]++)
            for (n[2] = low[2]; n[2] <= high[2]; n[2]++) {
                shift(geometry, d, n, image);
                if (inner(image, image) <= square(cutoff))
                    visit(image, user);
            }
}

struct meeting {
    struct multipole target, source;
    double alpha;
    struct felt felt;
};

static void meet(const double image[3], void *user)
{
    struct meeting *meeting = user;

    feel_source(&meeting->target, &meeting->source, image, meeting->alpha,
                &meeting->felt);
}

void feel_neighbours(const struct system *system,
                     const struct geometry *geometry, int64_t i, double alpha,
                     double cutoff, struct felt *felt)
{
    struct meeting meeting = {.target = multipole_of(system, i),
                              .alpha = alpha};
    struct tally tally = {0};

    for (int64_t j = 0; j < system->count; j++) {
        meeting.source = multipole_of(system, j);
        if (is_source(&meeting.source))
            visit_images(geometry, system->position[i], system->position[j],
                         cutoff, meet, &meeting);
        if (j % TALLY_EVERY == 0)
            move_to_tally(&meeting.felt, &tally);
    }
    move_to_tally(&meeting.felt, &tally);
    add_tally(&tally, felt);
}

/* The separation, and then its square. */
static void keep_nearest(const double image[3], void *user)
{
    const double r_sq = inner(image, image);
    double *nearest = user;

    for (int a = 0; a < 4 && r_sq > 0.0 && r_sq < nearest[3]; a++)
        nearest[a] = a < 3 ? image[a] : r_sq;
}

/* The folded separation wins a tie. Only its part within the periodic axes can
 * shrink, which bounds the search. */
static void nearest_image(const struct geometry *geometry, const double to[3],
                          const double from[3], double nearest[4])
{
    const double origin[3] = {0};
    double d[3], fraction[3], within[3] = {0};

    fold(geometry, to, from, d, fraction);
    for (int k = 0; k < 9; k++)
        within[k % 3] += fraction[k / 3] * geometry->vector[k / 3][k % 3];
    memcpy(nearest, within, sizeof within);
    nearest[3] = inner(within, within) * (1 - 1e-12);
    visit_images(geometry, within, origin, sqrt(nearest[3]), keep_nearest,
                 nearest);
    for (int a = 0; a < 3; a++)
        nearest[a] = d[a] + (nearest[a] - within[a]);
}

double nearest_distance(const struct system *system, int64_t i)
{
    const struct geometry geometry = geometry_of(system);
    const double *first = geometry.vector[0];
    double nearest[4] = {[3] =
                             system->periodic ? inner(first, first) : HUGE_VAL};

    for (int64_t j = 0; j < system->count; j++)
        visit_images(&geometry, system->position[i], system->position[j],
                     sqrt(nearest[3]), keep_nearest, nearest);
    return sqrt(nearest[3]);
}

void add_pair(const struct system *system, int64_t i, int64_t j, double weight,
              double alpha, struct results *to)
{
    const struct geometry geometry = geometry_of(system);
    const struct multipole pair[2] = {multipole_of(system, i),
                                      multipole_of(system, j)};
    double nearest[4];

    nearest_image(&geometry, system->position[i], system->position[j], nearest);
    for (int end = 0; end < 2; end++) {
        struct felt felt = {0};

        feel_source(&pair[end], &pair[!end], nearest, alpha, &felt);
        add_felt(&pair[end], &felt, weight, end ? j : i, to);
        for (int a = 0; a < 3; a++)
            nearest[a] = -nearest[a];
    }
}

void add_screened_pairs(const struct system *system, double alpha,
                        double cutoff, struct results *to)
{
    const struct geometry geometry = geometry_of(system);

    for (int64_t i = 0; i < system->count; i++) {
        const struct multipole target = multipole_of(system, i);
        struct felt felt = {0}, own = {0};

        feel_neighbours(system, &geometry, i, alpha, cutoff, &felt);
        feel_source(&target, &target, (const double[3]){0}, alpha, &own);
        add_felt(&target, &felt, 1.0, i, to);
        add_felt(&target, &own, -1.0, i, to);
    }
}

static void meet_replicas(const struct geometry *geometry, const double d[3],
                          int replicas, struct meeting *meeting)
{
    int reach[3] = {0}, n[3];
    double image[3];

    for (int k = 0; k < geometry->periodic_axes; k++)
        reach[k] = replicas;
    for (n[0] = -reach[0]; n[0] <= reach[0]; n[0]++)
        for (n[1] = -reach[1]; n[1] <= reach[1]; n[1]++)
            for (n[2] = -reach[2]; n[2] <= reach[2]; n[2]++)
                if (n[0] * n[0] + n[1] * n[1] + n[2] * n[2] <=
                    replicas * replicas) {
                    shift(geometry, d, n, image);
                    meet(image, meeting);
                }
}

struct results replica_results(const struct system *system, int replicas)
{
    const struct geometry geometry = geometry_of(system);
    struct results exact = results_new(system->count);

    for (int64_t i = 0; i < system->count; i++) {
        struct meeting meeting = {.target = multipole_of(system, i)};

        for (int64_t j = 0; j < system->count; j++) {
            double d[3], fraction[3];

            meeting.source = multipole_of(system, j);
            fold(&geometry, system->position[i], system->position[j], d,
                 fraction);
            meet_replicas(&geometry, d, replicas, &meeting);
        }
        add_felt(&meeting.target, &meeting.felt, 1.0, i, &exact);
    }
    return exact;
}
