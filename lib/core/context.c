/* The context's life, its settings and its callbacks. */
#include "core/context.h"

#include "core/cpu.h"

#include <stdlib.h>
#include <string.h>

#define MAX_THREADS 1024

const char *svante_version(void)
{
    return PACKAGE_VERSION;
}

const char *svante_status_string(svante_status status)
{
    static const char *const phrases[] = {
        [SVANTE_OK] = "success",
        [SVANTE_ERROR_ARGUMENT] = "invalid argument",
        [SVANTE_ERROR_DATA] = "invalid data",
        [SVANTE_ERROR_STATE] = "call out of order",
        [SVANTE_ERROR_UNSUPPORTED] = "no method fits",
        [SVANTE_ERROR_ACCURACY] = "accuracy out of reach",
        [SVANTE_ERROR_MEMORY] = "out of memory",
        [SVANTE_ERROR_DEVICE] = "device unavailable",
        [SVANTE_ERROR_IO] = "input or output failed",
        [SVANTE_ERROR_FORMAT] = "malformed input",
        [SVANTE_ERROR_CANCELLED] = "cancelled",
        [SVANTE_ERROR_UNSTABLE] = "the dynamics is unstable",
        [SVANTE_ERROR_MPI] = "communication failed"};

    return (unsigned)status < (unsigned)COUNT_OF(phrases) ? phrases[status]
                                                          : "unknown status";
}

svante_status svante_context_create(svante_context **context)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;

    svante_context *made = calloc(1, sizeof *made);

    if (!made)
        return SVANTE_ERROR_MEMORY;
    made->message.culprit[0] = made->message.culprit[1] = -1;
    made->backend.message = &made->message;
    made->backend.progress = &made->progress;
    made->backend.threads = made->default_threads =
        (int)smaller(cpu_default_threads(), MAX_THREADS);
    made->backend.vector_level = cpu_best_vector_level();
    *context = made;
    return SVANTE_OK;
}

static void free_if_unused(svante_context *context)
{
    if (!context->abandoned || context->handles > 0)
        return;
    if (context->ranks)
        context->release_ranks(context->ranks);
    buffer_release(&context->backend, &context->scratch);
    if (context->backend.ops)
        context->backend.ops->close(&context->backend);
    module_unload(context->module);
    free(context->attachment);
    free(context);
}

void svante_context_destroy(svante_context *context)
{
    if (!context)
        return;
    context->abandoned = true;
    free_if_unused(context);
}

void context_retain(svante_context *context)
{
    context->handles++;
}

void context_release(svante_context *context)
{
    context->handles--;
    free_if_unused(context);
}

const char *svante_context_message(const svante_context *context)
{
    return context ? context->message.text : "the context is NULL";
}

svante_status svante_context_get_culprits(svante_context *context,
                                          int64_t *first, int64_t *second)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (first)
        *first = context->message.culprit[0];
    if (second)
        *second = context->message.culprit[1];
    return SVANTE_OK;
}

svante_status svante_context_set_threads(svante_context *context, int threads)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (threads < 0 || threads > MAX_THREADS)
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "the number of threads, %d, is outside 0..%d", threads,
                    MAX_THREADS);
    context->backend.threads = threads ? threads : context->default_threads;
    return SVANTE_OK;
}

svante_status svante_context_get_threads(svante_context *context, int *threads)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!threads)
        return FAIL_NULL(&context->message, threads);
    *threads = context->backend.threads;
    return SVANTE_OK;
}

svante_status svante_context_set_vector_level(svante_context *context,
                                              const char *name)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!name)
        return FAIL_NULL(&context->message, name);

    const enum vector_level best = cpu_best_vector_level();

    if (strcmp(name, "auto") == 0)
        name = vector_level_names[best];
    for (enum vector_level level = 0; level < VECTOR_LEVELS; level++) {
        if (strcmp(name, vector_level_names[level]) != 0)
            continue;
        if (level > best)
            return FAIL(&context->message, SVANTE_ERROR_DEVICE,
                        "this processor has no %s; its best is %s", name,
                        vector_level_names[best]);
        context->backend.vector_level = level;
        return SVANTE_OK;
    }
    return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                "unknown vector level \"%.40s\"; use auto, avx512, avx2, "
                "baseline or scalar",
                name);
}

svante_status svante_context_get_vector_level(svante_context *context,
                                              const char **name)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!name)
        return FAIL_NULL(&context->message, name);
    *name = vector_level_names[context->backend.vector_level];
    return SVANTE_OK;
}

svante_status svante_context_set_stream(svante_context *context, void *stream)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    TRY(context_settle_device(context));
    if (context->backend.module)
        return context->backend.ops->set_stream(&context->backend, stream);
    if (stream)
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "a stream was given, but the context's device is the CPU");
    return SVANTE_OK;
}

svante_status svante_context_wait(svante_context *context)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    return context->backend.ops ? backend_wait(&context->backend) : SVANTE_OK;
}

svante_status svante_context_get_memory(svante_context *context, int64_t *bytes)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!bytes)
        return FAIL_NULL(&context->message, bytes);
    *bytes = context->backend.bytes_in_use;
    return SVANTE_OK;
}

svante_status svante_context_set_log(svante_context *context,
                                     svante_log_level level,
                                     svante_log_callback callback, void *user)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (level < SVANTE_LOG_WARNING || level > SVANTE_LOG_DEBUG)
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown log level %d", (int)level);
    context->log = callback;
    context->log_user = user;
    context->log_level = level;
    return SVANTE_OK;
}

svante_status svante_context_set_progress(svante_context *context,
                                          svante_progress_callback callback,
                                          void *user)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    context->progress.callback = callback;
    context->progress.user = user;
    return SVANTE_OK;
}

void context_log(svante_context *context, svante_log_level level,
                 const char *format, ...)
{
    char line[sizeof context->message.text + 64];
    va_list arguments;

    if (!context->log || level > context->log_level)
        return;
    va_start(arguments, format);
    format_line(line, sizeof line, format, arguments);
    va_end(arguments);
    context->log(context->log_user, level, line);
}
