#include "common/systems.h"

#include "core/number.h"
#include "core/text_reader.h"

#include <stdlib.h>
#include <string.h>

#define CACHE_LINE 64
#define GIB 1073741824.0

/* Where the values of a column come from. With neither a sweep nor cells, all
 * systems start with the column's value. */
struct source {
    const struct sweep *sweep;
    const double *cells; /* the table's, in its first row */
    bool needs_array, in_result;
};

/* The number after key at the start of a line of a system file, or infinity. */
static double system_figure(const char *path, const char *key)
{
    struct text_reader reader;
    struct message unused;
    double figure = INFINITY;

    if (text_open_path(&reader, path, &unused) == SVANTE_OK)
        while (text_next_line(&reader) == SVANTE_OK && reader.line)
            if (strncmp(reader.line, key, strlen(key)) == 0) {
                char *cursor = reader.line + strlen(key);
                const char *word = text_next_word(&cursor);

                if (word && parse_real(word, &figure))
                    break;
            }
    text_close(&reader);
    return figure;
}

/* malloc grants more than there is, and the kernel then kills the process. */
static double available_bytes(void)
{
    return fmin(1024 * (system_figure("/proc/meminfo", "MemAvailable:") +
                        system_figure("/proc/meminfo", "SwapFree:")),
                system_figure("/sys/fs/cgroup/memory.max", ""));
}

/* An odd number of lines, so that a system's values do not compete for one set
 * of the cache. */
static size_t array_bytes(const struct column *column, int64_t count)
{
    const int64_t size =
        holds_integers(column) ? sizeof(int32_t) : sizeof(double);

    return (size_t)(divide_up(count * size, CACHE_LINE) | 1) * CACHE_LINE;
}

static svante_status allocate(struct tool *tool, const struct source *sources,
                              struct systems *systems)
{
    struct column *list = systems->columns.list;
    const double available = available_bytes();
    size_t bytes = 0;

    for (int k = 0; k < systems->columns.count; k++)
        if (sources[k].needs_array)
            bytes += array_bytes(&list[k], systems->count);
    if ((double)bytes > available)
        return FAIL(&tool->message, SVANTE_ERROR_MEMORY,
                    "out of host memory: %" PRId64
                    " systems need %.3g GiB, and %.3g GiB are available",
                    systems->count, (double)bytes / GIB, available / GIB);
    systems->memory = aligned_alloc(CACHE_LINE, bytes);
    if (!systems->memory)
        return FAIL_HOST_MEMORY(&tool->message, bytes);

    char *next = systems->memory;

    for (int k = 0; k < systems->columns.count; k++)
        if (sources[k].needs_array) {
            list[k].data = next;
            next += array_bytes(&list[k], systems->count);
        }
    return SVANTE_OK;
}

/* The systems that each row of the table stands for. */
static int64_t grid_size(const struct systems *systems)
{
    return systems->sweep_count
               ? systems->sweeps->range.count * systems->sweeps->period
               : 1;
}

static void fill_column(const struct systems *systems,
                        const struct table *table, const struct source *source,
                        const struct column *column)
{
    const struct sweep *sweep = source->sweep;
    const int64_t grid = grid_size(systems), rows = larger(1, table->rows);

    for (int64_t i = 0; i < systems->count; i++)
        if (sweep)
            column_store(column, i,
                         range_value(&sweep->range,
                                     i / sweep->period % sweep->range.count));
        else if (source->cells)
            column_store(column, i,
                         source->cells[i / grid % rows * table->width]);
        else
            column_store(column, i, column->value);
}

static bool is_uniform(const struct table *table, const double *cells)
{
    for (int64_t row = 1; row < table->rows; row++) {
        const double value = cells[row * table->width];

        if (value != *cells || !signbit(value) != !signbit(*cells))
            return false;
    }
    return isfinite(*cells);
}

/* A flag outranks the table. A value that all systems share needs no array,
 * which spares a GPU its copy. */
static void find_sources(const struct table *table, struct systems *systems,
                         struct source *sources)
{
    for (int k = 0; k < systems->sweep_count; k++)
        if (systems->sweeps[k].range.count > 1)
            sources[systems->sweeps[k].column].sweep = &systems->sweeps[k];
    for (int k = 0; k < table->width; k++) {
        struct column *column = &systems->columns.list[table->names[k]];

        if (column->given)
            continue;
        column->given = true;
        column->value = table->values[k];
        if (!is_uniform(table, &table->values[k]))
            sources[table->names[k]].cells = &table->values[k];
    }
}

