/* The Jacobian of a model's formulas, as more terms of their graph. */
#ifndef SVANTE_ODE_DERIVE_H
#define SVANTE_ODE_DERIVE_H

#include "core/growing.h"
#include "ode/graph.h"

/* The derivative of a rate by a variable, or by the time if the column is the
 * number of variables. */
struct derivative {
    int32_t row, column;
    term_id term;
};

/* Appends those that are not always 0, column by column. */
svante_status derive_rates(struct graph *graph, const term_id *rates, int count,
                           struct growing *derivatives,
                           struct message *message);

#endif
