/* The quantities that each system of a batch has, as named columns. */
#ifndef SVANTE_BIN_COLUMNS_H
#define SVANTE_BIN_COLUMNS_H

#include "common/tool.h"
#include "io/table.h"

/* In the order in which they claim their names. */
enum column_kind {
    KIND_VARIABLE,
    KIND_PARAMETER,
    KIND_END_TIME, /* the last kind that is an input */
    KIND_TIME,
    KIND_OUTCOME, /* this kind and the next are int32_t, all others double */
    KIND_COUNTER,
    KIND_NUMBER, /* of the system; only a name */
    KIND_AUXILIARY,
    KINDS
};

struct column {
    char *name;
    enum column_kind kind;
    void *data;   /* a value for each system, or NULL */
    double value; /* of all systems, if there is no data */
    bool given;   /* by a table or a flag */
};

/* All zeros is empty. */
struct columns {
    int count;
    int first[KINDS + 1]; /* the list is sorted by kind */
    struct column *list;
    struct table_names names; /* in the same order, and all different */
};

svante_status columns_of_model(struct tool *tool, svante_ode_model *model,
                               struct columns *columns);
void columns_free(struct columns *columns);

/* The index of the input that a flag names, which is of last_kind at most. */
svante_status columns_find(struct tool *tool, const struct columns *columns,
                           const char *flag, const char *name,
                           enum column_kind last_kind, int *index);

static inline struct column *first_column(const struct columns *columns,
                                          enum column_kind kind)
{
    return &columns->list[columns->first[kind]];
}

static inline int count_columns(const struct columns *columns,
                                enum column_kind kind)
{
    return columns->first[kind + 1] - columns->first[kind];
}

static inline bool holds_integers(const struct column *column)
{
    return column->kind == KIND_OUTCOME || column->kind == KIND_COUNTER;
}

static inline double column_value(const struct column *column, int64_t system)
{
    if (!column->data)
        return column->value;
    return holds_integers(column) ? ((const int32_t *)column->data)[system]
                                  : ((const double *)column->data)[system];
}

static inline void column_store(const struct column *column, int64_t system,
                                double value)
{
    if (holds_integers(column))
        ((int32_t *)column->data)[system] = (int32_t)value;
    else
        ((double *)column->data)[system] = value;
}

void column_write(struct table_writer *writer, const struct column *column,
                  int64_t system);

#endif
