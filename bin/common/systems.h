/* The systems of a batch: from a model's values, a states table and flags to an
 * array for each column that needs one. */
#ifndef SVANTE_BIN_SYSTEMS_H
#define SVANTE_BIN_SYSTEMS_H

#include "common/columns.h"
#include "common/range.h"

struct systems_options {
    const char *states;
    struct growing settings, sweeps;
    int64_t count; /* or -1 */
    bool counters;
};

#define SYSTEMS_DEFAULTS \
    {                    \
        .count = -1      \
    }

extern const struct flag systems_flags[];

struct sweep {
    int column;
    struct range range;
    int64_t period; /* the systems in a row that share a value */
};

/* All zeros is empty. */
struct systems {
    struct columns columns;
    double start;
    int64_t count;
    int64_t distinct; /* those after them are repeats */
    int sweep_count;
    struct sweep *sweeps;
    int result_width;
    int *result_columns; /* indices, in the result's order */
    char *memory;
};

/* Takes the columns, with any values that other flags have given, and the start
 * time. Every array has been written to when this returns. */
svante_status systems_make(struct tool *tool,
                           const struct systems_options *options,
                           bool with_auxiliaries, struct systems *systems);

/* A copy of count systems, evenly spread from the first to the last. */
svante_status systems_sample(struct tool *tool, const struct systems *systems,
                             int64_t count, struct systems *sample);

void systems_free(struct systems *systems);
void systems_options_free(struct systems_options *options);

/* Reads --set and --sweep into the columns and the sweeps. */
svante_status systems_read_flags(struct tool *tool,
                                 const struct systems_options *options,
                                 struct systems *systems);

/* The index-th of count choices, evenly spread over total items. */
static inline int64_t spread_index(int64_t index, int64_t count, int64_t total)
{
    return count > 1 ? index * (total - 1) / (count - 1) : 0;
}

static inline bool has_failed(const struct systems *systems, int64_t system)
{
    return column_value(first_column(&systems->columns, KIND_OUTCOME), system) >
           SVANTE_ODE_EVENT;
}

#endif
