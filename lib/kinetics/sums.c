#include "kinetics/sums.h"

#include <stdlib.h>

#define MOST_LANES 32

/* What a GPU's shared memory serves at once. */
#define BANK_ROW_BYTES 128
#define MOST_CANDIDATES 64

/* The cost of a pass beside its terms, in terms. */
#define PASS_COST 2

enum {
    PLUS,
    MINUS,
    SIGNS
};

/* Addends that are not yet placed. */
struct run {
    struct addend *next;
    int count;
};

/* A whole sum, or a piece. A piece's target is the addend that stands for it.
 */
struct sum {
    struct run runs[SIGNS];
    int32_t target;
};

struct schedule {
    struct sum_format format;
    struct addend *addends, *stand_ins;
    size_t addend_count;
    struct sum *sums, *pieces;
    int sum_count, piece_count;
};

static int by_target(const void *first, const void *second)
{
    const struct addend *a = first, *b = second;

    if (a->target != b->target)
        return a->target - b->target;
    return a->negative != b->negative ? a->negative - b->negative
                                      : a->source - b->source;
}

/* Neighbours then need little padding to share a pass. */
static int by_size(const void *first, const void *second)
{
    const struct sum *a = first, *b = second;
    const int64_t longer = larger(b->runs[PLUS].count, b->runs[MINUS].count) -
                           larger(a->runs[PLUS].count, a->runs[MINUS].count);

    if (longer != 0)
        return (int)longer;
    for (int sign = 0; sign < SIGNS; sign++)
        if (a->runs[sign].count != b->runs[sign].count)
            return b->runs[sign].count - a->runs[sign].count;
    return a->target - b->target;
}

static struct run cut_run(struct schedule *schedule, struct run run,
                          int longest)
{
    const int count = (int)divide_up(run.count, longest);
    const struct run stand_ins = {schedule->stand_ins + schedule->piece_count,
                                  count};

    if (2 * run.count <= longest || longest == INT32_MAX)
        return run;
    for (int left = count; left > 0; left--) {
        const int length = run.count / left;

        schedule->pieces[schedule->piece_count] =
            (struct sum){{{run.next, length}}, schedule->piece_count};
        schedule->piece_count++;
        run = (struct run){run.next + length, run.count - length};
    }
    return stand_ins;
}

static int pass_size(const struct sum *sums, int count, int lanes, int sign)
{
    int size = 0;

    for (int lane = 0; lane < lanes && lane < count; lane++)
        size = (int)larger(size, sums[lane].runs[sign].count);
    return size;
}

static int64_t sort_for_passes(struct sum *sums, int count, int lanes)
{
    int64_t cost = 0;

    qsort(sums, (size_t)count, sizeof *sums, by_size);
    for (int first = 0; first < count; first += lanes)
        cost += PASS_COST +
                pass_size(sums + first, count - first, lanes, PLUS) +
                pass_size(sums + first, count - first, lanes, MINUS);
    return cost;
}

/* Returns the cost with pieces of this length at most. */
static int64_t cut_sums(struct schedule *schedule, int longest)
{
    struct addend *next = schedule->addends, *const end =
                                                 next + schedule->addend_count;

    schedule->sum_count = schedule->piece_count = 0;
    while (next < end) {
        struct sum *sum = &schedule->sums[schedule->sum_count++];

        sum->target = next->target;
        for (int sign = 0; sign < SIGNS; sign++) {
            struct run run = {next, 0};

            for (; next < end && next->target == sum->target &&
                   next->negative == sign;
                 next++)
                run.count++;
            sum->runs[sign] = cut_run(schedule, run, longest);
        }
    }
    return sort_for_passes(schedule->pieces, schedule->piece_count,
                           schedule->format.lanes) +
           sort_for_passes(schedule->sums, schedule->sum_count,
                           schedule->format.lanes);
}

static void cut_cheapest(struct schedule *schedule)
{
    static const int lengths[] = {INT32_MAX, 32, 16, 12, 8, 6};
    int64_t least = INT64_MAX;
    int best = lengths[0];

    for (int k = 0; k < COUNT_OF(lengths) && schedule->format.lanes > 1; k++) {
        const int64_t cost = cut_sums(schedule, lengths[k]);

        if (cost < least) {
            least = cost;
            best = lengths[k];
        }
    }
    cut_sums(schedule, best);
}

/* The order within a sum is free, so lanes that load together take addends in
 * different banks where they can. Those with the least choice go first. */
static void pick_together(struct run *runs, int lanes, int32_t *picked)
{
    int readers[MOST_LANES] = {0};
    int32_t last_read[MOST_LANES] = {0};
    bool done[MOST_LANES] = {false};

    for (int turn = 0; turn < lanes; turn++) {
        int lane = -1, fewest = INT32_MAX;
        struct addend *best = NULL;

        for (int k = 0; k < lanes; k++)
            if (!done[k] && (lane < 0 || runs[k].count < runs[lane].count))
                lane = k;
        done[lane] = true;
        for (int k = 0;
             k < smaller(runs[lane].count, MOST_CANDIDATES) && fewest > 0;
             k++) {
            const int32_t source = runs[lane].next[k].source,
                          bank = source % lanes;
            const int clashes = last_read[bank] == source ? 0 : readers[bank];

            if (clashes < fewest) {
                fewest = clashes;
                best = &runs[lane].next[k];
            }
        }

        const int32_t source = best ? best->source : 0, bank = source % lanes;

        picked[lane] = INDEX_SCALE * source;

        if (best) {
            *best = *runs[lane].next++;
            runs[lane].count--;
        }
        readers[bank] += readers[bank] == 0 || last_read[bank] != source;
        last_read[bank] = source;
    }
}

