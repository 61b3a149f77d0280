/* One entry of a section of reactions. */
#include "mechanism/reaction.h"
#include "mechanism/species.h"
#include "mechanism/yaml_reader.h"

#define COMMON_KEYS                                                      \
    "equation type duplicate orders negative-orders nonreactant-orders " \
    "negative-A efficiencies default-efficiency "

/* A list is A, b and Ea in that order. A map may leave Ea out. */
static svante_status read_arrhenius(struct value *value, double order,
                                    const char *more_keys,
                                    struct arrhenius *rate)
{
    static const char *const keys[] = {"A", "b", "Ea"};
    const bool is_list = value->node && value->node->kind == NODE_LIST &&
                         value->node->count == COUNT_OF(keys);
    struct value parts[COUNT_OF(keys)];

    if (!is_list) {
        TRY(value_open_map(value));
        TRY(value_allow_keys(value, "A b Ea ", more_keys));
    }
    for (int k = 0; k < COUNT_OF(keys); k++)
        parts[k] =
            is_list ? value_item(value, k) : value_member(value, keys[k]);
    TRY(value_measure(&parts[0], MEASURE_RATE, order, &rate->factor));
    TRY(value_measure(&parts[1], MEASURE_NUMBER, 0, &rate->exponent));
    if (!parts[2].node)
        return SVANTE_OK;
    return value_measure(&parts[2], MEASURE_ACTIVATION, 0, &rate->activation);
}

static svante_status read_constant(const struct value *entry, const char *key,
                                   double order, struct arrhenius *rate)
{
    struct value value = value_member(entry, key);
    bool may_be_negative = false;

    TRY(read_arrhenius(&value, order, "", rate));
    TRY(value_flag(entry, "negative-A", &may_be_negative));
    if (rate->factor < 0 && !may_be_negative)
        return REFUSE_VALUE(&value, "A is negative; if that is meant, add "
                                    "\"negative-A: true\"");
    return SVANTE_OK;
}

static svante_status read_elementary(const struct value *entry,
                                     struct draft *draft)
{
    TRY(value_allow_keys(entry, COMMON_KEYS, "rate-constant "));
    return read_constant(entry, "rate-constant", draft_order(draft, false),
                         &draft->reaction.rate);
}

static svante_status read_troe(struct value *troe, double *shape)
{
    TRY(value_open_map(troe));
    TRY(value_allow_keys(troe, "A T3 T1 T2 ", ""));
    TRY(value_required(troe, "A", MEASURE_NUMBER, &shape[0]));
    TRY(value_required(troe, "T3", MEASURE_TEMPERATURE, &shape[1]));
    TRY(value_required(troe, "T1", MEASURE_TEMPERATURE, &shape[2]));
    return value_optional(troe, "T2", MEASURE_TEMPERATURE, &shape[3]);
}

static svante_status read_sri(struct value *sri, double *shape)
{
    shape[3] = 1;
    TRY(value_open_map(sri));
    TRY(value_allow_keys(sri, "A B C D E ", ""));
    TRY(value_required(sri, "A", MEASURE_NUMBER, &shape[0]));
    TRY(value_required(sri, "B", MEASURE_TEMPERATURE, &shape[1]));
    TRY(value_required(sri, "C", MEASURE_TEMPERATURE, &shape[2]));
    TRY(value_optional(sri, "D", MEASURE_NUMBER, &shape[3]));
    return value_optional(sri, "E", MEASURE_NUMBER, &shape[4]);
}

static svante_status read_two_limits(const struct value *entry,
                                     struct draft *draft)
{
    struct reaction *reaction = &draft->reaction;
    struct value troe = value_member(entry, "Troe");
    struct value sri = value_member(entry, "SRI");

    TRY(value_allow_keys(entry, COMMON_KEYS,
                         "low-P-rate-constant high-P-rate-constant Troe SRI "));
    TRY(read_constant(entry, "low-P-rate-constant", draft_order(draft, true),
                      &reaction->low));
    TRY(read_constant(entry, "high-P-rate-constant", draft_order(draft, false),
                      &reaction->rate));
    if (troe.node && sri.node)
        return REFUSE_REACTION(entry->loader, &draft->equation, "%s",
                               "it has both Troe and SRI");
    if (troe.node) {
        reaction->broadening = BROADENING_TROE;
        return read_troe(&troe, reaction->shape);
    }
    if (sri.node) {
        reaction->broadening = BROADENING_SRI;
        return read_sri(&sri, reaction->shape);
    }
    return SVANTE_OK;
}

