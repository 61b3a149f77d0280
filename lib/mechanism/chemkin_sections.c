/* Dividing Chemkin's files into sections; elements and species. */
#include "mechanism/chemkin.h"

#include "mechanism/fortran.h"
#include "mechanism/species.h"

#include <stdlib.h>

enum section {
    SECTION_ELEMENTS,
    SECTION_SPECIES,
    SECTION_THERMO,
    SECTION_REACTIONS,
    SECTION_TRANSPORT,
    SECTION_SURFACE,
    SECTION_NONE,
    SECTION_STRAY /* outside the others, and already reported */
};

struct scan {
    struct loader *loader;
    enum section section;
    enum section latest;                       /* the last that was opened */
    struct growing species, thermo, reactions; /* of chemkin_line */
};

static enum section section_of(const char *word, size_t length)
{
    static const struct {
        const char *keyword;
        enum section section;
    } keywords[] = {
        {"ELEMENTS", SECTION_ELEMENTS},     {"SPECIES", SECTION_SPECIES},
        {"THERMODYNAMICS", SECTION_THERMO}, {"REACTIONS", SECTION_REACTIONS},
        {"TRANSPORT", SECTION_TRANSPORT},   {"SITE", SECTION_SURFACE},
        {"BULK", SECTION_SURFACE},          {"MATERIAL", SECTION_SURFACE}};

    for (int k = 0; k < COUNT_OF(keywords); k++)
        if (abbreviates(word, length, keywords[k].keyword))
            return keywords[k].section;
    return SECTION_NONE;
}

static size_t word_length(const char *text)
{
    return strcspn(text, BLANKS "/!");
}

bool chemkin_opens_section(const char *line)
{
    line += strspn(line, BLANKS);
    return section_of(line, word_length(line)) != SECTION_NONE;
}

static bool is_end(const char *word, size_t length)
{
    return abbreviates(word, length, "END") ||
           (length == strlen("ENDOFDATA") &&
            abbreviates(word, length, "ENDOFDATA"));
}

static svante_status keep_line(struct scan *scan, struct growing *lines,
                               struct chemkin_line line)
{
    return growing_append(lines, &line, sizeof line, scan->loader->message);
}

static struct chemkin_lines lines_of(const struct growing *lines)
{
    return (struct chemkin_lines){
        (int)(lines->used / sizeof(struct chemkin_line)),
        (const struct chemkin_line *)lines->data};
}

static svante_status read_element(struct loader *loader, struct place place,
                                  char **cursor)
{
    char *symbol = NULL, *values = NULL;
    double mass = 0;

    TRY(next_slashed(loader, place, cursor, &symbol, &values));
    if (!symbol)
        return SVANTE_OK;
    if (values)
        TRY(fortran_real(loader, place, "the atomic weight",
                         field_at(values, 0, strlen(values)).text, &mass));
    loader->elements_closed = true;
    return add_element(loader, place, symbol, values ? &mass : NULL);
}

/* A title, and notes after the reactions, are harmless. Elsewhere the text may
 * be a section whose keyword is misspelt. */
static svante_status report_stray(struct scan *scan, struct chemkin_line line)
{
    scan->section = SECTION_STRAY;
    if (scan->latest != SECTION_NONE && !scan->reactions.used)
        return REFUSE(
            scan->loader, line.place,
            "\"%.40s\" is in no section; ELEMENTS, SPECIES, THERMO or "
            "REACTIONS should come first",
            line.text);
    WARN(scan->loader, line.place,
         "the text from \"%.40s\" on is in no section, and is not read",
         line.text);
    return SVANTE_OK;
}

static svante_status open_section(struct scan *scan, enum section section,
                                  struct chemkin_line rest)
{
    scan->section = scan->latest = section;
    rest.is_heading = true;
    if (section == SECTION_THERMO)
        return keep_line(scan, &scan->thermo, rest);
    if (section == SECTION_REACTIONS)
        return keep_line(scan, &scan->reactions, rest);
    return SVANTE_OK;
}

