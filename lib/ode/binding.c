/* The caller's arrays, as the solver's columns. */
#include "ode/solver.h"

#include "core/array_check.h"

#include <stdlib.h>

#define READ_AND_WRITTEN (COLUMN_IS_READ | COLUMN_IS_WRITTEN)

static const struct array_info {
    const char *name;
    int column; /* or the kind of quantity, if it has one for each of those */
    bool by_quantity, integer;
    unsigned use;
} infos[ARRAYS] = {
    {"state", SVANTE_ODE_VARIABLE, true, false, READ_AND_WRITTEN},
    {"parameter", SVANTE_ODE_PARAMETER, true, false, COLUMN_IS_READ},
    {"end time", COLUMN_END, false, false, COLUMN_IS_READ},
    {"step size", COLUMN_STEP, false, false, READ_AND_WRITTEN},
    {"status", COLUMN_STATUS, false, true, COLUMN_IS_WRITTEN},
    {"time", COLUMN_TIME, false, false, COLUMN_IS_WRITTEN},
    {"auxiliary", SVANTE_ODE_AUXILIARY, true, false, COLUMN_IS_WRITTEN},
    {"accepted steps", COLUMN_COUNTERS + COUNT_ACCEPTED, false, true,
     COLUMN_IS_WRITTEN},
    {"rejected steps", COLUMN_COUNTERS + COUNT_REJECTED, false, true,
     COLUMN_IS_WRITTEN},
    {"rate calls", COLUMN_COUNTERS + COUNT_RATES, false, true,
     COLUMN_IS_WRITTEN},
    {"Jacobian calls", COLUMN_COUNTERS + COUNT_JACOBIANS, false, true,
     COLUMN_IS_WRITTEN},
    {"linear calls", COLUMN_COUNTERS + COUNT_LINEAR, false, true,
     COLUMN_IS_WRITTEN}};

/* One array with a component stride, or a list of pointers. */
struct description {
    svante_ode_array array;
    char *data;
    void *const *components;
    svante_type type;
    svante_place place;
    int64_t system_stride, component_stride;
};

static int width_of(const svante_ode *ode, svante_ode_array array)
{
    return infos[array].by_quantity ? ode->model->count[infos[array].column]
                                    : 1;
}

static struct bound_column *columns_of(const svante_ode *ode,
                                       svante_ode_array array)
{
    const struct array_info *info = &infos[array];
    int first = info->by_quantity ? COMMON_COLUMNS : info->column;

    for (int kind = 0; info->by_quantity && kind < info->column; kind++)
        first += ode->model->count[kind];
    return ode->columns + first;
}

static char *component_of(const struct description *given, int component)
{
    if (given->components)
        return given->components[component];
    return given->data ? given->data + component * given->component_stride
                       : NULL;
}

static svante_status check_description(svante_ode *ode,
                                       const struct description *given)
{
    struct message *message = &ode->context->message;
    const struct array_info *info = &infos[given->array];

    if ((unsigned)given->type > SVANTE_INT64 ||
        is_integer(given->type) != info->integer)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the %s array has to be of %s", info->name,
                    info->integer ? "int32 or int64" : "double or float");
    if ((unsigned)given->place > SVANTE_DEVICE)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown place %d",
                    (int)given->place);
    TRY(check_stride(given->system_stride, given->type, 1, message));
    TRY(check_stride(given->component_stride, given->type,
                     width_of(ode, given->array), message));
    for (int c = 0; c < (given->components ? width_of(ode, given->array) : 1);
         c++) {
        const char *pointer = component_of(given, c);

        if (pointer)
            TRY(check_pointer(&ode->context->backend, pointer, given->type,
                              given->place, info->name));
        else if (given->array == SVANTE_ODE_STATE)
            return FAIL(message, SVANTE_ERROR_ARGUMENT,
                        "the pointer of variable %d is NULL", c);
    }
    return SVANTE_OK;
}

static svante_status bind(svante_ode *ode, struct description given)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)given.array >= ARRAYS)
        return FAIL(&ode->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown ODE array %d", (int)given.array);
    if (given.data || given.components)
        TRY(check_description(ode, &given));

    const int width = width_of(ode, given.array), size = type_size(given.type);
    struct bound_column *columns = columns_of(ode, given.array);

    if (given.data && given.component_stride == 0)
        given.component_stride = size;
    if (given.system_stride == 0)
        given.system_stride =
            given.component_stride == size ? (int64_t)width * size : size;
    ode->component_stride[given.array] = given.component_stride;
    for (int k = 0; k < width; k++) {
        const int component =
            given.array == SVANTE_ODE_STATE ? ode->model->order[k] : k;

        columns[k] = (struct bound_column){
            {component_of(&given, component), given.system_stride,
             columns[k].column.value, given.type},
            given.place == SVANTE_DEVICE,
            infos[given.array].use};
    }
    return SVANTE_OK;
}

svante_status svante_ode_bind(svante_ode *ode, svante_ode_array array,
                              void *data, svante_type type, svante_place place,
                              int64_t system_stride, int64_t component_stride)
{
    return bind(ode, (struct description){array, data, NULL, type, place,
                                          system_stride, component_stride});
}

svante_status svante_ode_bind_components(svante_ode *ode,
                                         svante_ode_array array,
                                         void *const *components,
                                         svante_type type, svante_place place,
                                         int64_t system_stride)
{
    return bind(ode, (struct description){array, NULL, components, type, place,
                                          system_stride, 0});
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;

        a = b;
        b = rest;
    }
    return a;
}

svante_status check_bindings(svante_ode *ode, int64_t count)
{
    if (!columns_of(ode, SVANTE_ODE_STATE)->column.data)
        return FAIL(&ode->context->message, SVANTE_ERROR_STATE,
                    "no state array is bound; see svante_ode_bind");
    for (const struct bound_column *bound = ode->columns;
         bound < ode->columns + ode->column_count; bound++)
        if (bound->column.data)
            TRY(check_stride(bound->column.stride, bound->column.type, count,
                             &ode->context->message));
    for (svante_ode_array array = 0; array < ARRAYS; array++) {
        const int width = width_of(ode, array);

        if (width < 2 || !columns_of(ode, array)->column.data ||
            !ode->component_stride[array])
            continue;

        const int64_t along = llabs(columns_of(ode, array)->column.stride);
        const int64_t across = llabs(ode->component_stride[array]);
        const int64_t unit = common_divisor(along, across);

        /* These many systems lead to the same place as these many components.
         */
        if (across / unit < count && along / unit < width)
            return FAIL(&ode->context->message, SVANTE_ERROR_ARGUMENT,
                        "with strides of %" PRId64 " and %" PRId64
                        " bytes, the %s array holds %" PRId64
                        " systems, not %" PRId64,
                        along, across, infos[array].name, across / unit, count);
    }
    return SVANTE_OK;
}
