/* Turns terms of a graph into programs. */
#ifndef SVANTE_ODE_PROGRAM_H
#define SVANTE_ODE_PROGRAM_H

#include "core/growing.h"
#include "ode/graph.h"
#include "ode/program_layout.h"

struct program_request {
    int lanes;
    int variables, parameters;
    const int32_t *order; /* the variable in each slot */
    /* The first program has none: it follows from the others. */
    const term_id *outputs[PROGRAMS];
    int output_count[PROGRAMS];
};

/* Appends to the tables, and gives each program's cost in additions. */
svante_status compile_programs(struct graph *graph,
                               const struct program_request *request,
                               struct growing *tables,
                               struct program_layout *layout, double *work,
                               struct message *message);

#endif
