/* An input that stands for two texts. */
#ifndef SVANTE_TESTS_FUZZ_PARTS_H
#define SVANTE_TESTS_FUZZ_PARTS_H

#include <string.h>

struct parts {
    size_t first_size, second_size;
    const char *second; /* NULL if the marker is not there */
};

static inline struct parts split_at(const char *marker, const char *bytes,
                                    size_t size)
{
    const char *found = memmem(bytes, size, marker, strlen(marker));

    if (!found)
        return (struct parts){size, 0, NULL};

    const char *second = found + strlen(marker);

    return (struct parts){(size_t)(found - bytes),
                          (size_t)(bytes + size - second), second};
}

#endif
