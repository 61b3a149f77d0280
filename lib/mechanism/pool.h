/* Many small pieces of memory that are freed together. */
#ifndef SVANTE_MECHANISM_POOL_H
#define SVANTE_MECHANISM_POOL_H

#include "core/message.h"

struct pool; /* NULL is empty */

/* Zeros, or NULL with a message. */
void *pool_take(struct pool **pool, size_t bytes, struct message *message);

/* The copy is followed by a zero byte. */
void *pool_copy(struct pool **pool, const void *data, size_t bytes,
                struct message *message);

void pool_free(struct pool *pool);

/* The status of either call above. */
#define TAKEN(pointer) ((pointer) ? SVANTE_OK : SVANTE_ERROR_MEMORY)

#endif
