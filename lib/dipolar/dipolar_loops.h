/* The CPU's loops for dipolar.h. Lanes are sources. */
#include "core/parallel.h"
#include "dipolar/dipolar_kernel.h"
#include "pairs/near_sweep.h"

#include "dipolar/pair_math.h"

/* Sources of a direct sum that are taken at once. */
#define TILE 512
#define FAR_OFF 1e15F

/* Some sources, as one target sees them. Lanes beyond the count are far off. */
struct scene {
    const struct near_job *job;
    const struct screen *screen; /* NULL for bare pairs */
    int count;
    const scalar
        *place[3]; /* less the origin, these are minus the separations */
    scalar origin[3];
    const int32_t *slot;
    scalar moment[MOMENT_ROWS][ROOM];
    double *virial;
};

static const scalar *moment_row(const struct sorted *sorted, int32_t slot)
{
    return (const scalar *)sorted->moments + MOMENT_ROWS * (int64_t)slot;
}

static void load_moments(struct scene *scene)
{
    for (int k = 0; k < scene->count; k++)
        UNROLL
    for (int n = 0; n < MOMENT_ROWS; n++)
        scene->moment[n][k] =
            moment_row(&scene->job->sources, scene->slot[k])[n];
    for (int n = 0; n < MOMENT_ROWS; n++)
        memset(scene->moment[n] + scene->count, 0, LANES * sizeof(scalar));
}

static void judge_touches(const struct scene *scene, int32_t target)
{
    for (int k = 0; k < scene->count; k++) {
        scalar u_sq = 0;

        for (int a = 0; a < 3; a++)
            u_sq += (scene->origin[a] - scene->place[a][k]) *
                    (scene->origin[a] - scene->place[a][k]);
        if (u_sq == 0)
            raise_to(&scene->job->alarms->clash,
                     judge_touch(scene->job, target, scene->slot[k]));
    }
}

HOT void separate(const struct scene *scene, int k, real d[3])
{
    UNROLL
    for (int a = 0; a < 3; a++)
        d[a] = scene->origin[a] - load_lanes(scene->place[a] + k);
}

/* Short loops run faster than one whose steps all wait for each other. Returns
 * how many sources the target touches. */
HOT int find_radials(const struct scene *scene, bool screened,
                     struct radial *radials)
{
    const real zero = splat(0);
    real touches = zero, d[3];

    for (int k = 0; k < scene->count; k += LANES) {
        separate(scene, k, d);

        const real u_sq = real_dot(d, d);

        touches += if_less(zero, u_sq, zero, splat(1));
        radials[k / LANES] = screened ? screened_at(scene->screen, u_sq)
                                      : bare_radial(spared_inverse(u_sq));
    }
    return (int)sum_of(touches);
}

HOT void take_scene(const struct scene *scene, const struct radial *radials,
                    int32_t target, bool potentials)
{
    const struct near_job *job = scene->job;
    const struct multipole own =
        spread_over_lanes(moment_row(&job->targets, target));
    struct intake intake = {0};
    real d[3];

    for (int k = 0; k < scene->count; k += LANES) {
        const struct multipole source = {
            {load_lanes(scene->moment[0] + k), load_lanes(scene->moment[1] + k),
             load_lanes(scene->moment[2] + k)},
            load_lanes(scene->moment[CHARGE_ROW] + k)};

        separate(scene, k, d);
        take_in(&intake, (struct wanted_terms){true, potentials},
                &radials[k / LANES], d, &own, &source);
    }
    UNROLL
    for (int row = 0; row < DIPOLE_ROWS; row++)
        ((double *)job->sums)[row * (int64_t)job->targets.count + target] +=
            sum_of(intake_sum(&intake, &own, row));
    for (int k = 0; k < SYMMETRIC && potentials; k++)
        scene->virial[k] += sum_of(intake_sum(&intake, &own, DIPOLE_ROWS + k));
}

/* A target may well touch itself. */
static void meet_scene(const struct scene *scene, int32_t target,
                       bool has_itself)
{
    struct radial radials[ROOM / LANES];

    if ((scene->screen ? find_radials(scene, true, radials)
                       : find_radials(scene, false, radials)) > has_itself)
        judge_touches(scene, target);
    if (scene->job->potentials)
        take_scene(scene, radials, target, true);
    else
        take_scene(scene, radials, target, false);
}

