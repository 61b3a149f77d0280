/* The CPU's search for neighbours, for any formula. Each target meets all its
 * neighbours, itself included, so no two threads write to one place. */
#ifndef SVANTE_PAIRS_NEAR_SWEEP_H
#define SVANTE_PAIRS_NEAR_SWEEP_H

#include "math/pack_avx2.h"
#include "math/real.h"
#include "pairs/relative_math.h"

#define MOST_GROUP_SUMS (SYMMETRIC + 1)

/* Candidates that are collected before the targets meet them. */
#define BATCH 768
#define STRETCH 128

/* No more than ATOM_OVERREAD. */
#define GROUP 8
#define ROOM (BATCH + 32)

struct points {
    word_type atom[ROOM]
                  [4]; /* as words alone, which a compiler can vectorise */
    int32_t image[3][ROOM];
    scalar x[ROOM], y[ROOM], z[ROOM];
    union {
        scalar charge[ROOM];
        word_type charge_bits[ROOM];
    };
    int32_t slot[ROOM], is_near[ROOM];
    int count;
    int32_t own_first,
        own_end; /* the slots that it has of the cluster's column */
};

struct cluster {
    int32_t first, count;
    uint32_t centre[3];
    float half[3];
    struct point target[WIDE_CLUSTER];
};

struct sweep {
    const struct near_job *job;
    struct word_edges edges;
    struct cluster cluster;
    struct points batch;
    const void *formula; /* the includer's */
    double totals[MOST_GROUP_SUMS];
};

/* The includer's: adds what the batch gives each target of the cluster. */
static void meet_cluster(struct sweep *sweep);

static void load_cluster(struct sweep *sweep, int32_t first, int32_t end)
{
    static const int32_t no_image[3] = {0};
    const struct near_job *job = sweep->job;
    const atom_type *atoms = (const atom_type *)job->targets.atoms + first;
    struct cluster *cluster = &sweep->cluster;
    uint32_t leader[3], low[3], high[3];

    *cluster = (struct cluster){.first = first};
    for (int i = 0; i < 3; i++)
        leader[i] = low[i] = high[i] = top_word(atoms->word[i]);
    for (; first + cluster->count < end; cluster->count++) {
        const word_type *word = atoms[cluster->count].word;
        const uint32_t top[3] = {top_word(word[0]), top_word(word[1]),
                                 top_word(word[2])};

        if (!joins_cluster(&job->search, job->targets.bins, leader, top))
            break;
        for (int i = 0; i < 3; i++) {
            low[i] = top[i] < low[i] ? top[i] : low[i];
            high[i] = top[i] > high[i] ? top[i] : high[i];
        }
    }
    for (int i = 0; i < 3; i++)
        cluster->centre[i] = low[i] + (high[i] - low[i]) / 2;
    for (int n = 0; n < cluster->count; n++) {
        const struct point point = relative_point(
            &sweep->edges, atoms[n], cluster->centre, true, no_image);
        const float size[3] = {fabsf((float)point.x), fabsf((float)point.y),
                               fabsf((float)point.z)};

        cluster->target[n] = point;
        for (int k = 0; k < 3; k++)
            cluster->half[k] =
                size[k] > cluster->half[k] ? size[k] : cluster->half[k];
    }
}

HOT void convert_atom(struct points *batch, int k,
                      const struct word_edges *edges, const uint32_t centre[3],
                      const float half[3], bool images)
{
    const word_type *word = batch->atom[k];
    const struct point point = point_at(
        edges, steps_between(word[0], centre[0], images, batch->image[0][k]),
        steps_between(word[1], centre[1], images, batch->image[1][k]),
        steps_between(word[2], centre[2], images, batch->image[2][k]), 0);

    batch->x[k] = point.x;
    batch->y[k] = point.y;
    batch->z[k] = point.z;
    batch->charge_bits[k] = word[3];
    batch->is_near[k] = within_reach(point, half);
}

HOT void convert_batch(struct sweep *sweep, bool images)
{
    const struct word_edges edges = sweep->edges;
    const struct cluster *cluster = &sweep->cluster;
    const uint32_t centre[3] = {cluster->centre[0], cluster->centre[1],
                                cluster->centre[2]};
    const float half[3] = {cluster->half[0], cluster->half[1],
                           cluster->half[2]};
    struct points *batch = &sweep->batch;
    const int count = batch->count;

#pragma omp simd
    for (int k = 0; k < count; k++)
        convert_atom(batch, k, &edges, centre, half, images);
}

