#include "dynamics/listed.h"

#include <inttypes.h>
#include <string.h>

/* The corners of all terms are counted in 32 bits. */
#define MOST_LISTED INT32_MAX

static svante_status check_term(const struct list_shape *shape,
                                struct listed given, int64_t term,
                                struct message *message)
{
    const int64_t *id = given.ids + term * shape->ids;
    const double *parameter = given.parameters + term * shape->parameters;
    const char *fault = NULL;

    for (int a = 1; a < shape->ids && shape->distinct; a++)
        for (int b = 0; b < a; b++)
            if (id[a] == id[b])
                return FAIL(message, SVANTE_ERROR_DATA,
                            "%s %" PRId64 " has id %" PRId64 " twice",
                            shape->name, term, id[a]);
    for (int k = 0; k < shape->parameters; k++)
        if (!isfinite(parameter[k]))
            fault = "a parameter is NaN or infinite";
    if (!fault)
        fault = shape->fault(parameter);
    if (fault)
        return FAIL(message, SVANTE_ERROR_DATA,
                    "%s %" PRId64 ", of %" PRId64 " and %" PRId64 ": %s",
                    shape->name, term, id[0], id[shape->ids - 1], fault);
    return SVANTE_OK;
}

svante_status listed_set(struct listed *list, const struct list_shape *shape,
                         struct listed given, struct message *message)
{
    int64_t *copy = NULL;

    if (given.count < 0 || given.count > MOST_LISTED)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the number of %ss, %" PRId64 ", is outside 0..%d",
                    shape->name, given.count, MOST_LISTED);
    if (given.count > 0 && (!given.ids || !given.parameters))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "an array of the %ss is NULL", shape->name);
    for (int64_t term = 0; term < given.count; term++)
        TRY(check_term(shape, given, term, message));

    const size_t ids = (size_t)(given.count * shape->ids),
                 parameters = (size_t)(given.count * shape->parameters);

    ALLOCATE(message, copy, ids + parameters);
    if (given.count > 0) {
        memcpy(copy, given.ids, ids * sizeof *given.ids);
        memcpy(copy + ids, given.parameters,
               parameters * sizeof *given.parameters);
    }
    listed_free(list);
    *list = (struct listed){given.count, copy, (const double *)(copy + ids)};
    return SVANTE_OK;
}

void listed_free(struct listed *list)
{
    free((void *)list->ids);
    *list = (struct listed){0};
}
