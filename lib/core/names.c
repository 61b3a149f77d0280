#include "core/names.h"

#include "core/number.h"

#include <stdlib.h>
#include <string.h>

static int compare_letters(const char *a, const char *b)
{
    while (*a && lower_case(*a) == lower_case(*b)) {
        a++;
        b++;
    }
    return lower_case(*a) - lower_case(*b);
}

static int compare_spellings(const char *a, const char *b)
{
    const int order = compare_letters(a, b);

    return order ? order : strcmp(a, b);
}

static int compare_names(const void *first, const void *second)
{
    const struct name *a = first, *b = second;
    const int order = compare_spellings(a->text, b->text);

    return order ? order : a->index - b->index;
}

void names_sort(struct names *names)
{
    if (names->count)
        qsort(names->list, (size_t)names->count, sizeof *names->list,
              compare_names);
}

/* The number of names whose comparison with text is below the bound. */
static int count_below(const struct names *names, const char *text,
                       int (*compare)(const char *, const char *), int bound)
{
    int low = 0, high = names->count;

    while (low < high) {
        const int middle = low + (high - low) / 2;

        if (compare(names->list[middle].text, text) < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void names_insert(struct names *names, struct name name)
{
    const int place = count_below(names, name.text, compare_spellings, 1);

    memmove(names->list + place + 1, names->list + place,
            (size_t)(names->count++ - place) * sizeof name);
    names->list[place] = name;
}

const struct name *names_find_exact(const struct names *names, const char *text)
{
    const int place = count_below(names, text, compare_spellings, 0);

    return place < names->count && strcmp(names->list[place].text, text) == 0
               ? names->list + place
               : NULL;
}

const struct name *names_find(const struct names *names, const char *text)
{
    const struct name *list = names->list,
                      *exact = names_find_exact(names, text);

    if (exact)
        return exact;

    const int first = count_below(names, text, compare_letters, 0);
    const int end = count_below(names, text, compare_letters, 1);

    if (first == end || strcmp(list[first].text, list[end - 1].text) != 0)
        return NULL;
    return &list[first];
}

const struct name *names_repeat(const struct names *names,
                                const struct name *name)
{
    const struct name *next = name + 1;

    if (next == names->list + names->count ||
        strcmp(next->text, name->text) != 0)
        return NULL;
    return next;
}