/* The stream is of int32_t, lane by lane. */
static svante_status write_pass(struct sum_format format,
                                const struct sum *sums, int count, bool whole,
                                struct growing *stream, struct growing *plan,
                                struct message *message)
{
    const int lanes = format.lanes,
              together =
                  (int)smaller(lanes, BANK_ROW_BYTES / format.item_bytes);
    const size_t row_bytes = (size_t)lanes * sizeof(int32_t);
    const int32_t fields[PASS_FIELDS] = {(int32_t)(stream->used / row_bytes),
                                         pass_size(sums, count, lanes, PLUS),
                                         pass_size(sums, count, lanes, MINUS)};
    int32_t row[MOST_LANES] = {0};

    TRY(growing_append(plan, fields, sizeof fields, message));
    for (int lane = 0; lane < lanes && lane < count; lane++)
        row[lane] = INDEX_SCALE * sums[lane].target;
    TRY(growing_append(stream, row, whole ? row_bytes : 0, message));
    for (int sign = 0; sign < SIGNS; sign++) {
        struct run runs[MOST_LANES] = {{0}};

        for (int lane = 0; lane < lanes && lane < count; lane++)
            runs[lane] = sums[lane].runs[sign];
        for (int term = 0; term < fields[PASS_PLUS + sign]; term++) {
            for (int first = 0; first < lanes; first += together)
                pick_together(runs + first, together, row + first);
            TRY(growing_append(stream, row, row_bytes, message));
        }
    }
    return SVANTE_OK;
}

svante_status append_narrow(const struct growing *stream, int lanes,
                            struct growing *tables, int32_t *at,
                            struct message *message)
{
    const int64_t rows = (int64_t)(stream->used / sizeof(int32_t)) / lanes;

    TRY(begin_part(tables, BANK_ROW_BYTES, at, message));
    for (int64_t first = 0; first < rows; first += NARROW_AT_ONCE)
        for (int lane = 0; lane < lanes; lane++) {
            uint16_t loaded[NARROW_AT_ONCE] = {0};

            for (int k = 0; k < NARROW_AT_ONCE && first + k < rows; k++)
                loaded[k] =
                    (uint16_t)((const int32_t *)
                                   stream->data)[(first + k) * lanes + lane];
            TRY(growing_append(tables, loaded, sizeof loaded, message));
        }
    return SVANTE_OK;
}

static svante_status write_passes(const struct schedule *schedule,
                                  struct growing *stream,
                                  struct growing *tables, struct growing *plan,
                                  struct sum_list *list,
                                  struct message *message)
{
    const struct sum_format format = schedule->format;

    for (int k = 0; k < schedule->piece_count; k++)
        schedule->stand_ins[schedule->pieces[k].target].source =
            list->pieces_at + k;
    for (int first = 0; first < schedule->piece_count; first += format.lanes)
        TRY(write_pass(format, schedule->pieces + first,
                       schedule->piece_count - first, false, stream, plan,
                       message));
    for (int first = 0; first < schedule->sum_count; first += format.lanes)
        TRY(write_pass(format, schedule->sums + first,
                       schedule->sum_count - first, true, stream, plan,
                       message));
    list->indices = (int32_t)(stream->used / sizeof(int32_t)) / format.lanes;
    if (format.narrow)
        return append_narrow(stream, format.lanes, tables, &list->stream_at,
                             message);
    TRY(begin_part(tables, BANK_ROW_BYTES, &list->stream_at, message));
    return growing_append(tables, stream->data, stream->used, message);
}

svante_status append_sums(struct growing *addends, struct sum_format format,
                          struct growing *tables, struct growing *plan,
                          struct sum_list *list, int32_t *end,
                          struct message *message)
{
    const size_t count = addends->used / sizeof(struct addend),
                 each = 2 * sizeof(struct sum) + sizeof(struct addend);
    struct schedule schedule = {.format = format,
                                .addends = (struct addend *)addends->data,
                                .addend_count = count,
                                .sums = calloc(count + 1, each)};
    struct growing stream = {0};

    if (!schedule.sums)
        return FAIL_HOST_MEMORY(message, count * each);
    schedule.pieces = schedule.sums + count;
    schedule.stand_ins = (struct addend *)(schedule.pieces + count);
    if (count > 0) {
        qsort(schedule.addends, count, sizeof(struct addend), by_target);
        cut_cheapest(&schedule);
    }
    list->plan_at = (int32_t)(plan->used / sizeof(int32_t));
    list->pieces_at = *end;
    list->piece_passes = (int32_t)divide_up(schedule.piece_count, format.lanes);
    list->passes = list->piece_passes +
                   (int32_t)divide_up(schedule.sum_count, format.lanes);
    *end += list->piece_passes * format.lanes;

    const svante_status status =
        write_passes(&schedule, &stream, tables, plan, list, message);

    free(stream.data);
    free(schedule.sums);
    return status;
}
