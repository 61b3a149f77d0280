/* One species' thermodynamic data, in NASA's cards of seven terms (SP-273) or
 * of nine (TP-2002-211556). Columns count from 0. */
#include "mechanism/chemkin.h"

#include "core/number.h"
#include "mechanism/fortran.h"
#include "mechanism/species.h"

#define TAB_STOP 8

struct entry {
    struct loader *loader;
    struct species *species;
    struct chemkin_lines lines;
    int next;
    struct place place; /* of the line that was taken last */
};

struct card {
    char text[2 * CARD_COLUMNS + TAB_STOP];
};

#define REFUSE_ENTRY(entry, format, ...)                           \
    REFUSE((entry)->loader, (entry)->place, "species %s: " format, \
           (entry)->species->name, __VA_ARGS__)

static size_t letters_in(const char *text)
{
    size_t count = 0;

    while (lower_case(text[count]) >= 'a' && lower_case(text[count]) <= 'z')
        count++;
    return count;
}

/* Restores the columns after tabs, unless the card is complete without. */
static struct card lay_out(const char *text)
{
    const bool is_complete = strlen(text) >= CARD_COLUMNS;
    struct card card = {""};

    for (size_t column = 0; *text && column < 2 * CARD_COLUMNS; text++) {
        card.text[column++] = (char)(*text == '\t' ? ' ' : *text);
        while (*text == '\t' && !is_complete && column % TAB_STOP)
            card.text[column++] = ' ';
    }
    return card;
}

static svante_status take_card(struct entry *entry, struct card *card)
{
    if (entry->next == entry->lines.count)
        return REFUSE_ENTRY(entry, "%s",
                            "a line of numbers is missing after this one");

    const struct chemkin_line line = entry->lines.list[entry->next++];

    entry->place = line.place;
    *card = lay_out(line.text);
    return SVANTE_OK;
}

/* Fields of two columns for the element and the rest for its atoms. */
static svante_status read_atoms(struct entry *entry, const char *text,
                                size_t column, size_t width, size_t count)
{
    for (size_t at = column; at < column + count * width; at += width) {
        const struct field symbol = field_at(text, at, 2);
        const struct field amount = field_at(text, at + 2, width - 2);
        const size_t letters = letters_in(symbol.text);
        double atoms = 0;

        if ((*amount.text && !field_real(amount, &atoms)) ||
            (letters ? symbol.text[letters]
                     : atoms != 0 || symbol.text[strspn(symbol.text, "0.")]))
            return REFUSE_ENTRY(
                entry,
                "columns %zu to %zu hold \"%s\", not an element "
                "and its atoms",
                at + 1, at + width, field_at(text, at, width).text);
        TRY(add_atoms(entry->loader, entry->place, entry->species, symbol.text,
                      atoms));
    }
    return SVANTE_OK;
}

/* Reads such as "C 778" off *text. */
static bool next_pair(const char **text, struct field *symbol, double *atoms)
{
    const char *at = *text + strspn(*text, " ");
    const size_t letters = letters_in(at);

    *symbol = field_at(at, 0, letters);
    at += letters + strspn(at + letters, " ");

    const size_t digits = strspn(at, DIGITS "-.");

    if (!letters || !field_real(field_at(at, 0, digits), atoms))
        return false;
    *text = at + digits;
    return true;
}

static bool holds_only_pairs(const char *text)
{
    struct field symbol;
    double atoms = 0;

    while (next_pair(&text, &symbol, &atoms))
        continue;
    return !text[strspn(text, " &")];
}

/* These replace what the narrow columns say of the same element. */
static svante_status read_pairs(struct entry *entry, const char *text)
{
    struct loader *loader = entry->loader;
    struct field symbol;
    double atoms = 0;

    while (next_pair(&text, &symbol, &atoms)) {
        const int known =
            find_element(loader->elements, loader->element_count, symbol.text);

        if (known >= 0)
            entry->species->atoms[known] = 0;
        TRY(add_atoms(loader, entry->place, entry->species, symbol.text,
                      atoms));
    }
    return SVANTE_OK;
}

