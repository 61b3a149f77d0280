/* The search for neighbours in a sorted cell, with no list to store or rebuild.
 * A cluster is a few consecutive targets of one column. Its candidates lie in
 * runs: a range of layers, in one image of one column. Lengths are in units of
 * the cutoff, and floats are only ever relative to the cluster. */
#ifndef SVANTE_PAIRS_SEARCH_MATH_H
#define SVANTE_PAIRS_SEARCH_MATH_H

#include "pairs/bins.h"

/* Each way along each vector; a run's three images are packed into one word. */
#define MAX_IMAGES 255

/* Rounding must not lose a neighbour: the search reaches this much further. */
#define SEARCH_REACH 1.0005F

struct search {
    float edge[3][3];     /* of a bin, as in struct lattice */
    float inverse[3][3];  /* likewise */
    float column_half[3]; /* of the box around its cross section */
    float reach[3];       /* the cutoff, in bins */
    uint32_t span;        /* of a cluster along c, at most */
    int32_t images;       /* a candidate may lie beyond its nearest image */
};

struct surroundings {
    int32_t bin[3];  /* of the cluster's centre */
    float within[3]; /* from 0 to 1 */
    float half[3];   /* of its bounding box in the frame */
    /* Columns from its own along a and b, and images along c. */
    int32_t first[3], count[3];
};

struct run {
    int32_t first, end;
    int32_t image[3];
};

/* Without images, a search goes no further than the next cell. */
SHARED int32_t floor_quotient(int32_t dividend, int32_t divisor, bool images)
{
    if (!images || (dividend >= -divisor && dividend < 2 * divisor))
        return (dividend >= divisor) - (dividend < 0);
    return dividend / divisor - (dividend % divisor < 0);
}

SHARED float rough_root(float x)
{
#ifdef __CUDA_ARCH__
    return x * rsqrtf(x + FLT_MIN);
#else
    return sqrtf(x);
#endif
}

SHARED float reach_in_bins(const struct search *search, const float half[3],
                           int i)
{
    float reach = search->reach[i];

    for (int k = 0; k <= i; k++)
        reach += fabsf(search->inverse[i][k]) * half[k];
    return reach;
}

/* With forwards, each pair is to be met once: from the side of lower a. */
SHARED struct surroundings surround(const struct search *search,
                                    const int32_t bins[3],
                                    const uint32_t centre[3],
                                    const float half[3], bool forwards,
                                    bool images)
{
    struct surroundings around;

    UNROLL
    for (int i = 0; i < 3; i++) {
        const float reach = reach_in_bins(search, half, i);

        around.bin[i] = part_of(centre[i], bins[i]);
        around.within[i] = (float)(centre[i] * (uint32_t)bins[i]) * 0x1p-32F;
        around.half[i] = half[i];

        int32_t low = (int32_t)floorf(around.within[i] - reach),
                high = (int32_t)floorf(around.within[i] + reach);

        if (i == 0 && forwards)
            low = 0;
        if (i == 2) {
            low = floor_quotient(around.bin[i] + low, bins[i], images);
            high = floor_quotient(around.bin[i] + high, bins[i], images);
        }
        around.first[i] = low;
        around.count[i] = high - low + 1;
    }
    return around;
}

/* The candidates so many columns away along a and b, in an image along c. */
SHARED struct run run_at(const struct search *search,
                         const struct sorted *sources,
                         const struct surroundings *around,
                         const int32_t away[3], bool images)
{
    const float middle[2] = {(float)away[0] + 0.5F - around->within[0],
                             (float)away[1] + 0.5F - around->within[1]};
    float offset[3], slack[3];
    struct run run = {0, 0, {0, 0, away[2]}};

    UNROLL
    for (int k = 0; k < 3; k++) {
        offset[k] = search->edge[k][0] * middle[0] +
                    (k ? search->edge[k][1] * middle[1] : 0);
        slack[k] = search->column_half[k] + around->half[k];
    }

    const float gap_x = fabsf(offset[0]) - slack[0],
                gap_y = fabsf(offset[1]) - slack[1];
    const float height_sq = SEARCH_REACH - (gap_x > 0 ? gap_x * gap_x : 0) -
                            (gap_y > 0 ? gap_y * gap_y : 0);

    if (height_sq <= 0)
        return run;

    const float per_layer = search->inverse[2][2];
    const float level = around->within[2] - offset[2] * per_layer;
    const float reach = (slack[2] + rough_root(height_sq)) * per_layer + 1e-4F;
    const int32_t layers = sources->bins[2];
    const int32_t base = around->bin[2] - away[2] * layers;
    const int32_t low = base + (int32_t)floorf(level - reach),
                  high = base + (int32_t)floorf(level + reach);
    int32_t column[2];

    if (high < 0 || low >= layers)
        return run;
    UNROLL
    for (int i = 0; i < 2; i++) {
        column[i] = around->bin[i] + away[i];
        run.image[i] = floor_quotient(column[i], sources->bins[i], images);
        column[i] -= run.image[i] * sources->bins[i];
    }

    const uint32_t bottom =
        (uint32_t)column_start(sources, column[0], column[1]);

    run.first = sources->start[bottom + (uint32_t)(low > 0 ? low : 0)];
    run.end =
        sources->start[bottom + (uint32_t)(high < layers ? high + 1 : layers)];
    return run;
}

/* Whether a later atom may join the cluster that starts with the first. */
SHARED bool joins_cluster(const struct search *search, const int32_t bins[3],
                          const uint32_t first[3], const uint32_t later[3])
{
    const bool same_a =
                   part_of(later[0], bins[0]) == part_of(first[0], bins[0]),
               same_b =
                   part_of(later[1], bins[1]) == part_of(first[1], bins[1]);

    return same_a & same_b & (later[2] - first[2] <= search->span);
}

#endif
