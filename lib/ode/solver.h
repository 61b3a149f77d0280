/* The solver's handle. */
#ifndef SVANTE_ODE_SOLVER_H
#define SVANTE_ODE_SOLVER_H

#include "ode/balancer.h"
#include "ode/choice.h"
#include "ode/gpu.h"

#define ARRAYS (SVANTE_ODE_SKIP + 1)
#define OPTIONS (SVANTE_ODE_GPU_LANES + 1)
#define FIGURES (SVANTE_ODE_RETAKEN + 1)

struct svante_ode {
    svante_context *context;
    svante_ode_model *model;
    struct ode_code code; /* for the CPU */
    svante_ode_crossing crossing;

    svante_ode_method method;
    struct method_choice choice; /* all zeros until auto has chosen */
    svante_precision precision;
    double rtol;
    double *atol; /* in the solver's order */
    double options[OPTIONS];
    double figures[FIGURES];

    /* The caller's arrays and the parameters' values, as a kernel has them. */
    struct bound_column *columns;
    int column_count;

    struct bound_column *batch_columns; /* those of the call under way */
    struct arena workspace, carried, backup;
    struct buffer carried_on_device;
    struct gpu_solver gpu;

    const struct balancer *balancer; /* or NULL */
    struct balance *balance;         /* that one's own */
    int64_t first, total; /* of the call under way, among all ranks' systems */
};

/* Every call that integrates passes through this before it can return. */
static inline svante_status agree_on(svante_ode *ode, svante_status status)
{
    return ode->balancer ? ode->balancer->agree(ode, status) : status;
}

/* A caller's array: one with a component stride, or a list of pointers. */
struct given_array {
    char *data;
    void *const *components;
    svante_type type;
    svante_place place;
    int64_t system_stride, component_stride;
};

/* The columns that it is for. */
struct array_target {
    const char *name;
    int first, width;
    const int32_t *order; /* the component in each column, or NULL */
    bool integer, whole;  /* whether it needs all its components */
    unsigned use;
};

svante_status bind_array(svante_ode *ode, const struct array_target *target,
                         struct given_array given);

/* Compiles the model again, with an event or all zeros. */
svante_status take_event(svante_ode *ode, struct ode_event event,
                         svante_ode_crossing crossing);

/* Between solvers whose models have the same columns. The second moves the
 * figures and the method that was chosen. */
void copy_settings(const svante_ode *from, svante_ode *to);
void copy_findings(svante_ode *from, svante_ode *to);

static inline bool is_reactor(const svante_ode *ode)
{
    return ode->model->kind->gpu_lanes != NULL;
}

static inline svante_status refuse_reactor(svante_ode *ode, const char *why)
{
    return is_reactor(ode)
               ? FAIL(&ode->context->message, SVANTE_ERROR_UNSUPPORTED,
                      "a reactor's solver %s", why)
               : SVANTE_OK;
}

/* Refuses arrays that cannot hold a count of systems. */
svante_status check_bindings(svante_ode *ode, int64_t count);

#endif
