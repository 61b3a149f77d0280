/* svante-ode(1) */
#include "common/batch.h"
#include "ode/model.h"

struct state {
    struct batch batch;
    double start, end, step; /* the first two are NaN unless given */
    const char *event;
    int crossing; /* -1 unless given */

    svante_ode_model *model;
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
    {"--history", FLAG_TEXT, OPTION(batch.history.path), "FILE.csv",
     "write the states at every global step"},
    {"--plot", FLAG_TEXT, OPTION(batch.picture.path), "FILE.svg|png",
     "draw time courses, or end values along a sweep"},
    {0}};

static svante_status check_flags(struct tool *tool, const struct state *state)
{
    TRY(batch_check_files(tool, &state->batch, "model"));
    if (state->crossing >= 0 && !state->event)
        return FAIL_USAGE(tool, "--crossing needs --event");
    return SVANTE_OK;
}

static svante_status make_solver(struct tool *tool, struct state *state)
{
    struct batch *batch = &state->batch;
    struct columns *columns = &batch->systems.columns;

    TRY(batch_open_device(tool, batch));

    const double opened = wall_seconds();

    CALL(tool, svante_ode_model_load(tool->context, tool->file, &state->model));
    TRY(solver_of_model(tool, state->model, &batch->solver));
    TRY(columns_of_model(tool, state->model, columns));

    const struct table_names variables = {
        columns->names.list, count_columns(columns, KIND_VARIABLE)};

    TRY(stepping_apply(tool, &batch->stepping, columns->words, &variables,
                       batch->solver.ode));
    if (state->event)
        CALL(tool, svante_ode_set_event(
                       batch->solver.ode, state->event,
                       (svante_ode_crossing)larger(0, state->crossing)));
    batch->results.setup_seconds = wall_seconds() - opened;
    return SVANTE_OK;
}

static svante_status set_times(struct tool *tool, struct state *state)
{
    struct systems *systems = &state->batch.systems;
    struct column *ends = first_column(&systems->columns, KIND_END_TIME);
    double start = 0.0, end = 0.0;

    CALL(tool, svante_ode_model_get_times(state->model, &start, &end));
    systems->start = isnan(state->start) ? start : state->start;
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

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;
    struct batch *batch = &state->batch;
    struct systems *systems = &batch->systems;
    const bool shows_states =
        tool->output || batch->history.path || !(tool->json || tool->quiet);

    TRY(check_flags(tool, state));
    TRY(make_solver(tool, state));
    TRY(set_times(tool, state));
    TRY(systems_make(tool, &batch->systems_options, shows_states, systems));
    if (state->step > 0 || batch->history.path)
        TRY(check_direction(tool, systems));
    if (batch->picture.path)
        TRY(picture_begin(tool, &batch->picture, systems, state->step));
    TRY(batch_solve(tool, batch, state->step));
    TRY(batch_write(tool, batch));
    if (batch->picture.path)
        TRY(picture_draw(tool, &batch->picture, &batch->solver, systems));
    return batch_report(tool, batch, results_print_states);
}

static void clean_up(void *user)
{
    struct state *state = user;

    svante_ode_destroy(state->batch.solver.ode);
    svante_ode_model_destroy(state->model);
    batch_free(&state->batch);
}

int main(int argc, char **argv)
{
    struct state state = {
        .batch = BATCH_DEFAULTS, .start = NAN, .end = NAN, .crossing = -1};
    const struct tool_spec spec = {
        .name = "svante-ode",
        .usage = "[FLAG]... MODEL.ode",
        .purpose = "Integrate a batch of systems of one model in XPPAUT's "
                   "format.",
        .takes_file = true,
        .groups = {{systems_flags, &state.batch.systems_options},
                   {course_flags, &state},
                   {stepping_flags, &state.batch.stepping}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
