/* A Coulomb solver for a file, and its plans as output. */
#ifndef SVANTE_BIN_SOLVER_FLAGS_H
#define SVANTE_BIN_SOLVER_FLAGS_H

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

/* A copy of a plan that outlives it. */
struct plan_summary {
    const char *method, *precision;
    struct parameters parameters;
    double estimated_error, measured_error, seconds;
};

struct plan_summary summarise_plan(const svante_coulomb_plan *plan);

/* Writes members, not a whole object. */
void json_plan(struct json *json, const struct plan_summary *plan);
void print_named_plan(FILE *stream, const char *label,
                      const struct plan_summary *plan,
                      const struct units *units);
void print_plan(FILE *stream, const struct plan_summary *plan,
                const struct units *units);

#endif
