/* Looking up the name of a column, and helping with a wrong one. */
#include "io/table.h"

#include "core/number.h"

#include <string.h>

#define LONGEST_COMPARED 40
#define LETTERS_PER_SLIP 3

int table_find_name(const struct table_names *names, const char *text)
{
    int found = -1, matches = 0;

    for (int k = 0; k < names->count; k++) {
        if (!same_word(names->list[k].text, text))
            continue;
        if (strcmp(names->list[k].text, text) == 0)
            return k;
        found = k;
        matches++;
    }
    return matches == 1 ? found : -1;
}

/* Levenshtein's distance, without regard to case. */
static int64_t slips_between(const char *a, const char *b)
{
    const size_t length = strlen(b);
    int64_t row[LONGEST_COMPARED + 1];

    if (length > LONGEST_COMPARED || strlen(a) > LONGEST_COMPARED)
        return INT64_MAX;
    for (size_t j = 0; j <= length; j++)
        row[j] = (int64_t)j;
    for (; *a; a++) {
        int64_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            const int64_t replaced =
                diagonal + (lower_case(*a) != lower_case(b[j - 1]));

            diagonal = row[j];
            row[j] = smaller(replaced, 1 + smaller(row[j], row[j - 1]));
        }
    }
    return row[length];
}

static const char *nearest_name(const struct table_names *names,
                                const char *text)
{
    int64_t fewest = 1 + (int64_t)strlen(text) / LETTERS_PER_SLIP;
    const char *nearest = NULL;

    for (int k = 0; k < names->count; k++) {
        const int64_t slips = slips_between(text, names->list[k].text);
        /* Of two as near, H2O is likelier than H2 for H20. */
        const bool wins_tie = nearest && slips == fewest &&
                              strlen(nearest) != strlen(text) &&
                              strlen(names->list[k].text) == strlen(text);

        if (!names->list[k].passed_over && (slips < fewest || wins_tie)) {
            fewest = slips;
            nearest = names->list[k].text;
        }
    }
    return nearest;
}

/* Another name that differs from this one only in its letter case, or NULL. */
static const char *twin_of(const struct table_names *names, const char *name)
{
    for (int k = 0; k < names->count; k++)
        if (names->list[k].text != name && same_word(names->list[k].text, name))
            return names->list[k].text;
    return NULL;
}

struct table_hint table_hint_for(const struct table_names *names,
                                 const char *text)
{
    const char *nearest = nearest_name(names, text);
    const char *lead = "the names are ";
    struct table_hint hint = {""};
    size_t used = 0;

    if (nearest) {
        const char *twin = twin_of(names, nearest);

        (void)snprintf(hint.text, sizeof hint.text, "did you mean %s%s%s?",
                       nearest, twin ? " or " : "", twin ? twin : "");
        return hint;
    }
    for (int k = 0; k < names->count; k++) {
        const bool full = used + 2 * LONGEST_COMPARED > sizeof hint.text;

        if (names->list[k].passed_over)
            continue;
        used += (size_t)snprintf(hint.text + used, sizeof hint.text - used,
                                 "%s%.*s", lead, LONGEST_COMPARED,
                                 full ? "..." : names->list[k].text);
        lead = ", ";
        if (full)
            break;
    }
    return hint;
}
