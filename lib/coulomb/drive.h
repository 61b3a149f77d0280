/* A solver as a term of dynamics. Its driver decides which sums are judged and
 * when a plan is replaced, so that neither depends on how far a GPU has got. */
#ifndef SVANTE_COULOMB_DRIVE_H
#define SVANTE_COULOMB_DRIVE_H

#include "coulomb/upkeep.h"

/* Pointers are in the back end's memory. */
struct drive {
    struct cell cell;         /* in place of the store's */
    const double *per_length; /* that cell's size over the true one; or NULL */
    double *force;            /* set, not added to; or NULL */
    struct report *verdict;   /* in bulk, every sum sets its left_hull */
    bool judged; /* the verdict is set, with the energy and the virial */
};

/* Lets the plan follow this cell, and says whether it can serve there. */
bool drive_has_plan(svante_coulomb *solver, const struct cell *cell);

/* Both tune by time only if there was no plan, since such tuning cannot repeat.
 * The second replaces a plan that a verdict has outgrown, or moves its hull. */
svante_status drive_make_plan(svante_coulomb *solver);
svante_status drive_replace_plan(svante_coulomb *solver,
                                 const struct report *verdict);

/* Only enqueues, and can be recorded once it has run. */
svante_status drive_sum(svante_coulomb *solver, const struct drive *drive);

/* Writes a solver, or reads into a new one whose store is filled. */
svante_status drive_archive(struct archive *archive, svante_coulomb *solver);

#endif