/* Sections of words may begin and end anywhere on a line. */
static svante_status scan_line(struct scan *scan, struct chemkin_line line)
{
    for (char *at = line.text; *(at += strspn(at, BLANKS));) {
        const size_t length = word_length(at);
        const enum section section = section_of(at, length);
        const bool is_title = scan->latest == SECTION_NONE &&
                              section > SECTION_THERMO &&
                              section != SECTION_SURFACE;
        struct chemkin_line rest = {at, line.place, false};

        if (is_end(at, length)) {
            at += scan->section <= SECTION_SPECIES ? length : strlen(at);
            scan->section = SECTION_NONE;
        } else if (section == SECTION_SURFACE &&
                   scan->section > SECTION_TRANSPORT) {
            return REFUSE(scan->loader, line.place,
                          "surface chemistry (%.*s) is not supported",
                          (int)length, at);
        } else if (section < SECTION_SURFACE && !is_title) {
            rest.text = at += length;
            TRY(open_section(scan, section, rest));
            if (section > SECTION_SPECIES)
                break;
        } else if (scan->section == SECTION_ELEMENTS) {
            TRY(read_element(scan->loader, line.place, &at));
        } else if (scan->section == SECTION_SPECIES) {
            at += strcspn(at, BLANKS);
            if (*at)
                *at++ = '\0';
            TRY(keep_line(scan, &scan->species, rest));
        } else if (scan->section == SECTION_THERMO) {
            return keep_line(scan, &scan->thermo, line);
        } else if (scan->section == SECTION_REACTIONS) {
            return keep_line(scan, &scan->reactions, rest);
        } else {
            return scan->section == SECTION_NONE ? report_stray(scan, rest)
                                                 : SVANTE_OK;
        }
    }
    return SVANTE_OK;
}

static struct chemkin_line line_at(const struct source *source, int index)
{
    char *text = source->lines[index];
    size_t length = strcspn(text, "!");

    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    text[text[strspn(text, BLANKS)] == '#' ? 0 : length] = '\0';
    return (struct chemkin_line){text, {source->name, index + 1}, false};
}

static svante_status scan_mechanism(struct scan *scan,
                                    const struct source *source)
{
    for (int k = 0; k < source->count; k++)
        TRY(carry_on(scan->loader, scan_line(scan, line_at(source, k))));
    if (scan->section <= SECTION_REACTIONS)
        WARN(scan->loader, ((struct place){source->name, source->count}),
             "the last section has no END; is the file complete?");
    return SVANTE_OK;
}

/* The whole file counts: databases go on after END PRODUCTS, and lines that
 * belong to no entry do no harm. */
static svante_status scan_database(struct scan *scan,
                                   const struct source *source)
{
    static char nothing[] = "";

    TRY(open_section(scan, SECTION_THERMO,
                     (struct chemkin_line){nothing, {source->name, 1}, true}));
    for (int k = 0; k < source->count; k++) {
        struct chemkin_line line = line_at(source, k);
        const char *word = line.text + strspn(line.text, BLANKS);

        line.is_heading = section_of(word, word_length(word)) == SECTION_THERMO;
        if (*word)
            TRY(keep_line(scan, &scan->thermo, line));
    }
    return SVANTE_OK;
}

static svante_status declare_species(struct loader *loader,
                                     struct chemkin_lines words)
{
    struct names names = {
        words.count, scratch_array(loader, words.count, sizeof *names.list)};

    TRY(TAKEN(names.list));
    for (int k = 0; k < words.count; k++)
        names.list[k] = (struct name){words.list[k].text, k};
    names_sort(&names);
    for (int k = 0; k < words.count; k++) {
        const struct chemkin_line word = words.list[k];

        if (names_find(&names, word.text)->index == k)
            TRY(add_species(loader, word.place, word.text));
        else
            WARN(loader, word.place, "species %s is declared again", word.text);
    }
    return index_species(loader);
}

static svante_status read_sections(struct scan *scan,
                                   const struct source *source,
                                   const struct source *thermo)
{
    struct loader *loader = scan->loader;

    TRY(scan_mechanism(scan, source));
    if (thermo)
        TRY(scan_database(scan, thermo));
    if (!scan->species.used)
        return REFUSE(loader, ((struct place){source->name, 1}),
                      "the file declares no SPECIES");
    TRY(declare_species(loader, lines_of(&scan->species)));
    TRY(chemkin_read_thermo(loader, lines_of(&scan->thermo)));
    return chemkin_read_reactions(loader, lines_of(&scan->reactions));
}

svante_status chemkin_read(struct loader *loader, const struct source *source,
                           const struct source *thermo)
{
    struct scan scan = {
        .loader = loader, .section = SECTION_NONE, .latest = SECTION_NONE};
    const svante_status status = read_sections(&scan, source, thermo);

    free(scan.species.data);
    free(scan.thermo.data);
    free(scan.reactions.data);
    return status;
}
