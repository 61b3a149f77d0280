/* A balanced ODE solver's life, and the start of its calls. */
#include "mpi/balance.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    int64_t count;
    uint64_t model, settings, choice;
    struct ode_times times;
};

static svante_status agree(svante_ode *ode, svante_status status)
{
    return ranks_agree(ode->context->ranks, status);
}

static svante_status merge(svante_ode *ode, svante_status status, void *data,
                           size_t bytes)
{
    TRY(agree(ode, status));
    return ranks_reduce(ode->context->ranks, data, (int64_t)bytes, MPI_BYTE,
                        MPI_BOR);
}

static struct entry own_entry(const svante_ode *ode, int64_t count,
                              struct ode_times times)
{
    const size_t variables = (size_t)ode->code.shape.variables;
    struct entry entry = {
        count, DIGEST(DIGEST(0, ode->model->count), ode->code.shape.has_event),
        add_to_digest(DIGEST(0, ode->rtol), ode->atol,
                      variables * sizeof *ode->atol),
        DIGEST(DIGEST(DIGEST(0, ode->choice.method), ode->choice.span),
               ode->choice.steps),
        times};

    entry.settings = DIGEST(DIGEST(entry.settings, ode->method), ode->crossing);
    for (int option = 0; option <= SVANTE_ODE_FIXED_STEP; option++)
        entry.settings = DIGEST(entry.settings, ode->options[option]);
    return entry;
}

/* All else that the bits of a system depend on. */
static uint64_t kind_of(const svante_ode *ode)
{
    const struct backend *backend = &ode->context->backend;
    const uint64_t code =
        add_to_digest(DIGEST(0, ode->code.shape), ode->code.tables.data,
                      ode->code.tables.used);

    if (!backend->module)
        return DIGEST(code, backend->vector_level);
    return DIGEST(DIGEST(DIGEST(~code, backend->shared_bytes),
                         ode->options[SVANTE_ODE_GPU_LANES]),
                  ode->precision);
}

static svante_status make_balance(svante_ode *ode)
{
    struct ranks *ranks = ode->context->ranks;

    if (!ode->balance)
        ode->balance = calloc(1, sizeof *ode->balance);
    if (!ode->balance)
        return FAIL_HOST_MEMORY(ranks->message, sizeof *ode->balance);
    ode->balance->ranks = ode->balance->rows.ranks = ranks;
    ode->balance->standing.kind = kind_of(ode);
    ode->balance->standing.threads =
        ode->gpu.ops ? 1 : ode->context->backend.threads;
    return SVANTE_OK;
}

static const char *difference(const struct entry *a, const struct entry *b)
{
    if (a->model != b->model)
        return "models or events";
    if (a->settings != b->settings)
        return "methods, tolerances or limits on the steps";
    return a->times.start != b->times.start || a->times.end != b->times.end ||
                   a->times.step != b->times.step
               ? "times"
               : NULL;
}

static svante_status begin(svante_ode *ode, int64_t count,
                           struct ode_times times)
{
    const struct ranks *ranks = ode->context->ranks;
    const struct entry own = own_entry(ode, count, times), *entries = NULL;

    TRY(agree(ode, make_balance(ode)));
    COLLECT(ranks, own, entries);
    ode->total = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        if (difference(entries, &entries[rank]))
            return FAIL(ranks->message, SVANTE_ERROR_ARGUMENT,
                        "ranks 0 and %d have different %s", rank,
                        difference(entries, &entries[rank]));
        if (entries[rank].choice != own.choice)
            ode->choice = (struct method_choice){0};
        if (rank == ranks->rank)
            ode->first = ode->total;
        ode->total += entries[rank].count;
    }
    return SVANTE_OK;
}

static void release(svante_ode *ode)
{
    struct balance *balance = ode->balance;

    if (!balance)
        return;

    struct buffer *const buffers[] = {&balance->costs,    &balance->shares,
                                      &balance->listed,   &balance->dealt,
                                      &balance->own_rows, &balance->guest_rows,
                                      &balance->names};

    for (int i = 0; i < COUNT_OF(buffers); i++)
        release_items(balance->ranks, buffers[i]);
    rows_release(&balance->rows);
    route_close(&balance->route);
    free(balance);
}

svante_status svante_mpi_ode_balance(svante_ode *ode)
{
    static const struct balancer balancer = {agree, begin, merge, run_balanced,
                                             release};
    struct ranks *ranks = NULL;

    if (!ode)
        return SVANTE_ERROR_ARGUMENT;
    TRY(ranks_of(ode->context, __func__, &ranks));
    ode->balancer = &balancer;
    return SVANTE_OK;
}
