/* Runs a fuzz target as a test. Its parser has to refuse the files whose names
 * start with "bad-", and to take the others. */
#include "fuzz/target.h"
#include "support/reference_file.h"
#include "support/tap.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static void replay(const char *path)
{
    static uint8_t bytes[1 << 16];
    const char *name = strrchr(path, '/') + 1;
    const bool is_bad = strncmp(name, "bad-", strlen("bad-")) == 0;
    const int64_t before = inputs_taken();
    FILE *file = fopen(path, "rb");

    REQUIRE(file != NULL);

    const size_t size = fread(bytes, 1, sizeof bytes, file);

    REQUIRE(feof(file) && fclose(file) == 0);
    LLVMFuzzerTestOneInput(bytes, size);
    tap_ok(inputs_taken() - before == !is_bad, "%s is %s", name,
           is_bad ? "refused" : "taken");
    for (size_t cut = 0; cut < size; cut += 1 + size / 64)
        LLVMFuzzerTestOneInput(bytes, cut);
}

int main(void)
{
    char pattern[4096];
    glob_t found;

    (void)snprintf(pattern, sizeof pattern, "%s/fuzz/%s/*", data_folder(),
                   target_name);
    REQUIRE(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        replay(found.gl_pathv[i]);
    globfree(&found);
    return tap_done();
}
