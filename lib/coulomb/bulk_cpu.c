/* The loops of bulk.h on the CPU's threads. */
#include "core/parallel.h"
#include "coulomb/bulk_verdict_math.h"

#define TARGETS_PER_THREAD 2048

static svante_status survey(struct backend *backend,
                            const struct survey_job *job)
{
    struct charge_survey charges = {0};

    (void)backend;
    for (int64_t i = 0; i < job->count; i++)
        survey_charge(&charges, job, i);
    publish_survey(charges, job);
    return SVANTE_OK;
}

static void conclude_slots(const void *user, int64_t first, int64_t end,
                           double *totals)
{
    const struct bulk_job *job = user;
    const struct conclusion kind = conclusion_of(job);

    for (int64_t slot = first; slot < end; slot++) {
        double sum[NEAR_ROWS];

        conclude_slot(job, slot, kind, totals, sum);
        store_rows(job->result, kind.wide, slot, sum);
    }
}

static svante_status conclude(struct backend *backend,
                              const struct bulk_job *job)
{
    const int64_t count = job->near.targets.count;
    double totals[ALL_TOTALS];

    parallel_sum(backend, conclude_slots, job, count, TARGETS_PER_THREAD,
                 ALL_TOTALS, totals);
    publish_verdict(job, totals, job->request.potentials);

#pragma omp parallel for num_threads( \
    threads_for(backend, count, TARGETS_PER_THREAD))
    for (int64_t i = 0; i < count; i++)
        deliver_particle(job, i);
    return SVANTE_OK;
}

const struct bulk_ops cpu_bulk_ops = {.survey = survey, .conclude = conclude};
