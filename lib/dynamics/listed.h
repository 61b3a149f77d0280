/* Terms as the caller lists them: a few ids and a few parameters each. */
#ifndef SVANTE_DYNAMICS_LISTED_H
#define SVANTE_DYNAMICS_LISTED_H

#include "core/growing.h"

struct list_shape {
    const char *key;  /* in a checkpoint */
    const char *name; /* of one term, in messages */
    int ids, parameters;
    bool distinct; /* the ids of a term */
    /* What is wrong with a term's finite parameters, or NULL. */
    const char *(*fault)(const double *parameters);
};

/* All zeros is empty. */
struct listed {
    int64_t count;
    const int64_t *ids;
    const double *parameters;
};

/* Replaces a list by a checked copy. */
svante_status listed_set(struct listed *list, const struct list_shape *shape,
                         struct listed given, struct message *message);
void listed_free(struct listed *list);

#endif
