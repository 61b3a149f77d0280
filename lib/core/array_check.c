#include "core/array_check.h"

#include <inttypes.h>

/* No address space is larger, and the bound keeps index * stride in range. */
#define MAX_SPAN 0x1p57

svante_status check_stride(int64_t stride, svante_type type, int64_t count,
                           struct message *message)
{
    if (stride % type_size(type) != 0)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the stride, %" PRId64 ", is no multiple of the type's %d "
                    "bytes; strides count bytes",
                    stride, type_size(type));
    if (fabs((double)stride) * (double)count > MAX_SPAN)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the stride, %" PRId64 ", reaches beyond any memory",
                    stride);
    return SVANTE_OK;
}

svante_status check_pointer(struct backend *backend, const void *pointer,
                            svante_type type, svante_place place,
                            const char *name)
{
    bool by_device = false, by_host = true;

    if (!pointer)
        return FAIL(backend->message, SVANTE_ERROR_ARGUMENT,
                    "the %s array is NULL", name);
    if ((uintptr_t)pointer % (uintptr_t)type_size(type) != 0)
        return FAIL(backend->message, SVANTE_ERROR_ARGUMENT,
                    "the %s array is not aligned for its type", name);
    if (backend->module)
        backend->ops->locate(backend, pointer, &by_device, &by_host);
    if (place == SVANTE_DEVICE && !by_device)
        return FAIL(backend->message, SVANTE_ERROR_ARGUMENT,
                    "the %s array is said to be on the device, but %s", name,
                    backend->module ? "the GPU cannot reach it"
                                    : "the context runs on the CPU");
    if (place == SVANTE_HOST && !by_host)
        return FAIL(backend->message, SVANTE_ERROR_ARGUMENT,
                    "the %s array is said to be on the host, but is in GPU "
                    "memory",
                    name);
    return SVANTE_OK;
}
