/* What the ODE solver needs of the CUDA module, beyond a back end. */
#ifndef SVANTE_ODE_DEVICE_H
#define SVANTE_ODE_DEVICE_H

#include "core/backend.h"
#include "ode/job.h"

/* The kernels' headers, as the build found them. */
struct embedded_files {
    int count;
    const char *const *names, *const *texts;
};

/* Allocated by malloc. */
struct binary {
    char *data;
    size_t bytes;
};

/* All zeros is none. */
struct loaded_kernel {
    void *module, *function;
    int block_threads;
    size_t shared_bytes;
    int64_t resident_blocks; /* that the whole device runs at once */
};

struct ode_device_ops {
    /* All that decides a binary besides its text: the GPU, toolkit and flags.
     */
    svante_status (*describe_target)(struct backend *backend, char *text,
                                     size_t size);
    svante_status (*compile)(struct backend *backend, const char *source,
                             const struct embedded_files *headers,
                             struct binary *binary);
    /* The caller has set the kernel's threads and bytes. */
    svante_status (*load)(struct backend *backend, const struct binary *binary,
                          struct loaded_kernel *kernel);
    void (*unload)(struct backend *backend, struct loaded_kernel *kernel);
    svante_status (*launch)(struct backend *backend,
                            const struct loaded_kernel *kernel, int64_t blocks,
                            const struct ode_job *job);

    /* A stream that runs beside the back end's own. */
    svante_status (*open_stream)(struct backend *backend, void **stream);
    void (*close_stream)(struct backend *backend, void *stream);
    svante_status (*allocate_pinned)(struct backend *backend, size_t bytes,
                                     void **data);
    void (*release_pinned)(struct backend *backend, void *data);
};

#ifndef __CUDACC__
extern const struct embedded_files kernel_headers;
#endif

#endif
