#include "kinetics/network.h"

#include "kinetics/pattern.h"

#include <stdlib.h>

/* 2^-RATE_OF_NOTHING x is 0 for any temperature x and its inverse. */
#define RATE_OF_NOTHING 1e15

struct builder {
    struct network *network;
    struct message *message;
};

svante_status begin_part(struct growing *tables, size_t alignment, int32_t *at,
                         struct message *message)
{
    static const char zero = 0;

    while (tables->used % alignment)
        TRY(growing_append(tables, &zero, 1, message));
    if (tables->used / sizeof(int32_t) > INT32_MAX / 2)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "the mechanism's tables need more than 4 GiB");
    *at = (int32_t)(tables->used / sizeof(int32_t));
    return SVANTE_OK;
}

static svante_status append(const struct builder *builder, const void *data,
                            size_t bytes)
{
    return growing_append(&builder->network->lists, data, bytes,
                          builder->message);
}

static svante_status begin_list(const struct builder *builder,
                                struct table_list *list)
{
    list->count = 0;
    return begin_part(&builder->network->lists, sizeof(double), &list->at,
                      builder->message);
}

static svante_status extend(const struct builder *builder,
                            struct table_list *list, int64_t species,
                            double weight)
{
    list->count++;
    return append(builder, &(struct weighted){weight, species},
                  sizeof(struct weighted));
}

static struct log_arrhenius in_logarithms(struct arrhenius rate)
{
    return (struct log_arrhenius){log2(fabs(rate.factor)),
                                  rate.exponent * LOG2_E,
                                  rate.activation * LOG2_E};
}

/* Small whole powers are repeated factors, which hold for negative values. */
static svante_status list_factors(const struct builder *builder,
                                  struct shares shares, struct table_list *list)
{
    TRY(begin_list(builder, list));
    for (const struct share *share = shares.list;
         share < shares.list + shares.count; share++) {
        const bool repeated = share->amount >= 0 && is_repeated(share->amount);

        for (int k = 0; k < (repeated ? (int)share->amount : 1); k++)
            TRY(extend(builder, list, share->species,
                       repeated ? 1 : share->amount));
    }
    while (list->count < WIDE_SIDE)
        TRY(extend(builder, list,
                   ONE_AFTER(builder->network->mechanism->species_count), 1));
    return SVANTE_OK;
}

static double amount_in(struct shares shares, int32_t species)
{
    for (int k = 0; k < shares.count; k++)
        if (shares.list[k].species == species)
            return shares.list[k].amount;
    return 0;
}

static svante_status list_net(const struct builder *builder,
                              const struct reaction *given,
                              struct table_list *list)
{
    TRY(begin_list(builder, list));
    for (int k = 0; k < given->reactants.count; k++) {
        const struct share used = given->reactants.list[k];
        const double net =
            amount_in(given->products, used.species) - used.amount;

        if (net != 0)
            TRY(extend(builder, list, used.species, net));
    }
    for (int k = 0; k < given->products.count; k++) {
        const struct share made = given->products.list[k];

        if (amount_in(given->reactants, made.species) == 0 && made.amount != 0)
            TRY(extend(builder, list, made.species, made.amount));
    }
    return SVANTE_OK;
}

/* 1, and then each net coefficient that is not made up of repeats. */
static svante_status list_scales(const struct builder *builder,
                                 struct channel *channel)
{
    struct table_list *list = &channel->general.scales;

    TRY(begin_list(builder, list));
    TRY(extend(builder, list, 0, 1));
    for (int k = 0; k < channel->net.count; k++) {
        const double net = list_in(builder->network, channel->net)[k].weight;

        if (!is_repeated(net))
            TRY(extend(builder, list, 0, fabs(net)));
    }
    return SVANTE_OK;
}

static svante_status list_colliders(const struct builder *builder,
                                    const struct reaction *given,
                                    struct table_list *list)
{
    TRY(begin_list(builder, list));
    for (int k = 0; given->has_third_body && k < given->efficiencies.count;
         k++) {
        const struct share collider = given->efficiencies.list[k];

        if (collider.amount != given->default_efficiency)
            TRY(extend(builder, list, collider.species,
                       collider.amount - given->default_efficiency));
    }
    return SVANTE_OK;
}

