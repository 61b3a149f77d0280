/* svante-ode(1) */
#include "common/plot.h"
#include "common/results.h"
#include "common/stepping_flags.h"
#include "ode/history.h"
#include "ode/picture.h"

#include <string.h>

/* Global steps of a history for which no --step was given. */
#define HISTORY_STEPS 200

struct state {
    struct systems_options systems_options;
    struct stepping_options stepping;
    double start, end, step; /* the first two are NaN unless given */
    const char *event;
    int crossing; /* -1 unless given */
    struct history history;
    struct picture picture;

    svante_ode_model *model;
    svante_ode *ode;
    struct systems systems;
    struct results results;
};

#define OPTION(member) offsetof(struct state, member)

static const struct flag course_flags[] = {
    {"--t-start", FLAG_REAL, OPTION(start), "T",
     "the first time (the model's)"},
    {"--t-end", FLAG_REAL, OPTION(end), "T",
     "the last time (after the model's length of time)"},
    {"--step", FLAG_POSITIVE, OPTION(step), "DT",
     "go in global steps of this length"},
    {"--event", FLAG_TEXT, OPTION(event), "EXPR",
     "stop each system where this crosses zero"},
    {"--crossing", FLAG_CHOICE, OPTION(crossing), "either|rising|falling",
     "the way in which it has to cross (either)"},
    {"--history", FLAG_TEXT, OPTION(history.path), "FILE.csv",
     "write the states at every global step"},
    {"--plot", FLAG_TEXT, OPTION(picture.path), "FILE.svg|png",
     "draw time courses, or end values along a sweep"},
    {0}};

static bool same_path(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static svante_status check_flags(struct tool *tool, const struct state *state)
{
    if (!tool->file)
        return FAIL_USAGE(tool, "name a model file; --help lists the flags");
    if (same_path(tool->file, "-") &&
        same_path(state->systems_options.states, "-"))
        return FAIL_USAGE(
            tool, "the model and --states both want standard input; name a "
                  "file");
    if (same_path(tool->output, state->history.path))
        return FAIL_USAGE(tool, "-o and --history both name %.200s",
                          tool->output);
    if (state->crossing >= 0 && !state->event)
        return FAIL_USAGE(tool, "--crossing needs --event");
    TRY(tool_check_stdout(tool, "-o", tool->output));
    TRY(tool_check_stdout(tool, "--history", state->history.path));
    return plot_check_name(tool, state->picture.path);
}

static svante_status make_solver(struct tool *tool, struct state *state)
{
    const double started = wall_seconds();

    TRY(tool_open_device(tool));

    const double opened = wall_seconds();

    CALL(tool, svante_ode_model_load(tool->context, tool->file, &state->model));
    CALL(tool, svante_ode_create(state->model, &state->ode));
    TRY(columns_of_model(tool, state->model, &state->systems.columns));
    TRY(stepping_apply(tool, &state->stepping, &state->systems.columns,
                       state->ode));
    if (state->event)
        CALL(tool, svante_ode_set_event(
                       state->ode, state->event,
                       (svante_ode_crossing)larger(0, state->crossing)));
    state->results.device_seconds = opened - started;
    state->results.setup_seconds = wall_seconds() - opened;
    return SVANTE_OK;
}

static svante_status set_times(struct tool *tool, struct state *state)
{
    struct column *ends = first_column(&state->systems.columns, KIND_END_TIME);
    double start = 0.0, end = 0.0;

    CALL(tool, svante_ode_model_get_times(state->model, &start, &end));
    state->systems.start = isnan(state->start) ? start : state->start;
    ends->given = !isnan(state->end);
    ends->value = ends->given           ? state->end
                  : isnan(state->start) ? end
                                        : state->start + (end - start);
    return SVANTE_OK;
}

/* Global steps go one way, and would leave the other systems at the start. */
static svante_status check_direction(struct tool *tool,
                                     const struct systems *systems)
{
    const struct column *ends = first_column(&systems->columns, KIND_END_TIME);
    const double way = copysign(1.0, farthest_end(systems) - systems->start);

    for (int64_t i = 0; ends->data && i < systems->count; i++) {
        const double span = way * (column_value(ends, i) - systems->start);

        if (span < 0 && isfinite(span))
            return FAIL_USAGE(tool,
                              "%s lies both before and after the start, %g; "
                              "--step and --history need one direction",
                              ends->name, systems->start);
    }
    return SVANTE_OK;
}

static svante_status watch(struct tool *tool, void *user,
                           const struct systems *systems)
{
    struct state *state = user;

    if (picture_follows_solve(&state->picture))
        picture_look(&state->picture, systems);
    return state->history.path ? history_append(tool, &state->history, systems)
                               : SVANTE_OK;
}

static svante_status solve_all(struct tool *tool, struct state *state)
{
    const struct systems *systems = &state->systems;
    struct solve solve = {.step = state->step, .user = state};

    if (state->history.path && state->step == 0)
        solve.step = even_step(systems, HISTORY_STEPS);
    if (solve.step > 0)
        TRY(check_direction(tool, systems));
    if (state->history.path)
        TRY(history_open(tool, &state->history, &systems->columns));
    if (state->picture.path)
        TRY(picture_begin(tool, &state->picture, state->model, systems,
                          state->step));
    if (state->history.path || picture_follows_solve(&state->picture))
        solve.watch = watch;
    TRY(solve_systems(tool, state->ode, systems, &solve));
    return results_collect(tool, state->ode, systems, &solve, &state->results);
}

static void report(struct tool *tool, const struct results *results)
{
    FILE *summary = tool_summary_stream(tool);
    struct json json = {.stream = stdout};

    if (summary)
        results_print(summary, tool, results);
    if (!tool->json)
        return;
    json_open(&json, NULL, '{');
    results_json(&json, tool, results);
    json_close(&json, '}');
}

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;
    const bool shows_states =
        tool->output || state->history.path || !(tool->json || tool->quiet);
    FILE *output = NULL;

    TRY(check_flags(tool, state));
    TRY(make_solver(tool, state));
    TRY(set_times(tool, state));
    TRY(systems_make(tool, &state->systems_options, shows_states,
                     &state->systems));
    if (tool->output)
        TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output, &output));
    TRY(solve_all(tool, state));
    if (output)
        results_write(output, &state->systems);
    /* The results of a long solve outlast a plot that cannot be drawn. */
    TRY(tool_commit_outputs(tool));
    if (state->picture.path)
        TRY(picture_draw(tool, &state->picture, state->ode, &state->systems));
    TRY(tool_commit_outputs(tool));
    report(tool, &state->results);
    return results_verdict(tool, &state->results);
}

static void clean_up(void *user)
{
    struct state *state = user;

    svante_ode_destroy(state->ode);
    svante_ode_model_destroy(state->model);
    picture_free(&state->picture);
    systems_free(&state->systems);
    systems_options_free(&state->systems_options);
    stepping_options_free(&state->stepping);
}

int main(int argc, char **argv)
{
    struct state state = {.systems_options = SYSTEMS_DEFAULTS,
                          .stepping = STEPPING_DEFAULTS,
                          .start = NAN,
                          .end = NAN,
                          .crossing = -1};
    const struct tool_spec spec = {
        .name = "svante-ode",
        .usage = "[FLAG]... MODEL.ode",
        .purpose = "Integrate a batch of systems of one model in XPPAUT's "
                   "format.",
        .takes_file = true,
        .groups = {{systems_flags, &state.systems_options},
                   {course_flags, &state},
                   {stepping_flags, &state.stepping}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
