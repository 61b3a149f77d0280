/* The reactions' tables, as layout.h describes them. */
#include "kinetics/tables.h"

#define ROUND_ALIGNMENT 128

/* Lanes without a reaction repeat the first, and nothing reads their results.
 */
struct round {
    const struct tabulation *work;
    struct general_reaction *reactions;
    int count, colliders;
    enum round_kind kind;
};

static const struct general_reaction *in_lane(const struct round *round,
                                              int lane)
{
    return &round->reactions[lane < round->count ? lane : 0];
}

static union word number(double value)
{
    return (union word){.number = value};
}

static union word with_partners(union word word, int first,
                                const struct network *network,
                                struct table_list list)
{
    for (int k = 0; k < list.count; k++)
        word.fields[first + k] =
            (uint16_t)(INDEX_SCALE * list_in(network, list)[k].species);
    return word;
}

static union word arrhenius_word(struct log_arrhenius rate, int index)
{
    return number(index == 0   ? rate.scale
                  : index == 1 ? rate.power
                               : rate.barrier);
}

/* Without a third body, [M] is the concentration that is always 1. */
static struct weighted collider_of(const struct round *round,
                                   const struct general_reaction *reaction,
                                   int c)
{
    if (c < reaction->colliders.count)
        return list_in(round->work->network, reaction->colliders)[c];
    return (struct weighted){!reaction->has_third_body && c == 0,
                             ONE_AFTER(round->work->layout->species)};
}

static int collider_words(const struct round *round)
{
    return round->colliders + (int)divide_up(round->colliders, WORD_FIELDS);
}

static union word collision_word(const struct round *round,
                                 const struct general_reaction *reaction,
                                 int index)
{
    const int after = index - 1 - collider_words(round);
    const int first = (index - 1) / (1 + WORD_FIELDS) * WORD_FIELDS,
              within = (index - 1) % (1 + WORD_FIELDS);
    union word indices = {.bits = 0};

    if (index == 0)
        return number(reaction->default_efficiency);
    if (after >= ARRHENIUS_WORDS) {
        const int k = after - ARRHENIUS_WORDS;

        return number(
            (k % 2 ? reaction->centre.rate : reaction->centre.weight)[k / 2]);
    }
    if (after >= 0)
        return arrhenius_word(reaction->ratio, after);
    if (within > 0)
        return number(collider_of(round, reaction, first + within - 1).weight);
    for (int k = 0; k < WORD_FIELDS; k++)
        indices.fields[k] =
            (uint16_t)(INDEX_SCALE *
                       collider_of(round, reaction, first + k).species);
    return indices;
}

static union word round_word(const struct round *round,
                             const struct general_reaction *reaction, int index)
{
    const struct network *network = round->work->network;
    const union word none = {.bits = 0},
                     reactants =
                         with_partners(none, 0, network, reaction->forward);

    if (round->kind > ROUND_WIDE) {
        if (index == 0)
            return with_partners(reactants, PLAIN_SIDE, network,
                                 reaction->reverse);
        return round->kind == ROUND_CONSTANT
                   ? number(exp2(reaction->rate.scale))
                   : arrhenius_word(reaction->rate, index - 1);
    }
    if (index < 2)
        return index ? with_partners(none, 0, network, reaction->reverse)
                     : reactants;
    return index < 2 + ARRHENIUS_WORDS
               ? arrhenius_word(reaction->rate, index - 2)
               : collision_word(round, reaction, index - 2 - ARRHENIUS_WORDS);
}

static int words_of(const struct round *round)
{
    const int pressed = 2 + ARRHENIUS_WORDS + 1 + collider_words(round);
    const int words[ROUND_KINDS] = {
        [ROUND_FALLOFF] = pressed + ARRHENIUS_WORDS + CENTRE_WORDS,
        [ROUND_THIRD_BODY] = pressed,
        [ROUND_WIDE] = 2 + ARRHENIUS_WORDS,
        [ROUND_ARRHENIUS] = 1 + ARRHENIUS_WORDS,
        [ROUND_CONSTANT] = 2};

    return words[round->kind];
}

