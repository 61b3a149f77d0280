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
    HOST_CHECK, /* look for values that cannot arrive */
    HOST_COPY,
    HOST_PACK /* both, into a packed array of the same type */
};

/* Returns the fault of lowest index. */
struct fault host_copy(const struct backend *backend,
                       const struct array_copy *copy, enum host_work work);

#endif
