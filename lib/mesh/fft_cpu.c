/* The only file that uses FFTW. Its plans are estimated, not measured, so that
 * they repeat. Each is for one thread: a transform is one of each plane and
 * then one across the planes for each row, so its bits do not depend on the
 * threads.
 */
#include "core/cpu.h"
#include "mesh/mesh_kernel.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

#define POINTS_PER_THREAD 16384

/* FFTW ends the process if it runs out of memory, so room for it is tried
 * first. It needs less than half of these, at worst for a prime side. */
#define FIXED_BYTES ((size_t)2 << 20)
#define PLANNING_BYTES_PER_POINT 320
#define RUNNING_BYTES_PER_POINT 160

enum {
    FORWARD,
    BACKWARD,
    DIRECTIONS
};

struct transforms {
    bool wide;
    void *plane[DIRECTIONS], *across[DIRECTIONS];
    void *volatile room; /* kept for the first transform */
};

/* Calls FFTW's function of this name in the precision of the transforms. */
#define FFTW(transforms, name, ...) \
    ((transforms)->wide ? fftw_##name(__VA_ARGS__) : fftwf_##name(__VA_ARGS__))

#define PLAN(transforms, name, ...)                             \
    ((transforms)->wide ? (void *)fftw_plan_##name(__VA_ARGS__) \
                        : (void *)fftwf_plan_##name(__VA_ARGS__))

static int threads_of(const struct backend *backend, const struct mesh_job *job)
{
    return threads_for(backend, job->shape.points[0] * job->shape.plane,
                       POINTS_PER_THREAD);
}

static svante_status take_room(struct backend *backend,
                               struct transforms *transforms,
                               const struct mesh_job *job, int bytes_per_point)
{
    const int32_t *points = job->shape.points;
    const size_t bytes =
        FIXED_BYTES +
        (size_t)(points[0] + points[1] + points[2]) * (size_t)bytes_per_point;

    transforms->room = malloc(bytes);
    return transforms->room ? SVANTE_OK
                            : FAIL_HOST_MEMORY(backend->message, bytes);
}

static void give_room(struct transforms *transforms)
{
    free(transforms->room);
    transforms->room = NULL;
}

static void make_plans(struct transforms *made, const struct mesh_job *job)
{
    const struct mesh_shape *shape = &job->shape;
    const fftw_iodim64 to_waves[2] = {
        {shape->points[1], shape->row, shape->wave_row},
        {shape->points[2], 1, 1}};
    const fftw_iodim64 to_values[2] = {
        {shape->points[1], shape->wave_row, shape->row}, to_waves[1]};
    const fftw_iodim64 planes = {shape->points[0], shape->wave_plane,
                                 shape->wave_plane};
    const fftw_iodim64 row = {shape->points[2] / 2 + 1, 1, 1};

    /* The planner is global, and the caller may use it too. */
    fftw_make_planner_thread_safe();
    fftwf_make_planner_thread_safe();
    made->plane[FORWARD] = PLAN(made, guru64_dft_r2c, 2, to_waves, 0, NULL,
                                job->values, job->waves, FFTW_ESTIMATE);
    made->plane[BACKWARD] = PLAN(made, guru64_dft_c2r, 2, to_values, 0, NULL,
                                 job->waves, job->values, FFTW_ESTIMATE);
    for (int way = 0; way < DIRECTIONS; way++)
        made->across[way] =
            PLAN(made, guru64_dft, 1, &planes, 1, &row, job->waves, job->waves,
                 way == FORWARD ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
}

/* FFTW's own lock does nothing in a program that links its OpenMP library. */
static svante_status plan_in_room(struct backend *backend,
                                  struct transforms *made,
                                  const struct mesh_job *job)
{
    TRY(take_room(backend, made, job, PLANNING_BYTES_PER_POINT));
#pragma omp critical(svante_planner)
    {
        give_room(made);
        make_plans(made, job);
    }
    for (int way = 0; way < DIRECTIONS; way++)
        if (!made->plane[way] || !made->across[way])
            return FAIL(backend->message, SVANTE_ERROR_UNSUPPORTED,
                        "FFTW has no plan for a mesh of %d x %d x %d",
                        job->shape.points[0], job->shape.points[1],
                        job->shape.points[2]);
    return take_room(backend, made, job,
                     RUNNING_BYTES_PER_POINT * threads_of(backend, job));
}

svante_status cpu_plan_transforms(struct backend *backend,
                                  const struct mesh_job *job,
                                  struct transforms **transforms)
{
    struct transforms *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(backend->message, sizeof *made);
    made->wide = job->shape.wide;

    const svante_status status = plan_in_room(backend, made, job);

    if (status == SVANTE_OK)
        *transforms = made;
    else
        cpu_free_transforms(backend, made);
    return status;
}

void cpu_free_transforms(struct backend *backend, struct transforms *transforms)
{
    (void)backend;
    give_room(transforms);
#pragma omp critical(svante_planner)
    for (int way = 0; way < DIRECTIONS; way++) {
        FFTW(transforms, destroy_plan, transforms->plane[way]);
        FFTW(transforms, destroy_plan, transforms->across[way]);
    }
    free(transforms);
}

static void *offset_by(void *values, bool wide, int64_t count)
{
    return (char *)values + (size_t)count * value_bytes(wide);
}

static void each_plane(const struct transforms *transforms,
                       const struct mesh_job *job, void *waves, int way)
{
    const size_t plane_bytes =
        2 * (size_t)job->shape.wave_plane * value_bytes(transforms->wide);

    if (way == FORWARD) {
#pragma omp for schedule(static) nowait
        for (int32_t a = job->planes; a < job->shape.points[0]; a++)
            memset((char *)waves + (size_t)a * plane_bytes, 0, plane_bytes);
    }
#pragma omp for schedule(static)
    for (int32_t a = 0; a < job->planes; a++) {
        void *plane =
            offset_by(job->values, transforms->wide, a * job->shape.plane);
        void *wave_plane = (char *)waves + (size_t)a * plane_bytes;

        if (way == FORWARD)
            FFTW(transforms, execute_dft_r2c, transforms->plane[way], plane,
                 wave_plane);
        else
            FFTW(transforms, execute_dft_c2r, transforms->plane[way],
                 wave_plane, plane);
    }
}

static void each_row(const struct transforms *transforms,
                     const struct mesh_job *job, void *waves, int way)
{
#pragma omp for schedule(static)
    for (int32_t b = 0; b < job->shape.points[1]; b++) {
        void *row =
            offset_by(waves, transforms->wide, 2 * job->shape.wave_row * b);

        FFTW(transforms, execute_dft, transforms->across[way], row, row);
    }
}

svante_status cpu_forward(struct backend *backend,
                          struct transforms *transforms,
                          const struct mesh_job *job)
{
    give_room(transforms);
#pragma omp parallel num_threads(threads_of(backend, job))
    {
        each_plane(transforms, job, job->waves, FORWARD);
        each_row(transforms, job, job->waves, FORWARD);
    }
    return SVANTE_OK;
}

svante_status cpu_backward(struct backend *backend,
                           struct transforms *transforms,
                           const struct mesh_job *job, void *waves)
{
#pragma omp parallel num_threads(threads_of(backend, job))
    {
        each_row(transforms, job, waves, BACKWARD);
        each_plane(transforms, job, waves, BACKWARD);
    }
    return SVANTE_OK;
}
