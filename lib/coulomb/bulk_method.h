/* What Ewald and P3M share as methods of a solver. */
#ifndef SVANTE_COULOMB_BULK_METHOD_H
#define SVANTE_COULOMB_BULK_METHOD_H

#include "coulomb/bulk_propose.h"
#include "coulomb/tuning.h"

/* For uniform particles with charges of 1 and nothing fixed; the caller frees
 * it. */
svante_status bulk_new_proposer(svante_coulomb *solver,
                                struct proposer **proposer);

/* Of the charges that a plan was last evaluated on. */
svante_status bulk_read_sketch(svante_coulomb *solver,
                               struct charge_sketch *sketch);

svante_status bulk_search(struct tuning *tuning);

svante_status bulk_recalibrate(svante_coulomb *solver, bool *holds);

#endif
