#include "support/gpu.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STREAM_NON_BLOCKING 1U
#define HOLD_MILLISECONDS 20000

/* A driver function returns 0 for success. */
#define DRIVER(name, parameters, ...)                            \
    MUST(((int(*) parameters)driver_function(name))(__VA_ARGS__) \
             ? SVANTE_ERROR_DEVICE                               \
             : SVANTE_OK)

static atomic_bool held;

static void *driver_function(const char *name)
{
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);

    MUST(function ? SVANTE_OK : SVANTE_ERROR_DEVICE);
    return function;
}

void gpu_start(svante_context *context)
{
    const char *name = NULL;
    void *primary = NULL;
    int device = 0;

    MUST(svante_context_get_device(context, &name));
    DRIVER("cuDeviceGet", (int *, int), &device,
           (int)strtol(name + strlen("cuda:"), NULL, 10));
    DRIVER("cuDevicePrimaryCtxRetain", (void **, int), &primary, device);
    DRIVER("cuCtxSetCurrent", (void *), primary);
}

void gpu_stream_wait(void *stream)
{
    DRIVER("cuStreamSynchronize", (void *), stream);
}

void *gpu_allocate(const void *from, size_t bytes)
{
    void *memory = NULL;

    DRIVER("cuMemAlloc_v2", (void **, size_t), &memory, bytes);
    if (from)
        gpu_copy(memory, from, bytes);
    else
        DRIVER("cuMemsetD8_v2", (void *, unsigned char, size_t), memory, 0,
               bytes);
    gpu_stream_wait(NULL);
    return memory;
}

void gpu_free(void *memory)
{
    DRIVER("cuMemFree_v2", (void *), memory);
}

void *gpu_allocate_pinned(size_t bytes)
{
    void *memory = NULL;

    DRIVER("cuMemAllocHost_v2", (void **, size_t), &memory, bytes);
    return memory;
}

void gpu_free_pinned(void *memory)
{
    DRIVER("cuMemFreeHost", (void *), memory);
}

void gpu_copy(void *to, const void *from, size_t bytes)
{
    DRIVER("cuMemcpy", (void *, const void *, size_t), to, from, bytes);
    gpu_stream_wait(NULL);
}

void *gpu_stream_new(void)
{
    void *stream = NULL;

    DRIVER("cuStreamCreate", (void **, unsigned), &stream, STREAM_NON_BLOCKING);
    return stream;
}

void gpu_stream_free(void *stream)
{
    DRIVER("cuStreamDestroy_v2", (void *), stream);
}

static void block_while_held(void *unused)
{
    (void)unused;
    for (int waited = 0; held && waited < HOLD_MILLISECONDS; waited++)
        usleep(1000);
    held = false;
}

void gpu_hold(void *stream)
{
    held = true;
    DRIVER("cuLaunchHostFunc", (void *, void (*)(void *), void *), stream,
           block_while_held, NULL);
}

bool gpu_release(void)
{
    return atomic_exchange(&held, false);
}