static void add_to_result(struct systems *systems, struct source *sources,
                          int column)
{
    if (!sources[column].in_result)
        systems->result_columns[systems->result_width++] = column;
    sources[column].in_result = true;
}

static void order_result(const struct table *table, struct systems *systems,
                         struct source *sources)
{
    static const enum column_kind kinds[] = {KIND_VARIABLE,  KIND_PARAMETER,
                                             KIND_AUXILIARY, KIND_TIME,
                                             KIND_OUTCOME,   KIND_COUNTER};
    const int *first = systems->columns.first;

    for (int k = 0; k < table->width; k++)
        add_to_result(systems, sources, table->names[k]);
    for (int k = 0; k < systems->sweep_count; k++)
        add_to_result(systems, sources, systems->sweeps[k].column);
    for (int i = 0; i < COUNT_OF(kinds); i++)
        for (int k = first[kinds[i]]; k < first[kinds[i] + 1]; k++)
            if (kinds[i] == KIND_PARAMETER || sources[k].needs_array)
                add_to_result(systems, sources, k);
}

static svante_status build(struct tool *tool,
                           const struct systems_options *options,
                           bool with_auxiliaries, const struct table *table,
                           struct source *sources, struct systems *systems)
{
    const bool has_array[KINDS] = {[KIND_VARIABLE] = true,
                                   [KIND_TIME] = true,
                                   [KIND_OUTCOME] = true,
                                   [KIND_COUNTER] = options->counters,
                                   [KIND_AUXILIARY] = with_auxiliaries,
                                   [KIND_RATE] = true};
    const struct column *list = systems->columns.list;
    const double distinct =
        (double)larger(1, table->rows) * (double)grid_size(systems);

    if (options->count < 0 && distinct > INT32_MAX)
        return FAIL_USAGE(tool,
                          "the table and the sweeps make more than %d systems",
                          INT32_MAX);
    systems->count = options->count < 0 ? (int64_t)distinct : options->count;
    systems->distinct = (int64_t)fmin(distinct, (double)systems->count);
    first_column(&systems->columns, KIND_TIME)->value = systems->start;
    find_sources(table, systems, sources);
    for (int k = 0; k < systems->columns.count; k++)
        sources[k].needs_array =
            has_array[list[k].kind] || sources[k].sweep || sources[k].cells;
    order_result(table, systems, sources);
    TRY(allocate(tool, sources, systems));
    for (int k = 0; k < systems->columns.count; k++)
        if (list[k].data)
            fill_column(systems, table, &sources[k], &list[k]);
    return SVANTE_OK;
}

svante_status systems_make(struct tool *tool,
                           const struct systems_options *options,
                           bool with_auxiliaries, struct systems *systems)
{
    const size_t width = (size_t)systems->columns.count;
    struct table table = {0};

    TRY(systems_read_flags(tool, options, systems));
    if (options->states)
        TRY(table_read(options->states, &systems->columns.names, &table,
                       &tool->message));

    struct source *sources = calloc(width, sizeof *sources);

    systems->result_columns = calloc(width, sizeof *systems->result_columns);

    svante_status status = SVANTE_OK;

    if (sources && systems->result_columns)
        status =
            build(tool, options, with_auxiliaries, &table, sources, systems);
    else
        status = FAIL_HOST_MEMORY(&tool->message, width * sizeof *sources);
    free(sources);
    table_free(&table);
    return status;
}

svante_status systems_sample(struct tool *tool, const struct systems *systems,
                             int64_t count, struct systems *sample)
{
    const struct column *list = systems->columns.list;
    const int width = systems->columns.count;

    *sample = (struct systems){.start = systems->start, .count = count};
    TRY(columns_copy(tool, &systems->columns, &sample->columns));

    struct source *sources = calloc((size_t)width, sizeof *sources);

    if (!sources)
        return FAIL_HOST_MEMORY(&tool->message,
                                (size_t)width * sizeof *sources);
    for (int k = 0; k < width; k++)
        sources[k].needs_array = list[k].data != NULL;

    const svante_status status = allocate(tool, sources, sample);

    free(sources);
    for (int k = 0; status == SVANTE_OK && k < width; k++)
        for (int64_t i = 0; sample->columns.list[k].data && i < count; i++)
            column_store(
                &sample->columns.list[k], i,
                column_value(&list[k], spread_index(i, count, systems->count)));
    return status;
}

void systems_free(struct systems *systems)
{
    columns_free(&systems->columns);
    free(systems->sweeps);
    free(systems->result_columns);
    free(systems->memory);
    *systems = (struct systems){0};
}
