/* A model, and what the solver needs of each kind. */
#ifndef SVANTE_ODE_MODEL_H
#define SVANTE_ODE_MODEL_H

#include "core/context.h"
#include "ode/derive.h"
#include "ode/lanes_kernel.h"
#include "ode/xpp.h"

/* As the model's kind gives it. All zeros is none. */
struct ode_event {
    bool exists;
    term_id term;
    svante_ode_function function;
};

/* A model made ready for a team. All zeros is empty. */
struct ode_code {
    struct ode_shape shape;
    struct growing tables; /* int32_t */
    void *description;     /* the team's model; owned */
    int64_t model_reals;
    double rates_work, jacobian_work; /* in additions */
    int least_warps; /* that a GPU's multiprocessor should hold, or 0 */
};

struct code_request {
    struct ode_event event;
    int lanes;
    bool with_jacobian;
    bool mixed; /* with a Jacobian and rate constants of float precision */
};

struct model_kind {
    svante_status (*compile)(svante_ode_model *model,
                             const struct code_request *request,
                             struct ode_code *code, struct message *message);
    /* CUDA that defines MODEL, MODEL_DESCRIPTION and MODEL_TABLES for
     * kernel.cuh. NULL for a kind that has only the CPU. */
    svante_status (*write_source)(FILE *source, const struct ode_code *code,
                                  int lanes, struct message *message);
    /* NULL for a kind that has no names, and takes a function instead. */
    svante_status (*read_event)(svante_ode_model *model, const char *expression,
                                struct ode_event *event);
    const struct lane_model *lanes[VECTOR_LEVELS];
    void (*free_data)(void *data);
    /* Only for a structured kind: the GPU lanes to a system, given a wish or 0.
     * Returns 0 if mixed precision is asked for and cannot be had. */
    int (*gpu_lanes)(const svante_ode_model *model, bool mixed, int wish);
};

struct svante_ode_model {
    svante_context *context;
    int64_t users; /* the caller and its solvers */
    const struct model_kind *kind;
    void *data; /* the kind's own */

    int count[QUANTITY_KINDS];
    const struct quantity *quantities[QUANTITY_KINDS]; /* or NULL */
    int32_t *order; /* the variables as the solver has them */
    double start, end;
    /* If the rates jump at given times, steps this long see each pulse. */
    double watchful_step;
};

/* Takes the data, even if it fails. The order starts as that of the variables.
 */
svante_status model_create(svante_context *context,
                           const struct model_kind *kind, void *data,
                           int variables, svante_ode_model **model);

/* Appends the tables of a Jacobian whose entries are sorted by rows. */
svante_status code_set_pattern(struct ode_code *code,
                               const struct derivative *entries, size_t count,
                               struct message *message);
void code_free(struct ode_code *code);

#endif
