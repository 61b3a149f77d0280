/* What a rank keeps for a balanced ODE solver (ode/balancer.h). */
#ifndef SVANTE_MPI_BALANCE_H
#define SVANTE_MPI_BALANCE_H

#include "mpi/deal.h"
#include "mpi/rows.h"

struct balance {
    struct ranks *ranks;
    struct standing standing;

    /* What each system cost in the last pass, which had this count and span; 0
     * for one that was masked. */
    struct buffer costs;
    int64_t costed_count;
    double costed_span;

    struct rows rows;
    struct route route;
    struct buffer listed; /* the systems that are done, and then the rest */
    struct buffer shares, dealt, own_rows, guest_rows, names;
};

/* Collective. One pass over the batches of all ranks. */
svante_status run_balanced(svante_ode *ode, const struct ode_batch *batch,
                           struct batch_result *result);

#endif
