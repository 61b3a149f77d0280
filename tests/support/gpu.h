/* A caller's own GPU memory and streams, through the driver, so that tests and
 * benchmarks build without a CUDA toolkit. Failures bail out. */
#ifndef SVANTE_TESTS_GPU_H
#define SVANTE_TESTS_GPU_H

#include "support/tap.h"

/* Makes the context's GPU current on this thread. */
void gpu_start(svante_context *context);

/* With a copy of from, or zeros if that is NULL. */
void *gpu_allocate(const void *from, size_t bytes);
void gpu_free(void *memory);
void *gpu_allocate_pinned(size_t bytes);
void gpu_free_pinned(void *memory);

/* In any direction, and finished on return. */
void gpu_copy(void *to, const void *from, size_t bytes);

/* A stream that does not wait for the default one. */
void *gpu_stream_new(void);
void gpu_stream_wait(void *stream);
void gpu_stream_free(void *stream);

/* Blocks the stream until it is released. It gives up after some seconds, so a
 * call that wrongly waits fails its test instead of hanging. */
void gpu_hold(void *stream);

/* Whether the stream was still blocked. */
bool gpu_release(void);

#endif