static svante_status read_plog(const struct value *entry, struct draft *draft)
{
    struct value list = value_member(entry, "rate-constants");
    int first = 0;

    TRY(value_allow_keys(entry, COMMON_KEYS, "rate-constants "));
    TRY(value_open_list(&list, &first));

    const int count = list.node->count - first;

    if (!count)
        return REFUSE_VALUE(&list, "rate-constants is empty");
    draft->reaction.pressure_count = count;
    draft->pressures =
        scratch_array(entry->loader, count, sizeof *draft->pressures);
    TRY(TAKEN(draft->pressures));
    for (int k = 0; k < count; k++) {
        struct value item = value_item(&list, first + k);

        TRY(read_arrhenius(&item, draft_order(draft, false), "P ",
                           &draft->pressures[k].rate));
        TRY(value_required(&item, "P", MEASURE_PRESSURE,
                           &draft->pressures[k].pressure));
    }
    return SVANTE_OK;
}

static svante_status read_chebyshev(const struct value *entry,
                                    struct draft *draft)
{
    struct chebyshev_rate *rate = &draft->reaction.chebyshev;
    const struct value temperatures = value_member(entry, "temperature-range");
    const struct value pressures = value_member(entry, "pressure-range");
    struct value data = value_member(entry, "data");
    int first = 0;

    TRY(value_allow_keys(entry, COMMON_KEYS,
                         "temperature-range pressure-range data "));
    TRY(value_numbers(&temperatures, MEASURE_TEMPERATURE, 2,
                      rate->temperature));
    TRY(value_numbers(&pressures, MEASURE_PRESSURE, 2, rate->pressure));
    TRY(value_open_list(&data, &first));

    const int rows = data.node->count - first;
    const int columns = rows ? data.node->items[first]->count : 0;

    TRY(draft_size_chebyshev(entry->loader, draft, rows, columns));
    for (int k = 0; k < rows; k++) {
        const struct value row = value_item(&data, first + k);

        TRY(value_numbers(&row, MEASURE_NUMBER, columns,
                          draft->chebyshev_terms + k * columns));
    }
    draft->chebyshev_terms[0] += log10(
        units_scale(&entry->units, MEASURE_RATE, draft_order(draft, false)));
    return SVANTE_OK;
}

static svante_status read_rate(const struct value *entry, struct draft *draft)
{
    switch (draft->reaction.form) {
    case RATE_ARRHENIUS:
        return read_elementary(entry, draft);
    case RATE_PLOG:
        return read_plog(entry, draft);
    case RATE_CHEBYSHEV:
        return read_chebyshev(entry, draft);
    default:
        return read_two_limits(entry, draft);
    }
}

static svante_status read_type(const struct value *entry, struct draft *draft)
{
    static const struct {
        const char *name;
        enum rate_form form;
    } types[] = {{"elementary", RATE_ARRHENIUS},
                 {"Arrhenius", RATE_ARRHENIUS},
                 {"three-body", RATE_ARRHENIUS},
                 {"three-body-Arrhenius", RATE_ARRHENIUS},
                 {"falloff", RATE_FALLOFF},
                 {"chemically-activated", RATE_ACTIVATED},
                 {"pressure-dependent-Arrhenius", RATE_PLOG},
                 {"Chebyshev", RATE_CHEBYSHEV}};
    const struct value field = value_member(entry, "type");
    const char *type = "Arrhenius";

    if (field.node)
        TRY(value_text(&field, &type));
    draft->names_collider = strstr(type, "three-body");
    draft->is_elementary = same_text(type, "elementary");
    for (int k = 0; k < COUNT_OF(types); k++)
        if (same_text(type, types[k].name)) {
            draft->reaction.form = types[k].form;
            return SVANTE_OK;
        }
    return REFUSE_VALUE(&field,
                        "reaction %.100s: the type \"%.60s\" is not supported",
                        draft->equation.text, type);
}

