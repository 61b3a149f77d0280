/* Choosing a phase, and gathering its elements, species and reactions. */
#include "core/number.h"
#include "mechanism/species.h"
#include "mechanism/yaml_reader.h"

#include <stdlib.h>

struct phase {
    struct loader *loader;
    struct library library;
    struct value entry;
    bool skips_elements;
    struct growing definitions; /* a value for each species */
};

/* Reads what a phase takes from one section: a list of names, or a rule. */
typedef svante_status section_reader(struct phase *phase, const char *section,
                                     const struct value *choice);

static svante_status choose_phase(struct phase *phase, const char *name)
{
    struct value phases = value_member(&phase->library.files->root, "phases");
    char names[200] = "";
    int first = 0;

    TRY(value_open_list(&phases, &first));
    for (int k = first; k < phases.node->count; k++) {
        const struct value entry = value_item(&phases, k);
        const char *own = value_word(&entry, "name");
        const char *model = value_word(&entry, "thermo");
        const size_t used = strlen(names);

        (void)snprintf(names + used, sizeof names - used, "%s%.40s (%.40s)",
                       used ? ", " : "", own, model);
        if (name ? !same_text(own, name) : !same_word(model, "ideal-gas"))
            continue;
        if (!same_word(model, "ideal-gas"))
            return REFUSE_VALUE(&entry,
                                "phase %.60s has the thermo model \"%.60s\"; "
                                "only ideal-gas is supported",
                                own, model);
        phase->entry = entry;
        return value_open_map(&phase->entry);
    }
    return REFUSE_VALUE(&phases, "no phase is %s%.60s; the file has %s",
                        name ? "called " : "an ideal-gas", name ? name : "",
                        *names ? names : "none");
}

static bool lists_sections(const struct value *field)
{
    return field->node->kind == NODE_LIST && field->node->count &&
           field->node->items[0]->kind == NODE_MAP;
}

/* For a field such as [{section: choice}, {file/section: choice}]. */
static svante_status read_sections(struct phase *phase,
                                   const struct value *field,
                                   section_reader *read)
{
    for (int k = 0; k < field->node->count; k++) {
        struct value item = value_item(field, k);

        TRY(value_open_map(&item));
        for (int j = 0; j < item.node->count; j++) {
            const struct value choice = value_item(&item, j);

            TRY(read(phase, choice.name, &choice));
        }
    }
    return SVANTE_OK;
}

/* Taking a section twice could only repeat its entries, over and over. */
static svante_status take_section(struct phase *phase, struct place place,
                                  const char *path, struct value *section,
                                  int *first)
{
    TRY(library_section(&phase->library, place, path, section, first));
    if (section->node->taken)
        return REFUSE(phase->loader, place, "the section %.60s is taken twice",
                      path);
    section->node->taken = true;
    return SVANTE_OK;
}

/* The weight comes from the section if that has one. */
static svante_status read_element(struct phase *phase, struct place place,
                                  const char *path, const char *symbol)
{
    struct value section, entry = {0};
    double mass = 0;
    int first = 0;

    if (!same_text(path, "default")) {
        TRY(library_section(&phase->library, place, path, &section, &first));
        TRY(library_entry(&section, "symbol", symbol, &entry));
    }
    if (!entry.node)
        return add_element(phase->loader, place, symbol, NULL);
    TRY(value_required(&entry, "atomic-weight", MEASURE_NUMBER, &mass));
    return add_element(phase->loader, entry.place, symbol, &mass);
}

static svante_status read_elements_from(struct phase *phase, const char *path,
                                        const struct value *choice)
{
    struct value symbols = *choice;
    int first = 0;

    TRY(value_open_list(&symbols, &first));
    for (int k = first; k < symbols.node->count; k++) {
        const struct value item = value_item(&symbols, k);
        const char *symbol = NULL;

        TRY(value_text(&item, &symbol));
        TRY(read_element(phase, item.place, path, symbol));
    }
    return SVANTE_OK;
}

static svante_status read_elements(struct phase *phase)
{
    const struct value field = value_member(&phase->entry, "elements");
    const bool has_own =
        value_member(&phase->library.files->root, "elements").node;

    if (!field.node)
        return SVANTE_OK;
    phase->loader->elements_closed = true;
    TRY(value_flag(&phase->entry, "skip-undeclared-elements",
                   &phase->skips_elements));
    if (lists_sections(&field))
        return read_sections(phase, &field, read_elements_from);
    return read_elements_from(phase, has_own ? "elements" : "default", &field);
}

static bool has_undeclared_element(const struct value *entry)
{
    const struct loader *loader = entry->loader;
    const struct value atoms = value_member(entry, "composition");

    for (int k = 0; atoms.node && k < atoms.node->count; k++)
        if (find_element(loader->elements, loader->element_count,
                         value_item(&atoms, k).name) < 0)
            return true;
    return false;
}

static svante_status declare_species(struct phase *phase, struct place place,
                                     const char *name,
                                     const struct value *definition)
{
    if (phase->skips_elements && definition->node &&
        has_undeclared_element(definition))
        return SVANTE_OK;
    TRY(add_species(phase->loader, place, name));
    return growing_append(&phase->definitions, definition, sizeof *definition,
                          phase->loader->message);
}

