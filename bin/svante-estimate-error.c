/* svante-estimate-error(1) */
#include "common/plot.h"
#include "common/solver_flags.h"
#include "core/number.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SCAN_POINTS 100000

/* In the order of svante_coulomb_parameter. */
#define SCANNABLE "switch-radius|bessel-cutoff|pair-error"

/* Rough enough that the parameters alone decide the error of a measurement. */
#define ANY_ACCURACY 0.1

struct point {
    struct parameters parameters;
    double total_error, measured_error; /* absolute; NaN if unknown */
};

struct state {
    struct charges charges;
    struct parameters given;
    int method;
    double box[3], sum_q2;
    int64_t count;
    bool measure;
    const char *scan, *plot;

    double period;
    int scanned; /* a parameter, or -1 */
    double from, to;
    int64_t point_count;
    struct point *points;
};

static const struct flag own_flags[] = {
    {"--method", FLAG_CHOICE, offsetof(struct state, method), "mmm1d",
     "the method"},
    {"--box", FLAG_TRIPLE, offsetof(struct state, box), "X Y Z",
     "the cell, in place of a file; periodic along z"},
    {"--n", FLAG_COUNT, offsetof(struct state, count), "N",
     "with --box: the number of charges"},
    {"--sum-q2", FLAG_REAL, offsetof(struct state, sum_q2), "Q",
     "with --box: the sum of their squares"},
    {"--measure", FLAG_SWITCH, offsetof(struct state, measure), "",
     "also measure the error on the file"},
    {"--scan", FLAG_TEXT, offsetof(struct state, scan), "PARAM=FROM:TO:COUNT",
     "vary one of the three parameters"},
    {"--plot", FLAG_TEXT, offsetof(struct state, plot), "FILE.svg|png",
     "draw the scan"},
    {0}};

static svante_status parse_scan(struct tool *tool, struct state *state)
{
    char copy[256], *cursor = copy;

    (void)snprintf(copy, sizeof copy, "%s", state->scan);

    char *name = strsep(&cursor, "=");
    const char *from = strsep(&cursor, ":"), *to = strsep(&cursor, ":");

    for (char *c = name; (c = strchr(c, '_'));)
        *c = '-';
    state->scanned = choice_index(SCANNABLE, name);
    if (state->scanned < 0)
        return FAIL_USAGE(tool, "--scan: \"%.40s\" is not one of " SCANNABLE,
                          name);
    if (!cursor || !parse_real(from, &state->from) ||
        !parse_real(to, &state->to) || !isfinite(state->to - state->from) ||
        !parse_integer(cursor, &state->point_count) || state->point_count < 1 ||
        state->point_count > MAX_SCAN_POINTS)
        return FAIL_USAGE(tool,
                          "--scan: \"%.60s\" is not PARAM=FROM:TO:COUNT with a "
                          "count from 1 to %d",
                          state->scan, MAX_SCAN_POINTS);
    state->given.value[state->scanned] = state->from;
    return SVANTE_OK;
}

static svante_status check_usage(struct tool *tool, const struct state *state)
{
    const double *given = state->given.value;
    const bool has_box = !isnan(state->box[0]);

    if (has_box == (tool->file != NULL))
        return FAIL_USAGE(tool,
                          "give either a file or --box X Y Z; see --help");
    if (!has_box && (state->count >= 0 || !isnan(state->sum_q2)))
        return FAIL_USAGE(tool,
                          "--n and --sum-q2 go with --box; a file has its own");
    if (state->sum_q2 < 0.0 || state->box[0] < 0.0 || state->box[1] < 0.0 ||
        state->box[2] < 0.0)
        return FAIL_USAGE(tool, "--box and --sum-q2 cannot be negative");
    if (has_box && state->measure)
        return FAIL_USAGE(tool, "--measure needs a file");
    if (isnan(given[SVANTE_MMM1D_SWITCH_RADIUS]))
        return FAIL_USAGE(tool, "give --switch-radius");
    if (isnan(given[SVANTE_MMM1D_BESSEL_CUTOFF]) ==
        isnan(given[SVANTE_MMM1D_PAIR_ERROR]))
        return FAIL_USAGE(tool, "give either --bessel-cutoff or --pair-error");
    if (state->plot && !state->scan)
        return FAIL_USAGE(tool, "--plot needs --scan");
    return plot_check_name(tool, state->plot);
}