/* A map from species to numbers. A name that is no species is left out, and is
 * a problem unless lenient. */
static svante_status read_shares(struct value *map, const struct draft *draft,
                                 bool lenient, struct share **list, int *count)
{
    struct loader *loader = map->loader;

    TRY(value_open_map(map));
    *list = scratch_array(loader, map->node->count, sizeof **list);
    TRY(TAKEN(*list));
    for (int k = 0; k < map->node->count; k++) {
        const struct value item = value_item(map, k);
        struct share share = {find_species(loader, item.name), 0};

        TRY(value_measure(&item, MEASURE_NUMBER, 0, &share.amount));
        if (share.species >= 0)
            (*list)[(*count)++] = share;
        else if (!lenient)
            TRY(carry_on(loader,
                         REFUSE_VALUE(&item,
                                      "reaction %.100s: species %.60s in its "
                                      "%s is not declared",
                                      draft->equation.text, item.name,
                                      map->name)));
    }
    return SVANTE_OK;
}

static svante_status read_orders(const struct value *entry, struct draft *draft,
                                 bool lenient, bool *complete)
{
    struct value orders = value_member(entry, "orders");
    bool negative = false, foreign = false;
    struct share *list = NULL;
    int count = 0;

    if (!orders.node)
        return SVANTE_OK;
    TRY(value_flag(entry, "negative-orders", &negative));
    TRY(value_flag(entry, "nonreactant-orders", &foreign));
    TRY(read_shares(&orders, draft, lenient, &list, &count));
    *complete = count == orders.node->count;
    for (int k = 0; k < count; k++) {
        /* The order of a collider comes on top of its part as a third body. */
        const int as_collider =
            list[k].species == draft_written_collider(draft);
        const char *needed = NULL;

        if (list[k].amount < 0 && !negative)
            needed = "negative-orders";
        if (side_amount(&draft->equation.reactants, list[k].species) ==
                as_collider &&
            !foreign)
            needed = "nonreactant-orders";
        if (needed)
            return REFUSE_VALUE(
                &orders, "the order of %s needs \"%s: true\"",
                species_at(entry->loader, list[k].species)->name, needed);
        TRY(draft_set_order(entry->loader, draft, list[k].species,
                            list[k].amount + as_collider));
    }
    return SVANTE_OK;
}

static svante_status read_efficiencies(const struct value *entry,
                                       struct draft *draft, bool lenient)
{
    struct value efficiencies = value_member(entry, "efficiencies");
    const struct value usual = value_member(entry, "default-efficiency");
    double *number = &draft->reaction.default_efficiency;

    TRY(value_optional(entry, usual.name, MEASURE_NUMBER, number));
    if (usual.node && *number != 0 && draft->equation.collider != ANY_COLLIDER)
        return REFUSE_VALUE(&usual, "%s needs M as the third body", usual.name);
    if (!efficiencies.node)
        return SVANTE_OK;
    return read_shares(&efficiencies, draft, lenient, &draft->efficiencies,
                       &draft->efficiency_count);
}

svante_status cantera_read_reaction(struct value *entry,
                                    struct leniency leniency)
{
    const struct value field = value_member(entry, "equation");
    struct loader *loader = entry->loader;
    const char *text = NULL;
    bool complete = true;
    struct draft draft;

    TRY(value_open_map(entry));
    TRY(value_text(&field, &text));
    TRY(draft_start(loader, field.place, text, true, &draft));
    if (draft.equation.stranger_count) {
        if (leniency.reactions ||
            (leniency.third_bodies && draft.equation.only_collider_is_strange))
            return SVANTE_OK;
        return equation_report_strangers(loader, &draft.equation);
    }
    entry->name = "this type of reaction";
    TRY(read_type(entry, &draft));
    TRY(read_efficiencies(entry, &draft, leniency.third_bodies));
    TRY(read_orders(entry, &draft, leniency.reactions, &complete));
    if (!complete)
        return SVANTE_OK;
    TRY(value_flag(entry, "duplicate", &draft.duplicate));
    TRY(read_rate(entry, &draft));
    return add_reaction(loader, &draft);
}
