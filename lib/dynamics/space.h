/* Any cell as a periodic one: its open axes get vectors of their own, at right
 * angles to the rest and long enough that no pair meets across them. */
#ifndef SVANTE_DYNAMICS_SPACE_H
#define SVANTE_DYNAMICS_SPACE_H

#include "dynamics/lj.h"
#include "particles/store.h"

/* What the particles spanned along each open axis, when that was looked at. */
struct room {
    double low[3], high[3];
};

/* Waits, if an axis is open. */
svante_status find_room(svante_particles *particles, struct room *room);

/* For a cell whose lengths may be divided by up to shrinking. */
svante_status find_periods(const struct cell *cell, double shrinking,
                           struct periods *periods, struct message *message);

/* For pairs within this reach. */
svante_status enclose(const struct cell *cell, const struct room *room,
                      double reach, struct lattice *lattice,
                      struct fence fences[3], struct message *message);

#endif
