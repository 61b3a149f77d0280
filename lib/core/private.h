/* What libsvante-mpi reaches the library by: this check, the structs of the
 * internal headers, and a table of functions for each subject. All are under
 * the symbol version SVANTE_PRIVATE, and outside the compatibility promise. */
#ifndef SVANTE_CORE_PRIVATE_H
#define SVANTE_CORE_PRIVATE_H

#include "core/context.h"

/* Raise the number with any change to a struct that both libraries read. */
#define PRIVATE_INTERFACE MODULE_INTERFACE "/1"

struct private_core {
    const char *interface; /* stays first in every version */
    const struct backend_ops *host_ops;
    __typeof__(fault_report) *fault_report;
    __typeof__(backend_progress) *progress;
    __typeof__(context_log) *log;
};

extern const struct private_core svante_private_core;

#endif
