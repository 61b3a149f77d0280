/* svante-forces(1) */
#include "common/probes.h"
#include "core/number.h"

#include <stdlib.h>

/* The rows of a table in the summary. */
#define SHOWN_ROWS 6

struct result {
    int64_t count;
    const char *dipoles; /* their kind, or NULL */
    const char *mode;    /* of the first solver over ranks, or NULL */
    int plan_count;
    struct plan_summary plan[MAX_SOLVERS];
    double energy, virial[9];
    double rms_force, least_scale, abs_error;
    double seconds, tune_seconds;
};

struct state {
    struct charges charges;
    struct solvers solvers;
    struct probes probes;
    FILE *output;
    /* Of the last frame, in one allocation; the last two only with dipoles. */
    double *force, *potential, *torque, *field;
    struct growing results;
};

static svante_status timed_compute(svante_coulomb *solver, int index,
                                   unsigned outputs, struct result *result)
{
    double tuned_before = 0.0, tuned = 0.0;

    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_TUNE_SECONDS,
                                  &tuned_before));

    const double start = wall_seconds();

    TRY(compute_with(solver, index, outputs));

    const double seconds = wall_seconds() - start;

    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_TUNE_SECONDS, &tuned));
    result->tune_seconds += tuned - tuned_before;
    result->seconds += seconds - (tuned - tuned_before);
    return SVANTE_OK;
}

/* A scale above a solver's rms force is the contract's floor. */
static svante_status add_figures(svante_coulomb *solver, struct result *result)
{
    const svante_coulomb_plan *plan = NULL;
    double scale = 0.0, error = 0.0;

    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_RMS_FORCE,
                                  &result->rms_force));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_FORCE_SCALE, &scale));
    TRY(svante_coulomb_get_figure(solver, SVANTE_COULOMB_ESTIMATED_ERROR,
                                  &error));
    TRY(svante_coulomb_get_plan(solver, &plan));
    if (scale > result->rms_force)
        result->least_scale = fmax(result->least_scale, scale);
    result->abs_error = hypot(result->abs_error, error * scale);
    result->plan[result->plan_count++] = summarise_plan(plan);
    return SVANTE_OK;
}

static double rms_of(const double *vectors, int64_t count)
{
    double sum = 0.0;

    for (int64_t k = 0; k < 3 * count; k++)
        sum += square(vectors[k]);
    return sqrt(sum / (double)count);
}

static double estimated_error(const struct result *result)
{
    return result->abs_error > 0.0
               ? result->abs_error /
                     fmax(result->rms_force, result->least_scale)
               : 0.0;
}

static svante_status compute(struct state *state, struct result *result)
{
    const struct solvers *solvers = &state->solvers;
    svante_particles *store = state->charges.particles;
    const unsigned unwanted =
        result->dipoles ? 0U : SVANTE_OUTPUT_TORQUE | SVANTE_OUTPUT_FIELD;

    for (int index = 0; index < solvers->count; index++) {
        const unsigned outputs = SVANTE_OUTPUT_FORCE | SVANTE_OUTPUT_TORQUE |
                                 SVANTE_OUTPUT_ENERGY | SVANTE_OUTPUT_VIRIAL |
                                 reported_by(solvers, index);

        TRY(timed_compute(solvers->solver[index], index, outputs & ~unwanted,
                          result));
        TRY(add_figures(solvers->solver[index], result));
    }
    result->mode = crew_mode_of(*solvers->solver);
    TRY(read_doubles(store, SVANTE_ENERGY, &result->energy));
    TRY(read_doubles(store, SVANTE_VIRIAL, result->virial));
    TRY(crew_collect(store, SVANTE_FORCE, state->force));
    if (solvers->count > 1)
        result->rms_force = rms_of(state->force, result->count);
    if (result->dipoles) {
        TRY(crew_collect(store, SVANTE_TORQUE, state->torque));
        TRY(crew_collect(store, SVANTE_FIELD, state->field));
    }
    return crew_collect(store, SVANTE_POTENTIAL, state->potential);
}

static svante_status repeat(struct tool *tool, const struct state *state,
                            struct result *result)
{
    const struct solvers *solvers = &state->solvers;

    if (solvers->options.repeat > 0)
        result->seconds = 0.0;
    for (int index = 0; index < solvers->count; index++) {
        double seconds = 0.0;

        TRY(time_forces(tool, &state->charges, solvers->solver[index], index,
                        solvers->options.repeat, &seconds));
        result->seconds += seconds;
    }
    return SVANTE_OK;
}

