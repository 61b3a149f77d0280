#include "common/columns.h"

#include "core/number.h"

#include <stdlib.h>
#include <string.h>

/* The counters are in the order of svante_ode_array. */
static const struct {
    const char *name;
    enum column_kind kind;
} own_columns[] = {
    {"t_end", KIND_END_TIME},         {"t", KIND_TIME},
    {"status", KIND_OUTCOME},         {"accepted_steps", KIND_COUNTER},
    {"rejected_steps", KIND_COUNTER}, {"rate_calls", KIND_COUNTER},
    {"jacobian_calls", KIND_COUNTER}, {"linear_calls", KIND_COUNTER},
    {"system", KIND_NUMBER}};

static bool is_taken(const struct columns *columns, const char *name)
{
    for (int k = 0; k < columns->count; k++)
        if (same_word(columns->list[k].name, name))
            return true;
    return false;
}

/* A name that is taken gets underscores until it is not. The model keeps its
 * variables and parameters apart by itself. */
static svante_status add_column(struct tool *tool, struct columns *columns,
                                enum column_kind kind, const char *wish,
                                double value)
{
    size_t length = strlen(wish);
    char *name = strdup(wish);

    while (name && kind > KIND_PARAMETER && is_taken(columns, name)) {
        char *longer = NULL;

        if (asprintf(&longer, "%s_", name) < 0)
            longer = NULL;
        free(name);
        name = longer;
        length++;
    }
    if (!name)
        return FAIL_HOST_MEMORY(&tool->message, length + 1);
    columns->list[columns->count] =
        (struct column){.name = name, .kind = kind, .value = value};
    columns->names.list[columns->count] =
        (struct table_name){name, kind > KIND_END_TIME};
    columns->names.count = ++columns->count;
    for (int later = (int)kind + 1; later <= KINDS; later++)
        columns->first[later] = columns->count;
    return SVANTE_OK;
}

static svante_status add_quantities(struct tool *tool, svante_ode_model *model,
                                    svante_ode_quantity quantity,
                                    enum column_kind kind,
                                    struct columns *columns)
{
    int64_t count = 0;

    CALL(tool, svante_ode_model_get_count(model, quantity, &count));
    for (int64_t k = 0; k < count; k++) {
        const char *name = NULL;
        double value = 0.0;

        CALL(tool,
             svante_ode_model_describe(model, quantity, k, &name, &value));
        TRY(add_column(tool, columns, kind, name, value));
    }
    return SVANTE_OK;
}

svante_status columns_of_model(struct tool *tool, svante_ode_model *model,
                               struct columns *columns)
{
    size_t total = COUNT_OF(own_columns);

    for (svante_ode_quantity quantity = SVANTE_ODE_VARIABLE;
         quantity <= SVANTE_ODE_AUXILIARY; quantity++) {
        int64_t count = 0;

        CALL(tool, svante_ode_model_get_count(model, quantity, &count));
        total += (size_t)count;
    }
    columns->list = calloc(total, sizeof *columns->list);
    columns->names.list = calloc(total, sizeof *columns->names.list);
    if (!columns->list || !columns->names.list)
        return FAIL_HOST_MEMORY(&tool->message, total * sizeof *columns->list);
    TRY(add_quantities(tool, model, SVANTE_ODE_VARIABLE, KIND_VARIABLE,
                       columns));
    TRY(add_quantities(tool, model, SVANTE_ODE_PARAMETER, KIND_PARAMETER,
                       columns));
    for (int k = 0; k < COUNT_OF(own_columns); k++)
        TRY(add_column(tool, columns, own_columns[k].kind, own_columns[k].name,
                       0.0));
    return add_quantities(tool, model, SVANTE_ODE_AUXILIARY, KIND_AUXILIARY,
                          columns);
}

void columns_free(struct columns *columns)
{
    for (int k = 0; k < columns->count; k++)
        free(columns->list[k].name);
    free(columns->list);
    free(columns->names.list);
    *columns = (struct columns){0};
}

svante_status columns_find(struct tool *tool, const struct columns *columns,
                           const char *flag, const char *name,
                           enum column_kind last_kind, int *index)
{
    const struct table_names names = {columns->names.list,
                                      columns->first[last_kind + 1]};

    *index = table_find_name(&names, name);
    if (*index < 0)
        return FAIL_USAGE(tool, "%s: the model has no variable %s\"%.60s\"; %s",
                          flag,
                          last_kind == KIND_VARIABLE ? "" : "or parameter ",
                          name, table_hint_for(&names, name).text);
    return SVANTE_OK;
}

void column_write(struct table_writer *writer, const struct column *column,
                  int64_t system)
{
    const double value = column_value(column, system);

    if (column->kind == KIND_OUTCOME)
        table_write_text(writer,
                         svante_ode_outcome_string((svante_ode_outcome)value));
    else
        table_write_real(writer, value);
}
