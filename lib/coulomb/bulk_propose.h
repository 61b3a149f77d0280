/* Plans for a cell in bulk, by the estimates of their error and their cost. */
#ifndef SVANTE_COULOMB_BULK_PROPOSE_H
#define SVANTE_COULOMB_BULK_PROPOSE_H

#include "coulomb/bulk_settle.h"

struct choices free_choices(svante_precision precision);

/* The cheapest plans for an error, or else the one that comes nearest. */
svante_status propose_bulk(struct proposer *proposer, double error,
                           struct proposals *proposals,
                           struct message *message);

/* Returns whether a direct sum of dipoles may be proposed, and then gives it.
 */
bool propose_direct(const struct proposer *proposer, svante_coulomb_plan *plan);

/* The cheapest plan for an error, whatever is fixed; or one without a mesh that
 * takes a negligible number of seconds. */
svante_status propose_reference(struct proposer *proposer,
                                svante_precision precision, double error,
                                double negligible, svante_coulomb_plan *plan,
                                struct message *message);

/* The cheapest Ewald sum at so many targets whose error is surely below the
 * tolerance times the sum of the charges' sizes; or a direct sum of dipoles. */
svante_status propose_yardstick(const struct workload *workload, double targets,
                                double tolerance, svante_coulomb_plan *plan,
                                struct message *message);

#endif
