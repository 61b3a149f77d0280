#include "ode/batch.h"

#include "core/cpu.h"

#include <stdlib.h>
#include <string.h>

#define ARENA_ALIGNMENT 128

/* A block's columns are copied while their neighbours are in the cache. */
#define BLOCK_VALUES 16384
#define LEAST_BLOCK 64

HOT void copy_values(char *to, int64_t to_stride, const char *from,
                     int64_t from_stride, int64_t count, size_t size)
{
    if (to_stride == (int64_t)size && from_stride == (int64_t)size)
        memcpy(to, from, (size_t)count * size);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_stride, from + i * from_stride, size);
}

static void copy_part(const struct ode_column *to, int64_t to_first,
                      const struct ode_column *from, int64_t from_first,
                      int64_t count)
{
    char *target = to->data + to_first * to->stride;
    const char *source = from->data + from_first * from->stride;

    if (type_size(to->type) == sizeof(double))
        copy_values(target, to->stride, source, from->stride, count,
                    sizeof(double));
    else
        copy_values(target, to->stride, source, from->stride, count,
                    sizeof(float));
}

void copy_columns(const struct backend *backend, const struct ode_batch *batch,
                  const struct ode_column *packed, unsigned use, int64_t first,
                  int64_t count, bool packing)
{
    const int64_t block =
        larger(LEAST_BLOCK, BLOCK_VALUES / batch->column_count);
    const int64_t blocks = divide_up(count, block);

#pragma omp parallel for num_threads(threads_for(backend, blocks, 2))
    for (int64_t b = 0; b < blocks; b++)
        for (int k = 0; k < batch->column_count; k++) {
            const struct bound_column *own = &batch->columns[k];
            const int64_t at = b * block, part = smaller(block, count - at);

            if (!is_staged(own) || !(own->use & use))
                continue;
            if (packing)
                copy_part(&packed[k], at, &own->column, first + at, part);
            else
                copy_part(&own->column, first + at, &packed[k], at, part);
        }
}

/* A GPU's context counts only the device's memory. */
static void count_bytes(struct backend *backend, int64_t bytes)
{
    if (!backend->module)
        backend->bytes_in_use += bytes;
}

void arena_release(struct backend *backend, struct arena *arena)
{
    count_bytes(backend, -(int64_t)arena->bytes);
    free(arena->data);
    *arena = (struct arena){0};
}

svante_status arena_reserve(struct backend *backend, struct arena *arena,
                            size_t bytes)
{
    void *data = NULL;

    if (bytes <= arena->bytes && arena->data)
        return SVANTE_OK;
    if (posix_memalign(&data, ARENA_ALIGNMENT, bytes ? bytes : 1) != 0)
        return FAIL_HOST_MEMORY(backend->message, bytes);
    arena_release(backend, arena);
    *arena = (struct arena){memset(data, 0, bytes), bytes};
    count_bytes(backend, (int64_t)bytes);
    return SVANTE_OK;
}
