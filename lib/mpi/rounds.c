/* A balanced pass, in rounds. Systems are dealt by what they cost in the pass
 * before; if that is not known, a first round spreads a sample over all ranks.
 * Neither costs nor speeds hold exactly, so a round has a deadline, and what is
 * left is dealt again by what the pass has measured so far. */
#include "mpi/balance.h"

#include "core/clock.h"

#include <string.h>

#define SAMPLED_PART (1.0 / 16)

/* A round deals this part of the load and gives it so much of its time, so
 * that few ranks run dry and few systems travel twice. */
#define DEALT_PART 0.85
#define TIME_GIVEN 0.8

/* The last takes all, and ends early only if it is this much slower than
 * foreseen. It comes once another would hardly make up for its tail. */
#define PATIENCE 2.0
#define TAILS_PER_ROUND 12.0
#define LEAST_TAIL_SECONDS 3e-4
#define LAST_PART 0.1
#define MOST_ROUNDS 10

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
    double span;
    int64_t active, done;      /* of its own systems */
    double foreseen, measured; /* the costs of those that are done */
    int64_t served;            /* of any rank */
    int rounds;
    double first_seconds; /* that were foreseen for all */
};

struct round {
    double part;    /* of the load */
    double seconds; /* until the deadline, or 0 */
};

static double *own_row(const struct balance *balance, int64_t place)
{
    return (double *)balance->own_rows.data + place * balance->rows.width;
}

/* A system whose cost is not known counts as the mean of the others. */
static void guess_costs(const struct sharing *at)
{
    const int32_t *listed = at->balance->listed.data;
    float *costs = at->balance->costs.data;
    double sum = 0.0, known = 0.0;

    for (int64_t n = 0; n < at->active; n++) {
        sum += costs[listed[n]];
        known += costs[listed[n]] > 0;
    }
    for (int64_t n = 0; n < at->active && known < (double)at->active; n++)
        if (costs[listed[n]] == 0)
            costs[listed[n]] = (float)(known > 0.0 ? sum / known : BASE_COST);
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
    balance->standing.dearest = 0.0;
    balance->costed_count = 0;
    TRY(reserve_items(ranks, &balance->costs, count, sizeof(float)));
    TRY(reserve_items(ranks, &balance->shares, ranks->size, sizeof(double)));
    TRY(reserve_items(ranks, &balance->listed, count, sizeof(int32_t)));
    TRY(reserve_items(ranks, &balance->dealt, count, sizeof(int32_t)));
    if (balance->standing.lacks_costs)
        memset(balance->costs.data, 0, (size_t)count * sizeof(float));
    for (int32_t system = 0; system < count; system++)
        if (column_read(mask, system) == 0)
            ((int32_t *)balance->listed.data)[at->active++] = system;
        else
            ((float *)balance->costs.data)[system] = 0;
    guess_costs(at);
    return reserve_items(ranks, &balance->own_rows, at->active,
                         (size_t)balance->rows.width * sizeof(double));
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

/* Says how many it has got to. */
static svante_status serve_guests(struct sharing *at, double seconds,
                                  int64_t *served)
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
    batch.deadline = seconds > 0.0 ? started + seconds : 0.0;
    TRY(svante_private_ode.run(at->ode, &batch, names, &done));
    *served = count - done.left;
    balance->standing.seconds = FADING * balance->standing.seconds +
                                wall_seconds() - started - done.setup_seconds;
    balance->standing.work =
        FADING * balance->standing.work + BASE_COST * (double)*served +
        fmax(counted_calls(balance, batch.job.resumes ? count : *served) -
                 before,
             0.0);
    at->served += *served;
    at->result->failed += done.failed;
    at->result->retaken += done.retaken;
    at->result->chunks = larger(at->result->chunks, done.chunks);
    at->result->setup_seconds += done.setup_seconds;
    return SVANTE_OK;
}

