/* svante-tune(1) */
#include "common/plot.h"
#include "common/solvers.h"

#include <stdlib.h>

/* What one solver found. */
struct tuning {
    struct plan_summary chosen;
    double tune_seconds;
    struct plan_summary *candidates;
    int64_t candidate_count;
};

struct state {
    struct charges charges;
    struct solvers solvers;
    const char *plot;
    struct tuning tuning[MAX_SOLVERS];
};

static const struct flag own_flags[] = {
    {"--plot", FLAG_TEXT, offsetof(struct state, plot), "FILE.svg|png",
     "draw the candidates' errors against their times"},
    {0}};

static svante_status collect(svante_coulomb *solver, struct tuning *tuning)
{
    const svante_coulomb_plan *plan = NULL;
    double measured = 0.0, estimated = 0.0;

    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_ESTIMATED_ERROR,
                                  &estimated));
    TRY(svante_coulomb_measure_error(solver, &measured));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_TUNE_SECONDS,
                                  &tuning->tune_seconds));
    TRY(svante_coulomb_get_plan(solver, &plan));
    tuning->chosen = summarise_plan(plan);
    tuning->chosen.estimated_error = estimated;
    tuning->chosen.measured_error = measured;
    return svante_coulomb_count_candidates(solver, &tuning->candidate_count);
}

static svante_status collect_candidates(struct tool *tool,
                                        svante_coulomb *solver,
                                        struct tuning *tuning)
{
    const size_t bytes =
        (size_t)(tuning->candidate_count + 1) * sizeof *tuning->candidates;
    const svante_coulomb_plan *plan = NULL;

    tuning->candidates = calloc(1, bytes);
    if (!tuning->candidates)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    for (int64_t i = 0; i < tuning->candidate_count; i++) {
        CALL(tool, svante_coulomb_get_candidate(solver, i, &plan));
        tuning->candidates[i] = summarise_plan(plan);
    }
    return SVANTE_OK;
}

/* Each frame checks the plan, and replaces it if it falls short. */
static svante_status tune(struct tool *tool, struct state *state)
{
    struct charges *charges = &state->charges;
    struct solvers *solvers = &state->solvers;

    for (bool found = true; found;) {
        TRY(solvers_follow(tool, solvers, charges));
        for (int index = 0; index < solvers->count; index++)
            TRY(charges_check(tool, charges, NULL,
                              svante_coulomb_compute(solvers->solver[index],
                                                     SVANTE_OUTPUT_ENERGY)));
        TRY(charges_advance(tool, charges, &found));
    }
    for (int index = 0; index < solvers->count; index++) {
        svante_coulomb *solver = solvers->solver[index];
        struct tuning *tuning = &state->tuning[index];

        TRY(charges_check(tool, charges, NULL, collect(solver, tuning)));
        TRY(collect_candidates(tool, solver, tuning));
        TRY(time_forces(
            tool, charges, solver, 0,
            larger(solvers->options.repeat, isnan(tuning->chosen.seconds)),
            &tuning->chosen.seconds));
    }
    return SVANTE_OK;
}

static void json_figures(struct json *json, const struct plan_summary *plan)
{
    json_number(json, "estimated_error", plan->estimated_error);
    json_number(json, "measured_error", plan->measured_error);
    json_number(json, "seconds", plan->seconds);
}

