/* Copies between arrays in host memory, on the back end's threads. */
#ifndef SVANTE_PARTICLES_ARRAY_CPU_H
#define SVANTE_PARTICLES_ARRAY_CPU_H

#include "particles/array_math.h"

extern const struct array_ops cpu_array_ops;

/* Elements without gaps, their components adjacent. */
struct array packed_array(void *data, svante_type type, int width);

/* The elements of an array from index first on. */
struct array array_from(const struct array *array, int64_t first);

enum host_work {
    HOST_CHECK = 1, /* look for values that cannot arrive */
    HOST_COPY = 2
};

/* Does the work in the mask, and returns the fault of lowest index. */
struct fault host_copy(const struct backend *backend,
                       const struct array_copy *copy, unsigned work);

#endif
