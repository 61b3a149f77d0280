/* The layout of a mesh and its tiles. */
#include "mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

/* In mesh spacings. */
#define WIDEST_COLUMN 6

/* Tiles grow while there are this many. */
#define GPU_TILES 390
#define CPU_TILES 48

/* So that several blocks share a multiprocessor, and a copy a core's cache. */
#define GOOD_COPY_BYTES (44 << 10)

/* The CPU adds whole vectors to a copy, and FFTW wants aligned rows. */
#define ROW_ALIGNMENT 16

int32_t mesh_fewest_columns(int32_t points)
{
    return (int32_t)divide_up(points, WIDEST_COLUMN);
}

int32_t mesh_good_side(double least)
{
    for (int32_t side = (int32_t)fmin(fmax(ceil(least), 1), MAX_MESH_SIDE);;
         side++) {
        int32_t rest = side % 7 ? side : side / 7;

        for (int32_t factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1 && (side % 2 == 0 || side < 4))
            return side;
    }
}

static struct mesh_shape shape_of(const int32_t points[3], bool wide, bool pads)
{
    const int64_t step = pads ? ROW_ALIGNMENT : 1,
                  wave_step = divide_up(step, 2);
    struct mesh_shape shape = {{points[0], points[1], points[2]}, .wide = wide};

    shape.row = points[2];
    shape.plane = step * divide_up(shape.row * points[1], step);
    shape.wave_row = wave_step * divide_up(points[2] / 2 + 1, wave_step);
    shape.wave_plane = shape.wave_row * points[1];
    return shape;
}

static struct span points_of_tile(const struct mesh *mesh, int i, int32_t tile)
{
    const struct mesh_tiles *tiles = &mesh->job.tiles;

    return points_met(bins_of_tile(tile, tiles->count[i], tiles->used[i]),
                      tiles->all_bins[i], mesh->job.shape.points[i],
                      mesh->job.order);
}

/* Fills in the rest for tiles of so many bins. */
static void measure_tiles(struct mesh *mesh)
{
    struct mesh_tiles *tiles = &mesh->job.tiles;
    int64_t longest[3] = {0};

    tiles->largest_share = 1.0;
    for (int i = 0; i < 3; i++) {
        tiles->largest_share *= (double)tiles->bins[i] / tiles->used[i];
        tiles->count[i] =
            (int32_t)divide_up(tiles->used[i], larger(tiles->bins[i], 1));
        for (int32_t tile = 0; tile < tiles->count[i]; tile++)
            longest[i] =
                larger(longest[i], points_of_tile(mesh, i, tile).length);
    }
    /* An odd row spreads a GPU's threads over its memory banks. */
    tiles->row = (int32_t)longest[2] | 1;
    tiles->plane = (int32_t)longest[1] * tiles->row;
    tiles->values =
        ROW_ALIGNMENT *
        (int32_t)(divide_up(longest[0] * tiles->plane, ROW_ALIGNMENT) +
                  mesh->ops->pads_rows);
}

/* The axis along which a tile is thinnest and can still grow, or -1. */
static int thinnest_axis(const struct mesh *mesh, const bool stuck[3])
{
    double least = HUGE_VAL;
    int axis = -1;

    for (int i = 2; i >= 0; i--) {
        const double points = (double)mesh->job.tiles.bins[i] *
                              mesh->job.shape.points[i] /
                              mesh->job.tiles.all_bins[i];

        if (!stuck[i] && points < least) {
            least = points;
            axis = i;
        }
    }
    return axis;
}

/* Larger tiles have less margin to clear and add up. */
static void grow_tiles(struct backend *backend, struct mesh *mesh)
{
    struct mesh_tiles *tiles = &mesh->job.tiles;
    const bool wide = mesh->job.shape.wide;
    size_t room = (size_t)GOOD_COPY_BYTES * (wide ? 2 : 1) *
                  (mesh->job.order > 8 ? 2 : 1);
    const int64_t fewest = backend->module ? GPU_TILES : CPU_TILES;
    bool stuck[3] = {false};

    if (backend->module && room > backend->shared_bytes - TILE_HEADER_BYTES)
        room = backend->shared_bytes - TILE_HEADER_BYTES;
    tiles->bins[0] = tiles->bins[1] = tiles->bins[2] = 1;
    measure_tiles(mesh);
    for (int i = 2; i >= 0; i = thinnest_axis(mesh, stuck)) {
        const struct mesh_tiles before = *tiles;
        const bool tiny = tiles->bins[i] * mesh->job.shape.points[i] <
                          WIDEST_COLUMN * tiles->all_bins[i];

        /* The next size that needs fewer tiles. */
        tiles->bins[i] = (int32_t)divide_up(
            tiles->used[i], before.count[i] > 1 ? before.count[i] - 1 : 1);
        measure_tiles(mesh);
        stuck[i] = before.count[i] == 1 ||
                   (size_t)tiles->values * value_bytes(wide) > room ||
                   tiles->bins[0] * tiles->bins[1] > MAX_TILE_COLUMNS ||
                   (tile_total(tiles) < fewest && !tiny);
        if (stuck[i])
            *tiles = before;
    }
}

