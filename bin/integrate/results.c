/* The files that describe the last step, and the checks on all the paths. */
#include "integrate/run.h"

#include "io/upright.h"

#include <string.h>
#include <sys/stat.h>

static bool names_data_file(const char *path)
{
    return path && (has_extension(path, "data") || has_extension(path, "lmp"));
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;

    if (!a || !b || stat(a, &first) != 0 || stat(b, &second) != 0)
        return same_path(a, b);
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* A run should not learn at its end that it cannot write. */
static svante_status try_path(struct tool *tool, const char *path)
{
    struct atomic_file file = {0};
    struct stat found;

    if (!path || same_path(path, "-") ||
        (stat(path, &found) == 0 && !S_ISREG(found.st_mode) &&
         !S_ISDIR(found.st_mode)))
        return SVANTE_OK;
    TRY(atomic_open(&file, path, &tool->message));
    atomic_discard(&file);
    return SVANTE_OK;
}

static svante_status check_data_form(struct tool *tool,
                                     const struct model *model)
{
    const struct data_file *data = model->data;
    const struct upright cell = upright_of(data->lattice, model->periodic);

    if (!is_upright(&cell, model->periodic))
        return FAIL_USAGE(tool,
                          "a data file cannot hold this cell: with an open "
                          "axis, the periodic vectors must lie as LAMMPS's do");
    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++)
        if (model->mass[i] != data->types[DATA_ATOMS][data->atoms[i].type].mass)
            return FAIL_USAGE(
                tool,
                "a data file has one mass for each type, but those of %s "
                "differ",
                name_type(data, DATA_ATOMS, data->atoms[i].type).text);
    return SVANTE_OK;
}

/* Any other name gets extended XYZ. */
static svante_status check_format(struct tool *tool, const char *flag,
                                  const char *path, const char *formats)
{
    const char *dot = path ? strrchr(path, '.') : NULL;

    if (dot && choice_index("pdb|gro|xtc|trr|nc|h5|h5md|gsd|traj|lammpstrj|"
                            "dump|cif|gz|xz|bz2|zst",
                            dot + 1) >= 0)
        return FAIL_USAGE(tool, "%s cannot write the format %s; it has %s",
                          flag, dot, formats);
    return SVANTE_OK;
}

svante_status check_paths(struct tool *tool, const struct run *run)
{
    const struct job_options *job = &run->options.job;
    const struct {
        const char *flag, *path;
    } files[] = {
        {"-o", tool->output},
        {"--write-data", job->write_data},
        {"--save-plan", job->save_plan},
        {"--plot", job->plot},
        {"--log", run->options.records.log},
        {"--trajectory", run->options.records.trajectory},
        {"--checkpoint", job->checkpoint ? job->checkpoint : job->resume}};
    const int last = COUNT_OF(files) - 1;

    TRY(check_format(tool, "-o", tool->output, ".xyz and .data"));
    TRY(check_format(tool, "--trajectory", run->options.records.trajectory,
                     ".xyz and .dcd"));
    if (same_path(files[last].path, "-"))
        return FAIL_USAGE(tool,
                          "a checkpoint needs a file of its own, and not -");
    for (int n = 0; n <= last; n++) {
        TRY(tool_check_stdout(tool, files[n].flag, files[n].path));
        for (int m = 0; m < n; m++)
            if (is_same_file(files[m].path, files[n].path))
                return FAIL_USAGE(tool, "%s and %s both name %s", files[m].flag,
                                  files[n].flag, files[n].path);
        /* The first two may replace the input with the last step. */
        if (n > 1 && !same_path(tool->file, "-") &&
            is_same_file(files[n].path, tool->file))
            return FAIL_USAGE(tool, "%s would overwrite the input, %s",
                              files[n].flag, tool->file);
        if (n < last && is_same_file(files[n].path, job->resume))
            return FAIL_USAGE(tool, "%s would overwrite the checkpoint, %s",
                              files[n].flag, job->resume);
        if (n < last || job->checkpoint)
            TRY(try_path(tool, files[n].path));
    }
    if (job->save_plan && !run->model.has_charges)
        return FAIL_USAGE(
            tool, "--save-plan: there are no Coulomb forces, and so no plan");
    return job->write_data || names_data_file(tool->output)
               ? check_data_form(tool, &run->model)
               : SVANTE_OK;
}

/* Into the model, which has no further use for those of the input. */
static svante_status fetch_state(struct run *run)
{
    struct data_file *data = run->model.data;
    unsigned periodic = 0;
    double lattice[9];

    TRY(svante_particles_get_cell(run->particles, lattice, &periodic));

    /* A barostat scales about the origin of the coordinates. */
    const double scale =
        periodic == ALL_PERIODIC
            ? vector_length(lattice) / vector_length(data->lattice)
            : 1.0;

    for (int k = 0; k < 3; k++)
        data->origin[k] *= scale;
    memcpy(data->lattice, lattice, sizeof lattice);
    TRY(svante_particles_get(run->particles, SVANTE_POSITION,
                             data->atoms->position, SVANTE_DOUBLE, SVANTE_HOST,
                             sizeof *data->atoms, 0, SVANTE_OVERWRITE));
    return svante_particles_get(
        run->particles, SVANTE_VELOCITY, data->atoms->velocity, SVANTE_DOUBLE,
        SVANTE_HOST, sizeof *data->atoms, 0, SVANTE_OVERWRITE);
}

