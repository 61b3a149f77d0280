/* The CPU's loop for the law of near.h. */
#include "core/parallel.h"
#include "pairs/near_kernel.h"
#include "pairs/near_sweep.h"

#include "pairs/law_math.h"

static void judge_touches(const struct sweep *sweep, int n)
{
    const struct points *batch = &sweep->batch;
    const struct point own = sweep->cluster.target[n];

    for (int k = 0; k < batch->count; k++) {
        const scalar dx = own.x - batch->x[k], dy = own.y - batch->y[k],
                     dz = own.z - batch->z[k];

        if (dx * dx + dy * dy + dz * dz == 0)
            raise_to(&sweep->job->alarms->clash,
                     judge_touch(sweep->job, sweep->cluster.first + n,
                                 batch->slot[k]));
    }
}

/* A charge touches itself, in one of its batches. */
HOT bool holds_target(const struct sweep *sweep, int32_t slot)
{
    const struct near_job *job = sweep->job;

    if (job->target_source)
        slot = job->sources.place[job->target_source[job->targets.order[slot]]];
    return slot >= sweep->batch.own_first && slot < sweep->batch.own_end;
}

/* Short loops run faster than one whose steps all wait for each other. */
HOT void meet_batch(struct sweep *sweep, int n, bool potentials, int count)
{
    const struct near_job *job = sweep->job;
    const struct points *batch = &sweep->batch;
    const struct point own = sweep->cluster.target[n];
    const int32_t slot = sweep->cluster.first + n;
    const real zero = splat(0);
    real sum[NEAR_ROWS] = {zero, zero, zero, zero},
         virial[SYMMETRIC] = {zero, zero, zero, zero, zero, zero};
    real held[ROOM / LANES]; /* u^2, and then the strength */
    real touches = zero;

    for (int k = 0; k < batch->count; k += LANES) {
        const real x = own.x - load_lanes(batch->x + k),
                   y = own.y - load_lanes(batch->y + k),
                   z = own.z - load_lanes(batch->z + k);

        held[k / LANES] = x * x + y * y + z * z;
        touches += if_less(zero, held[k / LANES], zero, splat(1));
    }
    for (int k = 0; k < batch->count; k += LANES) {
        const struct pair_terms terms = pair_terms_at(
            sweep->formula, count, held[k / LANES], potentials, true);

        held[k / LANES] = terms.strength;
        if (potentials)
            sum[POTENTIAL_ROW] +=
                terms.potential * load_lanes(batch->charge + k);
    }
    for (int k = 0; k < batch->count; k += LANES) {
        const real d[3] = {own.x - load_lanes(batch->x + k),
                           own.y - load_lanes(batch->y + k),
                           own.z - load_lanes(batch->z + k)};
        const real strength = held[k / LANES] * load_lanes(batch->charge + k);

        UNROLL
        for (int a = 0; a < 3; a++)
            sum[a] += strength * d[a];
        if (potentials)
            add_pair_virial(virial, strength, d);
    }
    UNROLL
    for (int row = 0; row < NEAR_ROWS; row++)
        if (potentials || row < 3)
            ((double *)job->sums)[row * (int64_t)job->targets.count + slot] +=
                sum_of(sum[row]);
    for (int k = 0; k < SYMMETRIC && potentials; k++)
        sweep->totals[k] += 0.5 * own.charge * sum_of(virial[k]);
    if (sum_of(touches) > 0 && (int)sum_of(touches) > holds_target(sweep, slot))
        judge_touches(sweep, n);
}

static void meet_cluster(struct sweep *sweep)
{
    const struct law *law = sweep->formula;

    /* A constant number of terms keeps them in registers. */
    for (int n = 0, terms = law->terms; n < sweep->cluster.count; n++)
        if (sweep->job->potentials)
            meet_batch(sweep, n, true, terms);
        else if (REAL_BITS == 32 && terms <= 6)
            meet_batch(sweep, n, false, 6);
        else if (REAL_BITS == 32 && terms <= 9)
            meet_batch(sweep, n, false, 9);
        else
            meet_batch(sweep, n, false, terms);
}

static void sum_targets(const struct near_job *job,
                        const struct pair_law *exact, int32_t first,
                        int32_t end)
{
    struct law law;

    round_law(&law, exact);
    sweep_targets(job, &law, first, end, SYMMETRIC);
}

const struct near_kernels OWN_KERNELS(near_kernels) = {sum_targets};
