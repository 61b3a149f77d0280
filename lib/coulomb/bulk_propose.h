/* Plans for a cell in bulk, by the estimates of their error and their cost. An
 * error here is the rms of the field, for a prefactor of 1. */
#ifndef SVANTE_COULOMB_BULK_PROPOSE_H
#define SVANTE_COULOMB_BULK_PROPOSE_H

#include "coulomb/bulk_cost.h"
#include "mesh/window_math.h"

#define RATIO_POINTS 48

struct choices {
    double fixed[PUBLIC_PARAMETERS]; /* NaN where free */
    bool ewald, p3m;                 /* may be proposed */
    bool long_range;
    svante_precision precision;
};

struct choices free_choices(svante_precision precision);

struct proposer {
    struct workload workload;
    double charge_rms;
    struct choices given;
    /* The logarithm of the least Q, by splitting, window, differentiation,
     * order and ratio. 0 until it is needed. */
    double known[2][2][2][MAX_ORDER + 1][RATIO_POINTS];
};

double modelled_error(struct proposer *proposer,
                      const svante_coulomb_plan *plan);

/* The cheapest plans for an error, or else the one that comes nearest. */
svante_status propose_bulk(struct proposer *proposer, double error,
                           struct proposals *proposals,
                           struct message *message);

/* The cheapest plan for an error, whatever is fixed. */
svante_status propose_reference(struct proposer *proposer,
                                svante_precision precision, double error,
                                svante_coulomb_plan *plan,
                                struct message *message);

/* Moves a plan's free lengths to suit another error, keeping its mesh. Returns
 * whether anything changed. */
bool retarget_plan(struct proposer *proposer, svante_coulomb_plan *plan,
                   double error);

/* The cheapest Ewald sum at so many targets whose error is surely below the
 * tolerance times the sum of the charges' sizes. */
svante_status propose_yardstick(const struct workload *workload, double targets,
                                double tolerance, svante_coulomb_plan *plan,
                                struct message *message);

#endif
