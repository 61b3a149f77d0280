#include "mpi/slabs.h"

#include <string.h>

/* The plane of a block that lies on one of the whole mesh, or -1. */
static int32_t plane_in_block(const struct block_axis *axis, int32_t plane)
{
    const int32_t own =
        plane - axis->first + (plane < axis->first ? axis->whole : 0);

    return own < axis->met ? own : -1;
}

static int64_t shared_values(const struct slabs *slabs, int block, int slab)
{
    const struct span planes =
        planes_of(slabs->route.ranks, slabs->blocks.points[0], slab);
    struct block_axis axis[3];
    int64_t count = 0;

    block_of(&slabs->blocks, block, axis);
    for (int32_t n = 0; n < planes.length; n++)
        count += plane_in_block(axis, planes.first + n) >= 0;
    return count * axis[1].met * axis[2].met;
}

/* Every rank knows every block, so the counts need no message. */
static svante_status lay_out(struct ranks *ranks, struct slabs *slabs)
{
    struct route *route = &slabs->route;
    const size_t bytes = value_bytes(slabs->transform.shape.wide);

    TRY(route_open(ranks, route));
    for (int rank = 0; rank < ranks->size; rank++)
        route->tally[rank] = shared_values(slabs, ranks->rank, rank);
    TRY(route_lay_out(route, &route->out));
    for (int rank = 0; rank < ranks->size; rank++)
        route->tally[rank] = shared_values(slabs, rank, ranks->rank);
    TRY(route_lay_out(route, &route->in));
    TRY(reserve_items(ranks, &slabs->at_block, route->out.total, bytes));
    return reserve_items(ranks, &slabs->at_slab, route->in.total, bytes);
}

svante_status slabs_prepare(struct ranks *ranks, struct slabs *slabs,
                            const struct blocks *blocks, bool wide, bool spare)
{
    slabs->blocks = *blocks;
    TRY(transform_prepare(ranks, &slabs->transform, blocks->points, wide,
                          spare));
    return ranks_agree(ranks, lay_out(ranks, slabs));
}

static void copy_block(const struct slabs *slabs, struct block_values block,
                       bool packing)
{
    const size_t bytes = value_bytes(slabs->transform.shape.wide);
    char *packed = slabs->at_block.data;
    struct block_axis axis[3];

    block_of(&slabs->blocks, slabs->route.ranks->rank, axis);

    const size_t row_bytes = (size_t)axis[2].met * bytes;

    for (int32_t plane = 0; plane < axis->whole; plane++) {
        const int32_t a = plane_in_block(axis, plane);

        for (int32_t b = 0; b < axis[1].met && a >= 0;
             b++, packed += row_bytes) {
            char *row = (char *)block.values +
                        (size_t)(a * block.plane + b * block.row) * bytes;

            memcpy(packing ? packed : row, packing ? row : packed, row_bytes);
        }
    }
}

HOT void exchange_run(char *restrict of_slab, char *restrict packed,
                      int32_t count, bool wide, bool adding)
{
    if (!adding) {
        memcpy(packed, of_slab, (size_t)count * value_bytes(wide));
        return;
    }
    if (wide) {
#pragma omp simd
        for (int32_t k = 0; k < count; k++)
            ((double *)of_slab)[k] += ((const double *)packed)[k];
        return;
    }
#pragma omp simd
    for (int32_t k = 0; k < count; k++)
        ((float *)of_slab)[k] += ((const float *)packed)[k];
}

/* Adds a rank's packed values to the slab, or else sets them from there. */
static void exchange_with(const struct slabs *slabs, int rank, bool adding)
{
    const struct transform *transform = &slabs->transform;
    const struct mesh_shape *shape = &transform->shape;
    const size_t bytes = value_bytes(shape->wide);
    char *packed = (char *)slabs->at_slab.data +
                   (size_t)slabs->route.in.first[rank] * bytes;
    struct block_axis axis[3];

    block_of(&slabs->blocks, rank, axis);

    const int32_t before_wrap =
        (int32_t)smaller(axis[2].met, axis[2].whole - axis[2].first);

    for (int32_t a = 0; a < transform->planes.length; a++) {
        if (plane_in_block(axis, transform->planes.first + a) < 0)
            continue;
        for (int32_t n = 0, b = axis[1].first; n < axis[1].met;
             n++, b = b + 1 < axis[1].whole ? b + 1 : 0) {
            char *row = (char *)transform->values.data +
                        (size_t)(a * shape->plane + b * shape->row) * bytes;

            exchange_run(row + (size_t)axis[2].first * bytes, packed,
                         before_wrap, shape->wide, adding);
            exchange_run(row, packed + (size_t)before_wrap * bytes,
                         axis[2].met - before_wrap, shape->wide, adding);
            packed += (size_t)axis[2].met * bytes;
        }
    }
}

static void exchange_with_all(const struct slabs *slabs, bool adding)
{
    for (int rank = 0; rank < slabs->route.ranks->size; rank++)
        if (slabs->route.in.count[rank] > 0)
            exchange_with(slabs, rank, adding);
}

svante_status slabs_take(struct slabs *slabs, struct block_values block)
{
    const struct transform *transform = &slabs->transform;
    const size_t bytes = value_bytes(transform->shape.wide);

    if (block.values)
        copy_block(slabs, block, true);
    else
        memset(slabs->at_block.data, 0, (size_t)slabs->route.out.total * bytes);
    TRY(route_send(&slabs->route, slabs->at_block.data, slabs->at_slab.data,
                   bytes));
    memset(transform->values.data, 0,
           (size_t)(transform->planes.length * transform->shape.plane) * bytes);
    exchange_with_all(slabs, true);
    return SVANTE_OK;
}

svante_status slabs_give(struct slabs *slabs, struct block_values block)
{
    exchange_with_all(slabs, false);
    TRY(route_return(&slabs->route, slabs->at_slab.data, slabs->at_block.data,
                     value_bytes(slabs->transform.shape.wide)));
    if (block.values)
        copy_block(slabs, block, false);
    return SVANTE_OK;
}

void slabs_release(struct ranks *ranks, struct slabs *slabs)
{
    transform_release(ranks, &slabs->transform);
    route_close(&slabs->route);
    release_items(ranks, &slabs->at_block);
    release_items(ranks, &slabs->at_slab);
}
