/* One entry of a section of reactions. */
#include "mechanism/species.h"
#include "mechanism/yaml_reader.h"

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
    TRY(cantera_read_rate(entry, &draft));
    return add_reaction(loader, &draft);
}
