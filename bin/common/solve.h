/* Integrating the systems in their arrays, against the clock. */
#ifndef SVANTE_BIN_SOLVE_H
#define SVANTE_BIN_SOLVE_H

#include "common/systems.h"

/* Looks at the systems, at the start and after each global step. A failure
 * leaves its message in the tool and ends the solve. */
typedef svante_status systems_watcher(struct tool *tool, void *user,
                                      const struct systems *systems);

struct solver {
    svante_ode *ode;
    /* Binds the variables, and whatever else not every batch has. */
    svante_status (*bind)(struct tool *tool, void *user,
                          const struct columns *columns);
    /* A library call that takes the place of integrating, or NULL. */
    svante_status (*call)(void *user, const struct systems *systems,
                          int64_t *failed);
    void *user;
};

/* The arrays of count columns, as a list to bind by components and to free. */
svante_status column_arrays(struct tool *tool, const struct column *first,
                            int count, void ***arrays);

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

svante_status solve_systems(struct tool *tool, const struct solver *solver,
                            const struct systems *systems, struct solve *solve);

#endif
