/* The public face of a mechanism. */
#include "mechanism/chemkin.h"
#include "mechanism/reaction.h"
#include "mechanism/species.h"
#include "mechanism/yaml_reader.h"

#include <stdlib.h>

/* Whether the line has a key that only a mechanism in YAML would have. */
static bool has_yaml_key(const char *line)
{
    static const char *const keys[] = {"phases", "species", "reactions"};
    const char *word = line + strspn(line, BLANKS "{\"'");

    for (int k = 0; k < COUNT_OF(keys); k++) {
        const size_t length = strlen(keys[k]);

        if (strncmp(word, keys[k], length) == 0 &&
            word[length + strspn(word + length, " \"'")] == ':')
            return true;
    }
    return *line == '{' && strstr(line, "phases");
}

static svante_status tell_format(struct loader *loader,
                                 const struct source *source, bool *is_yaml)
{
    bool has_section = false;

    for (int k = 0; k < source->count && !*is_yaml; k++) {
        *is_yaml = has_yaml_key(source->lines[k]);
        has_section |= chemkin_opens_section(source->lines[k]);
    }
    if (!*is_yaml && !has_section)
        return REFUSE(loader, ((struct place){source->name, 1}),
                      "this is no mechanism: it has neither the \"phases:\" of "
                      "Cantera's YAML nor the SPECIES of Chemkin");
    return SVANTE_OK;
}

static svante_status read_files(struct loader *loader, const char *path,
                                const char *thermo, const char *phase)
{
    struct source source, database;
    bool is_yaml = false;

    TRY(source_read(loader, path, &source));
    TRY(tell_format(loader, &source, &is_yaml));
    if (is_yaml && thermo)
        return FAIL(loader->message, SVANTE_ERROR_ARGUMENT,
                    "%s is YAML, which takes no separate file of "
                    "thermodynamic data",
                    source.name);
    if (is_yaml)
        return cantera_read(loader, &source, phase);
    if (phase)
        return FAIL(loader->message, SVANTE_ERROR_ARGUMENT,
                    "%s is in Chemkin's format, which has no phase to choose",
                    source.name);
    if (thermo)
        TRY(source_read(loader, thermo, &database));
    return chemkin_read(loader, &source, thermo ? &database : NULL);
}

/* Moves what has been read into a mechanism, which lives in its own pool. */
static svante_status publish(struct loader *loader, svante_mechanism **result)
{
    struct pool **kept = &loader->kept;
    struct message *message = loader->message;
    svante_mechanism *mechanism = pool_take(kept, sizeof *mechanism, message);

    TRY(TAKEN(mechanism));
    *mechanism = (svante_mechanism){.context = loader->context,
                                    .users = 1,
                                    .element_count = loader->element_count,
                                    .species_count = loader->species_count,
                                    .reaction_count = loader->reaction_count,
                                    .species_names = loader->species_names};
    mechanism->elements =
        pool_copy(kept, loader->elements, sizeof loader->elements, message);
    mechanism->species =
        pool_copy(kept, loader->species.data, loader->species.used, message);
    mechanism->reactions = pool_copy(kept, loader->reactions.data,
                                     loader->reactions.used, message);
    TRY(TAKEN(mechanism->elements && mechanism->species &&
              mechanism->reactions));
    mechanism->memory = *kept;
    *kept = NULL;
    context_retain(loader->context);
    *result = mechanism;
    return SVANTE_OK;
}

svante_status svante_mechanism_load(svante_context *context, const char *path,
                                    const char *thermo, const char *phase,
                                    svante_mechanism **mechanism)
{
    struct message problem = {0};
    struct loader loader = {.context = context, .message = &problem};

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!path || !mechanism)
        return FAIL_NULL(&context->message, path or mechanism);

    svante_status status =
        carry_on(&loader, read_files(&loader, path, thermo, phase));

    if (status == SVANTE_OK)
        status = check_duplicates(&loader);
    if (status == SVANTE_OK && !loader.problem_count)
        status = publish(&loader, mechanism);
    status = conclude(&loader, status);
    free(loader.species.data);
    free(loader.species_places.data);
    free(loader.reactions.data);
    free(loader.signatures.data);
    pool_free(loader.scratch);
    pool_free(loader.kept);
    return status;
}

