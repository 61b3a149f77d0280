/* A balanced pass. Systems are dealt by what they cost in the pass before. If
 * that is not known, a first round spreads a sample of each rank's over all the
 * ranks, and the rest count as that sample's mean. */
#include "mpi/balance.h"

#include "core/clock.h"

#include <string.h>

/* One of so many systems is in the sample. */
#define SAMPLED 16

/* What a system costs besides its steps, in calls of the right-hand side. */
#define BASE_COST 4.0

/* Costs serve for a span that differs by up to this factor. */
#define SPAN_FACTOR 2.0

/* What a rank did before weighs this much after each round. */
#define FADING 0.7

struct sharing {
    svante_ode *ode;
    struct balance *balance;
    const struct ode_batch *batch;
    struct batch_result *result;
    int64_t active, sampled; /* the first of those are listed first */
    int64_t served;          /* of any rank */
    double span;
};

static double *own_row(const struct balance *balance, int64_t place)
{
    return (double *)balance->own_rows.data + place * balance->rows.width;
}

static svante_status list_systems(struct sharing *at)
{
    struct balance *balance = at->balance;
    struct ranks *ranks = balance->ranks;
    const int64_t count = at->batch->job.count;
    const struct ode_column *mask = &balance->rows.own[COLUMN_SKIP].column;

    at->span = fabs(at->batch->columns[COLUMN_END].column.value -
                    at->batch->job.start);
    balance->standing.lacks_costs =
        count > 0 && !(count == balance->costed_count &&
                       at->span <= SPAN_FACTOR * balance->costed_span &&
                       balance->costed_span <= SPAN_FACTOR * at->span);
    balance->costed_count = 0;
    TRY(reserve_items(ranks, &balance->costs, count, sizeof(float)));
    TRY(reserve_items(ranks, &balance->shares, ranks->size, sizeof(double)));
    TRY(reserve_items(ranks, &balance->listed, count, sizeof(int32_t)));
    TRY(reserve_items(ranks, &balance->dealt, count, sizeof(int32_t)));
    for (int32_t system = 0; system < count; system++)
        if (column_read(mask, system) == 0)
            ((int32_t *)balance->listed.data)[at->active++] = system;
        else
            ((float *)balance->costs.data)[system] = 0;
    return reserve_items(ranks, &balance->own_rows, at->active,
                         (size_t)balance->rows.width * sizeof(double));
}

/* Moves one at random of each few to the front, and keeps the rest in order. */
static void draw_systems(struct sharing *at)
{
    int32_t *listed = at->balance->listed.data,
            *drawn = at->balance->dealt.data;
    uint64_t state = 0;
    int64_t rest = at->active;

    at->sampled = divide_up(at->active, SAMPLED);
    for (int64_t part = at->sampled - 1; part >= 0; part--) {
        const int64_t first = part * SAMPLED,
                      end = smaller(first + SAMPLED, at->active),
                      chosen = first + random_below(&state, end - first);

        drawn[part] = listed[chosen];
        for (int64_t n = end - 1; n >= first; n--)
            if (n != chosen)
                listed[--rest] = listed[n];
    }
    memcpy(listed, drawn, (size_t)at->sampled * sizeof *listed);
}

static double counted_calls(const struct balance *balance, int64_t count)
{
    const double *calls =
        (double *)balance->guest_rows.data + balance->rows.slot[COST_COLUMN];
    double sum = 0.0;

    for (int64_t n = 0; n < count; n++)
        sum += calls[n * balance->rows.width];
    return sum;
}

static svante_status serve_guests(struct sharing *at)
{
    struct balance *balance = at->balance;
    const struct rows *rows = &balance->rows;
    struct ode_batch batch = *at->batch;
    struct batch_result done = {0};
    const int64_t count = batch.job.count = balance->route.in.total;
    const double before =
        batch.job.resumes ? counted_calls(balance, count) : 0.0;
    int64_t *names = rows->name_slot < 0 ? NULL : balance->names.data;
    const double started = wall_seconds();

    if (count == 0)
        return SVANTE_OK;
    for (int64_t n = 0; n < count && names; n++)
        names[n] = (int64_t)((double *)balance->guest_rows
                                 .data)[n * rows->width + rows->name_slot];
    rows_aim(rows, balance->guest_rows.data);
    batch.columns = rows->run;
    TRY(svante_private_ode.run(at->ode, &batch, names, &done));
    balance->standing.seconds = FADING * balance->standing.seconds +
                                wall_seconds() - started - done.setup_seconds;
    balance->standing.work = FADING * balance->standing.work +
                             BASE_COST * (double)count +
                             fmax(counted_calls(balance, count) - before, 0.0);
    at->served += count;
    at->result->failed += done.failed;
    at->result->retaken += done.retaken;
    at->result->chunks = larger(at->result->chunks, done.chunks);
    at->result->setup_seconds += done.setup_seconds;
    return SVANTE_OK;
}

static svante_status deal(struct balance *balance, int64_t first, int64_t end,
                          const float *costs)
{
    const struct ranks *ranks = balance->ranks;

    TRY(route_open(balance->ranks, &balance->route));
    deal_systems((int32_t *)balance->listed.data + first, end - first, costs,
                 balance->shares.data, ranks->size, ranks->rank,
                 (int32_t *)balance->dealt.data + first, balance->route.tally);
    return SVANTE_OK;
}