static svante_status describe_box(struct tool *tool, struct state *state)
{
    unsigned periodic = SVANTE_PERIODIC_C;

    TRY(charges_settle_units(tool, &state->charges));
    TRY(charges_periodic(tool, &state->charges, &periodic));
    if (__builtin_popcount(periodic) != 1)
        return FAIL_USAGE(
            tool,
            "MMM1D needs exactly one periodic axis; give --pbc x, y or z");
    state->period = state->box[__builtin_ctz(periodic)];
    return SVANTE_OK;
}

static svante_status describe_file(struct tool *tool, struct state *state)
{
    const struct xyz_frame *frame = &state->charges.frame;

    TRY(charges_open(tool, &state->charges));
    for (bool found = true; found;)
        TRY(charges_next(tool, &state->charges, &found));
    if (__builtin_popcount(frame->periodic) != 1)
        return FAIL_IN_FRAME(frame, frame->comment_line,
                             "MMM1D needs exactly one periodic axis, but the "
                             "cell has %d; give --pbc x, y or z",
                             __builtin_popcount(frame->periodic));

    const double *vector =
        frame->lattice + 3 * (ptrdiff_t)__builtin_ctz(frame->periodic);

    state->period = hypot(hypot(vector[0], vector[1]), vector[2]);
    state->count = frame->count;
    state->sum_q2 = 0.0;
    for (int64_t i = 0; i < frame->count; i++)
        state->sum_q2 += square(state->charges.charge[i]);
    return SVANTE_OK;
}

static svante_status measure_with(svante_coulomb *solver, double *error)
{
    double scale = 0.0;

    TRY(svante_coulomb_measure_error(solver, error));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_FORCE_SCALE, &scale));
    *error *= scale;
    return SVANTE_OK;
}

static svante_status measure(struct tool *tool, struct state *state,
                             struct point *point)
{
    struct solver_options options = {.accuracy = ANY_ACCURACY,
                                     .precision = SVANTE_PRECISION_DOUBLE,
                                     .fixed = point->parameters};
    svante_coulomb *solver = NULL;
    double *pair_error = &options.fixed.value[SVANTE_MMM1D_PAIR_ERROR];

    *pair_error = fmax(*pair_error, DBL_MIN);

    svante_status status =
        start_solver(tool, &options, &state->charges, &solver);

    if (status == SVANTE_OK)
        status = charges_check(tool, &state->charges, NULL,
                               measure_with(solver, &point->measured_error));
    svante_coulomb_destroy(solver);
    return status;
}

static svante_status estimate(struct tool *tool, struct state *state,
                              struct point *point)
{
    double *value = point->parameters.value;
    const double radius = value[SVANTE_MMM1D_SWITCH_RADIUS],
                 given = value[SVANTE_MMM1D_BESSEL_CUTOFF];
    int64_t cutoff = 0;

    if (isnan(given))
        CALL(tool, svante_mmm1d_bessel_cutoff(
                       tool->context, state->period, radius,
                       value[SVANTE_MMM1D_PAIR_ERROR], &cutoff));
    else if (given >= 0 && given <= INT32_MAX && given == floor(given))
        cutoff = (int64_t)given;
    else
        return FAIL_USAGE(
            tool, "the Bessel cutoff, %s, is not a whole number from 0 to %d",
            format_real(given).text, INT32_MAX);
    value[SVANTE_MMM1D_BESSEL_CUTOFF] = (double)cutoff;
    CALL(tool,
         svante_mmm1d_pair_error(tool->context, state->period, radius, cutoff,
                                 &value[SVANTE_MMM1D_PAIR_ERROR]));
    point->total_error = state->count > 0
                             ? fabs(state->charges.units.prefactor) *
                                   value[SVANTE_MMM1D_PAIR_ERROR] *
                                   state->sum_q2 / sqrt((double)state->count)
                             : NAN;
    point->measured_error = NAN;
    return state->measure ? measure(tool, state, point) : SVANTE_OK;
}

static svante_status estimate_all(struct tool *tool, struct state *state)
{
    const size_t bytes = (size_t)state->point_count * sizeof *state->points;

    state->points = calloc(1, bytes);
    if (!state->points)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    for (int64_t i = 0; i < state->point_count; i++) {
        const double part =
            (double)i / (double)larger(state->point_count - 1, 1);
        const double value =
            part < 1.0 ? state->from + part * (state->to - state->from)
                       : state->to;

        state->points[i].parameters = state->given;
        if (state->scanned >= 0)
            state->points[i].parameters.value[state->scanned] =
                state->scanned == SVANTE_MMM1D_BESSEL_CUTOFF ? round(value)
                                                             : value;
        TRY(estimate(tool, state, &state->points[i]));
    }
    return SVANTE_OK;
}

