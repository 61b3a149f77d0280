/* The solver's handle. */
#ifndef SVANTE_ODE_SOLVER_H
#define SVANTE_ODE_SOLVER_H

#include "ode/choice.h"
#include "ode/gpu.h"

#define ARRAYS (SVANTE_ODE_LINEAR_CALLS + 1)
#define OPTIONS (SVANTE_ODE_GPU_LANES + 1)
#define FIGURES (SVANTE_ODE_RETAKEN + 1)

struct svante_ode {
    svante_context *context;
    svante_ode_model *model;
    struct ode_code code; /* for the CPU */
    svante_ode_crossing crossing;

    svante_ode_method method;
    struct method_choice choice; /* all zeros until auto has chosen */
    double rtol;
    double *atol; /* in the solver's order */
    double options[OPTIONS];
    double figures[FIGURES];

    /* The caller's arrays and the parameters' values, as a kernel has them. */
    struct bound_column *columns;
    int column_count;
    int64_t component_stride[ARRAYS]; /* 0 if each has a pointer of its own */

    struct bound_column *batch_columns; /* those of the call under way */
    struct arena workspace, carried, backup;
    struct buffer carried_on_device;
    struct gpu_solver gpu;
};

/* Refuses arrays that cannot hold a count of systems. */
svante_status check_bindings(svante_ode *ode, int64_t count);

#endif
