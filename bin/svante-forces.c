/* svante-forces(1) */
#include "common/probes.h"
#include "common/solver_flags.h"
#include "core/number.h"

#include <stdlib.h>

/* The rows of a table in the summary. */
#define SHOWN_ROWS 6

struct result {
    int64_t count;
    struct plan_summary plan;
    double energy, virial[9];
    double rms_force, force_scale, estimated_error;
    double seconds, tune_seconds;
};

struct state {
    struct charges charges;
    struct solver_options options;
    struct probes probes;
    svante_coulomb *solver;
    FILE *output;
    double *force, *potential; /* of the last frame, in one allocation */
    struct growing results;
};

static svante_status compute(struct state *state, struct result *result)
{
    svante_coulomb *solver = state->solver;
    const svante_coulomb_plan *plan = NULL;
    double tuned_before = 0.0;

    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_TUNE_SECONDS,
                                  &tuned_before));

    const double start = wall_seconds();

    TRY(svante_coulomb_compute(
        solver, SVANTE_OUTPUT_FORCE | SVANTE_OUTPUT_POTENTIAL |
                    SVANTE_OUTPUT_ENERGY | SVANTE_OUTPUT_VIRIAL));
    result->seconds = wall_seconds() - start;
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_TUNE_SECONDS,
                                  &result->tune_seconds));
    result->tune_seconds -= tuned_before;
    result->seconds -= result->tune_seconds;
    TRY(svante_coulomb_get_energy(solver, &result->energy));
    TRY(svante_coulomb_get_virial(solver, result->virial));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_RMS_FORCE,
                                  &result->rms_force));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_FORCE_SCALE,
                                  &result->force_scale));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_ESTIMATED_ERROR,
                                  &result->estimated_error));
    TRY(svante_coulomb_get_plan(solver, &plan));
    result->plan = summarise_plan(plan);
    TRY(read_doubles(state->charges.particles, SVANTE_FORCE, state->force));
    return read_doubles(state->charges.particles, SVANTE_POTENTIAL,
                        state->potential);
}

static svante_status process_frame(struct tool *tool, struct state *state)
{
    const struct charges *charges = &state->charges;
    struct result result = {.count = charges->frame.count};
    const size_t bytes = (size_t)(4 * result.count + 1) * sizeof(double);

    free(state->force);
    state->force = malloc(bytes);
    if (!state->force)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    state->potential = state->force + 3 * result.count;
    TRY(charges_check(tool, charges, NULL, compute(state, &result)));
    TRY(probes_compute(tool, &state->probes, charges, state->solver));
    TRY(time_forces(tool, charges, state->solver, state->options.repeat,
                    &result.seconds));

    const struct xyz_addition keys[] = {
        {"energy", 1, &result.energy}, {"virial", 9, result.virial}, {0}};
    const struct xyz_addition columns[] = {
        {"forces", 3, state->force}, {"potential", 1, state->potential}, {0}};

    if (state->output)
        xyz_write(state->output, &charges->frame, keys, columns);
    return growing_append(&state->results, &result, sizeof result,
                          &tool->message);
}

static void json_result(struct json *json, const struct tool *tool,
                        const struct result *result)
{
    json_number(json, "n", (double)result->count);
    json_text(json, "method", result->plan.method);
    json_text(json, "device", tool->device);
    json_text(json, "precision", result->plan.precision);
    json_number(json, "energy", result->energy);
    json_numbers(json, "virial", result->virial, 9);
    json_number(json, "rms_force", result->rms_force);
    json_number(json, "estimated_error", result->estimated_error);
    json_number(json, "estimated_abs_error",
                result->estimated_error * result->force_scale);
    json_open(json, "plan", '{');
    json_plan(json, &result->plan);
    json_close(json, '}');
    json_number(json, "seconds", result->seconds);
    json_number(json, "tune_seconds", result->tune_seconds);
}