static svante_status append_round(struct tabulation *work, int first)
{
    const int lanes = work->request->lanes;
    struct round round = {
        work, work->placed + first,
        (int)smaller(lanes, work->network->channel_count - first), 0,
        work->network->channels[first].kind};
    const int side = round.kind > ROUND_WIDE ? PLAIN_SIDE : WIDE_SIDE;

    for (int lane = 0; lane < round.count; lane++) {
        struct general_reaction *reaction = &round.reactions[lane];

        reaction->forward.count = reaction->reverse.count = side;
        reaction->progress_at = work->progress_end + lane;
        reaction->slopes_at = work->slopes_end + lane;
        reaction->slope_stride = lanes;
        round.colliders = (int)larger(
            round.colliders,
            reaction->has_third_body ? reaction->colliders.count : 1);
    }
    const int32_t fields[ROUND_FIELDS] = {
        (int32_t)((work->tables->used -
                   (size_t)work->layout->wide_at * sizeof(int32_t)) /
                  sizeof(union word)) /
            lanes,
        (work->slopes_end - work->layout->slopes_at) / lanes, round.colliders};

    if (round.kind <= ROUND_WIDE)
        TRY(growing_append(&work->plan, fields, sizeof fields, work->message));
    work->progress_end += lanes;
    work->slopes_end +=
        lanes *
        (1 + 2 * side + (round.kind < ROUND_WIDE ? 1 + round.colliders : 0));
    for (int index = 0; index < words_of(&round); index++)
        for (int lane = 0; lane < lanes; lane++) {
            const union word word =
                round_word(&round, in_lane(&round, lane), index);

            TRY(growing_append(work->tables, &word, sizeof word,
                               work->message));
        }
    return SVANTE_OK;
}

static svante_status append_rounds(struct tabulation *work, int first)
{
    struct reactor_layout *layout = work->layout;
    int32_t *const starts[ROUND_KINDS] = {
        [ROUND_FALLOFF] = &layout->wide_at,
        [ROUND_ARRHENIUS] = &layout->arrhenius_at,
        [ROUND_CONSTANT] = &layout->constant_at};
    int32_t *const counts[ROUND_KINDS] = {NULL,
                                          &layout->falloff_rounds,
                                          &layout->third_body_rounds,
                                          &layout->wide_rounds,
                                          &layout->arrhenius_rounds,
                                          &layout->rounds};
    int32_t rounds = 0;

    for (enum round_kind kind = ROUND_FALLOFF; kind < ROUND_KINDS; kind++) {
        if (starts[kind])
            TRY(begin_part(work->tables, ROUND_ALIGNMENT, starts[kind],
                           work->message));
        if (kind == ROUND_ARRHENIUS)
            layout->plain_slopes_at = work->slopes_end;
        for (; first < work->network->channel_count &&
               work->network->channels[first].kind == kind;
             first += work->request->lanes, rounds++)
            TRY(append_round(work, first));
        *counts[kind] = rounds;
    }
    return SVANTE_OK;
}

/* Padding would only cost time here. */
static void drop_padding(const struct tabulation *work, struct table_list *list)
{
    while (list->count > 0 &&
           list_in(work->network, *list)[list->count - 1].species ==
               ONE_AFTER(work->layout->species))
        list->count--;
}

svante_status append_reactions(struct tabulation *work)
{
    const struct network *network = work->network;
    struct reactor_layout *layout = work->layout;

    for (int c = 0; c < network->channel_count; c++) {
        work->placed[c] = network->channels[c].general;
        layout->general_reactions += network->channels[c].kind == ROUND_NONE;
    }
    layout->reactions = work->request->mixed ? layout->general_reactions
                                             : network->channel_count;
    work->progress_end = layout->progress_at;
    work->slopes_end = layout->slopes_at;
    TRY(append_rounds(work, layout->general_reactions));
    for (struct general_reaction *reaction = work->placed;
         reaction < work->placed + layout->general_reactions; reaction++) {
        drop_padding(work, &reaction->forward);
        drop_padding(work, &reaction->reverse);
        reaction->progress_at = work->progress_end;
        reaction->slopes_at = work->slopes_end;
        reaction->slope_stride = 1;
        reaction->slope_count = 1 + count_inputs(reaction) + reaction->pressed;
        work->progress_end += reaction->scales.count;
        work->slopes_end += reaction->scales.count * reaction->slope_count;
    }
    TRY(begin_part(work->tables, sizeof(double), &layout->general_at,
                   work->message));
    return growing_append(work->tables, work->placed,
                          (size_t)layout->reactions * sizeof *work->placed,
                          work->message);
}
