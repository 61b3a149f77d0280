#include "mechanism/pool.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)1 << 16)

struct pool {
    struct pool *older;
    size_t used, capacity;
    double data[]; /* nothing kept here is aligned more strictly */
};

void *pool_take(struct pool **pool, size_t bytes, struct message *message)
{
    const size_t words = bytes / sizeof(double) + 1;
    struct pool *block = *pool;

    if (!block || block->used + words > block->capacity) {
        const size_t capacity = words + BLOCK_BYTES / sizeof(double);
        const size_t size = sizeof *block + capacity * sizeof(double);

        block = calloc(1, size);
        if (!block) {
            (void)FAIL_HOST_MEMORY(message, size);
            return NULL;
        }
        block->older = *pool;
        block->capacity = capacity;
        *pool = block;
    }
    block->used += words;
    return block->data + block->used - words;
}

void *pool_copy(struct pool **pool, const void *data, size_t bytes,
                struct message *message)
{
    void *copy = pool_take(pool, bytes, message);

    return copy && bytes ? memcpy(copy, data, bytes) : copy;
}

void pool_free(struct pool *pool)
{
    while (pool) {
        struct pool *older = pool->older;

        free(pool);
        pool = older;
    }
}
