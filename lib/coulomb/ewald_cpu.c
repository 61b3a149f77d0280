/* The reciprocal sum on the CPU's threads. */
#include "core/parallel.h"
#include "coulomb/ewald_kernel.h"
#include "mesh/mesh.h"

#define SEGMENTS_PER_THREAD 32
#define TARGETS_PER_TASK 32
#define TERMS_PER_THREAD 16384

static const struct ewald_kernels *const kernels[VECTOR_LEVELS] =
    KERNELS_BY_LEVEL(ewald_kernels, 64);

struct task {
    const struct ewald_job *job;
    const struct ewald_kernels *kernel;
};

static void fill(const void *user, int64_t first, int64_t end, double *virial)
{
    const struct task *task = user;
    const struct ewald_job *job = task->job;
    const struct atom_range sources = {job->sources.atoms, job->sources.wide, 0,
                                       job->sources.count,
                                       job->sources.moments};

    task->kernel->fill_blocks(&job->waves, sources, (int32_t)first,
                              (int32_t)(end - first), job->blocks + first,
                              virial);
}

static void probe(const struct task *task, int64_t first)
{
    const struct ewald_job *job = task->job;
    const struct atom_range targets = {
        job->targets.atoms, job->targets.wide, first,
        smaller(first + TARGETS_PER_TASK, job->targets.count),
        job->targets.moments};
    double sums[TARGETS_PER_TASK * MESH_ROWS] = {0},
                                   pulls[TARGETS_PER_TASK * MESH_ROWS] = {0};

    task->kernel->probe_blocks(&job->waves, targets, job->blocks,
                               (int32_t)job->waves.segments, sums, pulls);
    for (int64_t k = 0; k < (targets.end - first) * MESH_ROWS; k++) {
        set_value(job->to, targets.wide, first * MESH_ROWS + k, sums[k]);
        if (targets.moments)
            set_value(job->pull, targets.wide, first * MESH_ROWS + k, pulls[k]);
    }
}

static svante_status sum(struct backend *backend, const struct ewald_job *job)
{
    const struct task task = {job, kernels[backend->vector_level]};
    const int64_t segments = (int64_t)job->waves.segments;

    parallel_sum(
        backend, fill, &task, segments,
        larger(SEGMENTS_PER_THREAD, TERMS_PER_THREAD / job->sources.count),
        SYMMETRIC, job->virial);

#pragma omp parallel for schedule(dynamic) num_threads( \
    threads_for(backend, segments * job->targets.count, TERMS_PER_THREAD))
    for (int64_t first = 0; first < job->targets.count;
         first += TARGETS_PER_TASK)
        probe(&task, first);
    return SVANTE_OK;
}

const struct ewald_ops cpu_ewald_ops = {.sum = sum};
