/* The estimated error of one plan in bulk, and the lengths that bring it to a
 * target. An error here is that of the force over an rms size, for a prefactor
 * of 1. */
#ifndef SVANTE_COULOMB_BULK_SETTLE_H
#define SVANTE_COULOMB_BULK_SETTLE_H

#include "coulomb/bulk_cost.h"
#include "mesh/window_math.h"

#define RATIO_POINTS 48

struct choices {
    double fixed[PUBLIC_PARAMETERS]; /* NaN where free */
    bool ewald, p3m, direct;         /* may be proposed */
    bool long_range;
    svante_precision precision;
    double negligible; /* seconds of a sum that no mesh need try to beat */
};

struct proposer {
    struct workload workload;
    double charge_rms;           /* of the sizes, as a sample has them */
    double charge_sq, dipole_sq; /* means */
    struct choices given;
    /* The logarithm of the least Q, by splitting, window, differentiation,
     * order and ratio. 0 until it is needed. */
    double known[2][2][2][MAX_ORDER + 1][RATIO_POINTS];
};

double modelled_error(struct proposer *proposer,
                      const svante_coulomb_plan *plan);

/* Sets the free lengths of a plan that has its mesh, or for Ewald its cutoff.
 * Returns the error that it comes to. */
double settle_plan(struct proposer *proposer, svante_coulomb_plan *plan,
                   double error);

/* Puts the hull about the particles, for the plan's cutoff. The free sides of a
 * mesh follow if its spacing would change much. Returns whether a length did.
 */
bool fit_hull(const struct workload *workload, const struct choices *given,
              svante_coulomb_plan *plan);

/* Fills in the parts that are too slow to work out for every draft. */
void finish_plan(const struct workload *workload, svante_coulomb_plan *plan);

/* Moves a plan's free lengths to suit another error, keeping its mesh. Returns
 * whether anything changed. */
bool retarget_plan(struct proposer *proposer, svante_coulomb_plan *plan,
                   double error);

static inline bool is_free(const struct proposer *proposer, int parameter)
{
    return isnan(proposer->given.fixed[parameter]);
}

#endif
