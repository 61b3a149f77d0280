#include "kinetics/sums.h"

#include <stdlib.h>

#define MOST_LANES 32

/* What a GPU's shared memory serves at once. */
#define BANK_ROW_BYTES 128
#define MOST_CANDIDATES 64

struct sum {
    struct addend *next, *end; /* those not yet placed */
    int32_t target;
    struct sum *follower; /* in its lane */
};

struct schedule {
    struct sum_format format;
    struct sum *current[MOST_LANES];
    int64_t pairs; /* of the longest lane */
};

static int by_target(const void *first, const void *second)
{
    const struct addend *a = first, *b = second;

    if (a->target != b->target)
        return a->target - b->target;
    return a->source != b->source ? a->source - b->source
                                  : a->negative - b->negative;
}

static int64_t left_in(const struct sum *sum)
{
    return sum ? sum->end - sum->next : 0;
}

static int longest_first(const void *first, const void *second)
{
    const struct sum *a = first, *b = second;

    return left_in(a) != left_in(b) ? (int)(left_in(b) - left_in(a))
                                    : a->target - b->target;
}

/* Each to the lane with the least work so far. */
static void deal(struct schedule *schedule, struct sum *sums, size_t count)
{
    int64_t pairs[MOST_LANES] = {0};

    qsort(sums, count, sizeof *sums, longest_first);
    for (struct sum *sum = sums; sum < sums + count; sum++) {
        int idlest = 0;

        for (int lane = 1; lane < schedule->format.lanes; lane++)
            idlest = pairs[lane] < pairs[idlest] ? lane : idlest;
        pairs[idlest] += divide_up(left_in(sum), 2);
        schedule->pairs = larger(schedule->pairs, pairs[idlest]);
        sum->follower = schedule->current[idlest];
        schedule->current[idlest] = sum;
    }
}

/* The order within a sum is free, so lanes that load together take addends in
 * different banks where they can. Those with the least choice go first. */
static void pick_together(struct sum *const *sums, int lanes,
                          struct addend *picked)
{
    int readers[MOST_LANES] = {0};
    int32_t last_read[MOST_LANES] = {0};
    bool done[MOST_LANES] = {false};

    for (int turn = 0; turn < lanes; turn++) {
        int lane = -1, fewest = INT32_MAX;

        for (int k = 0; k < lanes; k++)
            if (!done[k] &&
                (lane < 0 || left_in(sums[k]) < left_in(sums[lane])))
                lane = k;
        done[lane] = true;
        picked[lane] = (struct addend){0};

        struct addend *best = NULL;

        for (int k = 0;
             k < smaller(left_in(sums[lane]), MOST_CANDIDATES) && fewest > 0;
             k++) {
            const int32_t source = sums[lane]->next[k].source,
                          bank = source % lanes;
            const int clashes = last_read[bank] == source ? 0 : readers[bank];

            if (clashes < fewest) {
                fewest = clashes;
                best = &sums[lane]->next[k];
            }
        }
        if (best) {
            picked[lane] = *best;
            *best = *sums[lane]->next++;
        }
        readers[picked[lane].source % lanes] +=
            !readers[picked[lane].source % lanes] ||
            last_read[picked[lane].source % lanes] != picked[lane].source;
        last_read[picked[lane].source % lanes] = picked[lane].source;
    }
}

static void encode(struct sum_format format, void *list, int64_t place,
                   int32_t index, bool negative)
{
    if (format.narrow)
        ((uint16_t *)list)[place] =
            (uint16_t)(index * format.item_bytes | negative << 15);
    else
        ((uint32_t *)list)[place] = (uint32_t)index | (uint32_t)negative << 31;
}

static void lay_pairs(struct schedule *schedule, void *terms, void *targets)
{
    const struct sum_format format = schedule->format;
    const int together =
        (int)smaller(format.lanes, BANK_ROW_BYTES / format.item_bytes);
    struct addend picked[MOST_LANES];

    for (int64_t pair = 0; pair < schedule->pairs; pair++)
        for (int half = 0; half < 2; half++)
            for (int lane = 0; lane < format.lanes; lane++) {
                const int64_t place =
                    (pair / BATCH_PAIRS * format.lanes + lane) * BATCH_PAIRS +
                    pair % BATCH_PAIRS;
                struct sum **sum = &schedule->current[lane];

                if (lane % together == 0)
                    pick_together(sum, together, picked + lane);
                encode(format, terms, 2 * place + half, picked[lane].source,
                       picked[lane].negative);
                if (half && *sum && left_in(*sum) == 0) {
                    encode(format, targets, place, (*sum)->target, false);
                    *sum = (*sum)->follower;
                }
            }
}

static svante_status write_schedule(struct schedule *schedule,
                                    struct growing *tables,
                                    struct sum_list *list,
                                    struct message *message)
{
    list->batches = (int32_t)divide_up(schedule->pairs, BATCH_PAIRS);

    const size_t bytes =
        (size_t)(list->batches + 1) * (size_t)schedule->format.lanes *
        BATCH_PAIRS *
        (schedule->format.narrow ? sizeof(uint16_t) : sizeof(uint32_t));
    char *both = calloc(3, bytes);

    if (!both)
        return FAIL_HOST_MEMORY(message, 3 * bytes);
    lay_pairs(schedule, both, both + 2 * bytes);

    svante_status status =
        begin_part(tables, BANK_ROW_BYTES, &list->terms_at, message);

    list->targets_at = list->terms_at + (int32_t)(2 * bytes / sizeof(int32_t));
    if (status == SVANTE_OK)
        status = growing_append(tables, both, 3 * bytes, message);
    free(both);
    return status;
}

svante_status append_sums(struct growing *addends, struct sum_format format,
                          struct growing *tables, struct sum_list *list,
                          struct message *message)
{
    struct addend *all = (struct addend *)addends->data;
    const size_t total = addends->used / sizeof *all;
    struct sum *sums = calloc(total + 1, sizeof *sums);
    struct schedule schedule = {.format = format};
    size_t count = 0;

    if (!sums)
        return FAIL_HOST_MEMORY(message, total * sizeof *sums);
    if (total > 0)
        qsort(all, total, sizeof *all, by_target);
    for (size_t k = 0; k < total; k++) {
        if (k == 0 || all[k].target != all[k - 1].target)
            sums[count++] =
                (struct sum){.next = all + k, .target = all[k].target};
        sums[count - 1].end = all + k + 1;
    }
    deal(&schedule, sums, count);

    const svante_status status =
        write_schedule(&schedule, tables, list, message);

    free(sums);
    return status;
}