static void json_point(struct json *json, const struct point *point)
{
    json_parameters(json, &point->parameters);
    if (!isnan(point->total_error))
        json_number(json, "total_error", point->total_error);
    if (!isnan(point->measured_error))
        json_number(json, "measured_error", point->measured_error);
}

static void print_json(FILE *stream, const struct state *state)
{
    struct json json = {.stream = stream};

    json_open(&json, NULL, '{');
    json_text(&json, "method", "mmm1d");
    json_number(&json, "period", state->period);
    json_point(&json, &state->points[state->point_count - 1]);
    if (state->scan) {
        json_open(&json, "scan", '[');
        for (int64_t i = 0; i < state->point_count; i++) {
            json_open(&json, NULL, '{');
            json_point(&json, &state->points[i]);
            json_close(&json, '}');
        }
        json_close(&json, ']');
    }
    json_close(&json, '}');
}

static void print_summary(FILE *stream, const struct state *state)
{
    const struct units *units = &state->charges.units;

    print_row(stream, "method", "mmm1d");
    print_row(stream, "period", "%s%s", format_real(state->period).text,
              units->length);
    if (*units->force)
        print_row(stream, "errors in", "%s; the pair error has prefactor 1",
                  units->force + 1);
    (void)fprintf(stream, "\n %15s %15s %15s %15s %15s\n", "switch radius",
                  "Bessel cutoff", "pair error", "total error",
                  "measured error");
    for (int64_t i = 0; i < state->point_count; i++) {
        const struct point *point = &state->points[i];

        for (int k = 0; k < PLAN_PARAMETERS; k++)
            print_cell(stream, k == SVANTE_MMM1D_PAIR_ERROR ? 6 : 10,
                       point->parameters.value[k]);
        print_cell(stream, 3, point->total_error);
        print_cell(stream, 3, point->measured_error);
        (void)fputc('\n', stream);
    }
}

static svante_status draw(struct tool *tool, const struct state *state)
{
    static const char *const labels[PLAN_PARAMETERS] = {
        "switch radius", "Bessel cutoff", "pair error"};
    const struct point *first = state->points;
    const double *x = &first->parameters.value[state->scanned];
    const int64_t count = state->point_count;
    const struct plot plot = {
        .x_label = labels[state->scanned],
        .y_label = "force error",
        .log_x = state->scanned == SVANTE_MMM1D_PAIR_ERROR,
        .series_count = 1 + !isnan(first->total_error) + state->measure,
        .series = {
            {"pair", true, count, x,
             &first->parameters.value[SVANTE_MMM1D_PAIR_ERROR], sizeof *first},
            {"total", true, count, x, &first->total_error, sizeof *first},
            {"measured", true, count, x, &first->measured_error,
             sizeof *first}}};

    return plot_draw(tool, state->plot, &plot);
}

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;
    FILE *stream = NULL;

    if (state->scan)
        TRY(parse_scan(tool, state));
    TRY(check_usage(tool, state));
    TRY(tool->file ? describe_file(tool, state) : describe_box(tool, state));
    /* The bound needs no device, but one that was named must exist. */
    if (strcmp(tool->device, "auto") != 0)
        TRY(tool_open_device(tool));
    TRY(estimate_all(tool, state));
    if (state->plot)
        TRY(draw(tool, state));
    TRY(tool_open_report(tool, &stream));
    if (stream)
        (tool->json ? print_json : print_summary)(stream, state);
    return SVANTE_OK;
}

static void clean_up(void *user)
{
    struct state *state = user;

    charges_close(&state->charges);
    free(state->points);
}

int main(int argc, char **argv)
{
    struct state state = {.charges = CHARGES_DEFAULTS,
                          .given = NO_PARAMETERS,
                          .box = {NAN, NAN, NAN},
                          .sum_q2 = NAN,
                          .count = -1,
                          .scanned = -1,
                          .point_count = 1};
    const struct tool_spec spec = {
        .name = "svante-estimate-error",
        .usage = "[FLAG]... FILE | --box X Y Z",
        .purpose = "Bound the error that MMM1D's parameters leave, or find the "
                   "cutoff for an error.",
        .takes_file = true,
        .groups = {{parameter_flags, &state.given},
                   {own_flags, &state},
                   {charges_flags, &state.charges}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