static void meet_cluster(struct sweep *sweep)
{
    const struct points *batch = &sweep->batch;
    struct scene scene;

    scene.job = sweep->job;
    scene.screen = sweep->formula;
    scene.count = batch->count;
    scene.place[0] = batch->x;
    scene.place[1] = batch->y;
    scene.place[2] = batch->z;
    scene.slot = batch->slot;
    scene.virial = sweep->totals;
    load_moments(&scene);
    for (int n = 0; n < sweep->cluster.count; n++) {
        const struct point own = sweep->cluster.target[n];
        const int32_t slot = sweep->cluster.first + n;

        scene.origin[0] = own.x;
        scene.origin[1] = own.y;
        scene.origin[2] = own.z;
        meet_scene(&scene, slot,
                   slot >= batch->own_first && slot < batch->own_end);
    }
}

static void sum_near(const void *user, int32_t first, int32_t end)
{
    const struct screened_task *task = user;
    const struct screen screen = screen_of(task->law);

    sweep_targets(task->job, &screen, first, end, SYMMETRIC);
}

struct source_tile {
    word_type word[3][TILE];
    int32_t slot[TILE];
    scalar place[3][TILE + LANES];
};

static void load_tile(const struct sorted *sources, int32_t first, int count,
                      struct source_tile *tile)
{
    for (int k = 0; k < count; k++) {
        tile->slot[k] = first + k;
        for (int i = 0; i < 3; i++)
            tile->word[i][k] =
                ((const atom_type *)sources->atoms)[first + k].word[i];
    }
    for (int a = 0; a < 3; a++)
        for (int k = count; k < count + LANES; k++)
            tile->place[a][k] = FAR_OFF;
}

HOT void place_source(struct source_tile *tile, int k,
                      const struct word_edges *edges, word_type a, word_type b,
                      word_type c, bool ties)
{
    const struct point point =
        point_at(edges, steps_apart(tile->word[0][k], a, ties),
                 steps_apart(tile->word[1][k], b, ties),
                 steps_apart(tile->word[2][k], c, ties), 0);

    tile->place[0][k] = point.x;
    tile->place[1][k] = point.y;
    tile->place[2][k] = point.z;
}

HOT void view_tile(struct source_tile *tile, int count, struct word_edges edges,
                   atom_type from, bool ties)
{
#pragma omp simd
    for (int k = 0; k < count; k++)
        place_source(tile, k, &edges, from.word[0], from.word[1], from.word[2],
                     ties);
}

static void meet_tile(const struct direct_job *job, struct scene *scene,
                      struct source_tile *tile, int32_t target)
{
    const struct word_edges edges = word_edges_of(job->near.edge);
    const atom_type own = ((const atom_type *)job->near.targets.atoms)[target];
    const bool has_itself = job->near.own && target >= tile->slot[0] &&
                            target <= tile->slot[scene->count - 1];
    double shift[3];

    if (job->periodic)
        view_tile(tile, scene->count, edges, own, true);
    else
        view_tile(tile, scene->count, edges, own, false);
    for (int64_t number = 0; number < replica_box(job); number++)
        if (replica_shift(job, number, shift)) {
            for (int a = 0; a < 3; a++)
                scene->origin[a] = (scalar)shift[a];
            meet_scene(scene, target, has_itself);
        }
}

static void sum_direct(const void *user, int32_t first, int32_t end)
{
    const struct direct_job *job = user;
    const struct near_job *near = &job->near;
    const unsigned mode = flush_subnormals();
    struct source_tile tile;
    struct scene scene = {
        .job = near,
        .place = {tile.place[0], tile.place[1], tile.place[2]},
        .slot = tile.slot,
        .virial = near->virials + SYMMETRIC * (int64_t)(first / CLUSTER)};

    memset(scene.virial, 0,
           (size_t)divide_up(end - first, CLUSTER) * SYMMETRIC *
               sizeof *scene.virial);
    for (int64_t start = 0; start < near->sources.count; start += TILE) {
        scene.count = (int)smaller(near->sources.count - start, TILE);
        load_tile(&near->sources, (int32_t)start, scene.count, &tile);
        load_moments(&scene);
        for (int32_t target = first; target < end; target++)
            meet_tile(job, &scene, &tile, target);
    }
    restore_subnormals(mode);
}

const struct dipolar_kernels OWN_KERNELS(dipolar_kernels) = {sum_near,
                                                             sum_direct};