void svante_mechanism_destroy(svante_mechanism *mechanism)
{
    if (!mechanism || --mechanism->users > 0)
        return;
    context_release(mechanism->context);
    pool_free(mechanism->memory);
}

svante_status svante_mechanism_get_count(svante_mechanism *mechanism,
                                         svante_mechanism_item item,
                                         int64_t *count)
{
    if (!mechanism)
        return SVANTE_ERROR_ARGUMENT;
    if (!count)
        return FAIL_NULL(&mechanism->context->message, count);
    if (item == SVANTE_MECHANISM_SPECIES)
        *count = mechanism->species_count;
    else if (item == SVANTE_MECHANISM_ELEMENT)
        *count = mechanism->element_count;
    else if (item == SVANTE_MECHANISM_REACTION)
        *count = mechanism->reaction_count;
    else
        return FAIL(&mechanism->context->message, SVANTE_ERROR_ARGUMENT,
                    "%d is not a svante_mechanism_item", (int)item);
    return SVANTE_OK;
}

static svante_status check_named(svante_mechanism *mechanism,
                                 svante_mechanism_item item)
{
    if (!mechanism)
        return SVANTE_ERROR_ARGUMENT;
    if (item != SVANTE_MECHANISM_SPECIES && item != SVANTE_MECHANISM_ELEMENT)
        return FAIL(&mechanism->context->message, SVANTE_ERROR_ARGUMENT,
                    "only species and elements have names");
    return SVANTE_OK;
}

static svante_status check_index(svante_mechanism *mechanism,
                                 svante_mechanism_item item, int64_t index)
{
    int64_t count = 0;

    TRY(check_named(mechanism, item));
    TRY(svante_mechanism_get_count(mechanism, item, &count));
    if (index < 0 || index >= count)
        return FAIL(&mechanism->context->message, SVANTE_ERROR_ARGUMENT,
                    "%s %" PRId64 " is outside 0..%" PRId64,
                    item == SVANTE_MECHANISM_SPECIES ? "species" : "element",
                    index, count - 1);
    return SVANTE_OK;
}

svante_status svante_mechanism_describe(svante_mechanism *mechanism,
                                        svante_mechanism_item item,
                                        int64_t index, const char **name,
                                        double *molar_mass)
{
    const bool is_species = item == SVANTE_MECHANISM_SPECIES;

    TRY(check_index(mechanism, item, index));
    if (name)
        *name = is_species ? mechanism->species[index].name
                           : mechanism->elements[index].name;
    if (molar_mass)
        *molar_mass = is_species ? mechanism->species[index].molar_mass
                                 : mechanism->elements[index].mass;
    return SVANTE_OK;
}

svante_status svante_mechanism_find(svante_mechanism *mechanism,
                                    svante_mechanism_item item,
                                    const char *name, int64_t *index)
{
    TRY(check_named(mechanism, item));
    if (!name || !index)
        return FAIL_NULL(&mechanism->context->message, name or index);
    if (item == SVANTE_MECHANISM_ELEMENT) {
        *index =
            find_element(mechanism->elements, mechanism->element_count, name);
        return SVANTE_OK;
    }

    const struct name *found = names_find(&mechanism->species_names, name);

    *index = found ? found->index : -1;
    return SVANTE_OK;
}

svante_status svante_mechanism_get_atoms(svante_mechanism *mechanism,
                                         int64_t species, int64_t element,
                                         double *atoms)
{
    TRY(check_index(mechanism, SVANTE_MECHANISM_SPECIES, species));
    TRY(check_index(mechanism, SVANTE_MECHANISM_ELEMENT, element));
    if (!atoms)
        return FAIL_NULL(&mechanism->context->message, atoms);
    *atoms = mechanism->species[species].atoms[element];
    return SVANTE_OK;
}