static void print_json(const struct tool *tool, const struct state *state,
                       const struct result *results, size_t frames)
{
    struct json json = {.stream = stdout};

    json_open(&json, NULL, '{');
    json_result(&json, tool, &results[frames - 1]);
    probes_json(&json, &state->probes);
    json_open(&json, "frames", '[');
    for (size_t i = 0; i < frames; i++) {
        json_open(&json, NULL, '{');
        json_result(&json, tool, &results[i]);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

struct table {
    const char *row_name, *vector_name, *flag_for_all;
    int64_t count;
    const double *vector, *potential;
};

static void print_table(FILE *stream, const struct table *table)
{
    (void)fprintf(stream, "\n%-8s %22s x %22s y %22s z %24s\n", table->row_name,
                  table->vector_name, table->vector_name, table->vector_name,
                  "potential");
    for (int64_t i = 0; i < smaller(table->count, SHOWN_ROWS); i++) {
        (void)fprintf(stream, "%-8" PRId64, i);
        for (int a = 0; a < 3; a++)
            (void)fprintf(stream, " %24s",
                          format_real(table->vector[3 * i + a]).text);
        (void)fprintf(stream, " %24s\n", format_real(table->potential[i]).text);
    }
    if (table->count > SHOWN_ROWS)
        (void)fprintf(stream, "and %" PRId64 " more; %s FILE.xyz writes all\n",
                      table->count - SHOWN_ROWS, table->flag_for_all);
}

static void print_summary(FILE *stream, const struct tool *tool,
                          const struct state *state, const struct result *last,
                          size_t frames)
{
    const struct units *units = &state->charges.units;
    const struct probes *probes = &state->probes;

    if (frames > 1)
        print_row(stream, "frames", "%zu; this is the last", frames);
    print_row(stream, "particles", "%" PRId64, last->count);
    print_special(stream, &state->charges);
    print_row(stream, "device", "%s", tool->device);
    print_plan(stream, &last->plan, units);
    print_row(stream, "energy", "%s%s", format_real(last->energy).text,
              units->energy);
    print_row(stream, "rms force", "%s%s", format_real(last->rms_force).text,
              units->force);
    print_row(stream, "estimated error", "%.1e, or %.1e%s",
              last->estimated_error, last->estimated_error * last->force_scale,
              *units->force ? units->force : " absolute");
    print_row(stream, "time", "%.3g ms, after %.3g ms of tuning",
              1e3 * last->seconds, 1e3 * last->tune_seconds);
    if (!tool->output && last->count > 0)
        print_table(stream,
                    &(struct table){"particle", "force", "-o", last->count,
                                    state->force, state->potential});
    if (probes->path && !probes->output_path)
        print_table(stream, &(struct table){"probe", "field", "--probes-output",
                                            probes->frame.count, probes->field,
                                            probes->potential});
}

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;

    TRY(tool_check_stdout(tool, "-o", tool->output));
    TRY(charges_open(tool, &state->charges));
    TRY(probes_open(tool, &state->probes));
    if (tool->output)
        TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output, &state->output));
    TRY(start_solver(tool, &state->options, &state->charges, &state->solver));
    for (bool found = true; found;) {
        TRY(process_frame(tool, state));
        TRY(charges_advance(tool, &state->charges, &found));
    }
    TRY(tool_commit_outputs(tool));

    const struct result *results = (const struct result *)state->results.data;
    const size_t frames = state->results.used / sizeof *results;
    FILE *summary = tool_summary_stream(tool);

    if (tool->json)
        print_json(tool, state, results, frames);
    if (summary)
        print_summary(summary, tool, state, &results[frames - 1], frames);
    return SVANTE_OK;
}

static void clean_up(void *user)
{
    struct state *state = user;

    svante_coulomb_destroy(state->solver);
    probes_close(&state->probes);
    charges_close(&state->charges);
    free(state->force);
    free(state->results.data);
}

int main(int argc, char **argv)
{
    struct state state = {.charges = CHARGES_DEFAULTS,
                          .options = SOLVER_DEFAULTS};
    const struct tool_spec spec = {
        .name = "svante-forces",
        .usage = "[FLAG]... FILE",
        .purpose = "Compute the Coulomb energy, forces and potentials of an "
                   "extended XYZ or LAMMPS data file.",
        .takes_file = true,
        .groups = {{solver_flags, &state.options},
                   {repeat_flags, &state.options},
                   {parameter_flags, &state.options.fixed},
                   {charges_flags, &state.charges},
                   {probes_flags, &state.probes}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
