#include "kinetics/tables.h"

#include "kinetics/pattern.h"
#include "kinetics/sums.h"

#include <stdlib.h>

#define VARIABLES_ALIGNMENT 128

/* Four slopes are read at once. */
static int32_t whole_quads(int64_t count)
{
    return (int32_t)divide_up(count, 4) * 4;
}

static double variable_word(const struct tabulation *work, int place, int index)
{
    const struct reactor_layout *layout = work->layout;
    const int range = (index - WORD_RANGES) / RANGE_WORDS,
              term = (index - WORD_RANGES) % RANGE_WORDS;

    if (place >= layout->species)
        return index < WORD_RANGES;

    const struct species *species =
        &work->network->mechanism->species[work->network->order[place]];

    if (index < WORD_RANGES)
        return index == WORD_MASS ? species->molar_mass
                                  : 1 / species->molar_mass;
    if (range >= layout->ranges)
        return species
            ->atoms[index - WORD_RANGES - layout->ranges * RANGE_WORDS];

    /* A species with fewer ranges repeats its first. */
    const int own =
        (int)larger(0, range - (layout->ranges - species->range_count));

    if (term > 0)
        return species->ranges[own].a[term - 1];
    return own > 0 ? species->ranges[own - 1].highest : 0;
}

static svante_status append_variables(const struct tabulation *work)
{
    const svante_mechanism *mechanism = work->network->mechanism;
    struct reactor_layout *layout = work->layout;
    const int lanes = work->request->lanes;

    for (const struct species *species = mechanism->species;
         species < mechanism->species + layout->species; species++) {
        layout->ranges = (int32_t)larger(layout->ranges, species->range_count);
        for (int r = 0; r < species->range_count; r++)
            layout->nine_terms |=
                species->ranges[r].a[0] != 0 || species->ranges[r].a[1] != 0;
    }
    TRY(begin_part(work->tables, VARIABLES_ALIGNMENT, &layout->variables_at,
                   work->message));
    for (int first = 0; first <= layout->species; first += lanes)
        for (int index = 0; index < WORD_RANGES + layout->ranges * RANGE_WORDS +
                                        layout->elements;
             index++)
            for (int lane = 0; lane < lanes; lane++)
                TRY(growing_append(
                    work->tables,
                    &(double){variable_word(work, first + lane, index)},
                    sizeof(double), work->message));
    return SVANTE_OK;
}

static svante_status add(const struct tabulation *work, struct growing *addends,
                         struct addend addend)
{
    return growing_append(addends, &addend, sizeof addend, work->message);
}

/* Adds a result of a channel, times a net coefficient, to a target. The results
 * of its scales lie a stride apart. */
static svante_status add_scaled(const struct tabulation *work,
                                struct growing *addends, int c, int n,
                                int32_t target, int32_t source, int32_t stride)
{
    const struct channel *channel = &work->network->channels[c];
    const struct weighted *net = list_in(work->network, channel->net);
    const bool repeated = is_repeated(net[n].weight);

    for (int k = 0; k <= n && !repeated; k++)
        source += is_repeated(net[k].weight) ? 0 : stride;
    for (int k = 0; k < (repeated ? (int)fabs(net[n].weight) : 1); k++)
        TRY(add(work, addends,
                (struct addend){target, source,
                                (net[n].weight < 0) != channel->negative}));
    return SVANTE_OK;
}

static svante_status list_rate_addends(const struct tabulation *work,
                                       struct growing *addends)
{
    for (int c = 0; c < work->network->channel_count; c++) {
        const struct table_list net = work->network->channels[c].net;

        for (int n = 0; n < net.count; n++)
            TRY(add_scaled(work, addends, c, n,
                           work->layout->production_at +
                               (int32_t)list_in(work->network, net)[n].species,
                           work->placed[c].progress_at, 1));
    }
    return SVANTE_OK;
}

static int32_t entry_of(const struct tabulation *work, int64_t row,
                        int64_t column)
{
    const int32_t *tables = (const int32_t *)work->tables->data,
                  *starts = tables + work->layout->row_starts_at;

    return place_among(tables + work->layout->columns_at, starts[row],
                       starts[row + 1], column);
}

static int32_t stored_entry(const struct tabulation *work, int64_t row,
                            int64_t column)
{
    const int32_t entry = entry_of(work, row, column);

    return ((const int32_t *)
                work->tables->data)[work->layout->columns_at + entry] == column
               ? entry
               : 0;
}

/* The column of a reaction's slope, or -1 if the Jacobian does not take it. */
static int64_t column_of(const struct tabulation *work,
                         const struct general_reaction *reaction, int index)
{
    const int species = work->layout->species,
              by_total = 1 + reaction->forward.count + reaction->reverse.count;

    if (index == 0)
        return species;
    if (index == by_total)
        return work->layout->constant_volume ? MOLES_AFTER(species) : -1;

    const int64_t input =
        input_of(work->network, reaction, index - 1 - (index > by_total));

    return input < species ? input : -1;
}

static svante_status list_slope_addends(const struct tabulation *work,
                                        struct growing *addends)
{
    const int species = work->layout->species;

