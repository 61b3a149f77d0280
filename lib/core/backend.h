/* A device as the solvers see it: memory, a queue of work, and a clock. The
 * CUDA module implements the same table, and shares the layout of these
 * structs with the library. */
#ifndef SVANTE_CORE_BACKEND_H
#define SVANTE_CORE_BACKEND_H

#include "core/fault.h"

enum vector_level {
    VECTOR_SCALAR,
    VECTOR_BASELINE,
    VECTOR_AVX2,
    VECTOR_AVX512,
    VECTOR_LEVELS
};

/* Host arrays travel through a ring of pinned slots. */
#define STAGE_SLOTS 4
#define STAGE_BYTES ((size_t)8 << 20)

/* A GPU's sums over a whole grid need this much zeroed scratch. */
#define MAX_SUMS 24
#define MAX_SUM_BLOCKS 1024
#define SUM_SCRATCH_BYTES ((MAX_SUM_BLOCKS * MAX_SUMS + 1) * sizeof(double))

/* Where a step stands within the task that the caller sees. */
struct progress {
    svante_progress_callback callback;
    void *user;
    const char *task;
    double from, to;
};

struct backend {
    const struct backend_ops *ops;
    struct message *message;
    struct progress *progress;
    void *module; /* NULL on the CPU */
    void *state;  /* the module's own */
    void *stream;
    bool recording; /* see queue.h */
    int ordinal;
    int threads;
    enum vector_level vector_level;
    int64_t bytes_in_use;
    int64_t releases; /* of buffers; a recording may point into any of them */
    size_t shared_bytes; /* that a block of GPU threads can have */
    struct fault *fault; /* the first that enqueued work met; host-visible */
};

struct backend_ops {
    void (*close)(struct backend *backend);
    svante_status (*allocate)(struct backend *backend, size_t bytes,
                              void **data);
    void (*release)(struct backend *backend, void *data);
    svante_status (*zero)(struct backend *backend, void *data, size_t bytes);
    /* In any direction, in stream order. Host memory is done with on return. */
    svante_status (*copy)(struct backend *backend, void *to, const void *from,
                          size_t bytes);
    svante_status (*wait)(struct backend *backend);

    /* The rest is NULL on the CPU. */
    svante_status (*set_stream)(struct backend *backend, void *stream);
    /* Whether the device and the host can reach a caller's pointer. */
    void (*locate)(struct backend *backend, const void *data, bool *by_device,
                   bool *by_host);
    /* Waits until the last copy to or from the slot has finished. */
    svante_status (*stage_open)(struct backend *backend, int slot, void **data);
    svante_status (*stage_send)(struct backend *backend, int slot, void *to,
                                size_t bytes);
    svante_status (*stage_fetch)(struct backend *backend, int slot,
                                 const void *from, size_t bytes);
};

/* Memory on the back end. All zeros is an empty buffer. */
struct buffer {
    void *data;
    size_t bytes;
};

static inline void buffer_release(struct backend *backend,
                                  struct buffer *buffer)
{
    if (buffer->data)
        backend->ops->release(backend, buffer->data);
    backend->releases += buffer->data != NULL;
    backend->bytes_in_use -= (int64_t)buffer->bytes;
    buffer->data = NULL;
    buffer->bytes = 0;
}

/* Makes room for bytes. Growing loses the contents; failing does not. */
static inline svante_status buffer_reserve(struct backend *backend,
                                           struct buffer *buffer, size_t bytes)
{
    void *data = NULL;

    if (bytes <= buffer->bytes)
        return SVANTE_OK;
    /* What has grown once will grow again, and each time stalls a GPU. */
    if (buffer->data)
        bytes += bytes / 8;
    TRY(backend->ops->allocate(backend, bytes, &data));
    buffer_release(backend, buffer);
    buffer->data = data;
    buffer->bytes = bytes;
    backend->bytes_in_use += (int64_t)bytes;
    return SVANTE_OK;
}

/* For memory that has to start as zeros, and that its user leaves so. */
static inline svante_status buffer_reserve_zeroed(struct backend *backend,
                                                  struct buffer *buffer,
                                                  size_t bytes)
{
    if (bytes <= buffer->bytes)
        return SVANTE_OK;
    TRY(buffer_reserve(backend, buffer, bytes));
    return backend->ops->zero(backend, buffer->data, buffer->bytes);
}

static inline svante_status buffer_upload(struct backend *backend,
                                          struct buffer *buffer,
                                          const void *from, size_t bytes)
{
    TRY(buffer_reserve(backend, buffer, bytes));
    return backend->ops->copy(backend, buffer->data, from, bytes);
}

#ifndef __CUDACC__
/* Waits for the queue, then reports and forgets its fault. */
svante_status backend_wait(struct backend *backend);

/* A subject's table of loops: cpu_table, or the module's symbol. */
svante_status backend_find(struct backend *backend, const void *cpu_table,
                           const char *symbol, const void **table);

/* The same into a pointer of the table's own type; returns on failure. */
#define FIND_TABLE(backend, field, cpu_table, symbol)          \
    do {                                                       \
        const void *found = NULL;                              \
        TRY(backend_find(backend, cpu_table, symbol, &found)); \
        (field) = found;                                       \
    } while (0)

/* Reports a fraction of the current step. */
svante_status backend_progress(struct backend *backend, double fraction);

/* Gives a step its share of a task. */
void backend_begin_step(struct backend *backend, const char *task, double from,
                        double to);

#endif

#endif
