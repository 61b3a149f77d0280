/* From the model and the flags to the library's objects. */
#include "integrate/run.h"

#include <string.h>

#define SHORTEST_PERIOD 8   /* time steps */
#define LONGEST_DESCENT 0.1 /* sigmas */

svante_status check_run_call(struct tool *tool, const struct run *run,
                             svante_status status)
{
    const char *cause = svante_context_message(tool->context);

    if (status == SVANTE_ERROR_UNSUPPORTED &&
        strstr(cause, "cuts the periodic"))
        return FAIL_USAGE(tool, "%.900s; --pbc sets the periodic axes", cause);
    if (status == SVANTE_ERROR_DATA && strstr(cause, "coincide"))
        return charges_check(tool, run->model.charges, NULL, status);
    if (status == SVANTE_ERROR_DATA && strstr(cause, "wrong side")) {
        int64_t atom = 0, other = 0;

        (void)svante_context_get_culprits(tool->context, &atom, &other);
        return FAIL_AT(&run->model.charges->reader,
                       run->model.data->atoms[atom].line, "%.900s",
                       strstr(cause, "the particle"));
    }
    if (status != SVANTE_ERROR_UNSTABLE)
        return tool_check(tool, status);
    return FAIL(&tool->message, status, "%.900s; try a shorter --dt%s", cause,
                run->step == 0 && run->options.job.relax == 0
                    ? ", or --relax 200"
                    : "");
}

static svante_status fill_store(struct run *run, svante_context *context)
{
    static const struct {
        svante_property property;
        svante_type type;
        size_t offset;
    } fields[] = {
        {SVANTE_ID, SVANTE_INT64, offsetof(struct data_atom, id)},
        {SVANTE_SPECIES, SVANTE_INT64, offsetof(struct data_atom, type)},
        {SVANTE_CHARGE, SVANTE_DOUBLE, offsetof(struct data_atom, charge)},
        {SVANTE_POSITION, SVANTE_DOUBLE, offsetof(struct data_atom, position)},
        {SVANTE_VELOCITY, SVANTE_DOUBLE, offsetof(struct data_atom, velocity)}};
    const struct data_file *data = run->model.data;

    TRY(svante_particles_create(context, data->count[DATA_ATOMS],
                                &run->particles));
    TRY(svante_particles_set_cell(run->particles, data->lattice,
                                  run->model.periodic));
    for (int n = 0; n < COUNT_OF(fields); n++)
        TRY(svante_particles_set(run->particles, fields[n].property,
                                 (const char *)data->atoms + fields[n].offset,
                                 fields[n].type, SVANTE_HOST,
                                 sizeof *data->atoms, 0));
    return svante_particles_set(run->particles, SVANTE_MASS, run->model.mass,
                                SVANTE_DOUBLE, SVANTE_HOST, 0, 0);
}

/* The arrays of one call, which the caller frees. */
struct lists {
    int64_t *ids;
    double *parameters;
};

static svante_status add_pairs(struct tool *tool, struct run *run,
                               struct lists *lists)
{
    const struct model *model = &run->model;
    const int64_t count = row_count(model->data, DATA_ATOMS);

    ALLOCATE(&tool->message, lists->ids, 2 * count);
    ALLOCATE(&tool->message, lists->parameters, 3 * count);
    for (int64_t k = 0; k < count; k++) {
        const struct data_row *row = rows_of(model->data, DATA_ATOMS) + k;
        const int kept = model->form[DATA_ATOMS] == SVANTE_WCA ? 2 : row->count;

        memcpy(lists->ids + 2 * k, row->type, sizeof row->type);
        memcpy(lists->parameters + 3 * k, row->value,
               (size_t)kept * sizeof(double));
    }
    return tool_check(tool, svante_dynamics_add_pairs(
                                run->dynamics,
                                (svante_pair_form)model->form[DATA_ATOMS],
                                model->mixing, model->cutoff, count, lists->ids,
                                lists->parameters));
}