static svante_status read_long_composition(struct entry *entry,
                                           struct card card)
{
    const char *beyond = card.text + CARD_COLUMNS;

    if (holds_only_pairs(beyond))
        TRY(read_pairs(entry, beyond));
    while (card.text[strlen(card.text) - 1] == '&') {
        TRY(take_card(entry, &card));
        if (!holds_only_pairs(card.text))
            return REFUSE_ENTRY(entry, "%s",
                                "elements and their atoms must follow an &");
        TRY(read_pairs(entry, card.text));
    }
    return SVANTE_OK;
}

/* The lowest, highest and common temperature, in their columns or else as
 * words. Burcat's database has a grade such as B for the last. */
static bool read_temperatures(const char *text, size_t end, double found[3])
{
    struct field fields[] = {field_at(text, 45, 10), field_at(text, 55, 10),
                             field_at(text, 65, end - 65)};
    const struct field all = field_at(text, 45, end - 45);
    const char *word = all.text;
    bool in_columns = true;

    fields[2].text[strcspn(fields[2].text, " ")] = '\0';
    if (!*field_at(text, 65, 8).text ||
        (letters_in(fields[2].text) && !fields[2].text[1]))
        *fields[2].text = '\0';
    for (int k = 0; k < 3; k++)
        in_columns &= !*fields[k].text || field_real(fields[k], &found[k]);
    for (int k = 0; k < 3 && !in_columns; k++) {
        const size_t length = strcspn(word, " ");

        if (!field_real(field_at(word, 0, length), &found[k]))
            return false;
        word += length + strspn(word + length, " ");
    }
    return true;
}

static svante_status read_first_card(struct entry *entry, double found[3])
{
    struct card card;

    TRY(take_card(entry, &card));

    const size_t indent = strspn(card.text, " ");

    if (indent < CARD_COLUMNS && card.text[indent + CARD_COLUMNS - 1] == '1')
        card = lay_out(card.text + indent);

    const char *text = card.text;
    const bool has_fifth = letters_in(field_at(text, 73, 2).text);

    TRY(read_atoms(entry, text, 24, 5, 4));
    if (has_fifth)
        TRY(read_atoms(entry, text, 73, 5, 1));
    if (strspn(text + 44, DIGITS ".") ||
        !read_temperatures(text, has_fifth ? 73 : 78, found))
        return REFUSE_ENTRY(entry,
                            "columns 45 to 73 hold \"%s\", not a phase and "
                            "three temperatures",
                            field_at(text, 44, 29).text);
    return read_long_composition(entry, card);
}

static svante_status read_seven(struct entry *entry, const double usual[3])
{
    const struct place place = entry->lines.list->place;
    double found[] = {usual[0], usual[2], usual[1]}, terms[2 * NASA7_TERMS];
    struct thermo_range *ranges = kept_array(entry->loader, 2, sizeof *ranges);

    TRY(TAKEN(ranges));
    TRY(read_first_card(entry, found));
    for (int k = 0; k < 3; k++) {
        const int count = k < 2 ? 5 : 4;
        struct card card;

        TRY(take_card(entry, &card));

        const char *number = card.text + CARD_COLUMNS - 2;

        if (!card_reals(card.text, 15, count, terms + 5 * k))
            return REFUSE_ENTRY(
                entry, "this line needs %d numbers of 15 columns", count);
        if (*number == ' ' && strspn(number + 1, "234") && !number[2] &&
            number[1] != '2' + k)
            return REFUSE_ENTRY(entry, "line %d of its entry is marked %c",
                                k + 2, number[1]);
    }
    for (int k = 0; k < 2; k++)
        memcpy(ranges[k].a + NASA9_TERMS - NASA7_TERMS,
               terms + (1 - k) * NASA7_TERMS, NASA7_TERMS * sizeof *terms);

    /* A range that is empty may hold anything. */
    const double bounds[] = {found[0], found[2], found[1]};
    const int first = bounds[1] == bounds[0];
    const int count = first || bounds[1] >= bounds[2] ? 1 : 2;

    return finish_species(entry->loader, place, entry->species, ranges + first,
                          count, bounds + first, false);
}

