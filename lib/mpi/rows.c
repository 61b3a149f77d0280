#include "mpi/rows.h"

#include "core/cpu.h"

#include <stdlib.h>
#include <string.h>

/* So many systems' rows stay in the cache while their columns are copied. */
#define TILE 32
#define TILES_PER_THREAD 16
#define VALUES_PER_LINE 8

struct stretch {
    char *start, *end;
    size_t copy; /* its place in the mirror */
    bool written;
};

/* What the ranks have of a column, joined by a bitwise or. */
struct usage {
    uint64_t use, ones, zeros; /* the last two of the constant's bits */
};

static struct stretch stretch_of(const struct bound_column *bound,
                                 int64_t count)
{
    const int64_t reach = (count - 1) * bound->column.stride;

    return (struct stretch){bound->column.data + smaller(reach, 0),
                            bound->column.data + larger(reach, 0) +
                                type_size(bound->column.type),
                            0, bound->use & COLUMN_IS_WRITTEN};
}

static int compare_stretches(const void *a, const void *b)
{
    const uintptr_t x = (uintptr_t)((const struct stretch *)a)->start,
                    y = (uintptr_t)((const struct stretch *)b)->start;

    return (x > y) - (x < y);
}

/* The columns of an array of structs overlap, and are copied as one. Returns
 * the bytes of all copies. */
static size_t find_stretches(struct rows *rows, int64_t count)
{
    struct stretch *list = rows->stretches;
    int found = 0, kept = 0;
    size_t bytes = 0;

    for (int k = 0; k < rows->column_count && count > 0; k++)
        if (rows->own[k].column.data && rows->own[k].on_device)
            list[found++] = stretch_of(&rows->own[k], count);
    qsort(list, (size_t)found, sizeof *list, compare_stretches);
    for (int n = 0; n < found; n++)
        if (kept > 0 &&
            (uintptr_t)list[n].start < (uintptr_t)list[kept - 1].end) {
            list[kept - 1].written |= list[n].written;
            if (list[n].end > list[kept - 1].end)
                list[kept - 1].end = list[n].end;
        } else {
            list[kept++] = list[n];
        }
    for (int n = 0; n < kept; n++) {
        list[n].copy =
            bytes + ((uintptr_t)list[n].start - bytes) % sizeof(double);
        bytes = list[n].copy + (size_t)(list[n].end - list[n].start);
    }
    rows->stretch_count = kept;
    return bytes;
}

static svante_status mirror_device_arrays(struct rows *rows, int64_t count)
{
    struct backend *device = &rows->ranks->context->backend;

    TRY(reserve_items(rows->ranks, &rows->mirror,
                      (int64_t)find_stretches(rows, count), 1));
    for (int n = 0; n < rows->stretch_count; n++) {
        const struct stretch *stretch = &rows->stretches[n];
        const size_t bytes = (size_t)(stretch->end - stretch->start);
        char *copy = (char *)rows->mirror.data + stretch->copy;

        TRY(device->ops->copy(device, copy, stretch->start, bytes));
        for (int k = 0; k < rows->column_count; k++) {
            struct bound_column *own = &rows->own[k];
            const size_t offset =
                (uintptr_t)own->column.data - (uintptr_t)stretch->start;

            if (own->on_device && offset < bytes) {
                own->column.data = copy + offset;
                own->on_device = false;
            }
        }
    }
    return SVANTE_OK;
}

static svante_status take_own(struct rows *rows, const struct ode_batch *batch,
                              struct usage **usages)
{
    const int columns = rows->column_count = batch->column_count;

    TRY(reserve_items(rows->ranks, &rows->tables, columns,
                      2 * sizeof *rows->own + sizeof *rows->stretches +
                          sizeof **usages + sizeof *rows->slot));
    rows->own = rows->tables.data;
    rows->run = rows->own + columns;
    rows->stretches = (struct stretch *)(rows->run + columns);
    *usages = (struct usage *)(rows->stretches + columns);
    rows->slot = (int *)(*usages + columns);
    memcpy(rows->own, batch->columns, (size_t)columns * sizeof *rows->own);
    memset(*usages, 0, (size_t)columns * sizeof **usages);
    /* A system that is masked stays at home. */
    for (int k = 0; k < columns && batch->job.count > 0; k++) {
        struct usage *usage = &(*usages)[k];

        if (k == COLUMN_SKIP)
            continue;
        usage->use = rows->own[k].column.data ? rows->own[k].use : 0;
        memcpy(&usage->ones, &rows->own[k].column.value, sizeof usage->ones);
        usage->zeros = ~usage->ones;
    }
    return mirror_device_arrays(rows, batch->job.count);
}

