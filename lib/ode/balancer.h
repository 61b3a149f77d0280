/* How a solver's batch becomes part of one that several ranks hold in turn.
 * libsvante-mpi fills this in, and calls the table below (core/private.h). */
#ifndef SVANTE_ODE_BALANCER_H
#define SVANTE_ODE_BALANCER_H

#include "ode/batch.h"

struct ode_times {
    double start, end;
    double step; /* 0 for one go */
};

/* All but the last are collective, and give every rank the same status. */
struct balancer {
    svante_status (*agree)(svante_ode *ode, svante_status status);
    /* Sets the solver's first and total. */
    svante_status (*begin)(svante_ode *ode, int64_t count,
                           struct ode_times times);
    /* Agrees, and then joins data of which each part is zeros on all ranks but
     * one. */
    svante_status (*merge)(svante_ode *ode, svante_status status, void *data,
                           size_t bytes);
    /* The result's failures and retakes are those of all ranks. */
    svante_status (*run)(svante_ode *ode, const struct ode_batch *batch,
                         struct batch_result *result);
    void (*release)(svante_ode *ode);
};

struct private_ode {
    /* On this rank alone. The names are as for run_on_cpu. */
    svante_status (*run)(svante_ode *ode, const struct ode_batch *batch,
                         const int64_t *names, struct batch_result *result);
};

extern const struct private_ode svante_private_ode;

#endif
