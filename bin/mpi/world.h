/* What the parts of an MPI utility's crew share. MPI's own failures end the
 * job, as is its default. */
#ifndef SVANTE_BIN_WORLD_H
#define SVANTE_BIN_WORLD_H

#include "common/crew.h"

#include <svante-mpi.h>

#define LEADER 0

extern struct world {
    int rank, size;
    svante_context *context;
} world;

/* An assistant's loop. A step's failure is the leader's to report. */
void follow_steps(struct tool *tool,
                  void (*take)(struct tool *tool, void *state,
                               const struct step *step),
                  void *state);

#endif