static svante_status read_nine_range(struct entry *entry, double bounds[2],
                                     double *terms)
{
    struct card card;
    double last[5], power = 0;

    TRY(take_card(entry, &card));
    if (!field_real(field_at(card.text, 0, 11), &bounds[0]) ||
        !field_real(field_at(card.text, 11, 11), &bounds[1]))
        return REFUSE_ENTRY(entry, "%s",
                            "columns 1 to 22 need two temperatures");
    for (size_t k = 0; k < NASA7_TERMS; k++)
        if (card.text[22] != '7' ||
            !field_real(field_at(card.text, 23 + 5 * k, 5), &power) ||
            power != (double)k - 2)
            return REFUSE_ENTRY(entry, "%s",
                                "only the 7 powers of T from -2 to 4 are "
                                "supported, in columns 23 to 58");
    TRY(take_card(entry, &card));
    if (!card_reals(card.text, 16, 5, terms))
        return REFUSE_ENTRY(entry, "%s",
                            "this line needs 5 numbers of 16 columns");
    TRY(take_card(entry, &card));

    /* The middle field is not used. */
    const int count = card_reals(card.text, 16, 5, last) ? 5 : 4;

    if (count == 4 && !card_reals(card.text, 16, 4, last))
        return REFUSE_ENTRY(entry, "%s",
                            "this line needs 4 numbers of 16 columns");
    memcpy(terms + 5, last, 2 * sizeof *last);
    memcpy(terms + 7, last + count - 2, 2 * sizeof *last);
    return SVANTE_OK;
}

static svante_status read_nine(struct entry *entry)
{
    const struct place place = entry->lines.list->place;
    double bounds[MAX_RANGES + 1], own[2];
    int64_t count = 0;
    struct card card;

    entry->next = 1;
    TRY(take_card(entry, &card));
    if (!parse_integer(field_at(card.text, 0, 2).text, &count) || count < 1)
        return REFUSE_ENTRY(entry, "%s", "it has no range of temperature");
    TRY(read_atoms(entry, card.text, 10, 8, 5));

    struct thermo_range *ranges =
        kept_array(entry->loader, (int)count, sizeof *ranges);

    TRY(TAKEN(ranges));
    for (int k = 0; k < count; k++) {
        TRY(read_nine_range(entry, own, ranges[k].a));
        if (k && fabs(own[0] - bounds[k]) > 0.01)
            return REFUSE_ENTRY(entry,
                                "one range ends at %s K and the next "
                                "starts at %s K",
                                format_real(bounds[k]).text,
                                format_real(own[0]).text);
        memcpy(bounds + k, own, sizeof own);
    }
    return finish_species(entry->loader, place, entry->species, ranges,
                          (int)count, bounds, true);
}

bool chemkin_has_nine_terms(struct chemkin_lines lines)
{
    const struct card card = lay_out(lines.list[1].text);
    int64_t count = 0;

    return parse_integer(field_at(card.text, 0, 3).text, &count) &&
           letters_in(field_at(card.text, 10, 2).text) &&
           !strchr(field_at(card.text, 0, 4).text, '.') &&
           !strchr("+-", card.text[11]);
}

svante_status chemkin_read_entry(struct loader *loader,
                                 struct chemkin_lines lines,
                                 const double usual[3], struct species *species)
{
    struct entry entry = {loader, species, lines, 0, lines.list->place};

    return chemkin_has_nine_terms(lines) ? read_nine(&entry)
                                         : read_seven(&entry, usual);
}