static svante_status deal(const struct sharing *at, double part)
{
    struct balance *balance = at->balance;
    const struct ranks *ranks = balance->ranks;

    TRY(route_open(balance->ranks, &balance->route));
    deal_systems((int32_t *)balance->listed.data + at->done,
                 at->active - at->done, balance->costs.data,
                 balance->shares.data, part, ranks->size, ranks->rank,
                 balance->dealt.data, balance->route.tally);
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

/* Lists the systems that have come back as done, in the order of their rows. */
static void relist(const struct sharing *at)
{
    const struct route *route = &at->balance->route;
    const int32_t *dealt = at->balance->dealt.data,
                  *end = dealt + at->active - at->done;
    int32_t *done = (int32_t *)at->balance->listed.data + at->done,
            *left = done + route->out.total;

    for (int rank = 0; rank < route->ranks->size; rank++)
        for (int64_t n = 0; n < route->tally[rank]; n++)
            *(n < route->out.count[rank] ? done++ : left++) = *dealt++;
    memcpy(left, dealt, (size_t)(end - dealt) * sizeof *left);
}

/* Between global steps, a counter runs on. */
static void note_costs(struct sharing *at, int64_t count)
{
    struct balance *balance = at->balance;
    const struct ode_column *before = &balance->rows.own[COST_COLUMN].column;

    for (const int64_t end = at->done + count; at->done < end; at->done++) {
        const int32_t system = ((int32_t *)balance->listed.data)[at->done];
        const double calls =
            own_row(balance, at->done)[balance->rows.slot[COST_COLUMN]] -
            (at->batch->job.resumes ? column_read(before, system) : 0.0);
        float *cost = (float *)balance->costs.data + system;

        at->foreseen += *cost;
        *cost = (float)(BASE_COST + (calls > 0.0 ? calls : 0.0));
        at->measured += *cost;
        if (*cost > balance->standing.dearest)
            balance->standing.dearest = *cost;
    }
}

/* Collective. By the shares that have been set. */
static svante_status take_round(struct sharing *at, struct round round)
{
    struct balance *balance = at->balance;
    struct ranks *ranks = balance->ranks;
    struct route *route = &balance->route;
    const size_t row_bytes = (size_t)balance->rows.width * sizeof(double);
    double *rows = own_row(balance, at->done);
    int64_t served = 0;

    TRY(route_settle(ranks, route, deal(at, round.part)));
    AGREE(ranks, expect_guests(balance, row_bytes));
    rows_pack(&balance->rows, balance->dealt.data, route->out.total,
              at->ode->first, rows);
    TRY(route_send(route, rows, balance->guest_rows.data, row_bytes));
    AGREE(ranks, serve_guests(at, round.seconds, &served));
    TRY(route_shorten(route, served));
    TRY(route_return(route, balance->guest_rows.data, rows, row_bytes));
    relist(at);
    note_costs(at, route->out.total);
    balance->standing.lacks_costs = false;
    return SVANTE_OK;
}

/* What is left is taken to be as far off as what is done. */
static void take_stock(const struct sharing *at)
{
    struct standing *standing = &at->balance->standing;
    const int32_t *listed = at->balance->listed.data;
    const float *costs = at->balance->costs.data;
    double load = 0.0;

    for (int64_t n = at->done; n < at->active; n++) {
        load += costs[listed[n]];
        if (costs[listed[n]] > standing->dearest)
            standing->dearest = costs[listed[n]];
    }
    standing->load = at->done > 0 ? load * at->measured / at->foreseen : load;
}

/* Sets the shares too. A GPU cannot stop at a deadline. */
static struct round plan_round(struct sharing *at,
                               const struct standing *standings, bool sampling)
{
    const struct ranks *ranks = at->balance->ranks;
    const struct outlook outlook =
        outlook_of(standings, ranks->size, ranks->rank);
    const double tail = fmax(outlook.tail_seconds, LEAST_TAIL_SECONDS);

    (sampling ? spread_shares : level_shares)(
        standings, ranks->size, ranks->rank, at->balance->shares.data);
    if (sampling)
        return (struct round){SAMPLED_PART, 0.0};
    at->first_seconds = fmax(at->first_seconds, outlook.seconds);
    if (at->ode->gpu.ops || ranks->size == 1 || at->rounds >= MOST_ROUNDS)
        return (struct round){1.0, 0.0};
    if (outlook.seconds <
        fmax(TAILS_PER_ROUND * tail, LAST_PART * at->first_seconds))
        return (struct round){1.0, PATIENCE * outlook.seconds + tail};
    return (struct round){DEALT_PART,
                          DEALT_PART * TIME_GIVEN * outlook.seconds};
}

/* Collective. */
static svante_status take_rounds(struct sharing *at)
{
    const struct ranks *ranks = at->balance->ranks;
    struct progress *progress = &at->ode->context->progress;

    for (double reached = 0.0;; at->rounds++) {
        const struct standing *standings = NULL;
        bool sampling = false, is_done = true;

        take_stock(at);
        COLLECT(ranks, at->balance->standing, standings);
        for (int rank = 0; rank < ranks->size; rank++) {
            sampling |= standings[rank].lacks_costs && ranks->size > 1;
            is_done &= standings[rank].load == 0.0;
        }
        if (is_done)
            return SVANTE_OK;

        const struct round round = plan_round(at, standings, sampling);

        if (at->batch->reports) {
            progress->from = reached;
            progress->to = reached += round.part * (1 - reached);
        }
        TRY(take_round(at, round));
    }
}

svante_status run_balanced(svante_ode *ode, const struct ode_batch *batch,
                           struct batch_result *result)
{
    struct balance *balance = ode->balance;
    const struct ranks *ranks = balance->ranks;
    struct sharing at = {
        .ode = ode, .balance = balance, .batch = batch, .result = result};

    /* Only the caller's own functions are told which system they are on. */
    TRY(rows_lay_out(&balance->rows, batch, !ode->model->kind->write_source));
    AGREE(ranks, list_systems(&at));
    TRY(take_rounds(&at));
    AGREE(ranks, batch->reports
                     ? svante_private_core.progress(&ode->context->backend, 1.0)
                     : SVANTE_OK);
    AGREE(ranks, rows_unpack(&balance->rows, balance->listed.data, at.active,
                             own_row(balance, 0)));
    balance->costed_count = batch->job.count;
    balance->costed_span = at.span;
    svante_private_core.log(
        ode->context, SVANTE_LOG_DEBUG,
        "rank %d owns %d systems, and has integrated %d in %d rounds",
        ranks->rank, (int)at.active, (int)at.served, at.rounds);

    int64_t totals[2] = {result->failed, result->retaken};

    TRY(ranks_reduce(ranks, totals, 2, MPI_INT64_T, MPI_SUM));
    result->failed = totals[0];
    result->retaken = totals[1];
    return SVANTE_OK;
}
