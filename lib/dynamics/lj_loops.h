/* The CPU's loop for Lennard-Jones. */
#include "pairs/near_sweep.h"

#include "dynamics/lj_math.h"

/* The table's values for the batch, against targets of one kind. */
struct gathered {
    scalar value[LJ_VALUES][ROOM];
};

static void gather_values(const struct lj_job *job, const struct points *batch,
                          int32_t kind, struct gathered *gathered)
{
    const scalar *row =
        (const scalar *)job->table + kind * job->kinds * LJ_VALUES;

    for (int k = 0; k < batch->count + LANES; k++)
        for (int n = 0; n < LJ_VALUES; n++)
            gathered->value[n][k] =
                row[(int32_t)batch->charge[k] * LJ_VALUES + n];
}

HOT void leave_out(const struct points *batch, int32_t slot, scalar nearest_sq,
                   scalar *u_sq)
{
#pragma omp simd
    for (int k = 0; k < batch->count; k++)
        u_sq[k] = ((batch->slot[k] == slot) & (u_sq[k] < nearest_sq))
                      ? OUT_OF_REACH
                      : u_sq[k];
}

static void find_distances(const struct sweep *sweep, int n, scalar *u_sq)
{
    const struct lj_job *job = sweep->formula;
    const struct points *batch = &sweep->batch;
    const struct partners *partners = &job->near.partners;
    const struct point own = sweep->cluster.target[n];
    const int32_t slot = sweep->cluster.first + n;
    const int32_t member = job->near.targets.order[slot];
    const scalar scale_sq = (scalar)square(job->stage.books->scale);

    for (int k = 0; k < batch->count; k += LANES) {
        const real x = own.x - load_lanes(batch->x + k),
                   y = own.y - load_lanes(batch->y + k),
                   z = own.z - load_lanes(batch->z + k);
        const real sum = (x * x + y * y + z * z) * scale_sq;

        memcpy(u_sq + k, &sum, sizeof sum);
    }
    if (slot >= batch->own_first && slot < batch->own_end)
        leave_out(batch, slot, (scalar)job->nearest_sq, u_sq);
    if (partners->first)
        for (int64_t k = partners->first[member];
             k < partners->first[member + 1]; k++)
            leave_out(batch,
                      job->near.targets.place[partners->partner[k].index],
                      (scalar)job->nearest_sq, u_sq);
}

/* gathered is NULL if there is one kind. */
HOT void meet_batch(struct sweep *sweep, int n, const scalar *u_sq,
                    const struct gathered *gathered, bool energies)
{
    const struct lj_job *job = sweep->formula;
    const struct points *batch = &sweep->batch;
    const struct point own = sweep->cluster.target[n];
    const double scale = job->stage.books->scale;
    double *sums = (double *)job->near.sums + sweep->cluster.first + n;
    real sum[3] = {0}, totals[PAIR_SUMS] = {0}, value[LJ_VALUES];

    UNROLL
    for (int v = 0; v < LJ_VALUES; v++)
        value[v] = splat((scalar)job->only_entry[v]);
    for (int k = 0; k < batch->count; k += LANES) {
        const real d[3] = {own.x - load_lanes(batch->x + k),
                           own.y - load_lanes(batch->y + k),
                           own.z - load_lanes(batch->z + k)};

        UNROLL
        for (int v = 0; v < LJ_VALUES; v++)
            value[v] = gathered ? load_lanes(gathered->value[v] + k) : value[v];

        const struct lj_terms terms = lj_terms_at(value, load_lanes(u_sq + k));

        UNROLL
        for (int a = 0; a < 3; a++)
            sum[a] += terms.strength * d[a];
        if (energies) {
            add_pair_virial(totals, terms.strength, d);
            totals[SYMMETRIC] += terms.energy;
        }
    }
    UNROLL
    for (int a = 0; a < 3; a++)
        sums[a * (int64_t)job->near.targets.count] += scale * sum_of(sum[a]);
    for (int k = 0; k < PAIR_SUMS && energies; k++)
        sweep->totals[k] +=
            (k < SYMMETRIC ? square(scale) : 1.0) * sum_of(totals[k]) / 2;
}

/* Targets of one kind go together, and share the values. */
static void meet_cluster(struct sweep *sweep)
{
    const struct lj_job *job = sweep->formula;
    const struct cluster *cluster = &sweep->cluster;
    struct gathered gathered;
    scalar u_sq[ROOM];
    bool met[WIDE_CLUSTER] = {false};

    for (int first = 0; first < cluster->count; first++) {
        const scalar kind = cluster->target[first].charge;

        if (met[first])
            continue;
        if (job->kinds > 1)
            gather_values(job, &sweep->batch, (int32_t)kind, &gathered);
        for (int n = first; n < cluster->count; n++) {
            if (cluster->target[n].charge != kind)
                continue;
            met[n] = true;
            find_distances(sweep, n, u_sq);
            if (job->near.potentials)
                meet_batch(sweep, n, u_sq, job->kinds > 1 ? &gathered : NULL,
                           true);
            else if (job->kinds > 1)
                meet_batch(sweep, n, u_sq, &gathered, false);
            else
                meet_batch(sweep, n, u_sq, NULL, false);
        }
    }
}

static void sum_targets(const void *user, int32_t first, int32_t end)
{
    const struct lj_job *job = user;

    sweep_targets(&job->near, job, first, end, PAIR_SUMS);
}

const struct lj_kernels OWN_KERNELS(lj_kernels) = {sum_targets};
