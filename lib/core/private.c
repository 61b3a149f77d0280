#include "core/private.h"

#include "core/cpu.h"

const struct private_core svante_private_core = {PRIVATE_INTERFACE,
                                                 &cpu_backend_ops, fault_report,
                                                 backend_progress, context_log};
