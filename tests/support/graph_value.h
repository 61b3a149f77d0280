/* A term's value, straight from its graph. */
#ifndef SVANTE_TESTS_GRAPH_VALUE_H
#define SVANTE_TESTS_GRAPH_VALUE_H

#include "ode/graph.h"
#include "support/tap.h"

#include <stdlib.h>

static inline double graph_value(const struct graph *graph, term_id last,
                                 double time, const double *state,
                                 const double *parameters)
{
    double *values = must_allocate(last + 1, sizeof *values);

    for (term_id id = 0; id <= last; id++) {
        const struct term *term = &graph->terms[id];

        if (term->operation == OP_CONSTANT)
            values[id] = term->value;
        else if (term->operation == OP_TIME)
            values[id] = time;
        else if (term->operation == OP_VARIABLE)
            values[id] = state[(int)term->value];
        else if (term->operation == OP_PARAMETER)
            values[id] = parameters[(int)term->value];
        else
            values[id] = operation_value(term, values);
    }

    const double value = values[last];

    free(values);
    return value;
}

#endif
