/* Which methods can serve a solver's particles and settings. */
#ifndef SVANTE_COULOMB_CHOICE_H
#define SVANTE_COULOMB_CHOICE_H

#include "coulomb/solver.h"

/* Auto only if the store has both kinds, and the caller has not chosen. */
svante_sources solver_sources(const svante_coulomb *solver);

/* Negative for a converged sum. */
int solver_replicas(const svante_coulomb *solver);

bool method_fits(const svante_coulomb *solver, const struct method *method);

/* That fits and runs on the pipeline in bulk, or over all pairs; or NULL. */
const struct method *first_fitting(const svante_coulomb *solver, bool bulk);

/* The first method that fits the particles as they are, or why there is none.
 */
svante_status solver_method(svante_coulomb *solver,
                            const struct method **method);

/* Whose tightest sum serves so many targets best, whatever the caller chose. */
const struct method *exact_method(const svante_coulomb *solver, int64_t targets,
                                  bool strays);

/* Whether meeting every source at each of so many targets is soon done. */
bool has_few_pairs(const svante_coulomb *solver, int64_t targets);

#endif
