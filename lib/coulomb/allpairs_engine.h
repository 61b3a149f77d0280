/* The part of the method table that the direct sum and MMM1D have in common. */
#ifndef SVANTE_COULOMB_ALLPAIRS_ENGINE_H
#define SVANTE_COULOMB_ALLPAIRS_ENGINE_H

#include "coulomb/mmm1d_fit.h"
#include "coulomb/tuning.h"

/* The recipe belongs to the plan. An open system, or a NULL plan, has none. */
svante_status allpairs_evaluate(svante_coulomb *solver,
                                const svante_coulomb_plan *plan,
                                const struct mmm1d_recipe *recipe,
                                const struct request *request,
                                struct report *report);
void allpairs_fetch_report(svante_coulomb *solver, struct report *report);
const char *allpairs_adapt(svante_coulomb *solver, svante_coulomb_plan *plan);
bool allpairs_needed_stand_in(svante_coulomb *solver);
void allpairs_release(svante_coulomb *solver);

#endif
