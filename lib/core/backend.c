#include "core/backend.h"

#include "core/module.h"

svante_status backend_wait(struct backend *backend)
{
    TRY(backend->ops->wait(backend));
    if (!backend->fault)
        return SVANTE_OK;

    const struct fault fault = *backend->fault;

    backend->fault->kind = FAULT_NONE;
    return fault_report(&fault, backend->message);
}

svante_status backend_find(struct backend *backend, const void *cpu_table,
                           const char *symbol, const void **table)
{
    if (backend->module)
        return module_symbol(backend->module, symbol, backend->message, table);
    *table = cpu_table;
    return SVANTE_OK;
}

svante_status backend_progress(struct backend *backend, double fraction)
{
    const struct progress *progress = backend->progress;
    const double done =
        progress->from + fraction * (progress->to - progress->from);

    if (progress->callback &&
        progress->callback(progress->user, progress->task, done))
        return FAIL(backend->message, SVANTE_ERROR_CANCELLED,
                    "%s was cancelled", progress->task);
    return SVANTE_OK;
}

void backend_begin_step(struct backend *backend, const char *task, double from,
                        double to)
{
    backend->progress->task = task;
    backend->progress->from = from;
    backend->progress->to = to;
}
