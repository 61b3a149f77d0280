/* Host memory that grows at its end. */
#ifndef SVANTE_CORE_GROWING_H
#define SVANTE_CORE_GROWING_H

#include "core/message.h"

#include <stdlib.h>

/* All zeros is empty. */
struct growing {
    char *data;
    size_t used, capacity;
};

svante_status growing_append(struct growing *memory, const void *data,
                             size_t bytes, struct message *message);

/* Sets a pointer to so many zeroed elements, or returns the failure. */
#define ALLOCATE(message, pointer, count)                                 \
    do {                                                                  \
        const size_t wanted = (size_t)(count) + 1;                        \
        (pointer) = calloc(wanted, sizeof *(pointer));                    \
        if (!(pointer))                                                   \
            return FAIL_HOST_MEMORY(message, wanted * sizeof *(pointer)); \
    } while (0)

#endif
