/* A mechanism in Chemkin's format. The second file has thermodynamic data. */
#include "fuzz/mechanism.h"

const char *const target_name = "chemkin";

bool try_input(const char *bytes, size_t size)
{
    const struct parts parts = split_at(SECOND_FILE, bytes, size);

    return try_mechanism(
        file_of(0, bytes, parts.first_size),
        parts.second ? file_of(1, parts.second, parts.second_size) : NULL,
        size);
}