static svante_status process_frame(struct tool *tool, struct state *state)
{
    struct charges *charges = &state->charges;

    TRY(solvers_follow(tool, &state->solvers, charges));

    struct result result = {.count = charges->frame.count,
                            .dipoles = dipole_word(&state->solvers)};
    const size_t bytes =
        (size_t)((result.dipoles ? 10 : 4) * result.count + 1) * sizeof(double);

    free(state->force);
    state->force = malloc(bytes);
    if (!state->force)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    state->potential = state->force + 3 * result.count;
    state->torque = result.dipoles ? state->potential + result.count : NULL;
    state->field = result.dipoles ? state->torque + 3 * result.count : NULL;
    TRY(charges_check(tool, charges, NULL, compute(state, &result)));
    TRY(probes_compute(tool, &state->probes, charges, &state->solvers));
    TRY(repeat(tool, state, &result));

    const struct xyz_addition keys[] = {
        {"energy", 1, &result.energy}, {"virial", 9, result.virial}, {0}};
    const struct xyz_addition columns[] = {
        {"forces", 3, state->force},
        {"potential", 1, state->potential},
        {result.dipoles ? "torques" : NULL, 3, state->torque},
        {"field", 3, state->field},
        {0}};

    if (state->output)
        xyz_write(state->output, &charges->frame, keys, columns);
    return growing_append(&state->results, &result, sizeof result,
                          &tool->message);
}

static void json_result(struct json *json, const struct tool *tool,
                        const struct result *result)
{
    json_number(json, "n", (double)result->count);
    if (result->dipoles)
        json_text(json, "dipoles", result->dipoles);
    json_text(json, "method", result->plan->method);
    json_text(json, "device", tool->device);
    crew_json(json, result->mode);
    json_text(json, "precision", result->plan->precision);
    json_number(json, "energy", result->energy);
    json_numbers(json, "virial", result->virial, 9);
    json_number(json, "rms_force", result->rms_force);
    json_number(json, "estimated_error", estimated_error(result));
    json_number(json, "estimated_abs_error", result->abs_error);
    for (int index = 0; index < result->plan_count; index++) {
        json_open(json, index ? "magnetic_plan" : "plan", '{');
        json_plan(json, &result->plan[index]);
        json_close(json, '}');
    }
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
    const double *vector, *potential; /* the second may be NULL */
};

static void print_table(FILE *stream, const struct table *table)
{
    (void)fprintf(stream, "\n%-8s %22s x %22s y %22s z", table->row_name,
                  table->vector_name, table->vector_name, table->vector_name);
    if (table->potential)
        (void)fprintf(stream, " %24s", "potential");
    for (int64_t i = 0; i < smaller(table->count, SHOWN_ROWS); i++) {
        (void)fprintf(stream, "\n%-8" PRId64, i);
        for (int a = 0; a < 3; a++)
            (void)fprintf(stream, " %24s",
                          format_real(table->vector[3 * i + a]).text);
        if (table->potential)
            (void)fprintf(stream, " %24s",
                          format_real(table->potential[i]).text);
    }
    (void)fputc('\n', stream);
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
    print_dipoles(stream, &state->solvers);
    print_row(stream, "device", "%s", tool->device);
    crew_print(stream, last->mode);
    print_plan(stream, last->plan, units);
    if (last->plan_count > 1)
        print_named_plan(stream, "magnetic method", &last->plan[1], units);
    print_row(stream, "energy", "%s%s", format_real(last->energy).text,
              units->energy);
    print_row(stream, "rms force", "%s%s", format_real(last->rms_force).text,
              units->force);
    print_row(stream, "estimated error", "%.1e, or %.1e%s",
              estimated_error(last), last->abs_error,
              *units->force ? units->force : " absolute");
    print_row(stream, "time", "%.3g ms, after %.3g ms of tuning",
              1e3 * last->seconds, 1e3 * last->tune_seconds);
    if (!tool->output && last->count > 0)
        print_table(stream,
                    &(struct table){"particle", "force", "-o", last->count,
                                    state->force, state->potential});
    if (!tool->output && last->count > 0 && last->dipoles)
        print_table(stream, &(struct table){"particle", "torque", "-o",
                                            last->count, state->torque, NULL});
    if (probes->path && !probes->output_path)
        print_table(stream, &(struct table){"probe", "field", "--probes-output",
                                            probes->frame.count, probes->field,
                                            probes->potential});
}

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;

    TRY(tool_check_stdout(tool, "-o", tool->output));
    TRY(solvers_open(tool, &state->solvers, &state->charges));
    TRY(probes_open(tool, &state->probes));
    if (tool->output)
        TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output, &state->output));
    for (bool found = true; found;) {
        TRY(process_frame(tool, state));
        TRY(tool_check_outputs(tool));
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

    solvers_close(&state->solvers);
    probes_close(&state->probes);
    charges_close(&state->charges);
    free(state->force);
    free(state->results.data);
}

int main(int argc, char **argv)
{
    struct state state = {.charges = CHARGES_DEFAULTS,
                          .solvers = SOLVERS_DEFAULTS};
    const struct tool_spec spec = {
        .name = "svante-forces",
        .usage = "[FLAG]... FILE",
        .purpose = "Sum the charges and dipoles of an extended XYZ or LAMMPS "
                   "data file.",
        .takes_file = true,
        .groups = {{solver_flags, &state.solvers.options},
                   {repeat_flags, &state.solvers.options},
                   {parameter_flags, &state.solvers.options.fixed},
                   {replica_flags, &state.solvers.options.fixed},
                   {dipole_flags, &state.solvers},
                   {charges_flags, &state.charges},
                   {probes_flags, &state.probes},
                   {crew_sum_flags, &crew_sum_mode}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
