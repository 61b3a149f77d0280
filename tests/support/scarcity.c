#include "support/scarcity.h"

#include "core/context.h"

static const struct backend_ops *plenty;
static struct backend_ops scarce;
static int64_t left = -1;
static bool refused;

static svante_status allocate(struct backend *backend, size_t bytes,
                              void **data)
{
    if (left-- != 0)
        return plenty->allocate(backend, bytes, data);
    refused = true;
    return FAIL_HOST_MEMORY(backend->message, bytes);
}

void refuse_buffer(svante_context *context, int64_t n)
{
    if (context->backend.ops != &scarce) {
        plenty = context->backend.ops;
        scarce = *plenty;
        scarce.allocate = allocate;
    }
    context->backend.ops = &scarce;
    left = n;
    refused = false;
}

bool was_refused(void)
{
    return refused;
}
