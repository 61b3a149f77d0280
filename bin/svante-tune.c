/* svante-tune(1) */
#include "common/plot.h"
#include "common/solver_flags.h"

#include <stdlib.h>

struct state {
    struct charges charges;
    struct solver_options options;
    const char *plot;
    svante_coulomb *solver;

    struct plan_summary chosen;
    double tune_seconds;
    struct plan_summary *candidates;
    int64_t candidate_count;
};

static const struct flag own_flags[] = {
    {"--plot", FLAG_TEXT, offsetof(struct state, plot), "FILE.svg|png",
     "draw the candidates' errors against their times"},
    {0}};

static svante_status collect(struct state *state)
{
    svante_coulomb *solver = state->solver;
    const svante_coulomb_plan *plan = NULL;
    double measured = 0.0, estimated = 0.0;

    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_ESTIMATED_ERROR,
                                  &estimated));
    TRY(svante_coulomb_measure_error(solver, &measured));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_TUNE_SECONDS,
                                  &state->tune_seconds));
    TRY(svante_coulomb_get_plan(solver, &plan));
    state->chosen = summarise_plan(plan);
    state->chosen.estimated_error = estimated;
    state->chosen.measured_error = measured;
    return svante_coulomb_count_candidates(solver, &state->candidate_count);
}

static svante_status collect_candidates(struct tool *tool, struct state *state)
{
    const size_t bytes =
        (size_t)(state->candidate_count + 1) * sizeof *state->candidates;
    const svante_coulomb_plan *plan = NULL;

    state->candidates = calloc(1, bytes);
    if (!state->candidates)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    for (int64_t i = 0; i < state->candidate_count; i++) {
        CALL(tool, svante_coulomb_get_candidate(state->solver, i, &plan));
        state->candidates[i] = summarise_plan(plan);
    }
    return SVANTE_OK;
}

/* Each frame checks the plan, and replaces it if it falls short. */
static svante_status tune(struct tool *tool, struct state *state)
{
    struct charges *charges = &state->charges;

    for (bool found = true; found;) {
        TRY(charges_check(
            tool, charges, NULL,
            svante_coulomb_compute(state->solver, SVANTE_OUTPUT_ENERGY)));
        TRY(charges_advance(tool, charges, &found));
    }
    TRY(charges_check(tool, charges, NULL, collect(state)));
    TRY(collect_candidates(tool, state));
    return time_forces(
        tool, charges, state->solver,
        larger(state->options.repeat, isnan(state->chosen.seconds)),
        &state->chosen.seconds);
}

static void json_figures(struct json *json, const struct plan_summary *plan)
{
    json_number(json, "estimated_error", plan->estimated_error);
    json_number(json, "measured_error", plan->measured_error);
    json_number(json, "seconds", plan->seconds);
}

static void print_json(const struct tool *tool, const struct state *state)
{
    struct json json = {.stream = stdout};

    json_open(&json, NULL, '{');
    json_number(&json, "n", (double)state->charges.frame.count);
    json_text(&json, "method", state->chosen.method);
    json_text(&json, "device", tool->device);
    json_text(&json, "precision", state->chosen.precision);
    json_open(&json, "plan", '{');
    json_plan(&json, &state->chosen);
    json_close(&json, '}');
    json_figures(&json, &state->chosen);
    json_number(&json, "tune_seconds", state->tune_seconds);
    json_open(&json, "candidates", '[');
    for (int64_t i = 0; i < state->candidate_count; i++) {
        json_open(&json, NULL, '{');
        json_plan(&json, &state->candidates[i]);
        json_figures(&json, &state->candidates[i]);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

static void print_candidates(FILE *stream, const struct state *state)
{
    unsigned mask = 0;

    for (int64_t i = 0; i < state->candidate_count; i++)
        mask |= parameter_mask(&state->candidates[i].parameters);
    (void)fprintf(stream, "\n%-6s %-9s", "method", "precision");
    print_parameter_cells(stream, mask, NULL);
    (void)fprintf(stream, " %9s %9s %9s\n", "estimated", "measured",
                  "time, ms");
    for (int64_t i = 0; i < state->candidate_count; i++) {
        const struct plan_summary *plan = &state->candidates[i];

        (void)fprintf(stream, "%-6s %-9s", plan->method, plan->precision);
        print_parameter_cells(stream, mask, &plan->parameters);
        print_cell(stream, 2, plan->estimated_error);
        print_cell(stream, 2, plan->measured_error);
        print_cell(stream, 3, 1e3 * plan->seconds);
        (void)fputc('\n', stream);
    }
}

static void print_summary(FILE *stream, const struct tool *tool,
                          const struct state *state)
{
    print_row(stream, "particles", "%" PRId64, state->charges.frame.count);
    print_special(stream, &state->charges);
    print_row(stream, "device", "%s", tool->device);
    print_plan(stream, &state->chosen, &state->charges.units);
    print_row(stream, "estimated error", "%.1e", state->chosen.estimated_error);
    print_row(stream, "measured error", "%.1e", state->chosen.measured_error);
    print_row(stream, "time", "%.3g ms, after %.3g ms of tuning",
              1e3 * state->chosen.seconds, 1e3 * state->tune_seconds);
    if (state->candidate_count > 0)
        print_candidates(stream, state);
}

static svante_status draw(struct tool *tool, const struct state *state)
{
    const struct plan_summary *tried = state->candidates,
                              *chosen = &state->chosen;
    const struct plot plot = {
        .x_label = "seconds for the forces",
        .y_label = "relative rms force error",
        .series_count = 2,
        .series = {{"candidates, estimated", false, state->candidate_count,
                    &tried->seconds, &tried->estimated_error, sizeof *tried},
                   {"chosen, measured", false, 1, &chosen->seconds,
                    &chosen->measured_error, 0}}};

    return plot_draw(tool, state->plot, &plot);
}

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;
    const char *text = NULL;
    FILE *output = NULL;

    TRY(tool_check_stdout(tool, "-o", tool->output));
    TRY(plot_check_name(tool, state->plot));
    TRY(charges_open(tool, &state->charges));
    if (tool->output)
        TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output, &output));
    TRY(start_solver(tool, &state->options, &state->charges, &state->solver));
    TRY(tune(tool, state));
    CALL(tool, svante_coulomb_save_plan(state->solver, &text));
    if (output)
        (void)fputs(text, output);
    /* The plan is worth keeping even if its plot fails. */
    TRY(tool_commit_outputs(tool));
    if (state->plot)
        TRY(draw(tool, state));

    FILE *summary = tool_summary_stream(tool);

    if (tool->json)
        print_json(tool, state);
    if (summary)
        print_summary(summary, tool, state);
    return SVANTE_OK;
}

static void clean_up(void *user)
{
    struct state *state = user;

    svante_coulomb_destroy(state->solver);
    charges_close(&state->charges);
    free(state->candidates);
}

int main(int argc, char **argv)
{
    struct state state = {.charges = CHARGES_DEFAULTS,
                          .options = SOLVER_DEFAULTS};
    const struct tool_spec spec = {
        .name = "svante-tune",
        .usage = "[FLAG]... FILE",
        .purpose = "Find the fastest plan that meets an accuracy; -o saves it.",
        .takes_file = true,
        .groups = {{solver_flags, &state.options},
                   {repeat_flags, &state.options},
                   {parameter_flags, &state.options.fixed},
                   {charges_flags, &state.charges},
                   {own_flags, &state}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
