/* The time step, the field, the thermostat and the barostat, with their
 * defaults. */
#include "integrate/run.h"

/* In time steps. */
#define RESCALE_TIME 100
#define LANGEVIN_TIME 500
#define BAROSTAT_TIME 500
#define BAROSTAT_INTERVAL 25

#define DENSEST_PACKING 0.42

/* The slope of a liquid's bulk modulus against the pressure is at least this.
 */
#define STIFFENING 4

/* In the volume's logarithm; well beyond the fluctuations of a settled run. */
#define GUESS_HOLDS_WITHIN 0.25

static int64_t barostat_interval(const struct step_options *steps)
{
    return isnan(steps->pressure)
               ? 0
               : count_or(steps->barostat_every, BAROSTAT_INTERVAL);
}

bool guesses_compressibility(const struct run *run)
{
    return barostat_interval(&run->options.steps) > 0 &&
           isnan(run->options.steps.compressibility);
}

/* That of hard spheres (Percus and Yevick), stiffened by the pressure. Too
 * large a guess would make the cell oscillate, and too small a one only slows
 * it. */
static svante_status guess_compressibility(struct tool *tool, struct run *run,
                                           double *compressibility)
{
    const struct model *model = &run->model;
    const struct units *units = &model->charges->units;
    double volume = NAN;

    CALL(tool, svante_dynamics_get_figure(run->dynamics, SVANTE_DYNAMICS_VOLUME,
                                          &volume));
    if (isnan(volume))
        return FAIL_USAGE(tool, "--pressure needs three periodic axes");
    if (run->options.steps.temperature == 0.0)
        return FAIL_USAGE(
            tool, "--pressure at zero temperature needs --compressibility");

    const double density =
        (double)(model->data->count[DATA_ATOMS] - 2 * model->waters) / volume;
    const double ideal =
        density * units->boltzmann * run->options.steps.temperature;
    const double packing = fmin(
        M_PI / 6 * pow(model->largest_sigma, 3) * density, DENSEST_PACKING);

    *compressibility =
        1 /
        (ideal * square(1 + 2 * packing) / pow(1 - packing, 4) +
         STIFFENING *
             fmax(run->options.steps.pressure / units->pressure - ideal, 0.0));
    run->guessed_volume = volume;
    return SVANTE_OK;
}

/* Stopping the centre of mass would undo what a wall, a frozen atom or a field
 * does to it. */
static bool removes_drift(const struct run *run)
{
    const struct step_options *steps = &run->options.steps;

    if (steps->drift >= 0)
        return steps->drift == DRIFT_REMOVE;
    return steps->thermostat == SVANTE_THERMOSTAT_RESCALE &&
           run->model.wall_count == 0 && run->model.frozen_atoms == 0 &&
           !has_field(steps);
}

static svante_status set_field(struct tool *tool, struct run *run)
{
    double field[3];

    for (int k = 0; k < 3; k++)
        field[k] =
            real_or(run->options.steps.field[k], 0.0) * field_unit(&run->model);
    return tool_check(tool, svante_dynamics_set_field(run->dynamics, field));
}

svante_status set_baths(struct tool *tool, struct run *run)
{
    const struct step_options *steps = &run->options.steps;
    const struct units *units = &run->model.charges->units;
    const svante_thermostat thermostat =
        (svante_thermostat)count_or(steps->thermostat, SVANTE_THERMOSTAT_NONE);
    const bool rescales = thermostat == SVANTE_THERMOSTAT_RESCALE;
    const int64_t interval = barostat_interval(steps);
    double compressibility = steps->compressibility * units->pressure;

    CALL(tool, svante_dynamics_set_units(run->dynamics, units->inertia,
                                         units->boltzmann));
    CALL(tool, svante_dynamics_set_time_step(run->dynamics, run->time_step));
    CALL(tool,
         svante_dynamics_set_seed(run->dynamics, count_or(steps->seed, 0)));
    CALL(tool, svante_dynamics_set_thermostat(
                   run->dynamics, thermostat, steps->temperature,
                   real_or(steps->thermostat_time,
                           (rescales ? RESCALE_TIME : LANGEVIN_TIME) *
                               run->time_step)));
    CALL(tool,
         svante_dynamics_set_drift_removal(run->dynamics, removes_drift(run)));
    TRY(set_field(tool, run));
    if (guesses_compressibility(run))
        TRY(guess_compressibility(tool, run, &compressibility));
    return tool_check(tool,
                      svante_dynamics_set_barostat(
                          run->dynamics, steps->pressure / units->pressure,
                          compressibility,
                          real_or(steps->barostat_time,
                                  (double)larger(BAROSTAT_TIME, 10 * interval) *
                                      run->time_step),
                          interval));
}

svante_status review_compressibility(struct tool *tool, struct run *run)
{
    double volume = NAN;

    if (!guesses_compressibility(run) || run->step % GUESS_INTERVAL != 0)
        return SVANTE_OK;
    CALL(tool, svante_dynamics_get_figure(run->dynamics, SVANTE_DYNAMICS_VOLUME,
                                          &volume));
    return fabs(log(volume / run->guessed_volume)) > GUESS_HOLDS_WITHIN
               ? set_baths(tool, run)
               : SVANTE_OK;
}
