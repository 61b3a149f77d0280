/* Checks of how a caller describes an array. */
#ifndef SVANTE_CORE_ARRAY_CHECK_H
#define SVANTE_CORE_ARRAY_CHECK_H

#include "core/backend.h"
#include "core/value.h"

/* That it suits the type, and that count of them fit an address. */
svante_status check_stride(int64_t stride, svante_type type, int64_t count,
                           struct message *message);

/* That it is there, aligned, and in the place that it is said to be in. */
svante_status check_pointer(struct backend *backend, const void *pointer,
                            svante_type type, svante_place place,
                            const char *name);

#endif
