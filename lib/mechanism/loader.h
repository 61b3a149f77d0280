/* A mechanism while it is read, and the problems found so far. */
#ifndef SVANTE_MECHANISM_LOADER_H
#define SVANTE_MECHANISM_LOADER_H

#include "core/growing.h"
#include "mechanism/mechanism.h"
#include "mechanism/pool.h"

#include <inttypes.h>
#include <string.h>

#define MAX_FILE_BYTES ((size_t)1 << 27)
#define MAX_NAME_BYTES 255
#define BLANKS " \t"
#define DIGITS "0123456789"

struct place {
    const char *file;
    int line;
};

/* What to do where a reaction with M covers one that names its collider. */
enum overlap_rule {
    OVERLAP_WARN,
    OVERLAP_REFUSE,
    OVERLAP_ALLOW,
    OVERLAP_EXCLUDE /* the collider gets no share in M */
};

struct loader {
    svante_context *context;
    struct message *message; /* the problem at hand */
    struct pool *kept;       /* passes to the mechanism */
    struct pool *scratch;

    int problem_count, listed_count;
    struct message listed; /* the first problems, as far as they fit */

    int element_count, species_count, reaction_count;
    struct element elements[MAX_ELEMENTS];
    bool elements_closed; /* species may bring no others */
    struct growing species, species_places;
    struct names species_names;
    struct growing reactions, signatures;
    enum overlap_rule overlap_rule;
};

/* A file's lines, with their indentation and tabs. */
struct source {
    const char *name;
    int count;
    char **lines;
};

svante_status source_read(struct loader *loader, const char *path,
                          struct source *source);

#define REFUSE(loader, place, ...) \
    (word_problem((loader)->message, place, __VA_ARGS__), SVANTE_ERROR_FORMAT)

PRINTF_LIKE(3, 4)
void word_problem(struct message *message, struct place place,
                  const char *format, ...);

#define WARN(loader, place, ...) \
    (word_problem((loader)->message, place, __VA_ARGS__), log_problem(loader))

void log_problem(struct loader *loader);

/* Records a problem with the input, so that reading can go on to find the
 * next. Other failures come back. */
svante_status carry_on(struct loader *loader, svante_status status);

/* The outcome of the whole load, with the context's message set. */
svante_status conclude(struct loader *loader, svante_status status);

/* A finite number. What it is goes into the message. */
svante_status read_real(struct loader *loader, struct place place,
                        const char *what, const char *text, double *value);

static inline char *scratch_text(struct loader *loader, const char *text,
                                 size_t length)
{
    return pool_copy(&loader->scratch, text, length, loader->message);
}

static inline void *scratch_array(struct loader *loader, int count, size_t size)
{
    return pool_take(&loader->scratch, (size_t)count * size, loader->message);
}

static inline void *kept_array(struct loader *loader, int count, size_t size)
{
    return pool_take(&loader->kept, (size_t)count * size, loader->message);
}

static inline struct species *species_at(const struct loader *loader, int index)
{
    return (struct species *)loader->species.data + index;
}

static inline bool same_text(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

#endif
