/* One tuning, and the steps that every method's search shares. */
#ifndef SVANTE_COULOMB_TUNING_H
#define SVANTE_COULOMB_TUNING_H

#include "coulomb/measure.h"

struct tuning {
    svante_coulomb *solver;
    const struct method *method; /* whose search is running */
    struct sample *sample;
    bool charges_vary; /* so a plan needs room for any others */
    double done;       /* of the progress bar */

    struct candidates candidates;
    svante_coulomb_plan winner;
    struct report report; /* the winner's */
    double best_error;    /* that any plan could promise, */
    double force_scale;   /* and what that refers to */
};

/* The number of steps is not known ahead, so each takes a part of what is left.
 */
svante_status tuning_step(struct tuning *tuning, double part);

/* Sets the plan's seconds. */
svante_status tuning_time(struct tuning *tuning, svante_coulomb_plan *plan,
                          bool long_range);

void tuning_log_candidate(const struct tuning *tuning,
                          const svante_coulomb_plan *plan, bool accepted);

/* A tuning that the caller did not ask for. */
svante_status retune(svante_coulomb *solver, bool charges_vary);

/* Of a solver that some method fits: the one whose search starts a tuning. */
const struct method *favourite_method(const svante_coulomb *solver);

/* Whether a sum that is forecast to take so long, on one core or an H100, is
 * worth a trial. The winner's own forecast may have been far too low. */
bool may_beat_winner(const struct tuning *tuning, double forecast);

/* Runs that search, or its rival's, or both. */
svante_status search_cheapest(struct tuning *tuning);

/* The search of the methods that sum all pairs. */
svante_status allpairs_search(struct tuning *tuning);

#endif
