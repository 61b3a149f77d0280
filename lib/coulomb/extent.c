#include "coulomb/extent.h"

#include "core/growing.h"
#include "coulomb/green.h"
#include "math/select.h"

#include <string.h>

/* A particle's time on a mesh that it fills, in bare pairs of a stray. */
#define MESH_PRICE 25.0

/* A mesh with more room for each particle than this gains little from a longer
 * cutoff. */
#define ELASTIC_ROOM 64.0

/* Strays that come unforeseen: a share of the time that is hardly felt, and one
 * that is bearable for a single sum. */
#define TOLERATED_SHARE 0.3
#define BEARABLE_SHARE 200.0
#define MOST_UNFORESEEN 32.0

/* In spacings. */
#define LEAST_THICKNESS 3.0

struct survey {
    const struct lattice *lattice;
    int64_t sources, count;
    double *along; /* [particle][3] */
    double *key;
    int32_t *order;
};

double spacing_within(const struct lattice *lattice, const double width[3],
                      double count)
{
    double spacing = lattice->open == 3 ? 0.0 : shortest_period(lattice);

    for (int i = 0; i < 3 && lattice->open == 3; i++)
        spacing = hypot(spacing, width[i]);
    /* From above, each step keeps the bound. */
    for (int pass = 0; pass < 64; pass++) {
        double side = cbrt(periodic_measure(lattice) / count);

        for (int64_t i = 0; i < lattice->open; i++)
            side *= cbrt(width[i] + spacing);
        spacing = fmin(spacing, side);
    }
    return spacing;
}

/* The time of one stray, over that of the mesh. */
static double stray_share(const struct lattice *lattice, int replicas)
{
    return 2 * green_price(lattice, replicas) / MESH_PRICE;
}

/* The time of a mesh of these widths, over that of one that is filled. */
static double mesh_share(const struct survey *survey, double spacing,
                         const double low[3], const double high[3])
{
    double room = periodic_measure(survey->lattice) /
                  pow(spacing, 3.0 - (double)survey->lattice->open) /
                  (double)survey->sources;

    for (int64_t i = 0; i < survey->lattice->open; i++)
        room *= (high[i] - low[i]) / spacing + 1;
    room = fmax(room, 1.0);
    return sqrt(room) * sqrt(1 + room / ELASTIC_ROOM);
}

static void include(const struct survey *survey, int64_t first, int64_t end,
                    double low[3], double high[3])
{
    for (int64_t n = first; n < end; n++)
        for (int64_t i = 0; i < survey->lattice->open; i++) {
            const double x = survey->along[3 * (int64_t)survey->order[n] + i];

            low[i] = x < low[i] ? x : low[i];
            high[i] = x > high[i] ? x : high[i];
        }
}

static void span_box(const struct survey *survey, const double low[3],
                     const double high[3], struct extent *extent)
{
    for (int64_t i = 0; i < survey->lattice->open; i++) {
        extent->middle[i] = low[i] / 2 + high[i] / 2;
        extent->width[i] = high[i] - low[i];
    }
}

/* The box about the quarter of the sources that are nearest to their median,
 * and their spacing. A second cluster far away changes neither. */
static void find_core(const struct survey *survey, struct extent *core)
{
    const int64_t count = survey->sources,
                  nearest = smaller(count / 4 + 2, count);
    double low[3] = {HUGE_VAL, HUGE_VAL, HUGE_VAL},
           high[3] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

    for (int64_t i = 0; i < survey->lattice->open; i++) {
        select_rank(survey->along + i, 3, survey->order, count, count / 2);

        const double median =
            survey->along[3 * (int64_t)survey->order[count / 2] + i];

        for (int64_t n = 0; n < count; n++)
            survey->key[n] =
                fmax(survey->key[n], fabs(survey->along[3 * n + i] - median));
    }
    select_rank(survey->key, 1, survey->order, count, nearest - 1);
    include(survey, 0, nearest, low, high);
    span_box(survey, low, high, core);

    const double spacing =
        spacing_within(survey->lattice, core->width, (double)nearest);

    if (spacing > 0.0)
        core->spacing = spacing;
}

/* Tries ever fewer strays, which are the farthest from the core. */
static void choose_strays(const struct survey *survey, double share,
                          struct extent *extent)
{
    double low[3], high[3], least = HUGE_VAL;

    memcpy(low, extent->middle, sizeof low);
    memcpy(high, extent->middle, sizeof high);
    for (int64_t n = 0; n < survey->count; n++) {
        survey->key[n] = 0.0;
        for (int64_t i = 0; i < survey->lattice->open; i++)
            survey->key[n] =
                fmin(survey->key[n],
                     -fabs(survey->along[3 * n + i] - extent->middle[i]) /
                         (extent->width[i] + extent->spacing));
    }
    for (int64_t end = survey->count, strays = end - 1; end > 0;
         end = strays, strays = strays * 2 / 3) {
        select_rank(survey->key, 1, survey->order, end, strays);
        include(survey, strays, end, low, high);

        const double cost = mesh_share(survey, extent->spacing, low, high) +
                            share * (double)strays;

        if (cost > least)
            continue;
        least = cost;
        extent->strays = (double)strays;
        span_box(survey, low, high, extent);
    }
}

static void survey_extent(const struct survey *survey, int replicas,
                          const double *position, struct extent *extent)
{
    for (int64_t n = 0; n < survey->count; n++) {
        survey->order[n] = (int32_t)n;
        for (int64_t i = 0; i < survey->lattice->open; i++) {
            const double x = dot3(survey->lattice->axis[i], position + 3 * n);

            /* The sort will name it. */
            survey->along[3 * n + i] = isfinite(x) ? x : 0.0;
        }
    }
    find_core(survey, extent);
    choose_strays(survey, stray_share(survey->lattice, replicas), extent);
}

svante_status find_extent(const struct lattice *lattice, int replicas,
                          int64_t sources, int64_t count,
                          const double *position, struct extent *extent,
                          struct message *message)
{
    struct survey survey = {lattice, sources, smaller(count, MAX_PARTICLES),
                            NULL,    NULL,    NULL};

    *extent = (struct extent){.spacing = least_of(lattice->length)};
    if (!lattice->open || sources == 0)
        return SVANTE_OK;
    ALLOCATE(message, survey.along, 5 * survey.count);
    survey.key = survey.along + 3 * survey.count;
    survey.order = (int32_t *)(survey.key + survey.count);
    survey_extent(&survey, replicas, position, extent);
    free(survey.along);
    return SVANTE_OK;
}

struct lattice filled_lattice(const struct lattice *lattice,
                              const struct extent *extent)
{
    struct lattice filled = *lattice;

    for (int i = 0; i < lattice->open; i++)
        resize_open_axis(
            &filled, i,
            fmax(extent->width[i], LEAST_THICKNESS * extent->spacing));
    return filled;
}

double strays_tolerated(const struct lattice *lattice, int replicas,
                        const struct extent *extent)
{
    return fmin(floor(1.25 * extent->strays +
                      TOLERATED_SHARE / stray_share(lattice, replicas)),
                MAX_PARTICLES);
}

double stray_capacity(const struct lattice *lattice, int replicas,
                      double tolerated)
{
    return fmin(tolerated +
                    floor(fmin(BEARABLE_SHARE / stray_share(lattice, replicas),
                               MOST_UNFORESEEN)),
                MAX_PARTICLES);
}
