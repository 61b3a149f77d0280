/* A Coulomb solver as the flags describe it. */
#ifndef SVANTE_BIN_SOLVER_OPTIONS_H
#define SVANTE_BIN_SOLVER_OPTIONS_H

#include "common/parameters.h"

struct solver_options {
    double accuracy, abs_accuracy;
    int method, precision;
    const char *plan;
    int64_t repeat;
    struct parameters fixed;
};

#define SOLVER_DEFAULTS          \
    {                            \
        .fixed = no_parameters() \
    }

extern const struct flag solver_flags[], repeat_flags[];

svante_status configure_solver(struct tool *tool,
                               const struct solver_options *options,
                               double prefactor, svante_coulomb *solver);

/* The text of a plan's file, which the caller frees even after a failure. */
struct plan_file {
    const char *name;
    struct growing text;
};

svante_status read_plan_file(struct tool *tool, const char *path,
                             struct plan_file *file);

#endif
