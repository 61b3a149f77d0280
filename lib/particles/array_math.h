/* A strided array of any type, and one value's way from one into another. */
#ifndef SVANTE_PARTICLES_ARRAY_MATH_H
#define SVANTE_PARTICLES_ARRAY_MATH_H

#include "core/backend.h"
#include "core/value.h"

#include <svante/particles.h>

#define MAX_COMPONENTS 9

/* Without pointers it stands for the values start + step * index. */
struct array {
    char *component[MAX_COMPONENTS];
    int64_t stride;
    int width;
    svante_type type;
    int start, step;
};

/* A copy of the elements from first on, which adds or overwrites. */
struct array_copy {
    struct array from, to;
    int64_t first, count;
    bool add;
    struct subject subject;
};

/* The back end's loop over memory of its own. It records bad values in the
 * back end's fault. */
struct array_ops {
    svante_status (*copy)(struct backend *backend,
                          const struct array_copy *copy);
};

SHARED void *array_at(const struct array *array, int64_t index, int component)
{
    return array->component[component] + index * array->stride;
}

SHARED int64_t array_integer(const struct array *array, int64_t index, int c)
{
    if (!array->component[0])
        return array->start + array->step * index;
    return load_integer(array_at(array, index, c), array->type);
}

SHARED double array_real(const struct array *array, int64_t index, int c)
{
    if (!array->component[0])
        return (double)array_integer(array, index, c);
    return load_real(array_at(array, index, c), array->type);
}

/* What keeps a value from arriving as the type to. */
SHARED int value_fault(const struct array *from, int64_t index, int c,
                       svante_type to)
{
    if (is_integer(to)) {
        const int64_t value = array_integer(from, index, c);

        return to == SVANTE_INT32 && (value < INT32_MIN || value > INT32_MAX)
                   ? FAULT_OUT_OF_RANGE
                   : FAULT_NONE;
    }

    const double size = fabs(array_real(from, index, c));

    if (!(size <= DBL_MAX))
        return FAULT_NOT_FINITE;
    return to == SVANTE_FLOAT && size > FLT_MAX ? FAULT_OUT_OF_RANGE
                                                : FAULT_NONE;
}

SHARED void copy_value(const struct array_copy *copy, int64_t index, int c)
{
    void *to = array_at(&copy->to, index, c);

    if (copy->to.type == SVANTE_INT32)
        *(int32_t *)to = (int32_t)array_integer(&copy->from, index, c);
    else if (copy->to.type == SVANTE_INT64)
        *(int64_t *)to = array_integer(&copy->from, index, c);
    else
        store_real(to, copy->to.type, array_real(&copy->from, index, c),
                   copy->add);
}

#endif
