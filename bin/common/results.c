#include "common/results.h"

#include "common/crew.h"
#include "core/number.h"

#include <inttypes.h>

/* What the summary shows of the end states. */
#define SHOWN_SYSTEMS 3
#define SHOWN_VALUES 20

svante_status results_collect(struct tool *tool, svante_ode *ode,
                              const struct systems *systems,
                              const struct solve *solve,
                              struct results *results)
{
    const struct column *outcomes =
        first_column(&systems->columns, KIND_OUTCOME);
    double setup_seconds = 0.0;

    CALL(tool, svante_ode_get_method(ode, &results->method));
    CALL(tool, svante_ode_get_figure(ode, SVANTE_ODE_CHUNKS, &results->chunks));
    CALL(tool,
         svante_ode_get_figure(ode, SVANTE_ODE_RETAKEN, &results->retaken));
    CALL(tool,
         svante_ode_get_figure(ode, SVANTE_ODE_SETUP_SECONDS, &setup_seconds));
    results->systems = systems;
    results->failed = solve->failed;
    results->seconds = solve->seconds;
    results->setup_seconds += setup_seconds;
    results->events = 0;
    for (int64_t i = 0; i < systems->count; i++)
        results->events += column_value(outcomes, i) == SVANTE_ODE_EVENT;
    return SVANTE_OK;
}

static const struct column *result_column(const struct systems *systems,
                                          int place)
{
    return &systems->columns.list[systems->result_columns[place]];
}

void results_write(FILE *stream, const struct systems *systems)
{
    struct table_writer writer = {.stream = stream};

    for (int k = 0; k < systems->result_width; k++)
        table_write_text(&writer, result_column(systems, k)->name);
    table_end_row(&writer);
    for (int64_t i = 0; i < systems->count && !ferror(stream); i++) {
        for (int k = 0; k < systems->result_width; k++)
            column_write(&writer, &systems->columns, result_column(systems, k),
                         i);
        table_end_row(&writer);
    }
}

void results_json(struct json *json, const struct tool *tool,
                  const struct results *results)
{
    json_number(json, "n", (double)results->systems->count);
    json_number(json, "failed", (double)results->failed);
    json_number(json, "events", (double)results->events);
    json_text(json, "method", svante_ode_method_string(results->method));
    json_number(json, "retaken", results->retaken);
    json_text(json, "device", tool->device);
    crew_json(json, NULL);
    json_number(json, "chunks", results->chunks);
    json_number(json, "seconds", results->seconds);
    json_number(json, "setup_seconds", results->setup_seconds);
    json_number(json, "device_seconds", results->device_seconds);
}

/* A line for each quantity, since a model may have very many. */
void results_print_states(FILE *stream, const struct systems *systems)
{
    const int64_t shown = smaller(systems->count, SHOWN_SYSTEMS);
    int values = 0;

    (void)fprintf(stream, "\n%-16s", "system");
    for (int64_t i = 0; i < shown; i++)
        (void)fprintf(stream, " %24" PRId64, i + 1);
    for (int k = 0; k < systems->result_width; k++) {
        const struct column *column = result_column(systems, k);
        /* The last rate sums up the others. */
        const bool is_total =
            column->kind == KIND_RATE &&
            column + 1 == first_column(&systems->columns, KINDS);
        const bool is_value =
            column->kind != KIND_TIME && !holds_integers(column) && !is_total;

        if ((!column->data && !column->given) ||
            (is_value && ++values > SHOWN_VALUES))
            continue;
        (void)fprintf(stream, "\n%-16s", column->name);
        for (int64_t i = 0; i < shown; i++)
            (void)fprintf(stream, " %24s",
                          column->kind == KIND_OUTCOME
                              ? outcome_word(&systems->columns, i)
                              : format_real(column_value(column, i)).text);
    }
    (void)fputc('\n', stream);
    if (systems->count > shown || values > SHOWN_VALUES)
        (void)fputs("and more; -o FILE.csv writes all\n", stream);
}

void results_print(FILE *stream, const struct tool *tool,
                   const struct results *results)
{
    print_row(stream, "systems", "%" PRId64, results->systems->count);
    if (results->events > 0)
        print_row(stream, results->systems->columns.words->events, "%" PRId64,
                  results->events);
    print_row(stream, "failed", "%" PRId64, results->failed);
    print_row(stream, "device", "%s", tool->device);
    crew_print(stream, NULL);
    print_row(stream, "method", "%s",
              svante_ode_method_string(results->method));
    print_row(stream, "time", "%.4g ms, after %.4g ms of setup",
              1e3 * results->seconds, 1e3 * results->setup_seconds);
}

svante_status results_verdict(struct tool *tool, const struct results *results)
{
    const struct systems *systems = results->systems;
    const struct column *times = first_column(&systems->columns, KIND_TIME);
    int64_t first = 0;

    /* A failed write is the worse news, and tool_main reports that. */
    if (results->failed == 0 || fflush(stdout) != 0 || ferror(stdout))
        return SVANTE_OK;
    while (first < systems->count - 1 && !has_failed(systems, first))
        first++;
    return FAIL(&tool->message, SVANTE_ERROR_ACCURACY,
                "%" PRId64 " of %" PRId64
                " systems failed; the first is row %" PRId64 ": %s at t = %s",
                results->failed, systems->count, first + 1,
                outcome_word(&systems->columns, first),
                format_real(column_value(times, first)).text);
}