static svante_status expect_guests(struct balance *balance, size_t row_bytes)
{
    const int64_t count = balance->route.in.total;

    TRY(reserve_items(balance->ranks, &balance->guest_rows, count, row_bytes));
    return reserve_items(balance->ranks, &balance->names,
                         balance->rows.name_slot < 0 ? 0 : count,
                         sizeof(int64_t));
}

/* Between global steps, a counter runs on. */
static void note_costs(const struct sharing *at, int64_t first, int64_t end)
{
    const struct balance *balance = at->balance;
    const struct ode_column *before = &balance->rows.own[COST_COLUMN].column;
    const int32_t *dealt = balance->dealt.data;

    for (int64_t n = first; n < end; n++) {
        const double calls =
            own_row(balance, n)[balance->rows.slot[COST_COLUMN]] -
            (at->batch->job.resumes ? column_read(before, dealt[n]) : 0.0);

        ((float *)balance->costs.data)[dealt[n]] =
            (float)(BASE_COST + (calls > 0.0 ? calls : 0.0));
    }
}

/* Collective. For a part of the list, by the shares that have been set. */
static svante_status take_round(struct sharing *at, int64_t first, int64_t end,
                                const float *costs)
{
    struct balance *balance = at->balance;
    struct ranks *ranks = balance->ranks;
    const size_t row_bytes = (size_t)balance->rows.width * sizeof(double);

    TRY(route_settle(ranks, &balance->route, deal(balance, first, end, costs)));
    AGREE(ranks, expect_guests(balance, row_bytes));
    rows_pack(&balance->rows, (int32_t *)balance->dealt.data + first,
              end - first, at->ode->first, own_row(balance, first));
    TRY(route_send(&balance->route, own_row(balance, first),
                   balance->guest_rows.data, row_bytes));
    AGREE(ranks, serve_guests(at));
    TRY(route_return(&balance->route, balance->guest_rows.data,
                     own_row(balance, first), row_bytes));
    note_costs(at, first, end);
    return SVANTE_OK;
}

/* The systems whose costs are not known count as the mean of the others. */
static double estimate_load(const struct sharing *at)
{
    const struct balance *balance = at->balance;
    const int32_t *listed = balance->listed.data;
    const int64_t known_end = at->sampled ? at->sampled : at->active;
    float *costs = balance->costs.data;
    double sum = 0.0, known = 0.0, load = 0.0;

    for (int64_t n = 0; n < known_end; n++) {
        sum += costs[listed[n]];
        known += costs[listed[n]] > 0;
    }

    const float mean = (float)(known > 0.0 ? sum / known : BASE_COST);

    for (int64_t n = at->sampled; n < at->active; n++) {
        if (at->sampled || costs[listed[n]] == 0)
            costs[listed[n]] = mean;
        load += costs[listed[n]];
    }
    return load;
}

static void report_from(const struct sharing *at, double from, double to)
{
    struct progress *progress = &at->ode->context->progress;

    if (at->batch->reports) {
        progress->from = from;
        progress->to = to;
    }
}

static svante_status take_sample(struct sharing *at)
{
    struct balance *balance = at->balance;
    const struct ranks *ranks = balance->ranks;
    const struct standing *standings = NULL;
    bool needed = false;

    COLLECT(ranks, balance->standing, standings);
    for (int rank = 0; rank < ranks->size; rank++)
        needed |= standings[rank].lacks_costs;
    if (!needed)
        return SVANTE_OK;
    if (balance->standing.lacks_costs)
        draw_systems(at);
    spread_shares(standings, ranks->size, ranks->rank, balance->shares.data);
    report_from(at, 0.0, 1.0 / SAMPLED);
    TRY(take_round(at, 0, at->sampled, NULL));
    report_from(at, 1.0 / SAMPLED, 1.0);
    return SVANTE_OK;
}

svante_status run_balanced(svante_ode *ode, const struct ode_batch *batch,
                           struct batch_result *result)
{
    struct balance *balance = ode->balance;
    const struct ranks *ranks = balance->ranks;
    struct sharing at = {
        .ode = ode, .balance = balance, .batch = batch, .result = result};
    const struct standing *standings = NULL;

    /* Only the caller's own functions are told which system they are on. */
    TRY(rows_lay_out(&balance->rows, batch, !ode->model->kind->write_source));
    AGREE(ranks, list_systems(&at));
    TRY(take_sample(&at));
    balance->standing.load = estimate_load(&at);
    COLLECT(ranks, balance->standing, standings);
    level_shares(standings, ranks->size, ranks->rank, balance->shares.data);
    TRY(take_round(&at, at.sampled, at.active, balance->costs.data));
    AGREE(ranks, batch->reports
                     ? svante_private_core.progress(&ode->context->backend, 1.0)
                     : SVANTE_OK);
    AGREE(ranks, rows_unpack(&balance->rows, balance->dealt.data, at.active,
                             own_row(balance, 0)));
    balance->costed_count = batch->job.count;
    balance->costed_span = at.span;
    svante_private_core.log(ode->context, SVANTE_LOG_DEBUG,
                            "rank %d owns %d systems, and has integrated %d",
                            ranks->rank, (int)at.active, (int)at.served);

    int64_t totals[2] = {result->failed, result->retaken};

    TRY(ranks_reduce(ranks, totals, 2, MPI_INT64_T, MPI_SUM));
    result->failed = totals[0];
    result->retaken = totals[1];
    return SVANTE_OK;
}
