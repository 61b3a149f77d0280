/* The loops of modes.h on the CPU's threads. */
#include "core/parallel.h"
#include "coulomb/modes_math.h"

#define ROWS_PER_THREAD 32
#define MODES_PER_THREAD 2048
#define WAVES_PER_THREAD 32768
#define WAVES_PER_TASK 4096

struct wave_task {
    const struct modes_job *job;
    const void *waves;
};

static svante_status tabulate(struct backend *backend,
                              const struct modes_job *job)
{
    const int64_t rows = alias_row_count(job->shape.points, 3);

#pragma omp parallel for num_threads( \
    threads_for(backend, rows, ROWS_PER_THREAD))
    for (int64_t row = 0; row < rows; row++)
        tabulate_row(job, row);
    return SVANTE_OK;
}

static void add_errors(const void *job, int64_t first, int64_t end, double *sum)
{
    for (int64_t count = first; count < end; count++)
        *sum += mode_error(job, count);
}

static svante_status estimate(struct backend *backend,
                              const struct modes_job *job, double *sum)
{
    parallel_sum(backend, add_errors, job, mode_count(job), MODES_PER_THREAD, 1,
                 sum);
    return SVANTE_OK;
}

static void set_influences(const void *job, int64_t first, int64_t end,
                           double *self)
{
    for (int64_t count = first; count < end; count++)
        set_influence(job, count, self);
}

static svante_status influence(struct backend *backend,
                               const struct modes_job *job, double *self)
{
    parallel_sum(backend, set_influences, job, mode_count(job),
                 MODES_PER_THREAD, SELF_TERMS, self);
    return SVANTE_OK;
}

static void add_virials(const void *user, int64_t first, int64_t end,
                        double *virial)
{
    const struct wave_task *task = user;

    for (int64_t count = first; count < end; count++)
        add_mode_virial(task->job, count, task->waves, virial);
}

static void multiply(const struct modes_job *job, void *waves, int64_t first,
                     int64_t end)
{
    double(*wide)[2] = waves;
    float(*narrow)[2] = waves;

    if (job->shape.wide) {
#pragma omp simd
        for (int64_t k = first; k < end; k++)
            for (int part = 0; part < 2; part++)
                wide[k][part] *= ((const double *)job->influence)[k];
        return;
    }
#pragma omp simd
    for (int64_t k = first; k < end; k++) {
        const float influence = ((const float *)job->influence)[k];

        narrow[k][0] *= influence;
        narrow[k][1] *= influence;
    }
}

static svante_status convolve(struct backend *backend,
                              const struct modes_job *job, void *waves,
                              double *virial)
{
    const int64_t count = wave_count(job);

    if (virial)
        parallel_sum(backend, add_virials, &(struct wave_task){job, waves},
                     mode_count(job), MODES_PER_THREAD, SYMMETRIC, virial);

#pragma omp parallel for num_threads( \
    threads_for(backend, count, WAVES_PER_THREAD))
    for (int64_t first = 0; first < count; first += WAVES_PER_TASK)
        multiply(job, waves, first, smaller(first + WAVES_PER_TASK, count));
    return SVANTE_OK;
}

static svante_status differentiate(struct backend *backend,
                                   const struct modes_job *job,
                                   const void *waves, int axis, void *to)
{
    const int64_t modes = mode_count(job);

#pragma omp parallel for num_threads( \
    threads_for(backend, modes, MODES_PER_THREAD))
    for (int64_t count = 0; count < modes; count++)
        differentiate_mode(job, count, waves, axis, to);
    return SVANTE_OK;
}

const struct modes_ops cpu_modes_ops = {tabulate, estimate, influence, convolve,
                                        differentiate};
