#include "core/growing.h"

#include <stdlib.h>
#include <string.h>

svante_status growing_append(struct growing *memory, const void *data,
                             size_t bytes, struct message *message)
{
    if (!memory->data || memory->used + bytes > memory->capacity) {
        const size_t capacity = 2 * (memory->used + bytes) + 64;
        char *grown = realloc(memory->data, capacity);

        if (!grown)
            return FAIL_HOST_MEMORY(message, capacity);
        memory->data = grown;
        memory->capacity = capacity;
    }
    if (bytes > 0)
        memcpy(memory->data + memory->used, data, bytes);
    memory->used += bytes;
    return SVANTE_OK;
}
