#include "particles/array_cpu.h"

#include "core/cpu.h"

#include <string.h>

/* Elements that are copied and checked while they are in the cache. */
#define BLOCK 1024
#define BLOCKS_PER_THREAD 8
#define BLOCKS_PER_TURN 4
#define NO_INDEX INT64_MAX

struct array packed_array(void *data, svante_type type, int width)
{
    struct array array = {.stride = (int64_t)width * type_size(type),
                          .width = width,
                          .type = type};

    for (int c = 0; c < width && data; c++)
        array.component[c] = (char *)data + (ptrdiff_t)c * type_size(type);
    return array;
}

struct array array_from(const struct array *array, int64_t first)
{
    struct array rest = *array;

    for (int c = 0; c < array->width; c++)
        rest.component[c] = array_at(array, first, c);
    return rest;
}

static bool is_packed(const struct array *array)
{
    const struct array packed =
        packed_array(array->component[0], array->type, array->width);

    return array->stride == packed.stride &&
           memcmp(array->component, packed.component,
                  sizeof packed.component) == 0;
}

/* Adding one to an exponent of all ones carries into the sign bit. These two
 * vectorise, which a test of each value does not. */
static bool doubles_are_finite(const char *data, int64_t count, int64_t stride)
{
    uint64_t carry = 0, bits = 0;

#pragma omp simd reduction(| : carry) private(bits)
    for (int64_t i = 0; i < count; i++) {
        memcpy(&bits, data + i * stride, sizeof bits);
        carry |= (bits & 0x7ff0000000000000U) + 0x0010000000000000U;
    }
    return carry >> 63 == 0;
}

static bool floats_are_finite(const char *data, int64_t count, int64_t stride)
{
    uint32_t carry = 0, bits = 0;

#pragma omp simd reduction(| : carry) private(bits)
    for (int64_t i = 0; i < count; i++) {
        memcpy(&bits, data + i * stride, sizeof bits);
        carry |= (bits & 0x7f800000U) + 0x00800000U;
    }
    return carry >> 31 == 0;
}

/* A quick answer for the common types; false means "look closer". */
static bool surely_fits(const struct array *from, svante_type to, int64_t first,
                        int64_t count)
{
    const bool floats = from->type == SVANTE_FLOAT;
    bool finite = true;

    if (!from->component[0] || is_integer(from->type) ||
        (!floats && to != SVANTE_DOUBLE))
        return false;
    if (is_packed(from))
        return floats ? floats_are_finite(array_at(from, first, 0),
                                          count * from->width, sizeof(float))
                      : doubles_are_finite(array_at(from, first, 0),
                                           count * from->width, sizeof(double));
    for (int c = 0; c < from->width; c++)
        finite &= (floats ? floats_are_finite : doubles_are_finite)(
            array_at(from, first, c), count, from->stride);
    return finite;
}

static int element_fault(const struct array_copy *copy, int64_t index)
{
    int kind = FAULT_NONE;

    for (int c = 0; c < copy->from.width && kind == FAULT_NONE; c++)
        kind = value_fault(&copy->from, index, c, copy->to.type);
    return kind;
}

/* The values are the source's, or an exact copy that is quicker to read. */
static int64_t check_block(const struct array_copy *copy,
                           const struct array *values, int64_t first,
                           int64_t count)
{
    if (surely_fits(values, copy->to.type, first, count))
        return NO_INDEX;
    for (int64_t i = first; i < first + count; i++)
        if (element_fault(copy, i) != FAULT_NONE)
            return i;
    return NO_INDEX;
}

/* One pass over the elements, where a pass for each component would take three.
 */
HOT void copy_triples(const struct array_copy *copy, int64_t first,
                      int64_t count, svante_type type, bool add)
{
    const struct array from = array_from(&copy->from, first),
                       to = array_from(&copy->to, first);

    for (int64_t i = 0; i < count; i++) {
        UNROLL
        for (int c = 0; c < 3; c++)
            store_real(array_at(&to, i, c), type,
                       load_real(array_at(&from, i, c), type), add);
    }
}

HOT void copy_reals(const struct array_copy *copy, int64_t first, int64_t count,
                    svante_type type)
{
    const int64_t from_stride = copy->from.stride, to_stride = copy->to.stride;
    const bool add = copy->add;

    if (copy->to.width == 3 && add)
        copy_triples(copy, first, count, type, true);
    else if (copy->to.width == 3)
        copy_triples(copy, first, count, type, false);
    else
        for (int c = 0; c < copy->to.width; c++) {
            const char *from = array_at(&copy->from, first, c);
            char *to = array_at(&copy->to, first, c);

            for (int64_t i = 0; i < count; i++)
                store_real(to + i * to_stride, type,
                           load_real(from + i * from_stride, type), add);
        }
}

static void copy_block(const struct array_copy *copy, int64_t first,
                       int64_t count)
{
    const bool alike =
        copy->from.component[0] && copy->from.type == copy->to.type;

    if (alike && !copy->add && is_packed(&copy->from) && is_packed(&copy->to))
        memcpy(array_at(&copy->to, first, 0), array_at(&copy->from, first, 0),
               (size_t)(count * copy->to.stride));
    else if (alike && copy->to.type == SVANTE_DOUBLE)
        copy_reals(copy, first, count, SVANTE_DOUBLE);
    else if (alike && copy->to.type == SVANTE_FLOAT)
        copy_reals(copy, first, count, SVANTE_FLOAT);
    else
        for (int64_t i = first; i < first + count; i++)
            for (int c = 0; c < copy->to.width; c++)
                copy_value(copy, i, c);
}

struct fault host_copy(const struct backend *backend,
                       const struct array_copy *copy, enum host_work work)
{
    const int64_t blocks = divide_up(copy->count, BLOCK);
    int64_t bad = NO_INDEX;

#pragma omp parallel for schedule(dynamic, BLOCKS_PER_TURN) reduction(min    \
                                                                      : bad) \
    num_threads(threads_for(backend, blocks, BLOCKS_PER_THREAD))
    for (int64_t block = 0; block < blocks; block++) {
        const int64_t first = copy->first + block * BLOCK;
        const int64_t count = smaller(BLOCK, copy->count - block * BLOCK);

        if (work != HOST_CHECK)
            copy_block(copy, first, count);
        if (work != HOST_COPY)
            bad = smaller(
                bad,
                check_block(copy, work == HOST_PACK ? &copy->to : &copy->from,
                            first, count));
    }

    struct fault fault = make_fault(
        bad == NO_INDEX ? FAULT_NONE : element_fault(copy, bad), bad, -1);

    fault.subject = copy->subject;
    return fault;
}

/* Checks all before it writes any, so that a failure changes nothing. */
static svante_status copy_on_host(struct backend *backend,
                                  const struct array_copy *copy)
{
    const struct fault fault = host_copy(backend, copy, HOST_CHECK);

    TRY(fault_report(&fault, backend->message));
    host_copy(backend, copy, HOST_COPY);
    return SVANTE_OK;
}

const struct array_ops cpu_array_ops = {copy_on_host};
