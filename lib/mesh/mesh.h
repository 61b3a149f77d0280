/* Charges and dipoles onto a mesh, its transforms, and values back from it.
 *
 * A tile is a block of the sort's bins, with a private copy of all the mesh
 * points that its atoms meet. Each point then adds up the copies that cover it,
 * in a fixed order, so that nothing is shared, races or overflows. */
#ifndef SVANTE_MESH_MESH_H
#define SVANTE_MESH_MESH_H

#include "mesh/window.h"
#include "pairs/bins.h"

#define MAX_MESH_SIDE 16384
#define MAX_MESH_POINTS 2e9

/* A GPU's block looks up one run of atoms a lane. */
#define MAX_TILE_COLUMNS 32
#define TILE_HEADER_BYTES 1024

/* Values are floats unless wide. Strides count values, or complex ones. */
struct mesh_shape {
    int32_t points[3];
    int32_t wide;
    int64_t row, plane;
    int64_t wave_row, wave_plane; /* a row has points[2] / 2 + 1 waves */
};

struct mesh_tiles {
    int32_t all_bins[3];        /* of the sort, */
    int32_t used[3];            /* and those that tiles cover */
    int32_t bins[3];            /* in a tile, at most */
    int32_t count[3];           /* of tiles */
    int32_t row, plane, values; /* of a copy */
    double largest_share;       /* of those bins, that a tile has */
    int32_t depth[3]; /* the most copies that cover a point, made even */
    /* For each axis, [point][depth]: what that adds to the place of a value
     * among all the copies. Unused entries are -1. */
    const int64_t *cover[3];
};

struct mesh_job {
    struct mesh_shape shape;
    struct mesh_tiles tiles;
    int32_t order;
    int32_t planes; /* along a, that the tiles reach; the rest are empty */
    /* With dipoles: the mesh spacings along each axis for a step in the frame,
     * the most that an atom can add to a point, over what a unit charge can,
     * and where a gather puts the gradient's derivative along each dipole. */
    double per_length[3][3], strongest;
    void *pull;
    void *copies;
    void *values;
    void *waves;
};

/* What a target takes from the mesh: the gradient for each mesh spacing, and
 * then the value. */
enum {
    MESH_VALUE = 3,
    MESH_ROWS,
    MESH_ALL_ROWS = MESH_ROWS
};

struct transforms;

struct mesh_ops {
    bool pads_rows;
    svante_status (*spread)(struct backend *backend, const struct mesh_job *job,
                            const struct window_table *window,
                            const struct sorted *sources);
    /* Sets [target][MESH_ROWS], or else puts just the value in one row. */
    svante_status (*gather)(struct backend *backend, const struct mesh_job *job,
                            const struct window_table *window,
                            const struct sorted *targets, int row, void *to);
    svante_status (*plan_transforms)(struct backend *backend,
                                     const struct mesh_job *job,
                                     struct transforms **transforms);
    void (*free_transforms)(struct backend *backend,
                            struct transforms *transforms);
    /* Neither is normalised. The second destroys its waves. */
    svante_status (*forward)(struct backend *backend,
                             struct transforms *transforms,
                             const struct mesh_job *job);
    svante_status (*backward)(struct backend *backend,
                              struct transforms *transforms,
                              const struct mesh_job *job, void *waves);
};

struct span {
    int32_t first, length;
};

struct tile {
    struct span bins[3], points[3];
};

SHARED size_t value_bytes(bool wide)
{
    return wide ? sizeof(double) : sizeof(float);
}

SHARED double value_at(const void *values, bool wide, int64_t place)
{
    return wide ? ((const double *)values)[place]
                : ((const float *)values)[place];
}

SHARED void set_value(void *values, bool wide, int64_t place, double value)
{
    if (wide)
        ((double *)values)[place] = value;
    else
        ((float *)values)[place] = (float)value;
}

struct rows32 {
    float row[MESH_ROWS];
} __attribute__((aligned(16)));

struct rows64 {
    double row[MESH_ROWS];
} __attribute__((aligned(16)));

SHARED void load_rows(const void *from, bool wide, int64_t slot,
                      double row[MESH_ROWS])
{
    if (wide) {
        const struct rows64 rows = ((const struct rows64 *)from)[slot];

        UNROLL
        for (int k = 0; k < MESH_ROWS; k++)
            row[k] = rows.row[k];
    } else {
        const struct rows32 rows = ((const struct rows32 *)from)[slot];

        UNROLL
        for (int k = 0; k < MESH_ROWS; k++)
            row[k] = rows.row[k];
    }
}