static void write_data(FILE *stream, const struct run *run)
{
    char title[128];

    (void)snprintf(title, sizeof title,
                   "LAMMPS data file via svante-integrate, timestep = %" PRId64
                   ", units = %s",
                   run->step, run->model.charges->units.name);
    data_write(stream, run->model.data, run->model.periodic, title);
}

/* values has room for 14 numbers an atom. */
static svante_status write_frame_with(FILE *stream, struct run *run,
                                      double *values)
{
    const struct model *model = &run->model;
    struct xyz_frame *frame = &model->charges->frame;
    const int64_t count = frame->count;
    double *position = values, *force = values + 3 * count,
           *velocity = values + 6 * count, *momentum = values + 9 * count,
           *potential = values + 12 * count, *charge = values + 13 * count,
           virial[9], held[9];
    const struct xyz_addition keys[] = {
        {"energy", 1, run->row.value + LOG_POTENTIAL},
        {"virial", 9, virial},
        {"step", WHOLE_NUMBER, run->row.value + LOG_STEP},
        {"time", 1, run->row.value + LOG_TIME},
        {model->constraints > 0 ? "constraint_virial" : NULL, 9, held},
        {0}};
    const struct xyz_addition columns[] = {
        {xyz_position_column(frame)->name, 3, position},
        {"forces", 3, force},
        {"potential", 1, potential},
        {"masses", 1, model->mass},
        {"velocities", 3, velocity},
        {"momenta", 3, momentum},
        {model->charges_replaced ? "charge" : NULL, 1, charge},
        {0}};

    TRY(svante_dynamics_get_tensor(run->dynamics, SVANTE_FORCE_VIRIAL, virial));
    TRY(svante_dynamics_get_tensor(run->dynamics, SVANTE_CONSTRAINT_VIRIAL,
                                   held));
    TRY(read_doubles(run->particles, SVANTE_POSITION, position));
    TRY(read_doubles(run->particles, SVANTE_FORCE, force));
    TRY(read_doubles(run->particles, SVANTE_VELOCITY, velocity));
    TRY(read_doubles(run->particles, SVANTE_CHARGE, charge));
    if (run->solver) {
        TRY(svante_coulomb_compute(run->solver, SVANTE_OUTPUT_POTENTIAL));
        TRY(read_doubles(run->particles, SVANTE_POTENTIAL, potential));
    }
    for (int64_t n = 0; n < 3 * count; n++)
        momentum[n] = model->mass[n / 3] * velocity[n] / momentum_unit(model);
    memcpy(frame->lattice, model->data->lattice, sizeof frame->lattice);
    xyz_write(stream, frame, keys, columns);
    return SVANTE_OK;
}

static svante_status write_frame(struct tool *tool, struct run *run,
                                 FILE *stream)
{
    double *values = NULL;

    ALLOCATE(&tool->message, values, 14 * run->model.data->count[DATA_ATOMS]);

    const svante_status status = write_frame_with(stream, run, values);

    free(values);
    return tool_check(tool, status);
}

static svante_status save_plan(struct tool *tool, const struct run *run)
{
    const char *text = NULL;
    FILE *stream = NULL;

    CALL(tool, svante_coulomb_format_plan(run->solver, &text));
    TRY(tool_open_output(tool, OUTPUT_EXTRA, run->options.job.save_plan,
                         &stream));
    (void)fputs(text, stream);
    return tool_commit_outputs(tool);
}

svante_status write_results(struct tool *tool, struct run *run)
{
    const struct job_options *job = &run->options.job;
    const svante_coulomb_plan *plan = NULL;
    FILE *stream = NULL;

    if (run->solver) {
        CALL(tool, svante_coulomb_get_plan(run->solver, &plan));
        run->plan = summarise_plan(plan);
        run->plan.measured_error = NAN;
    }
    if (run->stopped_by)
        return SVANTE_OK;
    if (job->save_plan)
        TRY(save_plan(tool, run));
    CALL(tool, fetch_state(run));
    if (job->write_data) {
        TRY(tool_open_output(tool, OUTPUT_EXTRA, job->write_data, &stream));
        write_data(stream, run);
    }
    if (tool->output) {
        TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output, &stream));
        if (names_data_file(tool->output))
            write_data(stream, run);
        else
            TRY(write_frame(tool, run, stream));
    }
    TRY(tool_commit_outputs(tool));
    return run->solver
               ? tool_check(tool, svante_coulomb_measure_error(
                                      run->solver, &run->plan.measured_error))
               : SVANTE_OK;
}
