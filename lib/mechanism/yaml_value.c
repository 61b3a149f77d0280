#include "mechanism/yaml_value.h"

#include "core/number.h"

struct value value_item(const struct value *parent, int index)
{
    struct node **items = parent->node->items;
    struct value item = *parent;

    if (parent->node->kind == NODE_MAP) {
        item.name = items[2 * index]->text;
        item.place = items[2 * index]->place;
        item.node = items[2 * index + 1];
    } else {
        item.node = items[index];
        item.place = item.node->place;
    }
    return item;
}

struct value value_member(const struct value *map, const char *key)
{
    const struct node *node = map->node;

    if (node && node->kind == NODE_MAP && node->index) {
        const struct name *found = names_find_exact(node->index, key);

        if (found)
            return value_item(map, found->index);
    } else if (node && node->kind == NODE_MAP) {
        for (int k = 0; k < node->count; k++)
            if (same_text(node->items[2 * k]->text, key))
                return value_item(map, k);
    }
    return (struct value){map->loader, NULL, key, map->place, map->units};
}

const char *value_word(const struct value *map, const char *key)
{
    const struct node *node = value_member(map, key).node;

    return node ? node->text : "";
}

static svante_status expect(const struct value *value, enum node_kind kind)
{
    static const char *const kinds[] = {[NODE_TEXT] = "a single value",
                                        [NODE_LIST] = "a list",
                                        [NODE_MAP] = "a mapping"};

    if (!value->node)
        return REFUSE_VALUE(value, "%.60s is missing", value->name);
    if (value->node->kind != kind)
        return REFUSE_VALUE(value, "in %.60s, %s is expected, not %s",
                            value->name, kinds[kind], kinds[value->node->kind]);
    return SVANTE_OK;
}

svante_status value_text(const struct value *value, const char **text)
{
    TRY(expect(value, NODE_TEXT));
    *text = value->node->text;
    return SVANTE_OK;
}

/* Either would hide data from value_member. */
static svante_status refuse_repeats_and_merges(const struct value *map)
{
    struct name few[16];
    struct names keys = {map->node->count, few};

    if (keys.count > COUNT_OF(few))
        keys.list = scratch_array(map->loader, keys.count, sizeof *keys.list);
    TRY(TAKEN(keys.list));
    for (int k = 0; k < keys.count; k++)
        keys.list[k] = (struct name){map->node->items[2 * k]->text, k};
    names_sort(&keys);
    if (keys.list != few)
        TRY(TAKEN(map->node->index =
                      pool_copy(&map->loader->scratch, &keys, sizeof keys,
                                map->loader->message)));
    for (int k = 0; k < keys.count; k++) {
        const struct name *key = &keys.list[k];
        const struct name *repeat = names_repeat(&keys, key);

        if (same_text(key->text, "<<"))
            return REFUSE(map->loader, value_item(map, key->index).place,
                          "merge keys (<<) are not supported");
        if (repeat && !same_text(key->text, "note"))
            return REFUSE(map->loader, value_item(map, repeat->index).place,
                          "the key %.60s is given twice", key->text);
    }
    return SVANTE_OK;
}

svante_status value_open_map(struct value *map)
{
    TRY(expect(map, NODE_MAP));
    TRY(refuse_repeats_and_merges(map));

    const struct value units = value_member(map, "units");

    if (!units.node)
        return SVANTE_OK;
    TRY(expect(&units, NODE_MAP));
    TRY(refuse_repeats_and_merges(&units));
    for (int k = 0; k < units.node->count; k++) {
        const struct value entry = value_item(&units, k);
        const char *unit = NULL;

        TRY(value_text(&entry, &unit));
        TRY(units_set(map->loader, entry.place, &map->units, entry.name, unit));
    }
    return SVANTE_OK;
}

svante_status value_open_list(struct value *list, int *first)
{
    TRY(expect(list, NODE_LIST));
    *first = 0;
    if (!list->node->count)
        return SVANTE_OK;

    struct value head = value_item(list, 0);

    if (head.node->count == 1 && value_member(&head, "units").node) {
        TRY(value_open_map(&head));
        list->units = head.units;
        *first = 1;
    }
    return SVANTE_OK;
}

static bool is_listed(const char *key, const char *keys)
{
    for (size_t length = 0; *keys; keys += length + 1) {
        length = strcspn(keys, " ");
        if (strncmp(key, keys, length) == 0 && !key[length])
            return true;
    }
    return false;
}

svante_status value_allow_keys(const struct value *map, const char *keys,
                               const char *more_keys)
{
    static const char harmless[] =
        "units note notes id comment source reference description ";

    for (int k = 0; k < map->node->count; k++) {
        const struct value entry = value_item(map, k);

        if (!is_listed(entry.name, keys) && !is_listed(entry.name, more_keys) &&
            !is_listed(entry.name, harmless))
            return REFUSE_VALUE(&entry,
                                "the key \"%.60s\" is not supported in %.60s",
                                entry.name, map->name);
    }
    return SVANTE_OK;
}

svante_status value_flag(const struct value *map, const char *key, bool *flag)
{
    static const char *const words[] = {"false", "true", "no",
                                        "yes",   "off",  "on"};
    const struct value value = value_member(map, key);
    const char *text = "false";

    if (value.node)
        TRY(value_text(&value, &text));
    for (int k = 0; k < COUNT_OF(words); k++)
        if (same_word(text, words[k])) {
            *flag = k % 2;
            return SVANTE_OK;
        }
    return REFUSE_VALUE(&value, "%s is \"%.40s\", not true or false", key,
                        text);
}

svante_status value_measure(const struct value *value, enum measure measure,
                            double order, double *number)
{
    struct loader *loader = value->loader;
    double scale = units_scale(&value->units, measure, order);
    const char *text = NULL;

    TRY(value_text(value, &text));

    const char *blank = strpbrk(text, BLANKS);

    if (blank) {
        text = scratch_text(loader, text, (size_t)(blank - text));
        TRY(TAKEN(text));
    }
    TRY(read_real(loader, value->place, value->name, text, number));
    if (blank)
        TRY(units_read(loader, value->place, blank + strspn(blank, BLANKS),
                       measure, order, &scale));
    *number *= scale;
    if (!isfinite(*number))
        return REFUSE_VALUE(value, "%.60s overflows in SI units", value->name);
    return SVANTE_OK;
}

svante_status value_required(const struct value *map, const char *key,
                             enum measure measure, double *number)
{
    const struct value value = value_member(map, key);

    return value_measure(&value, measure, 0, number);
}

svante_status value_optional(const struct value *map, const char *key,
                             enum measure measure, double *number)
{
    if (!value_member(map, key).node)
        return SVANTE_OK;
    return value_required(map, key, measure, number);
}

svante_status value_numbers(const struct value *list, enum measure measure,
                            int count, double *numbers)
{
    TRY(expect(list, NODE_LIST));
    if (list->node->count != count)
        return REFUSE_VALUE(list, "%.60s has %d numbers here, but needs %d",
                            list->name, list->node->count, count);
    for (int k = 0; k < count; k++) {
        const struct value item = value_item(list, k);

        TRY(value_measure(&item, measure, 0, &numbers[k]));
    }
    return SVANTE_OK;
}