SHARED void store_rows(void *to, bool wide, int64_t slot,
                       const double row[MESH_ROWS])
{
    const struct rows64 whole = {{row[0], row[1], row[2], row[3]}};
    const struct rows32 cut = {
        {(float)row[0], (float)row[1], (float)row[2], (float)row[3]}};

    if (wide)
        ((struct rows64 *)to)[slot] = whole;
    else
        ((struct rows32 *)to)[slot] = cut;
}

/* Sets an atom's dipole, in mesh spacings, and its true charge. */
SHARED void mesh_moments(const struct mesh_job *job,
                         const struct sorted *sorted, bool wide, int64_t slot,
                         double moment[MOMENT_ROWS])
{
    double row[MOMENT_ROWS];

    load_rows(sorted->moments, wide, slot, row);
    UNROLL
    for (int i = 0; i < 3; i++)
        moment[i] = dot3(job->per_length[i], row);
    moment[CHARGE_ROW] = row[CHARGE_ROW];
}

SHARED int32_t tile_total(const struct mesh_tiles *tiles)
{
    return tiles->count[0] * tiles->count[1] * tiles->count[2];
}

/* The points that atoms of these bins meet; they may run past the mesh. */
SHARED struct span points_met(struct span bins, int32_t all_bins,
                              int32_t points, int32_t order)
{
    const int32_t first = bins.first * points / all_bins;
    const int32_t last = ((bins.first + bins.length) * points - 1) / all_bins;
    const struct span met = {first, last - first + order};

    return met;
}

SHARED struct span bins_of_tile(int32_t tile, int32_t tiles, int32_t used)
{
    const int32_t first = tile * used / tiles;
    const struct span bins = {first, (tile + 1) * used / tiles - first};

    return bins;
}

SHARED struct tile tile_at(const struct mesh_job *job, int32_t number)
{
    struct tile tile;

    UNROLL
    for (int i = 2; i >= 0; i--) {
        tile.bins[i] = bins_of_tile(number % job->tiles.count[i],
                                    job->tiles.count[i], job->tiles.used[i]);
        tile.points[i] = points_met(tile.bins[i], job->tiles.all_bins[i],
                                    job->shape.points[i], job->order);
        number /= job->tiles.count[i];
    }
    return tile;
}

/* The atoms of a tile's nth column. */
SHARED struct span tile_column(const struct tile *tile,
                               const struct sorted *sorted, int32_t n)
{
    const int32_t *start =
        sorted->start + tile->bins[2].first +
        column_start(sorted, tile->bins[0].first + n / tile->bins[1].length,
                     tile->bins[1].first + n % tile->bins[1].length);
    const struct span atoms = {start[0],
                               start[tile->bins[2].length] - start[0]};

    return atoms;
}

/* From the centre of the mesh cell that the top of the word is in, as the sort
 * goes by that. The rest of the word may carry it a hair beyond 1/2. */
SHARED double cell_offset(uint64_t word, int32_t points)
{
    const uint32_t within = top_of(word) * (uint32_t)points;

    return ((double)within - 0x1p31 +
            (double)(uint32_t)word * points * 0x1p-32) *
           0x1p-32;
}

SHARED float rough_cell_offset(uint32_t top, int32_t points)
{
    return (float)(int32_t)(top * (uint32_t)points - 0x80000000U) * 0x1p-32F;
}

#ifndef __CUDACC__
extern const struct mesh_ops cpu_mesh_ops;

/* All zeros is an empty one. */
struct mesh {
    const struct mesh_ops *ops;
    bool is_bare; /* it has values, but no waves or transforms */
    struct mesh_job job;
    struct transforms *transforms;
    struct buffer cover, copies, values, waves;
};

/* Readies a mesh for a sort with these bins. It keeps what still fits. */
svante_status mesh_prepare(struct backend *backend, struct mesh *mesh,
                           const int32_t points[3], int32_t order,
                           const struct sorted *sorted);
void mesh_release(struct backend *backend, struct mesh *mesh);

/* Readies it for atoms with charge^2 + (dipole / largest_dipole)^2 <= 1, and a
 * window of this steepness. */
void mesh_expect_dipoles(struct mesh_job *job, const struct lattice *lattice,
                         double largest_dipole, bool charges, double steepness);

/* The fewest columns along an axis for which a tile fits a GPU's block. */
int32_t mesh_fewest_columns(int32_t points);

/* The least number of points from this on that transforms quickly. */
int32_t mesh_good_side(double least);
#endif

#endif
