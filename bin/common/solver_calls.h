/* Making, running and timing a file's Coulomb solver. */
#ifndef SVANTE_BIN_SOLVER_CALLS_H
#define SVANTE_BIN_SOLVER_CALLS_H

#include "common/charges.h"
#include "common/solver_options.h"

/* Opens the device, stores the frame that has been read, and makes its solver.
 */
svante_status start_solver(struct tool *tool,
                           const struct solver_options *options,
                           struct charges *charges, svante_coulomb **solver);

/* The index says which of a frame's solvers it is. */
svante_status compute_with(svante_coulomb *solver, int index, unsigned outputs);

/* The median time of so many evaluations of the forces, which are added to the
 * store. */
svante_status time_forces(struct tool *tool, const struct charges *charges,
                          svante_coulomb *solver, int index, int64_t repeat,
                          double *seconds);

#endif
