#include "mechanism/species.h"

#include "core/number.h"

static svante_status keep_name(struct loader *loader, struct place place,
                               const char *name, const char **kept)
{
    const size_t length = strlen(name);

    if (!length || length > MAX_NAME_BYTES)
        return REFUSE(loader, place, "the name \"%.40s\" needs 1 to %d bytes",
                      name, MAX_NAME_BYTES);
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ')
            return REFUSE(loader, place,
                          "the name \"%s\" holds a control character", name);
    *kept = pool_copy(&loader->kept, name, length, loader->message);
    return TAKEN(*kept);
}

svante_status add_element(struct loader *loader, struct place place,
                          const char *symbol, const double *mass)
{
    const struct element *standard = standard_element(symbol);
    const int known =
        find_element(loader->elements, loader->element_count, symbol);

    if (known >= 0 && mass && *mass != loader->elements[known].mass)
        return REFUSE(loader, place, "element %s has two weights", symbol);
    if (known >= 0)
        return SVANTE_OK;
    if (!mass && !standard)
        return REFUSE(loader, place,
                      "element %.40s has no standard atomic weight; give one",
                      symbol);
    if (mass && *mass <= 0)
        return REFUSE(loader, place,
                      "the weight of element %.40s is not positive", symbol);
    if (loader->element_count == MAX_ELEMENTS)
        return REFUSE(loader, place,
                      "with %.40s there are more than %d elements", symbol,
                      MAX_ELEMENTS);

    struct element *element = &loader->elements[loader->element_count];

    TRY(keep_name(loader, place, standard ? standard->name : symbol,
                  &element->name));
    element->mass = mass ? *mass : standard->mass;
    loader->element_count++;
    return SVANTE_OK;
}

svante_status add_species(struct loader *loader, struct place place,
                          const char *name)
{
    struct species species = {0};

    if (loader->species_count == MAX_SPECIES)
        return REFUSE(loader, place, "there are more than %d species",
                      MAX_SPECIES);
    TRY(keep_name(loader, place, name, &species.name));
    TRY(growing_append(&loader->species, &species, sizeof species,
                       loader->message));
    loader->species_count++;
    return growing_append(&loader->species_places, &place, sizeof place,
                          loader->message);
}

struct place species_place(const struct loader *loader, int index)
{
    return ((const struct place *)loader->species_places.data)[index];
}

svante_status index_species(struct loader *loader)
{
    struct names *names = &loader->species_names;

    names->list =
        kept_array(loader, loader->species_count, sizeof *names->list);
    TRY(TAKEN(names->list));
    names->count = loader->species_count;
    for (int k = 0; k < names->count; k++)
        names->list[k] = (struct name){species_at(loader, k)->name, k};
    names_sort(names);
    return SVANTE_OK;
}

int find_species(const struct loader *loader, const char *name)
{
    const struct name *found = names_find(&loader->species_names, name);

    return found ? found->index : -1;
}

svante_status add_atoms(struct loader *loader, struct place place,
                        struct species *species, const char *symbol,
                        double atoms)
{
    if (atoms == 0)
        return SVANTE_OK;
    if (!loader->elements_closed)
        TRY(add_element(loader, place, symbol, NULL));

    const int element =
        find_element(loader->elements, loader->element_count, symbol);

    if (element < 0)
        return REFUSE(loader, place,
                      "species %s has the undeclared element %.40s",
                      species->name, symbol);
    if (atoms < 0 && !same_word(symbol, "E"))
        return REFUSE(loader, place, "species %s has a negative amount of %s",
                      species->name, symbol);
    species->atoms[element] += atoms;
    return SVANTE_OK;
}

svante_status finish_species(struct loader *loader, struct place place,
                             struct species *species,
                             struct thermo_range *ranges, int count,
                             const double *bounds, bool joints_go_up)
{
    double molar_mass = 0;

    for (int k = 0; k < count; k++) {
        const double top = bounds[k + 1];

        if (bounds[k] < 0 || top < bounds[k])
            return REFUSE(loader, place,
                          "the temperatures of species %s do not rise: %s K, "
                          "then %s K",
                          species->name, format_real(bounds[k]).text,
                          format_real(top).text);
        ranges[k].highest = k == count - 1 ? INFINITY
                            : joints_go_up ? nextafter(top, 0)
                                           : top;
        for (int term = 0; term < NASA9_TERMS; term++)
            if (!isfinite(ranges[k].a[term]))
                return REFUSE(loader, place,
                              "the data of species %s overflow in SI units",
                              species->name);
    }
    for (int k = 0; k < loader->element_count; k++)
        molar_mass += species->atoms[k] * loader->elements[k].mass;
    if (molar_mass <= 0 || !isfinite(molar_mass))
        return REFUSE(loader, place,
                      "the composition of species %s gives it no usable mass",
                      species->name);
    species->molar_mass = molar_mass;
    species->range_count = count;
    species->ranges = ranges;
    return SVANTE_OK;
}
