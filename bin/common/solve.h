/* Integrating the systems in their arrays, against the clock. */
#ifndef SVANTE_BIN_SOLVE_H
#define SVANTE_BIN_SOLVE_H

#include "common/systems.h"

/* Looks at the systems, at the start and after each global step. A failure
 * leaves its message in the tool and ends the solve. */
typedef svante_status systems_watcher(struct tool *tool, void *user,
                                      const struct systems *systems);

struct solve {
    double step;            /* the length of a global step, or 0 for one go */
    systems_watcher *watch; /* or NULL; it needs a step */
    void *user;

    int64_t failed;
    double seconds; /* without the solver's setup and the watcher */
};

/* The end time that is farthest from the start. */
double farthest_end(const struct systems *systems);

/* The global step that gets there in count steps. */
double even_step(const struct systems *systems, int count);

svante_status solve_systems(struct tool *tool, svante_ode *ode,
                            const struct systems *systems, struct solve *solve);

#endif