static void json_tuning(struct json *json, const struct tuning *tuning)
{
    json_text(json, "method", tuning->chosen.method);
    json_text(json, "precision", tuning->chosen.precision);
    json_open(json, "plan", '{');
    json_plan(json, &tuning->chosen);
    json_close(json, '}');
    json_figures(json, &tuning->chosen);
    json_number(json, "tune_seconds", tuning->tune_seconds);
    json_open(json, "candidates", '[');
    for (int64_t i = 0; i < tuning->candidate_count; i++) {
        json_open(json, NULL, '{');
        json_plan(json, &tuning->candidates[i]);
        json_figures(json, &tuning->candidates[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void print_json(const struct tool *tool, const struct state *state)
{
    struct json json = {.stream = stdout};

    json_open(&json, NULL, '{');
    json_number(&json, "n", (double)state->charges.frame.count);
    if (dipole_word(&state->solvers))
        json_text(&json, "dipoles", dipole_word(&state->solvers));
    json_text(&json, "device", tool->device);
    json_tuning(&json, state->tuning);
    if (state->solvers.count > 1) {
        json_open(&json, "magnetic", '{');
        json_tuning(&json, &state->tuning[1]);
        json_close(&json, '}');
    }
    json_close(&json, '}');
}

static void print_candidates(FILE *stream, const struct tuning *tuning)
{
    unsigned mask = 0;

    for (int64_t i = 0; i < tuning->candidate_count; i++)
        mask |= parameter_mask(&tuning->candidates[i].parameters);
    (void)fprintf(stream, "\n%-6s %-9s", "method", "precision");
    print_parameter_cells(stream, mask, NULL);
    (void)fprintf(stream, " %9s %9s %9s\n", "estimated", "measured",
                  "time, ms");
    for (int64_t i = 0; i < tuning->candidate_count; i++) {
        const struct plan_summary *plan = &tuning->candidates[i];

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
    print_dipoles(stream, &state->solvers);
    print_row(stream, "device", "%s", tool->device);
    for (int index = 0; index < state->solvers.count; index++) {
        const struct tuning *tuning = &state->tuning[index];
        const struct plan_summary *chosen = &tuning->chosen;

        (void)fputs(index ? "\n" : "", stream);
        print_named_plan(stream, index ? "magnetic method" : "method", chosen,
                         &state->charges.units);
        print_row(stream, "estimated error", "%.1e", chosen->estimated_error);
        print_row(stream, "measured error", "%.1e", chosen->measured_error);
        print_row(stream, "time", "%.3g ms, after %.3g ms of tuning",
                  1e3 * chosen->seconds, 1e3 * tuning->tune_seconds);
        if (tuning->candidate_count > 0)
            print_candidates(stream, tuning);
    }
}

static svante_status draw(struct tool *tool, const struct state *state)
{
    static const char *const titles[MAX_SOLVERS][2] = {
        {"candidates, estimated", "chosen, measured"},
        {"magnetic candidates", "magnetic, chosen"}};
    struct plot plot = {.x_label = "seconds for the forces",
                        .y_label = "relative rms force error"};

    for (int index = 0; index < smaller(state->solvers.count, MAX_SOLVERS);
         index++) {
        const struct tuning *tuning = &state->tuning[index];
        const struct plan_summary *tried = tuning->candidates,
                                  *chosen = &tuning->chosen;

        plot.series[plot.series_count++] =
            (struct series){titles[index][0],        false,
                            tuning->candidate_count, &tried->seconds,
                            &tried->estimated_error, sizeof *tried};
        plot.series[plot.series_count++] =
            (struct series){titles[index][1],        false, 1, &chosen->seconds,
                            &chosen->measured_error, 0};
    }
    return plot_draw(tool, state->plot, &plot);
}

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;
    const char *text = NULL;
    FILE *output = NULL;

    TRY(tool_check_stdout(tool, "-o", tool->output));
    TRY(plot_check_name(tool, state->plot));
    TRY(solvers_open(tool, &state->solvers, &state->charges));
    if (tool->output)
        TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output, &output));
    TRY(tune(tool, state));
    for (int index = 0; output && index < state->solvers.count; index++) {
        CALL(tool,
             svante_coulomb_format_plan(state->solvers.solver[index], &text));
        (void)fputs(text, output);
    }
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

    solvers_close(&state->solvers);
    charges_close(&state->charges);
    for (int index = 0; index < MAX_SOLVERS; index++)
        free(state->tuning[index].candidates);
}

int main(int argc, char **argv)
{
    struct state state = {.charges = CHARGES_DEFAULTS,
                          .solvers = SOLVERS_DEFAULTS};
    const struct tool_spec spec = {
        .name = "svante-tune",
        .usage = "[FLAG]... FILE",
        .purpose = "Find the fastest plan that meets an accuracy; -o saves it.",
        .takes_file = true,
        .groups = {{solver_flags, &state.solvers.options},
                   {repeat_flags, &state.solvers.options},
                   {parameter_flags, &state.solvers.options.fixed},
                   {replica_flags, &state.solvers.options.fixed},
                   {dipole_flags, &state.solvers},
                   {charges_flags, &state.charges},
                   {own_flags, &state}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
