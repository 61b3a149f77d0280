/* What svante-integrate says of a run: the plot, the JSON and the summary. */
#include "integrate/run.h"

#include "common/plot.h"
#include "core/number.h"

#include <string.h>

static double seconds_per_step(const struct run *run)
{
    return run->step > run->first_step
               ? run->seconds / (double)(run->step - run->first_step)
               : 0.0;
}

/* The energies are far apart and change little, so their changes are drawn. */
svante_status draw_log(struct tool *tool, const struct run *run)
{
    static const enum log_column shown[] = {LOG_TEMPERATURE, LOG_KINETIC,
                                            LOG_POTENTIAL, LOG_CONSERVED};
    const struct units *units = &run->model.charges->units;
    const struct log_row *kept =
        (const struct log_row *)run->records.plotted.data;
    int64_t count = (int64_t)(run->records.plotted.used / sizeof *kept);
    struct log_row *rows = NULL;
    char labels[3][64];
    struct plot plot = {.x_label = labels[0],
                        .y_label = labels[1],
                        .right_label = labels[2],
                        .linear_y = true,
                        .x_fits = true,
                        .series_count = COUNT_OF(shown)};

    (void)snprintf(labels[0], sizeof *labels, "time%s%s",
                   *units->time ? "," : "", units->time);
    (void)snprintf(labels[1], sizeof *labels, "change of energy%s%s",
                   *units->energy ? "," : "", units->energy);
    (void)snprintf(labels[2], sizeof *labels, "temperature%s%s",
                   *units->temperature ? "," : "", units->temperature);
    ALLOCATE(&tool->message, rows, count + 1);
    memcpy(rows, kept, run->records.plotted.used);
    if (kept[count - 1].value[LOG_STEP] < run->row.value[LOG_STEP])
        rows[count++] = run->row;
    for (int n = 0; n < COUNT_OF(shown); n++) {
        for (int64_t k = 0; k < count && n > 0; k++)
            rows[k].value[shown[n]] -= kept->value[shown[n]];
        plot.series[n] = (struct series){log_column_names[shown[n]],
                                         true,
                                         count,
                                         rows->value + LOG_TIME,
                                         rows->value + shown[n],
                                         sizeof *rows};
    }
    plot.curve_points = count > 1 ? count : 0;

    const svante_status status = plot_draw(tool, run->options.job.plot, &plot);

    free(rows);
    return status;
}

static void print_json(const struct tool *tool, const struct run *run)
{
    const struct model *model = &run->model;
    struct json json = {.stream = stdout};

    json_open(&json, NULL, '{');
    json_number(&json, "n", (double)model->data->count[DATA_ATOMS]);
    json_number(&json, "steps", (double)(run->step - run->first_step));
    json_number(&json, "seconds_per_step", seconds_per_step(run));
    json_number(&json, "ns_per_day",
                simulated_per_day(run, seconds_per_step(run)));
    json_truth(&json, "finished", !run->stopped_by);
    json_text(&json, "checkpoint", run->saved_to);
    json_text(&json, "device", tool->device);
    json_text(&json, "units", model->charges->units.name);
    json_number(&json, "constraints", (double)model->constraints);
    json_number(&json, "walls", model->wall_count);
    json_number(&json, "frozen", (double)model->frozen_atoms);
    json_numbers(&json, "special_lj", model->special_lj, 3);
    json_numbers(&json, "special_coul", model->special_coulomb, 3);
    for (int n = 0; n < LOG_COLUMNS; n++)
        json_number(&json, log_column_names[n], run->row.value[n]);
    if (run->solver) {
        json_number(&json, "measured_error", run->plan.measured_error);
        json_open(&json, "plan", '{');
        json_plan(&json, &run->plan);
        json_close(&json, '}');
    }
    json_close(&json, '}');
}

static void print_model(FILE *stream, const struct model *model)
{
    static const char *const endings[] = {"", ", shifted", ", with a tail"};
    static const char *const labels[DATA_KINDS] = {"pairs", "bonds", "angles",
                                                   "dihedrals"};
    const struct data_file *data = model->data;
    const int form = model->form[DATA_ATOMS];
    const char *mixing =
        model->mixing == SVANTE_MIX_GEOMETRIC ? "geometric" : "arithmetic";
    const double *lj = model->special_lj, *coulomb = model->special_coulomb;

    print_row(stream, "particles", "%" PRId64 ", in %s units",
              data->count[DATA_ATOMS], model->charges->units.name);
    if (form == NO_FORM)
        print_row(stream, "pairs", "none");
    else if (form == SVANTE_WCA)
        print_row(stream, "pairs", "WCA, %s mixing", mixing);
    else
        print_row(stream, "pairs", "Lennard-Jones to %g%s%s, %s mixing",
                  model->cutoff, model->charges->units.length, endings[form],
                  mixing);
    for (int kind = DATA_BONDS; kind < DATA_KINDS; kind++)
        if (data->count[kind] > 0)
            print_row(stream, labels[kind], "%" PRId64 ", %s",
                      data->count[kind],
                      model->form[kind] == NO_FORM ? "with no force"
                                                   : data->tables[kind].style);
    if (data->count[DATA_BONDS] > 0)
        print_row(stream, "1-2, 1-3, 1-4",
                  "weights %g %g %g for Lennard-Jones, %g %g %g for Coulomb",
                  lj[0], lj[1], lj[2], coulomb[0], coulomb[1], coulomb[2]);
    if (model->constraints > 0)
        print_row(stream, "constraints",
                  "%" PRId64 ", with %" PRId64 " rigid waters",
                  model->constraints, model->waters);
}