static svante_status list_levels(const struct builder *builder,
                                 const struct reaction *given,
                                 struct table_list *list)
{
    const struct pressure_rate *rates = given->pressures;
    const int32_t term_size = sizeof(struct signed_arrhenius) / sizeof(int32_t);
    struct table_list terms;

    TRY(begin_list(builder, &terms));
    for (int k = 0; k < given->pressure_count; k++) {
        struct signed_arrhenius term = {in_logarithms(rates[k].rate),
                                        rates[k].rate.factor < 0 ? -1 : 1};

        term.size.scale = fmax(term.size.scale, DBL_MIN_EXP);
        TRY(append(builder, &term, sizeof term));
    }
    TRY(begin_list(builder, list));
    for (int first = 0, end = 0; first < given->pressure_count;
         first = end, list->count++) {
        while (end < given->pressure_count &&
               rates[end].pressure == rates[first].pressure)
            end++;
        TRY(append(builder,
                   &(struct pressure_level){log2(rates[first].pressure),
                                            terms.at + first * term_size,
                                            end - first},
                   sizeof(struct pressure_level)));
    }
    return SVANTE_OK;
}

static svante_status list_fit(const struct builder *builder,
                              const struct chebyshev_rate *fit,
                              struct table_list *list)
{
    const double ends[2][2] = {
        {1 / fit->temperature[0], 1 / fit->temperature[1]},
        {log2(fit->pressure[0]), log2(fit->pressure[1])}};
    struct chebyshev_head head = {
        .terms = {fit->temperature_terms, fit->pressure_terms}};

    for (int k = 0; k < 2; k++) {
        head.scale[k] = 2 / (ends[k][1] - ends[k][0]);
        head.offset[k] = -0.5 * (ends[k][0] + ends[k][1]) * head.scale[k];
    }
    TRY(begin_list(builder, list));
    TRY(append(builder, &head, sizeof head));
    for (int k = 0; k < head.terms[0] * head.terms[1]; k++)
        TRY(append(builder, &(double){fit->terms[k] / LOG10_2},
                   sizeof(double)));
    return SVANTE_OK;
}

/* weight exp(-T / temperature) */
static void set_decay(struct centre *centre, int k, double weight,
                      double temperature)
{
    const bool present = fabs(temperature) * RATE_OF_NOTHING > 1;

    centre->weight[k] = present ? weight : 0;
    centre->rate[k] = present ? LOG2_E / temperature : 0;
}

/* weight exp(-temperature / T) */
static void set_rise(struct centre *centre, double weight, double temperature)
{
    const bool present = temperature < RATE_OF_NOTHING;

    centre->weight[2] = present ? weight : 0;
    centre->rate[2] = present ? LOG2_E * temperature : 0;
}

static void set_falloff(const struct reaction *given,
                        struct general_reaction *general)
{
    const struct log_arrhenius high = general->rate,
                               low = in_logarithms(given->low);
    const double *shape = given->shape;

    general->rate = low;
    general->ratio =
        (struct log_arrhenius){low.scale - high.scale, low.power - high.power,
                               low.barrier - high.barrier};
    if (given->broadening == BROADENING_TROE) {
        set_decay(&general->centre, 0, 1 - shape[0], shape[1]);
        set_decay(&general->centre, 1, shape[0], shape[2]);
        set_rise(&general->centre, shape[3] != 0, shape[3]);
    } else if (given->broadening == BROADENING_SRI) {
        set_decay(&general->centre, 0, 1, shape[2]);
        set_rise(&general->centre, shape[0], shape[1]);
        general->sri = true;
        general->sri_scale = shape[3];
        general->sri_power = shape[4];
    }
}

static bool has_limits(const struct reaction *given)
{
    return given->form == RATE_FALLOFF || given->form == RATE_ACTIVATED;
}

static bool is_tabulated(const struct reaction *given)
{
    return given->form == RATE_PLOG || given->form == RATE_CHEBYSHEV;
}

