/* One pass over a batch: its arrays and settings, and the two ways to run it.
 */
#ifndef SVANTE_ODE_BATCH_H
#define SVANTE_ODE_BATCH_H

#include "ode/model.h"

#define METHODS (SVANTE_ODE_RK + 1)

/* What takes over the systems that prove too stiff for the method of choice. */
#define RETAKING_METHOD SVANTE_ODE_ROSENBROCK

/* Bits. */
enum {
    COLUMN_IS_READ = 1,
    COLUMN_IS_WRITTEN = 2
};

struct bound_column {
    struct ode_column column;
    bool on_device;
    unsigned use;

    /* In an array's first column: what tells whether its systems overlap. The
     * stride is 0 if each component has a pointer of its own. */
    const char *name;
    int width;
    int64_t component_stride;
    bool needed;
};

static inline bool is_staged(const struct bound_column *bound)
{
    return bound->column.data && !bound->on_device;
}

struct ode_batch {
    struct ode_job job; /* the count, the settings, and the host's atol */
    struct bound_column *columns; /* the common ones first */
    int column_count;
    svante_ode_method method;
    bool stays_on_host;     /* though there may be a GPU */
    bool mixed;             /* in the first pass, on a GPU */
    double deferring_steps; /* a system that needs more is retaken; or 0 */
    bool reports;           /* its progress, which can cancel it */
    bool counts;            /* its failures, for which it has to wait */
    double deadline;        /* on the CPU, no system is begun after it; or 0 */
};

struct batch_result {
    int64_t failed, retaken, chunks;
    int64_t left; /* the last systems, which the deadline kept from starting */
    double setup_seconds;
};

/* The job for the first pass, or for the second. Its pointers stay to be set.
 */
static inline struct ode_job job_for_pass(const struct ode_batch *batch,
                                          bool second)
{
    struct ode_job job = batch->job;

    if (second) {
        job.pass = PASS_RETAKING;
    } else if (batch->deferring_steps > 0) {
        job.pass = PASS_DEFERRING;
        job.max_steps = fmin(job.max_steps, batch->deferring_steps);
    }
    return job;
}

static inline void set_job_column(struct ode_job *job, struct ode_column *rest,
                                  int index, struct ode_column column)
{
    *(index < COMMON_COLUMNS ? &job->common[index]
                             : &rest[index - COMMON_COLUMNS]) = column;
}

/* Copies the host's columns that have some use, from system first on, to or
 * from packed ones. */
void copy_columns(const struct backend *backend, const struct ode_batch *batch,
                  const struct ode_column *packed, unsigned use, int64_t first,
                  int64_t count, bool packing);

/* Host memory that only grows, aligned for any vector. All zeros is empty. */
struct arena {
    char *data;
    size_t bytes;
};

/* Growing leaves zeros. */
svante_status arena_reserve(struct backend *backend, struct arena *arena,
                            size_t bytes);
void arena_release(struct backend *backend, struct arena *arena);

/* The names are the systems' indices for the caller's functions, or NULL. */
svante_status run_on_cpu(struct backend *backend, const svante_ode_model *model,
                         const struct ode_code *code,
                         const struct ode_batch *batch, const int64_t *names,
                         struct arena *arena, struct batch_result *result);

#endif
