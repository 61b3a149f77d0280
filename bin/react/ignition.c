/* Ignition delays: their column, their summary and their plot. */
#include "react.h"

#include <inttypes.h>
#include <string.h>

#define SHOWN_ROWS 20
#define MOST_POINTS 2000

/* The delay says all that the time would. */
static void drop_time_from_result(struct systems *systems)
{
    int kept = 0;

    for (int k = 0; k < systems->result_width; k++)
        if (systems->result_columns[k] != systems->columns.first[KIND_TIME])
            systems->result_columns[kept++] = systems->result_columns[k];
    systems->result_width = kept;
}

void take_delays(struct tool *tool, struct react *react)
{
    struct systems *systems = &react->batch.systems;
    const struct columns *columns = &systems->columns;
    const struct column *times = first_column(columns, KIND_TIME);
    int64_t unlit = 0, first_unlit = 0;

    for (int k = 0; k < count_columns(columns, KIND_VARIABLE); k++)
        memcpy(columns->list[k].data, react->before.columns.list[k].data,
               (size_t)systems->count * sizeof(double));
    for (int64_t i = 0; i < systems->count; i++) {
        const double outcome =
            column_value(first_column(columns, KIND_OUTCOME), i);

        if (outcome == SVANTE_ODE_EVENT)
            column_store(first_column(columns, KIND_AUXILIARY), i,
                         column_value(times, i));
        if (outcome == SVANTE_ODE_DONE && unlit++ == 0)
            first_unlit = i;
    }
    drop_time_from_result(systems);
    if (unlit > 0)
        tool_warn(tool,
                  "%" PRId64 " of %" PRId64
                  " systems did not ignite; the first is row %" PRId64
                  ", which is not %g K hotter after %g s; see --rise and --dt",
                  unlit, systems->count, first_unlit + 1, react->rise,
                  column_value(times, first_unlit));
}

void print_delays(FILE *stream, const struct systems *systems)
{
    const struct columns *columns = &systems->columns;

    (void)fprintf(stream, "\n%-6s %9s %9s %9s  %s\n", "system", "T (K)",
                  "P (Pa)", "delay (s)", "status");
    for (int64_t i = 0; i < smaller(systems->count, SHOWN_ROWS); i++) {
        (void)fprintf(stream, "%-6" PRId64, i + 1);
        print_cell(stream, 8, column_value(&columns->list[COLUMN_T], i));
        print_cell(stream, 8, column_value(&columns->list[COLUMN_P], i));
        print_cell(stream, 4,
                   column_value(first_column(columns, KIND_AUXILIARY), i));
        (void)fprintf(stream, "  %s\n", outcome_word(columns, i));
    }
    if (systems->count > SHOWN_ROWS)
        (void)fputs("and more; -o FILE.csv writes all\n", stream);
}

/* Rows that are not in order of temperature are no curve. */
static bool is_monotonic(const double *x, int64_t count)
{
    for (int64_t i = 2; i < count; i++)
        if (!((x[i] - x[i - 1]) * (x[1] - x[0]) > 0))
            return false;
    return true;
}

svante_status plot_delays(struct tool *tool, const struct react *react)
{
    const struct systems *systems = &react->batch.systems;
    const struct columns *columns = &systems->columns;
    const int64_t count = smaller(MOST_POINTS, systems->distinct);
    double x[MOST_POINTS], y[MOST_POINTS];
    bool has_points = false;

    for (int64_t i = 0; i < count; i++) {
        const int64_t system = spread_index(i, count, systems->distinct);

        x[i] = 1000 / column_value(&columns->list[COLUMN_T], system);
        y[i] = column_value(first_column(columns, KIND_AUXILIARY), system);
        has_points |= y[i] > 0;
    }

    const struct plot plot = {.x_label = "1000 K / T",
                              .y_label = "ignition delay (s)",
                              .x_fits = true,
                              .series_count = 1,
                              .series = {{.title = "",
                                          .joined = is_monotonic(x, count),
                                          .count = count,
                                          .x = x,
                                          .y = y,
                                          .stride = sizeof(double)}}};

    if (has_points)
        return plot_draw(tool, react->batch.picture.path, &plot);
    tool_warn(tool, "--plot: there is nothing to draw");
    return SVANTE_OK;
}
