/* Keeping a plan that holds while the particles and the settings change. */
#ifndef SVANTE_COULOMB_UPKEEP_H
#define SVANTE_COULOMB_UPKEEP_H

#include "coulomb/solver.h"

#define WITH_POTENTIALS \
    (SVANTE_OUTPUT_POTENTIAL | SVANTE_OUTPUT_ENERGY | SVANTE_OUTPUT_VIRIAL)

/* Lets the plan follow the cell. Returns why it cannot serve, or NULL. */
const char *adapt_plan(svante_coulomb *solver);

bool needs_measuring(const svante_coulomb *solver);

/* Adapts, measures or replaces the plan, as need be. */
svante_status ensure_plan(svante_coulomb *solver);

/* After a sum that refused itself. */
svante_status mend_plan(svante_coulomb *solver, const struct report *refused);

/* Whether the host has to wait for the verdict of the next sum. */
bool has_leapt(const svante_coulomb *solver, bool potentials);

/* After each compute. An enqueued one has a report of zeros. */
void advance_footing(svante_coulomb *solver, const struct report *report);

#endif
