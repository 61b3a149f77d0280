/* A batch on the CPU: a thread takes a structure at a time. */
#include "core/parallel.h"
#include "coulomb/batch_kernel.h"
#include "coulomb/batch_math.h"
#include "coulomb/ewald_kernel.h"

#define BLOCKS_AT_ONCE 128
#define PARTICLES_PER_THREAD 64
#define DELIVERIES_PER_THREAD 16384

/* Structures between two calls of the progress callback. */
#define STRUCTURES_PER_THREAD 64

static const struct batch_kernels *const pair_kernels[VECTOR_LEVELS] =
    KERNELS_BY_LEVEL(batch_kernels, 64);
static const struct ewald_kernels *const wave_kernels[VECTOR_LEVELS] =
    KERNELS_BY_LEVEL(ewald_kernels, 64);

static void sum_waves(const struct batch_job *job, int64_t number,
                      const struct ewald_kernels *kernel)
{
    const struct structure_plan *plan = &job->plans[number];
    const struct atom_range atoms = {job->atoms, true, job->first[number],
                                     job->first[number + 1], NULL};
    const int32_t segments = (int32_t)plan->waves.segments;
    struct wave_block blocks[BLOCKS_AT_ONCE];
    double totals[STRUCTURE_TOTALS] = {0};

    for (int32_t first = 0; first < segments; first += BLOCKS_AT_ONCE) {
        const int32_t count =
            (int32_t)smaller(segments - first, BLOCKS_AT_ONCE);

        kernel->fill_blocks(&plan->waves, atoms, first, count, blocks, totals);
        kernel->probe_blocks(&plan->waves, atoms, blocks, count,
                             job->waves[atoms.first], NULL);
    }
    for (int64_t i = atoms.first; i < atoms.end; i++)
        finish_particle(job, plan, i, totals);
    raise_to(&job->alarms[finish_structure(job, number, totals)],
             clash_code(number, 0));
}

static void sum_structure(const struct batch_job *job, int64_t number,
                          enum vector_level level)
{
    raise_to(&job->alarms[plan_structure(job, number)], clash_code(number, 0));
    if (job->plans[number].images[0] == 0)
        return;
    for (int64_t i = job->first[number]; i < job->first[number + 1]; i++)
        start_particle(job, &job->plans[number], i);
    pair_kernels[level]->sum_pairs(job, number);
    sum_waves(job, number, wave_kernels[level]);
}

static svante_status sum(struct backend *backend, const struct batch_job *job)
{
    const int threads =
        threads_for(backend, job->particles, PARTICLES_PER_THREAD);

    for (int64_t first = 0, end = 0; first < job->structures; first = end) {
        end = smaller(first + (int64_t)threads * STRUCTURES_PER_THREAD,
                      job->structures);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
        for (int64_t number = first; number < end; number++)
            sum_structure(job, number, backend->vector_level);
        TRY(backend_progress(backend, (double)end / (double)job->structures));
    }
    return SVANTE_OK;
}

static svante_status deliver(struct backend *backend,
                             const struct batch_job *job,
                             const struct accumulators *to,
                             const struct structure_result *total)
{
#pragma omp parallel for num_threads( \
    threads_for(backend, job->particles, DELIVERIES_PER_THREAD))
    for (int64_t i = 0; i < job->particles; i++)
        deliver_from_batch(job, to, total, i);
    return SVANTE_OK;
}

const struct batch_ops cpu_batch_ops = {sum, deliver};
