/* Finding each species among the entries of THERMO sections. Entries that no
 * species needs are not judged. */
#include "mechanism/chemkin.h"

#include "mechanism/fortran.h"
#include "mechanism/species.h"

#define NAME_COLUMNS 24 /* with those of the date */

struct entry {
    struct chemkin_lines lines;
    double usual[3];
};

struct catalogue {
    struct entry *entries;
    struct names names;
};

/* A name may start with digits, as 1-C4H8 does, but is never a number. */
static bool starts_with_number(const char *text)
{
    text += strspn(text, BLANKS);
    text += *text == '+' || *text == '-';

    const size_t digits = strspn(text, DIGITS);

    if (text[digits] == '.')
        return digits || strspn(text + 1, DIGITS);
    return digits && strchr(BLANKS, text[digits]);
}

static void read_usual_temperatures(const char *text, double usual[3])
{
    double found[3];

    for (int k = 0; k < 3; k++) {
        text += strspn(text, BLANKS ",");

        const size_t length = strcspn(text, BLANKS ",");

        if (!field_real(field_at(text, 0, length), &found[k]))
            return;
        text += length;
    }
    memcpy(usual, found, sizeof found);
}

static int entry_length(struct chemkin_lines lines, int first)
{
    int end = first + 1;

    while (end < lines.count && !lines.list[end].is_heading) {
        const char *above = lines.list[end - 1].text;

        if (!starts_with_number(lines.list[end].text) &&
            above[strlen(above) - 1] != '&')
            break;
        end++;
    }
    return end - first;
}

static svante_status add_entry(struct loader *loader,
                               struct catalogue *catalogue, struct entry entry)
{
    const char *text = entry.lines.list->text;
    const char *name = text + strspn(text, BLANKS);
    size_t length = strcspn(name, BLANKS);
    const int index = catalogue->names.count++;

    /* Only NASA's newer entries have a first line without columns. */
    if (length > NAME_COLUMNS && !chemkin_has_nine_terms(entry.lines))
        length = NAME_COLUMNS;
    name = scratch_text(loader, name, length);
    catalogue->entries[index] = entry;
    catalogue->names.list[index] = (struct name){name, index};
    return TAKEN(name);
}

static svante_status list_entries(struct loader *loader,
                                  struct chemkin_lines lines,
                                  struct catalogue *catalogue)
{
    const int most = lines.count / 2;
    struct entry entry = {.usual = {300, 1000, 5000}};

    catalogue->entries = scratch_array(loader, most, sizeof entry);
    catalogue->names.list = scratch_array(loader, most, sizeof(struct name));
    TRY(TAKEN(catalogue->entries && catalogue->names.list));
    for (int k = 0; k < lines.count; k += entry.lines.count) {
        const struct chemkin_line *line = &lines.list[k];

        entry.lines = (struct chemkin_lines){1, line};
        if (line->is_heading)
            continue;
        if (starts_with_number(line->text)) {
            read_usual_temperatures(line->text, entry.usual);
            continue;
        }
        entry.lines.count = entry_length(lines, k);
        if (entry.lines.count > 1)
            TRY(add_entry(loader, catalogue, entry));
    }
    names_sort(&catalogue->names);
    return SVANTE_OK;
}

static svante_status define_species(struct loader *loader,
                                    const struct catalogue *catalogue,
                                    int index)
{
    struct species *species = species_at(loader, index);
    const struct name *name = names_find(&catalogue->names, species->name);

    /* Co must not get the data of CO where both are species. */
    if (!name || find_species(loader, name->text) != index)
        return REFUSE(loader, species_place(loader, index),
                      "species %s has no thermodynamic data%s", species->name,
                      catalogue->names.count
                          ? ""
                          : " (none were found; are they in another file?)");

    const struct entry *entry = &catalogue->entries[name->index];
    const struct name *repeat = names_repeat(&catalogue->names, name);
    const struct place first = entry->lines.list->place;

    if (repeat) {
        const struct place second =
            catalogue->entries[repeat->index].lines.list->place;

        if (second.file == first.file)
            WARN(loader, second,
                 "species %s has a second entry; that of line %d is used",
                 species->name, first.line);
    }
    return chemkin_read_entry(loader, entry->lines, entry->usual, species);
}

svante_status chemkin_read_thermo(struct loader *loader,
                                  struct chemkin_lines lines)
{
    struct catalogue catalogue = {0};

    TRY(list_entries(loader, lines, &catalogue));
    for (int k = 0; k < loader->species_count; k++)
        TRY(carry_on(loader, define_species(loader, &catalogue, k)));
    return SVANTE_OK;
}
