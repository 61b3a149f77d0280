/* The processes that a utility runs on: one (crew_alone.c), or the ranks of MPI
 * (bin/mpi/). Rank 0 leads. It runs the utility as if alone, and announces each
 * step that needs all ranks; the others only assist in those. */
#ifndef SVANTE_BIN_CREW_H
#define SVANTE_BIN_CREW_H

#include "common/json.h"
#include "common/tool.h"

/* Of the utility's name. */
extern const char crew_suffix[];

/* Returns whether this process leads. */
bool crew_start(void);
svante_status crew_create_context(svante_context **context);

/* What the others do in place of the utility's run, until it has ended. */
svante_status crew_assist(struct tool *tool, void *state);

/* The leader's word that it has. It comes before anything is freed. */
void crew_dismiss(void);

/* Returns the leader's exit status. */
int crew_finish(int exit_status);

/* Gives all the first failure, with the tool's message. */
svante_status crew_agree(struct tool *tool, svante_status status);

/* Nothing if alone. The mode may be NULL. */
void crew_json(struct json *json, const char *mode);
void crew_print(FILE *stream, const char *mode);

enum step_kind {
    STEP_OPEN_DEVICE,
    STEP_STORE,
    STEP_COLLECT,
    STEP_MAKE_SOLVER,
    STEP_COMPUTE,
    STEP_PROBE,
    STEP_MAKE_CHEMISTRY,
    STEP_INTEGRATE,
    STEP_IGNITE,
    STEP_END
};

/* With the arguments that all ranks have to give alike. */
struct step {
    enum step_kind kind;
    int index; /* of a solver; or a property */
    unsigned outputs;
    double start, end, length, rise;
};

void crew_announce(struct step step);

/* The rest of a utility that sums charges. */

extern const struct flag crew_sum_flags[];
extern int crew_sum_mode;

struct frame_share {
    int64_t count;
    double lattice[9];
    unsigned periodic;
    const double *position, *charge, *dipole; /* the last may be NULL */
};

/* Leaves the leader with the first of equal parts, and sends out the others. */
svante_status crew_deal(struct tool *tool, struct frame_share *share);

/* A property of all parts in turn. */
svante_status crew_collect(svante_particles *store, svante_property property,
                           double *to);
svante_status crew_make_solver(svante_particles *store, int index,
                               svante_coulomb **solver);

/* NULL if alone. */
const char *crew_mode_of(svante_coulomb *solver);

/* The rest of a utility that integrates. */

svante_status crew_balance(svante_ode *ode);

/* Lets every rank read what only the leader has on its standard input. */
svante_status crew_share_input(struct tool *tool);

#endif
