/* The flags that set up an ODE solver. */
#ifndef SVANTE_BIN_STEPPING_FLAGS_H
#define SVANTE_BIN_STEPPING_FLAGS_H

#include "common/columns.h"

struct stepping_options {
    int method;
    double rtol;
    struct growing atols;
    int64_t max_steps, gpu_lanes;
    double min_step, max_step, fixed_step, max_memory;
};

#define STEPPING_DEFAULTS \
    {                     \
        .rtol = 1e-6      \
    }

extern const struct flag stepping_flags[];

/* variables has the names of the solver's variables, in its order. */
svante_status stepping_apply(struct tool *tool,
                             const struct stepping_options *options,
                             const struct vocabulary *words,
                             const struct table_names *variables,
                             svante_ode *ode);
void stepping_options_free(struct stepping_options *options);

#endif
