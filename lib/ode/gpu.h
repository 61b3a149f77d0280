/* A solver's kernels and memory on a GPU. */
#ifndef SVANTE_ODE_GPU_H
#define SVANTE_ODE_GPU_H

#include "ode/batch.h"
#include "ode/device.h"
#include "ode/source.h"

/* Chunks on their way at once: being packed, sent, integrated and fetched. */
#define SLOTS 4

/* A kernel for each method, and Rosenbrock's in mixed precision. */
#define MIXED_KERNEL METHODS
#define KERNELS (METHODS + 1)

static inline int first_kernel(const struct ode_batch *batch)
{
    return batch->mixed ? MIXED_KERNEL : (int)batch->method;
}

/* All zeros is not built. */
struct gpu_kernel {
    struct ode_code code;
    struct kernel_form form;
    struct loaded_kernel loaded;
    struct buffer tables;
};

struct gpu_slot {
    void *stream;
    char *pinned;
    size_t pinned_bytes;
    struct buffer memory;
};

struct gpu_solver {
    const struct ode_device_ops *ops;
    svante_ode_model *model;
    const struct ode_code *code; /* the CPU's, for its sizes */
    struct ode_event event;
    int lanes;             /* or 0 for those that suit */
    size_t max_bytes;      /* or 0 */
    int64_t fitting_bytes; /* of a slot, once the device has run short; or 0 */

    struct gpu_kernel kernels[KERNELS];
    struct gpu_slot slots[SLOTS];
    struct arena scratch;
};

/* Sets its code and form, which tell what memory it will need. */
svante_status gpu_plan_kernel(struct gpu_solver *gpu, int index);

/* Compiles it, or takes it from the cache, unless it is there already. */
svante_status gpu_build_kernel(struct gpu_solver *gpu, int index);
void gpu_drop_kernels(struct gpu_solver *gpu);

svante_status run_on_gpu(struct gpu_solver *gpu, const struct ode_batch *batch,
                         struct batch_result *result);
void gpu_drop_memory(struct gpu_solver *gpu);

#endif
