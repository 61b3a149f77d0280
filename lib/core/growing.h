/* Host memory that grows at its end. */
#ifndef SVANTE_CORE_GROWING_H
#define SVANTE_CORE_GROWING_H

#include "core/message.h"

/* All zeros is empty. */
struct growing {
    char *data;
    size_t used, capacity;
};

svante_status growing_append(struct growing *memory, const void *data,
                             size_t bytes, struct message *message);

#endif
