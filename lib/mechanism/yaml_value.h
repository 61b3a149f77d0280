/* The values of a YAML tree, in the units that hold where they stand. */
#ifndef SVANTE_MECHANISM_YAML_VALUE_H
#define SVANTE_MECHANISM_YAML_VALUE_H

#include "mechanism/units.h"
#include "mechanism/yaml_tree.h"

struct value {
    struct loader *loader;
    struct node *node;  /* NULL if the key is absent */
    const char *name;   /* its key, or that of its list */
    struct place place; /* that of its map, if it is absent */
    struct units units;
};

#define REFUSE_VALUE(value, ...) \
    REFUSE((value)->loader, (value)->place, __VA_ARGS__)

struct value value_member(const struct value *map, const char *key);

/* An item of a list, or a map's value, whose name is then the key. */
struct value value_item(const struct value *parent, int index);

/* The member's text, or an empty one. */
const char *value_word(const struct value *map, const char *key);

/* Each checks the kind, and applies the units that the value declares. A list
 * does that in its first item, which *first then passes over. */
svante_status value_open_map(struct value *map);
svante_status value_open_list(struct value *list, int *first);

/* Refuses keys other than these, each of which is followed by a blank. */
svante_status value_allow_keys(const struct value *map, const char *keys,
                               const char *more_keys);

svante_status value_text(const struct value *value, const char **text);

/* An absent one is false. */
svante_status value_flag(const struct value *map, const char *key, bool *flag);

/* In SI units. Only a rate has an order. */
svante_status value_measure(const struct value *value, enum measure measure,
                            double order, double *number);

/* A member of a map. An optional one that is absent leaves *number alone. */
svante_status value_required(const struct value *map, const char *key,
                             enum measure measure, double *number);
svante_status value_optional(const struct value *map, const char *key,
                             enum measure measure, double *number);

/* A list of exactly count numbers. */
svante_status value_numbers(const struct value *list, enum measure measure,
                            int count, double *numbers);

#endif
