/* The CPU's kernels, one for each method and vector level, and their queue. */
#ifndef SVANTE_ODE_LANES_KERNEL_H
#define SVANTE_ODE_LANES_KERNEL_H

#include "core/kernels.h"
#include "ode/job.h"

/* No method has more vectors in use at once. */
#define MAX_VECTORS (MAX_KRYLOV + 40)

struct lane_model;

/* A thread's part in a job. */
struct lane_queue {
    const struct lane_model *kind;
    const void *model;
    const struct ode_shape *shape;
    int64_t model_reals;
    void *memory; /* for these, the Jacobian, the algebra and the vectors */

    int64_t next, end;    /* the tickets in hand */
    int64_t tickets;      /* that it draws at a time */
    const int64_t *names; /* what the caller calls each system, or NULL */
    struct lane_watch *watch;
};

/* The next system, or -1 from then on. */
int64_t lane_queue_take(struct lane_queue *queue, const struct ode_job *job);

struct lane_method {
    void (*integrate)(const struct ode_job *job, struct lane_queue *queue);
};

DECLARE_KERNELS_OF(lane_method, radau_lanes, 64);
DECLARE_KERNELS_OF(lane_method, rosenbrock_lanes, 64);
DECLARE_KERNELS_OF(lane_method, exp4_lanes, 64);
DECLARE_KERNELS_OF(lane_method, exprb43_lanes, 64);
DECLARE_KERNELS_OF(lane_method, rkc_lanes, 64);
DECLARE_KERNELS_OF(lane_method, rk_lanes, 64);
DECLARE_KERNELS_OF(lane_model, program_lanes, 64);
DECLARE_KERNELS_OF(lane_model, callback_lanes, 64);

#endif
