#include "common/columns.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* In the order of svante_ode_array. */
static const char *const counters[] = {"accepted_steps", "rejected_steps",
                                       "rate_calls", "jacobian_calls",
                                       "linear_calls"};
#define OWN_COLUMNS (4 + COUNT_OF(counters))

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(a, b);
}

static void leave_name(void *name)
{
    (void)name;
}

svante_status columns_begin(struct tool *tool, const struct vocabulary *words,
                            int64_t count, struct columns *columns)
{
    const size_t total = (size_t)(count + OWN_COLUMNS);

    columns->words = words;
    columns->list = calloc(total, sizeof *columns->list);
    columns->names.list = calloc(total, sizeof *columns->names.list);
    if (!columns->list || !columns->names.list)
        return FAIL_HOST_MEMORY(&tool->message, total * sizeof *columns->list);
    return SVANTE_OK;
}

svante_status columns_add(struct tool *tool, struct columns *columns,
                          enum column_kind kind, const char *wish, double value)
{
    const bool yields = kind > KIND_PARAMETER && kind != KIND_RATE;
    size_t length = strlen(wish);
    char *name = strdup(wish);

    while (name && yields && tfind(name, &columns->taken, compare_names)) {
        char *longer = NULL;

        if (asprintf(&longer, "%s_", name) < 0)
            longer = NULL;
        free(name);
        name = longer;
        length++;
    }
    if (!name || !tsearch(name, &columns->taken, compare_names)) {
        free(name);
        return FAIL_HOST_MEMORY(&tool->message, length + 1);
    }
    columns->list[columns->count] =
        (struct column){.name = name, .kind = kind, .value = value};
    columns->names.list[columns->count] =
        (struct table_name){name, kind > KIND_END_TIME};
    columns->count++;
    for (int later = (int)kind + 1; later <= KINDS; later++)
        columns->first[later] = columns->count;
    columns->names.count = columns->first[KIND_RATE];
    return SVANTE_OK;
}

svante_status columns_add_own(struct tool *tool, struct columns *columns)
{
    TRY(columns_add(tool, columns, KIND_END_TIME, "t_end", 0.0));
    TRY(columns_add(tool, columns, KIND_TIME, columns->words->time, 0.0));
    TRY(columns_add(tool, columns, KIND_OUTCOME, "status", 0.0));
    for (int k = 0; k < COUNT_OF(counters); k++)
        TRY(columns_add(tool, columns, KIND_COUNTER, counters[k], 0.0));
    return columns_add(tool, columns, KIND_NUMBER, "system", 0.0);
}

svante_status columns_copy(struct tool *tool, const struct columns *columns,
                           struct columns *copy)
{
    const struct column *list = columns->list;

    TRY(columns_begin(tool, columns->words, columns->count, copy));
    for (int k = 0; k < columns->count; k++)
        TRY(columns_add(tool, copy, list[k].kind, list[k].name, list[k].value));
    return SVANTE_OK;
}

void columns_free(struct columns *columns)
{
    tdestroy(columns->taken, leave_name);
    for (int k = 0; k < columns->count; k++)
        free(columns->list[k].name);
    free(columns->list);
    free(columns->names.list);
    *columns = (struct columns){0};
}

svante_status find_flag_name(struct tool *tool, const struct table_names *names,
                             const char *flag, const char *unknown,
                             const char *name, int *index)
{
    *index = table_find_name(names, name);
    if (*index < 0)
        return FAIL_USAGE(tool, "%s: %s \"%.60s\"; %s", flag, unknown, name,
                          table_hint_for(names, name).text);
    return SVANTE_OK;
}

svante_status columns_find(struct tool *tool, const struct columns *columns,
                           const char *flag, const char *name, int *index)
{
    const struct table_names inputs = {columns->names.list,
                                       columns->first[KIND_END_TIME + 1]};

    return find_flag_name(tool, &inputs, flag, columns->words->input, name,
                          index);
}

const char *outcome_word(const struct columns *columns, int64_t system)
{
    const svante_ode_outcome outcome = (svante_ode_outcome)column_value(
        first_column(columns, KIND_OUTCOME), system);

    if (outcome > SVANTE_ODE_EVENT)
        return svante_ode_outcome_string(outcome);
    return outcome == SVANTE_ODE_DONE ? columns->words->done
                                      : columns->words->event;
}

void column_write(struct table_writer *writer, const struct columns *columns,
                  const struct column *column, int64_t system)
{
    if (column->kind == KIND_OUTCOME)
        table_write_text(writer, outcome_word(columns, system));
    else
        table_write_real(writer, column_value(column, system));
}
