/* Names in order, for looking up in any letter case. */
#ifndef SVANTE_CORE_NAMES_H
#define SVANTE_CORE_NAMES_H

#include "core/portable.h"

struct name {
    const char *text;
    int index;
};

struct names {
    int count;
    struct name *list;
};

/* Equal names end up side by side, by rising index. */
void names_sort(struct names *names);

/* Keeps the order. The list has room for one more. */
void names_insert(struct names *names, struct name name);

/* The first entry that is spelt as text, or NULL. */
const struct name *names_find_exact(const struct names *names,
                                    const char *text);

/* That, else the first in another letter case if only one spelling matches,
 * else NULL. */
const struct name *names_find(const struct names *names, const char *text);

/* The entry after this one if it is spelt alike, else NULL. */
const struct name *names_repeat(const struct names *names,
                                const struct name *name);

#endif