/* Lists the copies that cover each point, or with no list just counts them. */
static int32_t cover_axis(const struct mesh *mesh, int i, int32_t *filled,
                          int64_t *cover)
{
    const struct mesh_tiles *tiles = &mesh->job.tiles;
    const int32_t points = mesh->job.shape.points[i];
    const int64_t within[3] = {tiles->plane, tiles->row, 1};
    const int64_t between[3] = {(int64_t)tiles->count[1] * tiles->count[2],
                                tiles->count[2], 1};
    int64_t depth = 0;

    memset(filled, 0, (size_t)points * sizeof *filled);
    for (int32_t tile = 0; tile < tiles->count[i]; tile++) {
        const struct span met = points_of_tile(mesh, i, tile);

        for (int32_t n = 0; n < met.length; n++) {
            const int32_t point = (met.first + n) % points;

            if (cover)
                cover[point * tiles->depth[i] + filled[point]] =
                    tile * between[i] * tiles->values + n * within[i];
            depth = larger(depth, ++filled[point]);
        }
    }
    return (int32_t)(depth + depth % 2);
}

static svante_status make_cover(struct backend *backend, struct mesh *mesh)
{
    struct mesh_tiles *tiles = &mesh->job.tiles;
    int32_t filled[MAX_MESH_SIDE];
    size_t first[4] = {0};

    for (int i = 0; i < 3; i++) {
        tiles->depth[i] = cover_axis(mesh, i, filled, NULL);
        first[i + 1] = first[i] + (size_t)tiles->depth[i] *
                                      (size_t)mesh->job.shape.points[i];
    }

    const size_t bytes = first[3] * sizeof(int64_t);
    int64_t *cover = malloc(bytes + 1);

    if (!cover)
        return FAIL_HOST_MEMORY(backend->message, bytes);
    memset(cover, -1, bytes);
    for (int i = 0; i < 3; i++)
        cover_axis(mesh, i, filled, cover + first[i]);

    const svante_status status =
        buffer_upload(backend, &mesh->cover, cover, bytes);

    free(cover);
    TRY(status);
    for (int i = 0; i < 3; i++)
        tiles->cover[i] = (const int64_t *)mesh->cover.data + first[i];
    return SVANTE_OK;
}

static svante_status make_mesh(struct backend *backend, struct mesh *mesh,
                               const struct mesh_shape *shape)
{
    const size_t planes = (size_t)shape->points[0] * value_bytes(shape->wide);

    mesh_release(backend, mesh);
    mesh->job.shape = *shape;
    TRY(buffer_reserve(backend, &mesh->values, planes * (size_t)shape->plane));
    mesh->job.values = mesh->values.data;
    if (mesh->is_bare)
        return SVANTE_OK;
    TRY(buffer_reserve_zeroed(backend, &mesh->waves,
                              planes * 2 * (size_t)shape->wave_plane));
    mesh->job.waves = mesh->waves.data;
    return mesh->ops->plan_transforms(backend, &mesh->job, &mesh->transforms);
}

svante_status mesh_prepare(struct backend *backend, struct mesh *mesh,
                           const int32_t points[3], int32_t order,
                           const struct sorted *sorted)
{
    const struct mesh_shape shape =
        shape_of(points, sorted->wide, mesh->ops->pads_rows);
    struct mesh_job *job = &mesh->job;

    if (!(mesh->is_bare ? job->values : mesh->transforms) ||
        memcmp(&shape, &job->shape, sizeof shape) != 0)
        TRY(make_mesh(backend, mesh, &shape));
    if (job->copies && order == job->order &&
        same_bytes(job->tiles.all_bins, sorted->bins, sizeof sorted->bins) &&
        same_bytes(job->tiles.used, sorted->used, sizeof sorted->used))
        return SVANTE_OK;
    job->copies = NULL;
    job->order = order;
    memcpy(job->tiles.all_bins, sorted->bins, sizeof sorted->bins);
    memcpy(job->tiles.used, sorted->used, sizeof sorted->used);
    grow_tiles(backend, mesh);

    const struct span last = points_of_tile(mesh, 0, job->tiles.count[0] - 1);

    job->planes = (int32_t)smaller(last.first + last.length, points[0]);
    TRY(make_cover(backend, mesh));
    buffer_release(backend, &mesh->copies);
    TRY(buffer_reserve(backend, &mesh->copies,
                       (size_t)tile_total(&job->tiles) *
                           (size_t)job->tiles.values *
                           value_bytes(shape.wide)));
    job->copies = mesh->copies.data;
    return SVANTE_OK;
}

void mesh_expect_dipoles(struct mesh_job *job, const struct lattice *lattice,
                         double largest_dipole, bool charges, double steepness)
{
    double stretch_sq = 0.0;

    for (int i = 0; i < 3; i++)
        for (int a = 0; a < 3; a++)
            job->per_length[i][a] =
                job->shape.points[i] * lattice->inverse[i][a];
    /* Gershgorin's bound on the matrix's norm. */
    for (int i = 0; i < 3; i++) {
        double row = 0.0;

        for (int j = 0; j < 3; j++)
            row += fabs(dot3(job->per_length[i], job->per_length[j]));
        stretch_sq = fmax(stretch_sq, row);
    }
    job->strongest =
        hypot(charges, steepness * sqrt(stretch_sq) * largest_dipole);
}

void mesh_release(struct backend *backend, struct mesh *mesh)
{
    struct buffer *const buffers[] = {&mesh->cover, &mesh->copies,
                                      &mesh->values, &mesh->waves};

    if (mesh->transforms)
        mesh->ops->free_transforms(backend, mesh->transforms);
    for (int i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(backend, buffers[i]);
    *mesh = (struct mesh){.ops = mesh->ops, .is_bare = mesh->is_bare};
}
