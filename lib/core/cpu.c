#include "core/cpu.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Declared here because omp.h belongs to one compiler, and the linter is
 * another. */
int omp_get_max_threads(void);

#define WIDEST_VECTOR_BYTES 64

const char *const vector_level_names[VECTOR_LEVELS] = {"scalar", "baseline",
                                                       "avx2", "avx512"};

enum vector_level cpu_best_vector_level(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return VECTOR_BASELINE;
    if (!__builtin_cpu_supports("avx512f") ||
        !__builtin_cpu_supports("avx512dq"))
        return VECTOR_AVX2;
    return VECTOR_AVX512;
#else
    return VECTOR_BASELINE;
#endif
}

int cpu_default_threads(void)
{
    return omp_get_max_threads();
}

void cpu_describe(struct device_info *info)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];

    *info = (struct device_info){.name = "cpu",
                                 .model = "unknown processor",
                                 .memory_bytes = sysconf(_SC_PHYS_PAGES) *
                                                 sysconf(_SC_PAGESIZE)};
    if (!file)
        return;
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %255[^\n]", info->model) == 1)
            break;
    (void)fclose(file);
}

static void close_nothing(struct backend *backend)
{
    (void)backend;
}

static svante_status allocate(struct backend *backend, size_t bytes,
                              void **data)
{
    if (posix_memalign(data, WIDEST_VECTOR_BYTES, bytes) != 0)
        return FAIL_HOST_MEMORY(backend->message, bytes);
    return SVANTE_OK;
}

static void release(struct backend *backend, void *data)
{
    (void)backend;
    free(data);
}

static svante_status zero(struct backend *backend, void *data, size_t bytes)
{
    (void)backend;
    memset(data, 0, bytes);
    return SVANTE_OK;
}

static svante_status copy(struct backend *backend, void *to, const void *from,
                          size_t bytes)
{
    (void)backend;
    memcpy(to, from, bytes);
    return SVANTE_OK;
}

static svante_status wait_for_nothing(struct backend *backend)
{
    (void)backend;
    return SVANTE_OK;
}

const struct backend_ops cpu_backend_ops = {.close = close_nothing,
                                            .allocate = allocate,
                                            .release = release,
                                            .zero = zero,
                                            .copy = copy,
                                            .wait = wait_for_nothing};
