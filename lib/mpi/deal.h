/* Who integrates which systems. It involves no messages. */
#ifndef SVANTE_MPI_DEAL_H
#define SVANTE_MPI_DEAL_H

#include "core/portable.h"

/* What a rank tells the others before a round. */
struct standing {
    uint64_t kind;  /* ranks of one kind give a system the same bits */
    double load;    /* the cost of its own systems that are still to do, */
    double dearest; /* and the greatest that it knows of one */
    double work, seconds; /* that it has done lately */
    int threads;
    bool lacks_costs;
};

/* Each sets the share of a rank's own load that goes to every rank: in
 * proportion to their speeds, or so that all end together with the least moved.
 */
void spread_shares(const struct standing *standings, int ranks, int own,
                   double *shares);
void level_shares(const struct standing *standings, int ranks, int own,
                  double *shares);

/* What the ranks of one's kind need for their loads once these are level, and
 * the longest that one system may keep a thread. Zeros if they have no speed
 * yet. */
struct outlook {
    double seconds, tail_seconds;
};

struct outlook outlook_of(const struct standing *standings, int ranks, int own);

/* Puts the systems in the order of the ranks that they go to, and counts them
 * for each. Every rank gets an even sample of the list, so costs that are a
 * little off do little harm. The costs are by system. Only about a part of the
 * load is dealt, and the systems that are not come last. */
void deal_systems(const int32_t *systems, int64_t count, const float *costs,
                  const double *shares, double part, int ranks, int own,
                  int32_t *dealt, int64_t *counts);

#endif
