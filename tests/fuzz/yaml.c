/* A mechanism in Cantera's YAML. The second file lies beside it as "99". */
#include "fuzz/mechanism.h"

#include <fcntl.h>
#include <unistd.h>

#define SECOND_DESCRIPTOR 99

const char *const target_name = "yaml";

bool try_input(const char *bytes, size_t size)
{
    const struct parts parts = split_at(SECOND_FILE, bytes, size);
    const int second =
        open(file_of(1, bytes + size - parts.second_size, parts.second_size),
             O_RDONLY);

    REQUIRE(dup2(second, SECOND_DESCRIPTOR) >= 0 && close(second) == 0);
    return try_mechanism(file_of(0, bytes, parts.first_size), NULL, size);
}
