#include "fuzz/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int64_t taken;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = calloc(size + 1, 1);

    REQUIRE(bytes != NULL);
    memcpy(bytes, data, size);
    taken += try_input(bytes, size);
    free(bytes);
    return 0;
}

int64_t inputs_taken(void)
{
    return taken;
}

_Noreturn void violate(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: not so: %s\n", file, line, condition);
    abort();
}

bool is_taken(svante_status status, const char *message)
{
    if (status == SVANTE_OK)
        return true;
    REQUIRE(status != SVANTE_ERROR_MEMORY && status != SVANTE_ERROR_DEVICE);
    REQUIRE(*message != '\0');
    for (const char *c = message; *c; c++)
        REQUIRE((unsigned char)*c >= ' ');
    return false;
}

const char *file_of(int slot, const char *bytes, size_t size)
{
    static struct {
        int descriptor;
        char path[32];
    } files[2];

    if (!files[slot].path[0]) {
        files[slot].descriptor = memfd_create("input", 0);
        (void)snprintf(files[slot].path, sizeof files[slot].path,
                       "/proc/self/fd/%d", files[slot].descriptor);
    }
    REQUIRE(ftruncate(files[slot].descriptor, 0) == 0);
    REQUIRE(pwrite(files[slot].descriptor, bytes, size, 0) == (ssize_t)size);
    return files[slot].path;
}

svante_context *target_context(void)
{
    static svante_context *context;

    if (!context) {
        REQUIRE(svante_context_create(&context) == SVANTE_OK);
        REQUIRE(svante_context_set_device(context, "cpu") == SVANTE_OK);
        REQUIRE(svante_context_set_threads(context, 1) == SVANTE_OK);
    }
    return context;
}
