/* The solvers of a frame. There is one, unless magnetic dipoles stand beside
 * charges: those then have a second. */
#ifndef SVANTE_BIN_SOLVERS_H
#define SVANTE_BIN_SOLVERS_H

#include "common/plan_summary.h"
#include "common/solver_calls.h"

#define MAX_SOLVERS 2

enum dipole_kind {
    DIPOLES_UNSAID = -1,
    DIPOLES_ELECTRIC,
    DIPOLES_MAGNETIC
};

/* What decides how the solvers are made. */
struct frame_sources {
    svante_sources sources;
    double replicas; /* NaN for none */
};

struct solvers {
    struct solver_options options;
    int dipole_kind;
    double magnetic_prefactor; /* NaN unless given */

    struct plan_file plans;
    struct frame_sources made_for;
    bool warned;
    int count;
    svante_coulomb *solver[MAX_SOLVERS];
};

#define SOLVERS_DEFAULTS                                           \
    {                                                              \
        .options = SOLVER_DEFAULTS, .dipole_kind = DIPOLES_UNSAID, \
        .magnetic_prefactor = NAN                                  \
    }

extern const struct flag dipole_flags[];

/* Checks the flags, opens the tool's file and reads its first frame. */
svante_status solvers_open(struct tool *tool, struct solvers *solvers,
                           struct charges *charges);

/* Suits the solvers to the frame that has been read. The first call opens the
 * device and stores that frame. */
svante_status solvers_follow(struct tool *tool, struct solvers *solvers,
                             struct charges *charges);

/* Whether this solver sums magnetic dipoles. They have no electric potential,
 * and theirs is the field that is reported. */
bool is_magnetic(const struct solvers *solvers, int index);

/* SVANTE_OUTPUT_POTENTIAL, SVANTE_OUTPUT_FIELD or both. */
unsigned reported_by(const struct solvers *solvers, int index);

/* "electric" or "magnetic"; NULL if the frame has no dipoles. */
const char *dipole_word(const struct solvers *solvers);

/* A row of a summary, if the frame has dipoles. */
void print_dipoles(FILE *stream, const struct solvers *solvers);

void solvers_close(struct solvers *solvers);

#endif
