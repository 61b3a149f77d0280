/* What svante-estimate-error says of its points. */
#include "common/plot.h"
#include "core/number.h"
#include "estimate/state.h"

static const char *const error_keys[ERROR_KINDS] = {
    "real_error", "kspace_error", "total_error", "measured_error"};
static const char *const error_labels[ERROR_KINDS] = {"real space", "mesh",
                                                      "total", "measured"};

static void json_point(struct json *json, const struct point *point)
{
    json_parameters(json, &point->parameters);
    for (int k = 0; k < ERROR_KINDS; k++)
        if (!isnan(point->error[k]))
            json_number(json, error_keys[k], point->error[k]);
}

static void print_json(FILE *stream, const struct tool *tool,
                       const struct state *state)
{
    struct json json = {.stream = stream};

    json_open(&json, NULL, '{');
    json_text(&json, "method", state->estimator->key);
    if (state->estimator == &mmm1d_estimator)
        json_number(&json, "period", wire_period(&state->system));
    else
        json_text(&json, "device", tool->device);
    json_point(&json, &state->points[state->range.count - 1]);
    if (state->scan) {
        json_open(&json, "scan", '[');
        for (int64_t i = 0; i < state->range.count; i++) {
            json_open(&json, NULL, '{');
            json_point(&json, &state->points[i]);
            json_close(&json, '}');
        }
        json_close(&json, ']');
    }
    json_close(&json, '}');
}

static void print_summary(FILE *stream, const struct tool *tool,
                          const struct state *state)
{
    const struct units *units = &state->charges.units;
    const unsigned mask = parameter_mask(&state->points->parameters);
    const bool wire = state->estimator == &mmm1d_estimator;

    print_row(stream, "method", "%s", state->estimator->key);
    if (wire)
        print_row(stream, "period", "%s%s",
                  format_real(wire_period(&state->system)).text, units->length);
    else
        print_row(stream, "device", "%s", tool->device);
    print_row(stream, "errors", "rms, of the force%s%s%s",
              *units->force ? ", in" : "", units->force,
              wire ? "; the pair error has prefactor 1" : "");
    (void)fputc('\n', stream);
    for (int64_t i = -1; i < state->range.count; i++) {
        print_parameter_cells(stream, mask,
                              i < 0 ? NULL : &state->points[i].parameters);
        for (int k = 0; k < ERROR_KINDS; k++)
            if (!isnan(state->points->error[k]) && i < 0)
                (void)fprintf(stream, " %10s", error_labels[k]);
            else if (!isnan(state->points->error[k]))
                (void)fprintf(stream, " %10.3e", state->points[i].error[k]);
        (void)fputc('\n', stream);
    }
}

static svante_status draw(struct tool *tool, const struct state *state)
{
    const struct point *first = state->points;
    const struct series line = {
        "pair",
        true,
        state->range.count,
        &first->parameters.value[state->scanned],
        &first->parameters.value[SVANTE_MMM1D_PAIR_ERROR],
        sizeof *first};
    struct plot plot = {.x_label = parameter_label(state->scanned),
                        .y_label = "force error",
                        .log_x = state->scanned == SVANTE_MMM1D_PAIR_ERROR,
                        .series_count = !isnan(*line.y),
                        .series = {line}};

    /* A polynomial splitting has no error in real space to draw. */
    for (int k = 0; k < ERROR_KINDS; k++)
        if (k == REAL_ERROR
                ? first->parameters.value[SVANTE_COULOMB_ALPHA] > 0.0
                : !isnan(first->error[k])) {
            struct series *series = &plot.series[plot.series_count++];

            *series = line;
            series->title = error_labels[k];
            series->y = &first->error[k];
        }
    return plot_draw(tool, state->plot, &plot);
}

svante_status report_points(struct tool *tool, const struct state *state)
{
    FILE *stream = NULL;

    if (state->plot)
        TRY(draw(tool, state));
    TRY(tool_open_report(tool, &stream));
    if (stream)
        (tool->json ? print_json : print_summary)(stream, tool, state);
    return SVANTE_OK;
}