svante_status rows_lay_out(struct rows *rows, const struct ode_batch *batch,
                           bool named)
{
    struct usage *usages = NULL;

    AGREE(rows->ranks, take_own(rows, batch, &usages));
    TRY(ranks_reduce(rows->ranks, usages, 3 * (int64_t)rows->column_count,
                     MPI_UINT64_T, MPI_BOR));
    usages[COST_COLUMN].use |= COLUMN_IS_READ | COLUMN_IS_WRITTEN;
    rows->width = 0;
    for (int k = 0; k < rows->column_count; k++) {
        struct bound_column *run = &rows->run[k];

        *run = (struct bound_column){
            .use = (unsigned)usages[k].use |
                   (usages[k].ones & usages[k].zeros ? COLUMN_IS_READ : 0)};
        memcpy(&run->column.value, &usages[k].ones, sizeof usages[k].ones);
        rows->slot[k] = run->use ? rows->width++ : -1;
    }
    rows->name_slot = named ? rows->width++ : -1;
    return SVANTE_OK;
}

void rows_aim(const struct rows *rows, double *packed)
{
    for (int k = 0; k < rows->column_count; k++)
        if (rows->slot[k] >= 0) {
            rows->run[k].column.data = (char *)(packed + rows->slot[k]);
            rows->run[k].column.stride = rows->width * (int64_t)sizeof *packed;
        }
}

HOT void copy_values(struct ode_column column, const int32_t *systems,
                     int64_t count, double *slot, int64_t width, bool packing)
{
    for (int64_t n = 0; n < count; n++)
        if (packing)
            slot[n * width] = column_read(&column, systems[n]);
        else
            column_write(&column, systems[n], slot[n * width]);
}

HOT void copy_tile(const struct rows *rows, const int32_t *systems,
                   int64_t count, double *packed, bool packing)
{
    /* The columns' order would hide from the processor that it is one stream.
     */
    for (int64_t k = 0; k < count * rows->width; k += VALUES_PER_LINE)
        __builtin_prefetch(packed + k);
    for (int k = 0; k < rows->column_count; k++) {
        const struct ode_column column = rows->own[k].column;
        double *slot = packed + larger(rows->slot[k], 0);

        if (rows->slot[k] < 0 ||
            !(packing || (column.data && rows->own[k].use & COLUMN_IS_WRITTEN)))
            continue;
        /* The usual case, with its type as a constant. */
        if (column.data && column.type == SVANTE_DOUBLE)
            copy_values((struct ode_column){column.data, column.stride, 0.0,
                                            SVANTE_DOUBLE},
                        systems, count, slot, rows->width, packing);
        else
            copy_values(column, systems, count, slot, rows->width, packing);
    }
}

static int threads_of(const struct rows *rows, int64_t count)
{
    return threads_for(ranks_host(rows->ranks), count, TILE * TILES_PER_THREAD);
}

void rows_pack(const struct rows *rows, const int32_t *systems, int64_t count,
               int64_t first_name, double *to)
{
#pragma omp parallel for num_threads(threads_of(rows, count))
    for (int64_t n = 0; n < count; n += TILE)
        copy_tile(rows, systems + n, smaller(TILE, count - n),
                  to + n * rows->width, true);
    for (int64_t n = 0; n < count && rows->name_slot >= 0; n++)
        to[n * rows->width + rows->name_slot] =
            (double)(first_name + systems[n]);
}

svante_status rows_unpack(const struct rows *rows, const int32_t *systems,
                          int64_t count, const double *from)
{
    struct backend *device = &rows->ranks->context->backend;

#pragma omp parallel for num_threads(threads_of(rows, count))
    for (int64_t n = 0; n < count; n += TILE)
        copy_tile(rows, systems + n, smaller(TILE, count - n),
                  (double *)from + n * rows->width, false);
    for (const struct stretch *stretch = rows->stretches;
         stretch < rows->stretches + rows->stretch_count; stretch++)
        if (stretch->written)
            TRY(device->ops->copy(device, stretch->start,
                                  (char *)rows->mirror.data + stretch->copy,
                                  (size_t)(stretch->end - stretch->start)));
    return SVANTE_OK;
}

void rows_release(struct rows *rows)
{
    release_items(rows->ranks, &rows->tables);
    release_items(rows->ranks, &rows->mirror);
}
