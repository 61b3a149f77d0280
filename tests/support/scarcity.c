#include "support/scarcity.h"

#include "core/context.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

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

static void cap(unsigned resource, rlim_t most)
{
    struct rlimit limit;

    MUST(getrlimit(resource, &limit) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
    limit.rlim_cur = most < limit.rlim_max ? most : limit.rlim_max;
    MUST(setrlimit(resource, &limit) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
}

static size_t address_space(void)
{
    FILE *file = fopen("/proc/self/statm", "re");
    char pages[64] = "";

    MUST(file && fgets(pages, sizeof pages, file) && fclose(file) == 0
             ? SVANTE_OK
             : SVANTE_ERROR_IO);
    return strtoull(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

void cap_resources(size_t spare_bytes)
{
    if (!CAN_CAP_MEMORY)
        return;
    cap(RLIMIT_AS, RLIM_INFINITY);
    cap(RLIMIT_AS, address_space() + spare_bytes);
    cap(RLIMIT_CPU, (rlim_t)(clock() / CLOCKS_PER_SEC + 2));
}
