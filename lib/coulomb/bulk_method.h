/* What Ewald and P3M share as methods of a solver. */
#ifndef SVANTE_COULOMB_BULK_METHOD_H
#define SVANTE_COULOMB_BULK_METHOD_H

#include "coulomb/bulk_propose.h"
#include "coulomb/tuning.h"

/* For particles that fill the extent evenly, with charges of 1 and nothing
 * fixed; the caller frees it. */
svante_status bulk_new_proposer(svante_coulomb *solver,
                                const struct extent *extent,
                                struct proposer **proposer);

/* Of the charges that a plan was last evaluated on. */
svante_status bulk_read_sketch(svante_coulomb *solver,
                               struct charge_sketch *sketch);

/* Has the plan measured again if its sums have found the hull too small. */
void bulk_heed_hull(svante_coulomb *solver);

svante_status bulk_search(struct tuning *tuning);

/* What that search's winner would take, as bulk_cost.h has it; infinite if no
 * plan fits. */
svante_status bulk_forecast(struct tuning *tuning, svante_precision *precision,
                            double *seconds);

svante_status bulk_recalibrate(svante_coulomb *solver, bool *holds);

#endif
