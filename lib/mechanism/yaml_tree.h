/* A YAML document as a tree in which every scalar is text. */
#ifndef SVANTE_MECHANISM_YAML_TREE_H
#define SVANTE_MECHANISM_YAML_TREE_H

#include "mechanism/loader.h"

enum node_kind {
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP
};

struct node {
    enum node_kind kind;
    int count; /* of items, or of keys */
    struct place place;
    const char *text;    /* empty unless NODE_TEXT */
    struct node **items; /* in a map, keys and values by turns */
    size_t weight;       /* its size with all aliases written out */

    struct names
        *index; /* of a section's entries or a long map's keys, or NULL */
    bool taken; /* by the phase, as a section */
};

svante_status tree_read(struct loader *loader, const struct source *source,
                        struct node **root);

#endif
