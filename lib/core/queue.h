/* Ways to get many small steps to a GPU sooner: two branches that run side by
 * side, and a recording of steps that can be replayed with one launch. */
#ifndef SVANTE_CORE_QUEUE_H
#define SVANTE_CORE_QUEUE_H

#include "core/backend.h"

struct queue;

struct queue_ops {
    svante_status (*create)(struct backend *backend, struct queue **queue);
    void (*destroy)(struct backend *backend, struct queue *queue);

    /* Steps after fork go to a side branch, and those after resume to the main
     * one again. Steps after join follow both. */
    svante_status (*fork)(struct backend *backend, struct queue *queue);
    void (*resume)(struct backend *backend, struct queue *queue);
    svante_status (*join)(struct backend *backend, struct queue *queue);

    /* Steps between these two do not run, and must not allocate, copy or wait.
     * The second takes their status and passes it on. */
    svante_status (*start_recording)(struct backend *backend,
                                     struct queue *queue);
    svante_status (*stop_recording)(struct backend *backend,
                                    struct queue *queue, svante_status status);
    svante_status (*replay)(struct backend *backend, struct queue *queue);

    /* Zeroed host memory that kernels can write. It lasts as the queue does. */
    svante_status (*map)(struct backend *backend, struct queue *queue,
                         size_t bytes, void **data);
};

#endif
