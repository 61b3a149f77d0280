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
    KIND_RATE, /* may share a variable's name; no table or flag can name it */
    KINDS
};

struct column {
    char *name;
    enum column_kind kind;
    void *data;   /* a value for each system, or NULL */
    double value; /* of all systems, if there is no data */
    bool given;   /* by a table or a flag */
};

/* What a utility calls things. */
struct vocabulary {
    const char *time;             /* the column */
    const char *done, *event;     /* the two outcomes that are no failure */
    const char *events;           /* their count, in a summary */
    const char *variable, *input; /* before a name that is unknown */
};

/* All zeros is empty. */
struct columns {
    const struct vocabulary *words;
    int count;
    int first[KINDS + 1]; /* the list is sorted by kind */
    struct column *list;
    struct table_names names; /* in the same order, and all different */
    void *taken;              /* the names as a tree, in any letter case */
};

/* Makes room for count columns besides those of columns_add_own. */
svante_status columns_begin(struct tool *tool, const struct vocabulary *words,
                            int64_t count, struct columns *columns);

/* Kinds are added in their order. The caller keeps variables and parameters
 * apart; any other name that is taken gets underscores until it is not. */
svante_status columns_add(struct tool *tool, struct columns *columns,
                          enum column_kind kind, const char *wish,
                          double value);

/* The kinds from KIND_END_TIME to KIND_NUMBER, which every batch has. */
svante_status columns_add_own(struct tool *tool, struct columns *columns);

/* Without the arrays. */
svante_status columns_copy(struct tool *tool, const struct columns *columns,
                           struct columns *copy);
void columns_free(struct columns *columns);

/* The index of the name that a flag gives. unknown starts the message. */
svante_status find_flag_name(struct tool *tool, const struct table_names *names,
                             const char *flag, const char *unknown,
                             const char *name, int *index);

/* The same among the columns that are inputs. */
svante_status columns_find(struct tool *tool, const struct columns *columns,
                           const char *flag, const char *name, int *index);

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

const char *outcome_word(const struct columns *columns, int64_t system);

void column_write(struct table_writer *writer, const struct columns *columns,
                  const struct column *column, int64_t system);

#endif
