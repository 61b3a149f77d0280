#ifndef SVANTE_CORE_CONTEXT_H
#define SVANTE_CORE_CONTEXT_H

#include "core/module.h"

struct svante_context {
    int64_t handles; /* those made from it that still exist */
    bool abandoned;  /* the caller has destroyed it */
    struct message message;
    struct progress progress;

    svante_log_callback log;
    void *log_user;
    svante_log_level log_level;

    struct backend backend; /* its ops are NULL until a device is chosen */
    struct buffer scratch;  /* for calls that have no handle */
    void *attachment;       /* of the checkpoint that was asked for last */
    char device_name[24];
    struct device_info described;
    void *module;
    const struct module_entry *entry;

    /* libsvante-mpi sets these. */
    struct ranks *ranks;
    void (*release_ranks)(struct ranks *ranks);
    int first_gpu; /* that is tried, counted round the GPUs that there are */
    int default_threads;
};

/* A handle keeps its context alive, and the device from changing. */
void context_retain(svante_context *context);
void context_release(svante_context *context);

/* Opens the automatic choice if no device has been chosen. */
svante_status context_settle_device(svante_context *context);

PRINTF_LIKE(3, 4)
void context_log(svante_context *context, svante_log_level level,
                 const char *format, ...);

#endif
