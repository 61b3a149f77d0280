/* Listing, checking and choosing devices. */
#include "core/context.h"
#include "core/cpu.h"
#include "core/number.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#define ANY_GPU (-1)

static svante_status count_gpus(svante_context *context,
                                struct message *message, int *count)
{
    *count = 0;
    if (!context->module)
        TRY(module_load(message, &context->module, &context->entry));
    return context->entry->count(message, count);
}

static svante_status open_gpu(svante_context *context, int ordinal,
                              struct backend *backend)
{
    int count = 0;

    TRY(count_gpus(context, backend->message, &count));
    if (ordinal >= count)
        return FAIL(backend->message, SVANTE_ERROR_DEVICE,
                    "there is no cuda:%d; the last GPU is cuda:%d", ordinal,
                    count - 1);

    const int first = ordinal == ANY_GPU ? context->first_gpu : ordinal;
    svante_status status = SVANTE_ERROR_DEVICE;

    for (int n = 0; n < (ordinal == ANY_GPU ? count : 1) && status != SVANTE_OK;
         n++) {
        backend->ordinal = (first + n) % count;
        status = context->entry->open(backend);
    }
    if (status == SVANTE_OK)
        backend->module = context->module;
    return status;
}

static void open_best(svante_context *context, struct backend *backend)
{
    struct message why;

    /* Having no GPU is no failure here, so the context's message stays. */
    backend->message = &why;
    if (open_gpu(context, ANY_GPU, backend) != SVANTE_OK) {
        context_log(context, SVANTE_LOG_INFO, "using the CPU: %s", why.text);
        backend->ops = &cpu_backend_ops;
    }
    backend->message = &context->message;
}

static svante_status open_named(svante_context *context, const char *name,
                                struct backend *backend)
{
    static const char prefix[] = "cuda:";
    int64_t ordinal = 0;

    *backend = (struct backend){.ops = &cpu_backend_ops,
                                .message = &context->message,
                                .progress = &context->progress,
                                .threads = context->backend.threads,
                                .vector_level = context->backend.vector_level};
    if (strcmp(name, "cpu") == 0)
        return SVANTE_OK;
    if (strcmp(name, "auto") == 0) {
        open_best(context, backend);
        return SVANTE_OK;
    }
    if (strcmp(name, "cuda") == 0)
        return open_gpu(context, ANY_GPU, backend);
    if (strncmp(name, prefix, strlen(prefix)) == 0 &&
        parse_integer(name + strlen(prefix), &ordinal) && ordinal >= 0 &&
        ordinal <= INT_MAX)
        return open_gpu(context, (int)ordinal, backend);
    return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                "unknown device \"%.40s\"; use auto, cpu, cuda or cuda:N",
                name);
}

static svante_status change_device(svante_context *context, const char *name)
{
    struct backend backend;

    TRY(open_named(context, name, &backend));
    buffer_release(&context->backend, &context->scratch);
    if (context->backend.ops)
        context->backend.ops->close(&context->backend);
    context->backend = backend;
    (void)snprintf(context->device_name, sizeof context->device_name,
                   backend.module ? "cuda:%d" : "cpu", backend.ordinal);
    return SVANTE_OK;
}

svante_status svante_context_set_device(svante_context *context,
                                        const char *name)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!name)
        return FAIL_NULL(&context->message, name);
    if (context->handles > 0)
        return FAIL(&context->message, SVANTE_ERROR_STATE,
                    "the device cannot change while the context has handles");
    return change_device(context, name);
}

/* A mechanism is a handle that needs no device, so there may be some. */
svante_status context_settle_device(svante_context *context)
{
    return context->backend.ops ? SVANTE_OK : change_device(context, "auto");
}

svante_status svante_context_get_device(svante_context *context,
                                        const char **name)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!name)
        return FAIL_NULL(&context->message, name);
    TRY(context_settle_device(context));
    *name = context->device_name;
    return SVANTE_OK;
}

svante_status svante_context_check_device(svante_context *context,
                                          const char *name)
{
    struct backend backend;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!name)
        return FAIL_NULL(&context->message, name);
    TRY(open_named(context, name, &backend));
    backend.ops->close(&backend);
    return SVANTE_OK;
}

svante_status svante_context_count_devices(svante_context *context,
                                           int64_t *count)
{
    struct message ignored;
    int gpus = 0;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!count)
        return FAIL_NULL(&context->message, count);
    *count = count_gpus(context, &ignored, &gpus) == SVANTE_OK ? 1 + gpus : 1;
    return SVANTE_OK;
}

svante_status svante_context_describe_device(svante_context *context,
                                             int64_t index, const char **name,
                                             const char **model,
                                             int64_t *memory_bytes)
{
    int64_t count = 0;

    TRY(svante_context_count_devices(context, &count));
    if (index < 0 || index >= count)
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "device index %" PRId64 " is outside 0..%" PRId64, index,
                    count - 1);
    if (index == 0)
        cpu_describe(&context->described);
    else
        TRY(context->entry->describe(&context->message, (int)index - 1,
                                     &context->described));
    if (name)
        *name = context->described.name;
    if (model)
        *model = context->described.model;
    if (memory_bytes)
        *memory_bytes = context->described.memory_bytes;
    return SVANTE_OK;
}
