/* Status codes and the context, which owns a device. See svante_context(3). */
#ifndef SVANTE_CONTEXT_H
#define SVANTE_CONTEXT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum svante_status {
    SVANTE_OK = 0,
    SVANTE_ERROR_ARGUMENT = 1,    /* a null pointer, a value out of range */
    SVANTE_ERROR_DATA = 2,        /* NaN, coincident charges, a flat cell */
    SVANTE_ERROR_STATE = 3,       /* another call has to come first */
    SVANTE_ERROR_UNSUPPORTED = 4, /* no method fits the problem */
    SVANTE_ERROR_ACCURACY = 5,    /* the accuracy is out of reach */
    SVANTE_ERROR_MEMORY = 6,      /* host or device memory ran out */
    SVANTE_ERROR_DEVICE = 7,      /* the device is missing or has failed */
    SVANTE_ERROR_IO = 8,          /* a file cannot be read or written */
    SVANTE_ERROR_FORMAT = 9,      /* input is malformed or too new */
    SVANTE_ERROR_CANCELLED = 10,  /* a callback said stop */
    SVANTE_ERROR_UNSTABLE = 11,   /* dynamics has blown up */
    SVANTE_ERROR_MPI = 12         /* MPI itself has failed */
} svante_status;

typedef enum svante_log_level {
    SVANTE_LOG_WARNING = 1,
    SVANTE_LOG_INFO = 2,
    SVANTE_LOG_DEBUG = 3
} svante_log_level;

typedef enum svante_precision {
    SVANTE_PRECISION_AUTO = 0,
    SVANTE_PRECISION_MIXED = 1, /* float kernels, wide sums */
    SVANTE_PRECISION_DOUBLE = 2
} svante_precision;

/* A context and the handles made from it are for one thread at a time.
 * Separate contexts share nothing. */
typedef struct svante_context svante_context;

/* Callbacks run on the calling thread and must not use the context. */
typedef void (*svante_log_callback)(void *user, svante_log_level level,
                                    const char *line);

/* @fraction runs from 0 to 1. A non-zero return cancels the call. */
typedef int (*svante_progress_callback)(void *user, const char *task,
                                        double fraction);

/** The library's version, as "major.minor.patch". */
const char *svante_version(void);

/** A fixed phrase for @status; the context's message says more. */
const char *svante_status_string(svante_status status);

/** Make a context whose device is "auto". It opens no device yet. */
svante_status svante_context_create(svante_context **context);

/** Give up @context, which may be NULL. Its handles keep it alive. */
void svante_context_destroy(svante_context *context);

/** One line that names the cause of the last failure; "" before any. */
const char *svante_context_message(const svante_context *context);

/**
 * svante_context_get_culprits - the particles that the last failure names
 *
 * Indices count from 0; -1 stands for none.
 */
svante_status svante_context_get_culprits(svante_context *context,
                                          int64_t *first, int64_t *second);

/**
 * svante_context_set_device - choose where the work runs
 * @name: "auto" (the first usable GPU, else the CPU), "cpu", "cuda" or
 *        "cuda:N"
 *
 * Return: SVANTE_ERROR_DEVICE if a GPU was named and cannot be used;
 * SVANTE_ERROR_STATE while the context has handles.
 */
svante_status svante_context_set_device(svante_context *context,
                                        const char *name);

/** "cpu" or "cuda:N", valid until the device changes. Settles "auto". */
svante_status svante_context_get_device(svante_context *context,
                                        const char **name);

/** SVANTE_OK if @name could be set; otherwise the message says why not. */
svante_status svante_context_check_device(svante_context *context,
                                          const char *name);

/** The number of devices, usable or not. Device 0 is the CPU. */
svante_status svante_context_count_devices(svante_context *context,
                                           int64_t *count);

/**
 * svante_context_describe_device - name, model and memory of a listed device
 *
 * Any output may be NULL. The strings last until the next such call.
 */
svante_status svante_context_describe_device(svante_context *context,
                                             int64_t index, const char **name,
                                             const char **model,
                                             int64_t *memory_bytes);

/** Set the number of CPU threads; 0 takes OpenMP's default. */
svante_status svante_context_set_threads(svante_context *context, int threads);
svante_status svante_context_get_threads(svante_context *context, int *threads);

/**
 * svante_context_set_vector_level - choose the CPU kernels
 * @name: "auto" (the widest that the processor has), "avx512", "avx2",
 *        "baseline" or "scalar"
 *
 * Return: SVANTE_ERROR_DEVICE if the processor lacks the level.
 */
svante_status svante_context_set_vector_level(svante_context *context,
                                              const char *name);
svante_status svante_context_get_vector_level(svante_context *context,
                                              const char **name);

/**
 * svante_context_set_stream - run on the caller's CUDA stream
 * @stream: a cudaStream_t, or NULL for the default stream. It must exist until
 *          another is set or the context is gone.
 *
 * Later work is ordered after the work already enqueued.
 */
svante_status svante_context_set_stream(svante_context *context, void *stream);

/** Wait for enqueued work, and return the first error that it met. */
svante_status svante_context_wait(svante_context *context);

/** The bytes that the context's handles hold on its device. */
svante_status svante_context_get_memory(svante_context *context,
                                        int64_t *bytes);

/** Send lines up to @level to @callback; NULL, the default, drops them. */
svante_status svante_context_set_log(svante_context *context,
                                     svante_log_level level,
                                     svante_log_callback callback, void *user);

/** Report the progress of long calls to @callback, which may be NULL. */
svante_status svante_context_set_progress(svante_context *context,
                                          svante_progress_callback callback,
                                          void *user);

#ifdef __cplusplus
}
#endif

#endif
