/* The loops of bulk.h on the CPU's threads. */
#include "core/parallel.h"
#include "coulomb/bulk_dipoles_math.h"
#include "coulomb/bulk_verdict_math.h"
#include "coulomb/survey_math.h"

#define TARGETS_PER_THREAD 2048
#define AHEAD 4

static svante_status survey(struct backend *backend,
                            const struct survey_job *job)
{
    struct charge_tally charges = {0};

    (void)backend;
    for (int64_t i = 0; i < job->count; i++)
        tally_charge(&charges, job, i);
    publish_survey(&charges, job);
    return SVANTE_OK;
}

/* The lists are in the caller's order, which the sort has scattered. */
HOT void fetch_partners(const struct near_job *near, int64_t slot)
{
    const int32_t *order = near->targets.order + slot;

    __builtin_prefetch(near->partners.first + order[2 * AHEAD]);
    __builtin_prefetch(near->sources.place + order[2 * AHEAD]);
    __builtin_prefetch(near->partners.partner +
                       near->partners.first[order[AHEAD]]);
}

HOT void conclude_range(const struct bulk_job *job, int64_t first, int64_t end,
                        struct conclusion kind, double *totals)
{
    double own[ALL_TOTALS] = {0}, sum[NEAR_ROWS];

    for (int64_t slot = first; slot < end; slot++) {
        if (kind.partners && job->near.own && slot + 2 * AHEAD < end)
            fetch_partners(&job->near, slot);
        conclude_slot(job, slot, kind, own, sum);
        store_rows(job->result, kind.wide, slot, sum);
    }
    memcpy(totals, own, sizeof own);
}

/* The copy of the job shows the compiler that no result can change it. */
static void conclude_slots(const void *user, int64_t first, int64_t end,
                           double *totals)
{
    const struct bulk_job job = *(const struct bulk_job *)user;
    const struct conclusion kind = conclusion_of(&job);

    if (kind.wide || kind.potentials)
        conclude_range(&job, first, end, kind, totals);
    else
        conclude_range(&job, first, end,
                       (struct conclusion){.partners = kind.partners}, totals);
}

static void conclude_multipoles(const void *job, int64_t first, int64_t end,
                                double *totals)
{
    for (int64_t slot = first; slot < end; slot++)
        conclude_multipole(job, slot, totals);
}

HOT void fetch_results(const struct bulk_job *job, bool wide, int64_t slot)
{
    __builtin_prefetch((const char *)job->far +
                       (size_t)slot * atom_bytes(wide));
    for (int64_t row = 0; row < 3; row++)
        __builtin_prefetch((const double *)job->near.sums +
                           row * job->near.targets.count + slot);
}

static void set_forces(const void *user, int64_t first, int64_t end,
                       double *totals)
{
    const struct bulk_job job = *(const struct bulk_job *)user;
    const struct conclusion kind = conclusion_of(&job);

    (void)totals;
    for (int32_t i = (int32_t)first; i < end; i++) {
        if (i + 2 * AHEAD < end)
            fetch_results(&job, kind.wide,
                          job.near.targets.place[i + 2 * AHEAD]);
        if (kind.wide)
            set_force(&job, i, true, kind.partners);
        else
            set_force(&job, i, false, kind.partners);
    }
}

static svante_status conclude(struct backend *backend,
                              const struct bulk_job *job)
{
    const int64_t count = job->near.targets.count;
    double totals[DIPOLE_TOTALS];

    if (is_unjudged(job)) {
        parallel_sum(backend, set_forces, job, count, TARGETS_PER_THREAD, 0,
                     totals);
        return SVANTE_OK;
    }
    parallel_sum(backend, job->pull ? conclude_multipoles : conclude_slots, job,
                 count, TARGETS_PER_THREAD,
                 job->pull ? DIPOLE_TOTALS : ALL_TOTALS, totals);
    if (job->is_share)
        publish_share(job, totals);
    else
        publish_verdict(job, totals, job->request.potentials);

#pragma omp parallel for num_threads( \
    threads_for(backend, count, TARGETS_PER_THREAD))
    for (int64_t i = 0; i < count; i++)
        deliver_particle(job, i);
    return SVANTE_OK;
}

const struct bulk_ops cpu_bulk_ops = {.survey = survey, .conclude = conclude};