/* Keeps the candidates that are within reach. */
static void pack_batch(struct points *batch)
{
    int kept = 0, k = 0;

#if VECTOR_BYTES >= 32 && REAL_BITS == 32
    for (; k + 8 <= batch->count; k += 8) {
        const struct packing packing = packing_of(batch->is_near + k);

        pack_eight(packing, batch->x + k, batch->x + kept);
        pack_eight(packing, batch->y + k, batch->y + kept);
        pack_eight(packing, batch->z + k, batch->z + kept);
        pack_eight(packing, batch->charge + k, batch->charge + kept);
        pack_eight(packing, batch->slot + k, batch->slot + kept);
        kept += packing.count;
    }
#endif
    for (; k < batch->count; k++) {
        batch->x[kept] = batch->x[k];
        batch->y[kept] = batch->y[k];
        batch->z[kept] = batch->z[k];
        batch->charge[kept] = batch->charge[k];
        batch->slot[kept] = batch->slot[k];
        kept += batch->is_near[k];
    }
    batch->count = kept;
}

static void flush_batch(struct sweep *sweep)
{
    struct points *batch = &sweep->batch;

    if (sweep->job->search.images)
        convert_batch(sweep, true);
    else
        convert_batch(sweep, false);
    pack_batch(batch);
    for (int k = batch->count; k < batch->count + LANES; k++) {
        batch->x[k] = batch->y[k] = batch->charge[k] = 0;
        batch->z[k] = 2 + (scalar)sweep->cluster.half[2];
    }
    meet_cluster(sweep);
    batch->count = 0;
    batch->own_first = batch->own_end = 0;
}

/* Whole groups are quicker to copy, so this may go on beyond the run's end. */
HOT void copy_run(struct sweep *sweep, struct run run, bool images)
{
    const atom_type *atoms = sweep->job->sources.atoms;
    struct points *batch = &sweep->batch;

    for (int32_t slot = run.first, k = batch->count; slot < run.end;
         slot += GROUP, k += GROUP) {
        memcpy(batch->atom[k], atoms + slot, GROUP * sizeof *atoms);
#pragma omp simd
        for (int n = 0; n < GROUP; n++)
            batch->slot[k + n] = slot + n;
        for (int i = 0; i < 3 && images; i++)
#pragma omp simd
            for (int n = 0; n < GROUP; n++)
                batch->image[i][k + n] = run.image[i];
    }
    batch->count += run.end - run.first;
}

static void collect_run(struct sweep *sweep, struct run run, bool own_column)
{
    struct points *batch = &sweep->batch;

    for (const int32_t end = run.end; run.first < end; run.first = run.end) {
        run.end = end - run.first > STRETCH ? run.first + STRETCH : end;
        if (batch->count + (run.end - run.first) > BATCH)
            flush_batch(sweep);
        if (own_column) {
            batch->own_first = batch->own_end ? batch->own_first : run.first;
            batch->own_end = run.end;
        }
        if (sweep->job->search.images)
            copy_run(sweep, run, true);
        else
            copy_run(sweep, run, false);
    }
}

static void sum_cluster(struct sweep *sweep)
{
    const struct near_job *job = sweep->job;
    const struct surroundings around =
        surround(&job->search, job->sources.bins, sweep->cluster.centre,
                 sweep->cluster.half, false, true);

    for (int32_t a = 0; a < around.count[0]; a++)
        for (int32_t b = 0; b < around.count[1]; b++)
            for (int32_t c = 0; c < around.count[2]; c++) {
                const int32_t away[3] = {around.first[0] + a,
                                         around.first[1] + b,
                                         around.first[2] + c};

                collect_run(
                    sweep,
                    run_at(&job->search, &job->sources, &around, away, true),
                    (job->own || job->target_source) && !away[0] && !away[1] &&
                        !away[2]);
            }
    flush_batch(sweep);
}

/* With potentials, the first group gets so many totals, and the others zeros.
 */
static void sweep_targets(const struct near_job *job, const void *formula,
                          int32_t first, int32_t end, int totals)
{
    const unsigned mode = flush_subnormals();
    struct sweep sweep;

    sweep.job = job;
    sweep.formula = formula;
    sweep.edges = word_edges_of(job->edge);
    sweep.batch.count = sweep.batch.own_first = sweep.batch.own_end = 0;
    memset(sweep.totals, 0, sizeof sweep.totals);
    for (int32_t slot = first; slot < end; slot += sweep.cluster.count) {
        load_cluster(&sweep, slot,
                     end - slot > WIDE_CLUSTER ? slot + WIDE_CLUSTER : end);
        sum_cluster(&sweep);
    }
    if (job->potentials) {
        double *to = job->virials + totals * (int64_t)(first / CLUSTER);
        const size_t bytes = (size_t)totals * sizeof *to;

        memset(to, 0, (size_t)divide_up(end - first, CLUSTER) * bytes);
        memcpy(to, sweep.totals, bytes);
    }
    restore_subnormals(mode);
}

#endif