static svante_status make_channel(const struct builder *builder,
                                  const struct reaction *given,
                                  struct channel *channel)
{
    const struct share nothing = {
        ZERO_AFTER(builder->network->mechanism->species_count), 1};
    struct general_reaction *general = &channel->general;

    /* Without limits, it never falls off. */
    *general = (struct general_reaction){
        .ratio = {.scale = -1000},
        .centre = {.weight = {1}},
        .default_efficiency =
            given->has_third_body ? given->default_efficiency : 0,
        .form = (int32_t)given->form,
        .has_third_body = given->has_third_body,
        .pressed = given->has_third_body || is_tabulated(given)};
    if (!is_tabulated(given)) {
        general->rate = in_logarithms(given->rate);
        channel->negative = given->rate.factor < 0;
    }
    if (has_limits(given))
        set_falloff(given, general);
    if (given->form == RATE_PLOG)
        TRY(list_levels(builder, given, &general->levels));
    if (given->form == RATE_CHEBYSHEV)
        TRY(list_fit(builder, &given->chebyshev, &general->levels));
    TRY(list_factors(builder, given->orders, &general->forward));
    TRY(list_factors(builder,
                     given->reversible ? given->products
                                       : (struct shares){1, &nothing},
                     &general->reverse));
    TRY(list_colliders(builder, given, &general->colliders));
    TRY(list_net(builder, given, &channel->net));
    general->net = (struct table_list){
        channel->net.at, given->reversible ? channel->net.count : 0};
    return list_scales(builder, channel);
}

static bool never_runs(const struct reaction *given)
{
    return !is_tabulated(given) &&
           (given->rate.factor == 0 ||
            (has_limits(given) && given->low.factor == 0));
}

static int by_kind(const void *first, const void *second)
{
    const struct channel *a = first, *b = second;

    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->general.form != b->general.form)
        return a->general.form - b->general.form;
    if (a->general.colliders.count != b->general.colliders.count)
        return b->general.colliders.count - a->general.colliders.count;
    return a->index - b->index;
}

static void renumber(struct network *network, int32_t *place)
{
    const int species = network->mechanism->species_count;

    for (int32_t k = 0; k <= ZERO_AFTER(species); k++)
        place[k < species ? network->order[k] : k] = k;
    for (int c = 0; c < network->channel_count; c++) {
        const struct channel *channel = &network->channels[c];
        const struct table_list lists[] = {
            channel->general.forward, channel->general.reverse,
            channel->general.colliders, channel->net};

        for (int l = 0; l < COUNT_OF(lists); l++)
            for (int k = 0; k < lists[l].count; k++)
                list_in(network, lists[l])[k].species =
                    place[list_in(network, lists[l])[k].species];
    }
}

svante_status network_create(const svante_mechanism *mechanism,
                             struct network *network, struct message *message)
{
    const struct builder builder = {network, message};
    const size_t species = (size_t)mechanism->species_count,
                 reactions = (size_t)mechanism->reaction_count;

    *network = (struct network){
        .mechanism = mechanism,
        .order = calloc(2 * species + 2, sizeof(int32_t)),
        .channels = calloc(reactions + 1, sizeof(struct channel))};
    if (!network->order || !network->channels)
        return FAIL_HOST_MEMORY(message, reactions * sizeof(struct channel) +
                                             2 * species * sizeof(int32_t));
    for (int r = 0; r < mechanism->reaction_count; r++) {
        if (never_runs(&mechanism->reactions[r]))
            continue;
        network->channels[network->channel_count].index = r;
        TRY(make_channel(&builder, &mechanism->reactions[r],
                         &network->channels[network->channel_count++]));
    }
    TRY(classify_channels(network, message));
    qsort(network->channels, (size_t)network->channel_count,
          sizeof(struct channel), by_kind);
    TRY(order_species(network, message));
    renumber(network, network->order + species);
    return SVANTE_OK;
}

void network_free(struct network *network)
{
    free(network->order);
    free(network->channels);
    free(network->lists.data);
}