static void print_wall(FILE *stream, const struct model_wall *wall, int number)
{
    const double *at = wall->point, *way = wall->direction;
    char label[24];

    (void)snprintf(label, sizeof label, "wall %d", number);
    if (wall->shape == SVANTE_WALL_PLANE)
        print_row(stream, label, "a plane through %g %g %g, facing %g %g %g",
                  at[0], at[1], at[2], way[0], way[1], way[2]);
    else if (wall->shape == SVANTE_WALL_CYLINDER)
        print_row(stream, label,
                  "a cylinder of radius %g about %g %g %g, along %g %g %g",
                  wall->radius, at[0], at[1], at[2], way[0], way[1], way[2]);
    else
        print_row(stream, label, "a sphere of radius %g about %g %g %g",
                  wall->radius, at[0], at[1], at[2]);
}

static void print_surroundings(FILE *stream, const struct run *run)
{
    const struct model *model = &run->model;
    const struct units *units = &model->charges->units;
    const double *field = run->options.steps.field;

    for (int n = 0; n < model->wall_count; n++)
        print_wall(stream, model->walls + n, n + 1);
    if (model->wall_count > 0)
        print_row(stream, "walls", "WCA with epsilon %g%s and sigma %g%s",
                  model->wall_epsilon, units->energy, model->wall_sigma,
                  units->length);
    if (model->frozen_type_count > 0)
        print_row(stream, "frozen", "%" PRId64 " of the particles",
                  model->frozen_atoms);
    if (has_field(&run->options.steps))
        print_row(stream, "field", "%g %g %g%s", field[0], field[1], field[2],
                  has_reduced_units(model) ? "" : " V/Å");
}

static void print_summary(FILE *stream, const struct tool *tool,
                          const struct run *run)
{
    const struct units *units = &run->model.charges->units;
    const double per_step = seconds_per_step(run),
                 per_day = simulated_per_day(run, per_step);

    print_model(stream, &run->model);
    print_surroundings(stream, run);
    print_row(stream, "device", "%s", tool->device);
    if (run->solver)
        print_plan(stream, &run->plan, units);
    if (run->solver && !isnan(run->plan.measured_error))
        print_row(stream, "measured error",
                  "%.1e of the Coulomb forces, at the last step",
                  run->plan.measured_error);
    print_row(stream, "steps", "%" PRId64 " to %" PRId64 ", of %g%s",
              run->first_step, run->step, run->time_step, units->time);
    if (per_step > 0.0 && isnan(per_day))
        print_row(stream, "speed", "%.3g ms a step", 1e3 * per_step);
    else if (per_step > 0.0)
        print_row(stream, "speed", "%.3g ms a step, %.4g ns/day",
                  1e3 * per_step, per_day);
    for (int n = LOG_TIME; n < LOG_COLUMNS; n++) {
        const char *unit = n == LOG_TIME          ? units->time
                           : n == LOG_TEMPERATURE ? units->temperature
                           : n == LOG_PRESSURE    ? units->pressure_name
                           : n == LOG_VOLUME      ? units->length
                                                  : units->energy;

        if (!isnan(run->row.value[n]))
            print_row(stream, log_column_names[n], "%s%s%s",
                      format_real(run->row.value[n]).text, unit,
                      n == LOG_VOLUME && *unit ? "³" : "");
    }
    if (run->saved_to)
        print_row(stream, "checkpoint", "%s", run->saved_to);
}

void report_run(struct tool *tool, const struct run *run)
{
    const struct record_options *records = &run->options.records;
    FILE *summary = tool_summary_stream(tool);

    if (summary &&
        (same_path(records->log, "-") || same_path(records->trajectory, "-")))
        summary = stderr;
    if (tool->json)
        print_json(tool, run);
    if (summary)
        print_summary(summary, tool, run);
    if (run->stopped_by)
        tool_warn(tool,
                  "stopped at step %" PRId64 " by %s; go on with --resume %s",
                  run->step, run->stopped_by, run->saved_to);
}