static svante_status add_bonded(struct tool *tool, struct run *run,
                                enum data_kind kind, struct lists *lists)
{
    const struct data_file *data = run->model.data;
    const struct data_row *rows = rows_of(data, kind);
    const int width = (int)kind + 1;
    int64_t count = 0;

    TRY(data_term_atoms(data, kind, true, &lists->ids));
    ALLOCATE(&tool->message, lists->parameters,
             rows->count * data->count[kind]);
    for (int64_t k = 0; k < data->count[kind]; k++) {
        double *parameters = lists->parameters + count * rows->count;

        if (run->model.held[kind][k])
            continue;
        memmove(lists->ids + width * count++, lists->ids + width * k,
                (size_t)width * sizeof(int64_t));
        memcpy(parameters, rows[data->terms[kind][k].type - 1].value,
               (size_t)rows->count * sizeof(double));
        if (kind == DATA_ANGLES)
            parameters[1] *= M_PI / 180;
    }
    return tool_check(tool, svante_dynamics_set_bonded(
                                run->dynamics,
                                (svante_bonded_form)run->model.form[kind],
                                count, lists->ids, lists->parameters));
}

static svante_status add_surroundings(struct tool *tool, struct run *run)
{
    const struct model *model = &run->model;

    for (int n = 0; n < model->wall_count; n++) {
        const struct model_wall *wall = model->walls + n;

        if (svante_dynamics_add_wall(run->dynamics, wall->shape, wall->point,
                                     wall->direction, wall->radius,
                                     model->wall_epsilon,
                                     model->wall_sigma) != SVANTE_OK)
            return FAIL_USAGE(tool, "--wall %.80s: %.800s", wall->text,
                              svante_context_message(tool->context));
    }
    return tool_check(tool, svante_dynamics_set_frozen(run->dynamics,
                                                       model->frozen_type_count,
                                                       model->frozen_types));
}

static svante_status add_terms(struct tool *tool, struct run *run)
{
    const struct model *model = &run->model;
    int64_t *bonds = NULL;
    svante_status status = SVANTE_OK;

    for (enum data_kind kind = 0; kind < DATA_KINDS && status == SVANTE_OK;
         kind++) {
        struct lists lists = {0};

        if (model->form[kind] != NO_FORM)
            status = kind == DATA_ATOMS ? add_pairs(tool, run, &lists)
                                        : add_bonded(tool, run, kind, &lists);
        free(lists.ids);
        free(lists.parameters);
    }
    TRY(status);
    CALL(tool, svante_dynamics_set_constraints(
                   run->dynamics, model->constraints, model->constrained,
                   model->lengths, 0.0));
    TRY(data_term_atoms(model->data, DATA_BONDS, true, &bonds));
    status = svante_dynamics_scale_neighbours(
        run->dynamics, model->data->count[DATA_BONDS], bonds, model->special_lj,
        run->solver ? model->special_coulomb : NULL);
    free(bonds);
    return tool_check(tool, status);
}

/* A plan's file may have gone since it was loaded, or have been outgrown. */
static svante_status set_solver(struct tool *tool, struct run *run)
{
    struct solver_options options = run->options.solver;

    if (same_path(options.plan, run->kept.solver.plan))
        options.plan = NULL;
    CALL(tool, svante_dynamics_set_precision(
                   run->dynamics, (svante_precision)options.precision));
    return run->solver ? configure_solver(tool, &options, run->model.prefactor,
                                          run->solver)
                       : SVANTE_OK;
}

static svante_status make_objects(struct tool *tool, struct run *run)
{
    TRY(charges_check(tool, run->model.charges, NULL,
                      fill_store(run, tool->context)));
    CALL(tool, svante_dynamics_create(run->particles, &run->dynamics));
    if (run->model.has_charges) {
        CALL(tool, svante_coulomb_create(run->particles, &run->solver));
        CALL(tool, svante_dynamics_set_coulomb(run->dynamics, run->solver));
    }
    TRY(add_surroundings(tool, run));
    return add_terms(tool, run);
}