    /* The border is there even in a row that no reaction changes. */
    for (int row = 0; row < species; row++)
        for (int column = species;
             column <= species + work->layout->constant_volume; column++)
            TRY(add(work, addends,
                    (struct addend){entry_of(work, row, column), 0, false}));
    for (int c = 0; c < work->network->channel_count; c++) {
        const struct general_reaction *reaction = &work->placed[c];
        const struct table_list net = work->network->channels[c].net;

        for (int index = 0;
             index < 1 + count_inputs(reaction) + reaction->pressed; index++) {
            const int64_t column = column_of(work, reaction, index);

            for (int n = 0; column >= 0 && n < net.count; n++)
                TRY(add_scaled(
                    work, addends, c, n,
                    entry_of(work, list_in(work->network, net)[n].species,
                             column),
                    reaction->slopes_at + index * reaction->slope_stride,
                    reaction->slope_count));
        }
    }
    return SVANTE_OK;
}

static svante_status append_sums_of(struct tabulation *work, bool slopes)
{
    const bool mixed = work->request->mixed;
    const struct sum_format format = {
        work->request->lanes, slopes && mixed ? sizeof(float) : sizeof(double),
        mixed};
    struct growing addends = {0};
    svante_status status = slopes ? list_slope_addends(work, &addends)
                                  : list_rate_addends(work, &addends);

    if (status == SVANTE_OK)
        status = append_sums(
            &addends, format, work->tables, &work->plan,
            slopes ? &work->layout->slope_sums : &work->layout->rate_sums,
            slopes ? &work->slopes_end : &work->progress_end, work->message);
    free(addends.data);
    return status;
}

/* For each lane's rows, the entry of each column, or else the zero before them.
 */
static svante_status append_row_stream(struct tabulation *work)
{
    const int lanes = work->request->lanes, species = work->layout->species;
    struct growing stream = {0};
    svante_status status = SVANTE_OK;

    for (int first = 0; first <= species; first += lanes)
        for (int k = 0; k < (species + 1) * lanes && status == SVANTE_OK; k++) {
            const int32_t index =
                INDEX_SCALE * stored_entry(work,
                                           smaller(first + k % lanes, species),
                                           k / lanes);

            status =
                growing_append(&stream, &index, sizeof index, work->message);
        }
    if (status == SVANTE_OK)
        status = append_narrow(&stream, lanes, work->tables,
                               &work->layout->row_stream_at, work->message);
    free(stream.data);
    return status;
}

/* The memory whose size does not depend on the reactions. */
static void place_species(struct reactor_layout *layout)
{
    const int32_t places = ZERO_AFTER(layout->species) + 1;

    layout->reactants_at = FIXED_SLOTS + FIXED_SLOTS % 2;
    layout->products_at = layout->reactants_at + 2 * places;
    layout->gibbs_at = layout->products_at + places;
    layout->log_gibbs_at = layout->gibbs_at + places;
    layout->production_at = layout->log_gibbs_at + places;
    layout->progress_at = layout->production_at + layout->species;
    layout->amounts_at = whole_quads(2);
    layout->gibbs_slopes_at = layout->amounts_at + whole_quads(places);
    layout->slopes_at = layout->gibbs_slopes_at + whole_quads(places);
}

static svante_status fill_tables(struct tabulation *work, struct ode_code *code)
{
    struct reactor_layout *layout = work->layout;
    const bool mixed = work->request->mixed;
    const int slopes_in_real = mixed ? 2 : 1;

    place_species(layout);
    TRY(growing_append(work->tables, work->network->lists.data,
                       work->network->lists.used, work->message));
    TRY(append_variables(work));
    TRY(append_reactions(work));
    TRY(append_sums_of(work, false));
    layout->sources_at = work->progress_end;
    layout->solution_at =
        layout->sources_at + (layout->has_sources ? layout->species : 0);
    code->model_reals =
        layout->solution_at +
        (mixed ? 0 : SOLUTION_VECTORS * (MOLES_AFTER(layout->species) + 1));
    code->shape.own_factor_reals = 1;
    if (!work->request->with_jacobian)
        return SVANTE_OK;
    TRY(append_pattern(work->network, work->tables, work->request->lanes,
                       layout, mixed ? NULL : &code->shape.own_factor_reals,
                       work->message));
    code->shape.entries =
        (layout->weights_at + whole_quads(layout->species)) / slopes_in_real;
    TRY(append_sums_of(work, true));
    code->shape.borrowed_reals = whole_quads(work->slopes_end) / slopes_in_real;
    return mixed ? append_row_stream(work) : SVANTE_OK;
}

static svante_status append_plan(struct tabulation *work)
{
    TRY(begin_part(work->tables, sizeof(int32_t), &work->layout->plan_at,
                   work->message));
    return growing_append(work->tables, work->plan.data, work->plan.used,
                          work->message);
}

svante_status tabulate(const struct network *network,
                       const struct code_request *request,
                       struct reactor_layout *layout, struct ode_code *code,
                       struct message *message)
{
    const size_t count = (size_t)network->channel_count + 1;
    struct tabulation work = {
        network,       request, layout,
        &code->tables, message, calloc(count, sizeof *work.placed),
        {0},           0,       0};

    if (!work.placed)
        return FAIL_HOST_MEMORY(message, count * sizeof *work.placed);
    layout->species = network->mechanism->species_count;
    layout->elements = network->mechanism->element_count;
    layout->coldest = network->coldest;
    layout->hottest = network->hottest;

    svante_status status = fill_tables(&work, code);

    if (status == SVANTE_OK)
        status = append_plan(&work);
    free(work.plan.data);
    free(work.placed);
    return status;
}
