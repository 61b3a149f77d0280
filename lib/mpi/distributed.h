/* The distributed mode: what a rank keeps, and the steps that all take at the
 * leader's order. All of these are collective. */
#ifndef SVANTE_MPI_DISTRIBUTED_H
#define SVANTE_MPI_DISTRIBUTED_H

#include "mpi/joint.h"
#include "mpi/links.h"
#include "mpi/slabs.h"

struct distributed {
    struct remote remote; /* stays first */
    struct joint *joint;
    struct ranks *ranks;
    struct owned *owned;

    /* Of the particles that this rank owns, for the call under way. */
    const double *position, *charge;
    struct partners links;
    struct partner_memory link_memory;
    struct charge_tally tally; /* of all ranks */

    struct domains domains;
    struct buffer atoms;
    struct domain_links domain_links;
    struct domain_sum sum;
    struct slabs slabs;
    bool has_results;
    struct buffer returned; /* as rows, in the order of the domains' list */

    /* In place of the leader's, on the other ranks. */
    struct sample sample;
    double values[MAX_SAMPLE][4];
};

svante_status p3m_evaluate(struct distributed *on,
                           const svante_coulomb_plan *plan,
                           const struct request *request,
                           struct report *report);

/* Of the last evaluation. */
svante_status p3m_read_sample(struct distributed *on,
                              const struct sample *sample, double (*values)[4]);
svante_status p3m_deliver(struct distributed *on, unsigned outputs);

/* Only the leader's sample is set. */
svante_status draw_jointly(struct distributed *on, int size,
                           struct sample *sample);

/* For a sample that all ranks have. */
svante_status sum_sample_jointly(struct distributed *on, struct sample *sample);

svante_status probe_jointly(struct distributed *on,
                            const struct solver_call *call);

#endif