static svante_status declare_species_from(struct phase *phase, const char *path,
                                          const struct value *choice)
{
    const bool all = !choice->node || same_text(choice->node->text, "all");
    struct value section, list = *choice;
    int first = 0;

    if (all) {
        TRY(take_section(phase, choice->place, path, &list, &first));
    } else {
        TRY(library_section(&phase->library, choice->place, path, &section,
                            &first));
        TRY(value_open_list(&list, &first));
    }
    for (int k = first; k < list.node->count; k++) {
        struct value definition = value_item(&list, k);
        const struct value label =
            all ? value_member(&definition, "name") : definition;
        const char *name = NULL;

        TRY(value_text(&label, &name));
        if (!all)
            TRY(library_entry(&section, "name", name, &definition));
        TRY(declare_species(phase, label.place, name, &definition));
    }
    return SVANTE_OK;
}

static svante_status define_species(struct phase *phase, int index)
{
    struct loader *loader = phase->loader;
    struct value *definition = (struct value *)phase->definitions.data + index;
    struct species *species = species_at(loader, index);

    if (find_species(loader, species->name) != index)
        return REFUSE(loader, species_place(loader, index),
                      "species %s is in the phase twice", species->name);
    if (!definition->node)
        return REFUSE(loader, species_place(loader, index),
                      "species %s has no entry, and so no thermodynamic data",
                      species->name);
    return cantera_read_species(definition, species);
}

static svante_status read_species(struct phase *phase)
{
    const struct value field = value_member(&phase->entry, "species");
    struct loader *loader = phase->loader;

    if (field.node && lists_sections(&field))
        TRY(read_sections(phase, &field, declare_species_from));
    else
        TRY(declare_species_from(phase, "species", &field));
    if (!phase->definitions.used)
        return REFUSE_VALUE(&field, "the phase has no species");
    TRY(index_species(loader));
    for (int k = 0; k < loader->species_count; k++)
        TRY(carry_on(loader, define_species(phase, k)));
    return SVANTE_OK;
}

static svante_status read_reactions_from(struct phase *phase, const char *path,
                                         const struct value *choice)
{
    struct leniency leniency = {0};
    struct value section;
    const char *rule = "all";
    int first = 0;

    if (choice->node)
        TRY(value_text(choice, &rule));
    if (same_text(rule, "none"))
        return SVANTE_OK;
    leniency.reactions = same_text(rule, "declared-species");
    if (!leniency.reactions && !same_text(rule, "all"))
        return REFUSE_VALUE(choice,
                            "the rule \"%.40s\" is not all, declared-species "
                            "or none",
                            rule);
    TRY(value_flag(&phase->entry, "skip-undeclared-third-bodies",
                   &leniency.third_bodies));
    leniency.third_bodies |= leniency.reactions;
    TRY(take_section(phase, choice->place, path, &section, &first));
    for (int k = first; k < section.node->count; k++) {
        struct value entry = value_item(&section, k);

        TRY(carry_on(phase->loader, cantera_read_reaction(&entry, leniency)));
    }
    return SVANTE_OK;
}

static svante_status read_overlap_rule(struct phase *phase)
{
    static const char *const rules[] = {[OVERLAP_WARN] = "warn",
                                        [OVERLAP_REFUSE] = "error",
                                        [OVERLAP_ALLOW] = "mark-duplicate",
                                        [OVERLAP_EXCLUDE] =
                                            "modify-efficiency"};
    const struct value field =
        value_member(&phase->entry, "explicit-third-body-duplicates");

    if (!field.node)
        return SVANTE_OK;
    for (int k = 0; k < COUNT_OF(rules); k++)
        if (same_text(field.node->text, rules[k])) {
            phase->loader->overlap_rule = (enum overlap_rule)k;
            return SVANTE_OK;
        }
    return REFUSE_VALUE(&field,
                        "%s is not warn, error, mark-duplicate or "
                        "modify-efficiency",
                        field.name);
}

static svante_status read_reactions(struct phase *phase)
{
    const struct value kinetics = value_member(&phase->entry, "kinetics");
    const struct value field = value_member(&phase->entry, "reactions");
    const char *model = "none";

    if (!kinetics.node && field.node && !same_text(field.node->text, "none"))
        return REFUSE_VALUE(&field, "the phase has reactions but no kinetics; "
                                    "add \"kinetics: gas\"");
    if (kinetics.node)
        TRY(value_text(&kinetics, &model));
    else if (!field.node &&
             value_member(&phase->library.files->root, "reactions").node)
        WARN(phase->loader, phase->entry.place,
             "the phase has no \"kinetics: gas\", so no reaction is read");
    if (same_word(model, "none"))
        return SVANTE_OK;
    if (!same_word(model, "gas") && !same_word(model, "bulk"))
        return REFUSE_VALUE(
            &kinetics, "the kinetics model \"%.60s\" is not supported", model);
    TRY(read_overlap_rule(phase));
    if (!field.node || field.node->kind != NODE_LIST)
        return read_reactions_from(phase, "reactions", &field);
    if (lists_sections(&field))
        return read_sections(phase, &field, read_reactions_from);
    for (int k = 0; k < field.node->count; k++) {
        struct value item = value_item(&field, k);
        const char *path = NULL;

        TRY(value_text(&item, &path));
        item.node = NULL;
        TRY(read_reactions_from(phase, path, &item));
    }
    return SVANTE_OK;
}

static svante_status read_phase(struct phase *phase,
                                const struct source *source, const char *name)
{
    TRY(library_add(phase->loader, &phase->library, source->name, source));
    TRY(choose_phase(phase, name));
    TRY(read_elements(phase));
    TRY(read_species(phase));
    return read_reactions(phase);
}

svante_status cantera_read(struct loader *loader, const struct source *source,
                           const char *name)
{
    struct phase phase = {.loader = loader};
    const svante_status status = read_phase(&phase, source, name);

    free(phase.definitions.data);
    return status;
}
