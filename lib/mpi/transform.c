/* The only file that uses FFTW-MPI. Its plans are estimated, not measured, so
 * that they repeat. */
#include "mpi/transform.h"

#include <fftw3-mpi.h>
#include <string.h>

/* FFTW ends the process if it runs out of memory. Its tables take less than
 * this, and a transpose at most one slab more. */
#define PLANNER_BYTES ((size_t)4 << 20)

/* Calls FFTW's function of this name in the precision of the transform. */
#define FFTW(transform, name, ...)                      \
    ((transform)->shape.wide ? fftw_##name(__VA_ARGS__) \
                             : fftwf_##name(__VA_ARGS__))

#define PLAN(transform, name, ...)                                       \
    ((transform)->shape.wide ? (void *)fftw_mpi_plan_##name(__VA_ARGS__) \
                             : (void *)fftwf_mpi_plan_##name(__VA_ARGS__))

static svante_status reserve_slabs(struct ranks *ranks,
                                   struct transform *transform, bool spare)
{
    struct backend *host = ranks_host(ranks);
    struct mesh_shape *shape = &transform->shape;
    const int32_t *points = shape->points;
    ptrdiff_t planes = 0, first_plane = 0, rows = 0, first_row = 0;
    const ptrdiff_t waves =
        FFTW(transform, mpi_local_size_3d_transposed, points[0], points[1],
             points[2] / 2 + 1, ranks->comm, &planes, &first_plane, &rows,
             &first_row);
    const size_t bytes = 2 * (size_t)(waves + 1) * value_bytes(shape->wide);
    struct buffer room = {0};

    shape->wave_plane = points[2] / 2 + 1;
    shape->wave_row = points[0] * shape->wave_plane;
    shape->row = 2 * shape->wave_plane;
    shape->plane = points[1] * shape->row;
    transform->planes = planes_of(ranks, points[0], ranks->rank);
    transform->slice = (struct span){(int32_t)first_row, (int32_t)rows};
    if (planes != transform->planes.length ||
        (planes > 0 && first_plane != transform->planes.first))
        return FAIL(ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "this FFTW does not cut a mesh into equal slabs");
    TRY(buffer_reserve_zeroed(host, &transform->values, bytes));
    TRY(buffer_reserve_zeroed(host, &transform->waves, bytes));
    TRY(buffer_reserve_zeroed(host, &transform->spare_waves,
                              spare ? bytes : 0));
    TRY(buffer_reserve(host, &room, PLANNER_BYTES + bytes));
    buffer_release(host, &room);
    return SVANTE_OK;
}

static svante_status make_plans(struct ranks *ranks,
                                struct transform *transform)
{
    const int32_t *points = transform->shape.points;
    const unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;

    transform->forward =
        PLAN(transform, dft_r2c_3d, points[0], points[1], points[2],
             transform->values.data, transform->waves.data, ranks->comm,
             flags | FFTW_MPI_TRANSPOSED_OUT);
    transform->backward =
        PLAN(transform, dft_c2r_3d, points[0], points[1], points[2],
             transform->waves.data, transform->values.data, ranks->comm,
             flags | FFTW_MPI_TRANSPOSED_IN);
    if (!transform->forward || !transform->backward)
        return FAIL(ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "FFTW has no plan for a mesh of %d x %d x %d on %d ranks",
                    points[0], points[1], points[2], ranks->size);
    return SVANTE_OK;
}

svante_status transform_prepare(struct ranks *ranks,
                                struct transform *transform,
                                const int32_t points[3], bool wide, bool spare)
{
    struct mesh_shape *shape = &transform->shape;

    if (transform->forward && shape->wide == wide &&
        same_bytes(shape->points, points, sizeof shape->points) &&
        (transform->spare_waves.data || !spare))
        return SVANTE_OK;
    transform_release(ranks, transform);
    memcpy(shape->points, points, sizeof shape->points);
    shape->wide = wide;
    /* The planner is global, and the caller may use it too. */
    fftw_make_planner_thread_safe();
    fftwf_make_planner_thread_safe();
    fftw_mpi_init();
    fftwf_mpi_init();

    svante_status status =
        ranks_agree(ranks, reserve_slabs(ranks, transform, spare));

    if (status == SVANTE_OK)
        status = ranks_agree(ranks, make_plans(ranks, transform));
    if (status != SVANTE_OK)
        transform_release(ranks, transform);
    return status;
}

void transform_forward(const struct transform *transform)
{
    FFTW(transform, execute, transform->forward);
}

void transform_backward(const struct transform *transform, void *waves)
{
    FFTW(transform, mpi_execute_dft_c2r, transform->backward, waves,
         transform->values.data);
}

void transform_release(struct ranks *ranks, struct transform *transform)
{
    /* A plan holds communicators. */
    if (mpi_is_running()) {
        FFTW(transform, destroy_plan, transform->forward);
        FFTW(transform, destroy_plan, transform->backward);
    }
    release_items(ranks, &transform->values);
    release_items(ranks, &transform->waves);
    release_items(ranks, &transform->spare_waves);
    *transform = (struct transform){0};
}
