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
    {"auxiliary", SVANTE_ODE_AUXILIARY, true, false, COLUMN_IS_WRITTEN},
    {"step size", COLUMN_STEP, false, false, READ_AND_WRITTEN},
    {"outcome", COLUMN_OUTCOME, false, true, COLUMN_IS_WRITTEN},
    {"time", COLUMN_TIME, false, false, COLUMN_IS_WRITTEN},
    {"end time", COLUMN_END, false, false, COLUMN_IS_READ},
    {"accepted steps", COLUMN_COUNTERS + COUNT_ACCEPTED, false, true,
     COLUMN_IS_WRITTEN},
    {"rejected steps", COLUMN_COUNTERS + COUNT_REJECTED, false, true,
     COLUMN_IS_WRITTEN},
    {"rate calls", COLUMN_COUNTERS + COUNT_RATES, false, true,
     COLUMN_IS_WRITTEN},
    {"Jacobian calls", COLUMN_COUNTERS + COUNT_JACOBIANS, false, true,
     COLUMN_IS_WRITTEN},
    {"linear calls", COLUMN_COUNTERS + COUNT_LINEAR, false, true,
     COLUMN_IS_WRITTEN},
    {"mask", COLUMN_SKIP, false, true, COLUMN_IS_READ}};

static char *component_of(const struct given_array *given, int component)
{
    if (given->components)
        return given->components[component];
    return given->data ? given->data + component * given->component_stride
                       : NULL;
}

static svante_status check_given(svante_ode *ode,
                                 const struct array_target *target,
                                 const struct given_array *given)
{
    struct message *message = &ode->context->message;

    if ((unsigned)given->type > SVANTE_INT64 ||
        is_integer(given->type) != target->integer)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the %s array has to be of %s", target->name,
                    target->integer ? "int32 or int64" : "double or float");
    if ((unsigned)given->place > SVANTE_DEVICE)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown place %d",
                    (int)given->place);
    TRY(check_stride(given->system_stride, given->type, 1, message));
    TRY(check_stride(given->component_stride, given->type, target->width,
                     message));
    for (int c = 0; c < (given->components ? target->width : 1); c++) {
        const char *pointer = component_of(given, c);

        if (pointer)
            TRY(check_pointer(&ode->context->backend, pointer, given->type,
                              given->place, target->name));
        else if (target->whole)
            return FAIL(message, SVANTE_ERROR_ARGUMENT,
                        "the pointer of variable %d is NULL", c);
    }
    return SVANTE_OK;
}

svante_status bind_array(svante_ode *ode, const struct array_target *target,
                         struct given_array given)
{
    const int size = type_size(given.type);
    struct bound_column *columns = ode->columns + target->first;

    if (given.data || given.components)
        TRY(check_given(ode, target, &given));
    if (given.data && given.component_stride == 0)
        given.component_stride = size;
    if (given.system_stride == 0)
        given.system_stride = given.component_stride == size
                                  ? (int64_t)target->width * size
                                  : size;
    for (int k = 0; k < target->width; k++)
        columns[k] = (struct bound_column){
            {component_of(&given, target->order ? target->order[k] : k),
             given.system_stride, columns[k].column.value, given.type},
            given.place == SVANTE_DEVICE,
            target->use,
            target->name,
            k == 0 ? target->width : 0,
            given.component_stride,
            target->whole};
    return SVANTE_OK;
}

static svante_status bind(svante_ode *ode, svante_ode_array array,
                          struct given_array given)
{
    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)array >= ARRAYS)
        return FAIL(&ode->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown ODE array %d", (int)array);

    const struct array_info *info = &infos[array];
    const bool state = array == SVANTE_ODE_STATE;
    struct array_target target = {
        info->name,    info->column, 1,        state ? ode->model->order : NULL,
        info->integer, state,        info->use};

    if (info->by_quantity) {
        TRY(refuse_reactor(ode,
                           "takes its chemical arrays by svante_reactor_bind"));
        target.first = COMMON_COLUMNS;
        target.width = ode->model->count[info->column];
        for (int kind = 0; kind < info->column; kind++)
            target.first += ode->model->count[kind];
    }
    return bind_array(ode, &target, given);
}

svante_status svante_ode_bind(svante_ode *ode, svante_ode_array array,
                              void *data, svante_type type, svante_place place,
                              int64_t system_stride, int64_t component_stride)
{
    return bind(ode, array,
                (struct given_array){data, NULL, type, place, system_stride,
                                     component_stride});
}

svante_status svante_ode_bind_components(svante_ode *ode,
                                         svante_ode_array array,
                                         void *const *components,
                                         svante_type type, svante_place place,
                                         int64_t system_stride)
{
    return bind(
        ode, array,
        (struct given_array){NULL, components, type, place, system_stride, 0});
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

static svante_status check_overlap(const struct bound_column *first,
                                   int64_t count, struct message *message)
{
    const int64_t along = llabs(first->column.stride);
    const int64_t across = llabs(first->component_stride);
    const int64_t unit = common_divisor(along, across);

    /* These many systems lead to the same place as these many components. */
    if (across / unit < count && along / unit < first->width)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "with strides of %" PRId64 " and %" PRId64
                    " bytes, the %s array holds %" PRId64
                    " systems, not %" PRId64,
                    along, across, first->name, across / unit, count);
    return SVANTE_OK;
}

svante_status check_bindings(svante_ode *ode, int64_t count)
{
    struct message *message = &ode->context->message;

    if (!is_reactor(ode) && !ode->columns[COMMON_COLUMNS].column.data)
        return FAIL(message, SVANTE_ERROR_STATE,
                    "no state array is bound; see svante_ode_bind");
    for (const struct bound_column *bound = ode->columns;
         bound < ode->columns + ode->column_count; bound++) {
        if (!bound->column.data && bound->needed)
            return FAIL(message, SVANTE_ERROR_STATE,
                        "no %s array is bound; see svante_reactor_bind",
                        bound->name);
        if (!bound->column.data)
            continue;
        TRY(check_stride(bound->column.stride, bound->column.type, count,
                         message));
        if (bound->width > 1 && bound->component_stride)
            TRY(check_overlap(bound, count, message));
    }
    return SVANTE_OK;
}