static svante_status load_objects(struct tool *tool, struct run *run)
{
    int64_t count = 0;
    double step = 0.0;

    CALL(tool,
         svante_dynamics_load(tool->context, run->resumed, &run->particles,
                              &run->solver, &run->dynamics));
    CALL(tool, svante_particles_get_count(run->particles, &count));
    CALL(tool, svante_dynamics_get_figure(run->dynamics, SVANTE_DYNAMICS_STEP,
                                          &step));
    if (count != run->model.data->count[DATA_ATOMS])
        return FAIL_USAGE(tool, "%s has other particles than its own input",
                          run->resumed);
    run->step = run->first_step = (int64_t)step;
    return SVANTE_OK;
}

static void warn_of_fast_bonds(struct tool *tool, const struct run *run)
{
    const struct model *model = &run->model;
    const struct data_file *data = model->data;
    double fastest_sq = 0.0;

    for (int64_t k = 0; k < data->count[DATA_BONDS] &&
                        model->form[DATA_BONDS] == SVANTE_HARMONIC_BOND;
         k++) {
        const struct data_term *bond = data->terms[DATA_BONDS] + k;
        const double stiffness =
            2 * rows_of(data, DATA_BONDS)[bond->type - 1].value[0] /
            model->charges->units.inertia;

        if (!model->held[DATA_BONDS][k])
            fastest_sq =
                fmax(fastest_sq, stiffness / model->mass[bond->atom[0]] +
                                     stiffness / model->mass[bond->atom[1]]);
    }

    const double period = 2 * M_PI / sqrt(fastest_sq) / run->time_step;

    if (period < SHORTEST_PERIOD && run->options.job.steps != 0)
        tool_warn(tool,
                  "a bond swings once in %.1f steps; see --constrain and --dt",
                  period);
}

svante_status assemble_run(struct tool *tool, struct run *run)
{
    run->time_step = real_or(run->options.steps.time_step,
                             run->model.charges->units.time_step);
    warn_of_fast_bonds(tool, run);
    TRY(tool_open_device(tool));
    TRY(run->resumed ? load_objects(tool, run) : make_objects(tool, run));
    run->records.model = &run->model;
    run->records.particles = run->particles;
    run->records.dynamics = run->dynamics;
    if (!run->resumed || run->changed[GROUP_STEPS])
        TRY(set_baths(tool, run));
    if (!run->resumed || run->changed[GROUP_SOLVER] ||
        run->changed[GROUP_PARAMETERS])
        TRY(set_solver(tool, run));
    return SVANTE_OK;
}

/* Beside a thermostat, the input's own velocities serve. */
static bool wants_velocities(const struct run *run)
{
    const struct step_options *steps = &run->options.steps;
    const struct data_file *data = run->model.data;
    const bool has_bath = steps->thermostat > SVANTE_THERMOSTAT_NONE;

    if (isnan(steps->temperature))
        return false;
    if (run->resumed)
        return !has_bath && steps->temperature != run->kept.steps.temperature;
    for (int64_t i = 0; i < data->count[DATA_ATOMS] && has_bath; i++)
        if (vector_length(data->atoms[i].velocity) > 0.0)
            return false;
    return true;
}

svante_status start_run(struct tool *tool, struct run *run)
{
    const double sigma = run->model.largest_sigma;

    if (!run->resumed && run->options.job.relax > 0)
        TRY(check_run_call(tool, run,
                           svante_dynamics_relax(
                               run->dynamics, run->options.job.relax,
                               LONGEST_DESCENT * (sigma > 0.0 ? sigma : 1.0))));
    catch_signals();
    if (wants_velocities(run))
        TRY(check_run_call(tool, run,
                           svante_dynamics_draw_velocities(
                               run->dynamics, run->options.steps.temperature)));
    return check_run_call(
        tool, run, svante_dynamics_run(run->dynamics, 0, SVANTE_OUTPUT_ENERGY));
}

void run_free(struct run *run)
{
    records_close(&run->records);
    svante_dynamics_destroy(run->dynamics);
    svante_coulomb_destroy(run->solver);
    svante_particles_destroy(run->particles);
    model_free(&run->model);
    free_options(&run->options);
    free_options(&run->kept);
    free(run->text.data);
}
