/* Spreading and gathering on the CPU's threads. */
#include "core/cpu.h"
#include "mesh/mesh_kernel.h"

#define WORK_PER_THREAD 512
#define POINTS_PER_ATOM 32

static const struct mesh_kernels *const kernels[2][VECTOR_LEVELS] = {
    KERNELS_BY_LEVEL(mesh_kernels, 32), KERNELS_BY_LEVEL(mesh_kernels, 64)};

static int threads_of(const struct backend *backend,
                      const struct tile_task *task)
{
    const struct mesh_shape *shape = &task->job->shape;

    return threads_for(backend,
                       task->sorted->count +
                           shape->points[0] * shape->plane / POINTS_PER_ATOM,
                       WORK_PER_THREAD);
}

static svante_status spread(struct backend *backend, const struct mesh_job *job,
                            const struct window_table *window,
                            const struct sorted *sources)
{
    const struct mesh_kernels *kernel =
        kernels[job->shape.wide][backend->vector_level];
    const struct tile_task task = {job, window, sources, 0, NULL};

#pragma omp parallel num_threads(threads_of(backend, &task))
    {
#pragma omp for schedule(dynamic)
        for (int32_t tile = 0; tile < tile_total(&job->tiles); tile++)
            kernel->spread_tile(&task, tile);
#pragma omp for schedule(dynamic)
        for (int32_t plane = 0; plane < job->planes; plane++)
            kernel->add_copies(job, plane);
    }
    return SVANTE_OK;
}

static svante_status gather(struct backend *backend, const struct mesh_job *job,
                            const struct window_table *window,
                            const struct sorted *targets, int row, void *to)
{
    const struct mesh_kernels *kernel =
        kernels[job->shape.wide][backend->vector_level];
    const struct tile_task task = {job, window, targets, row, to};

#pragma omp parallel for schedule(dynamic) \
    num_threads(threads_of(backend, &task))
    for (int32_t tile = 0; tile < tile_total(&job->tiles); tile++)
        kernel->gather_tile(&task, tile);
    return SVANTE_OK;
}

const struct mesh_ops cpu_mesh_ops = {.pads_rows = true,
                                      .spread = spread,
                                      .gather = gather,
                                      .plan_transforms = cpu_plan_transforms,
                                      .free_transforms = cpu_free_transforms,
                                      .forward = cpu_forward,
                                      .backward = cpu_backward};
