/* Dynamics when memory runs out. */
#include "support/allocations.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A chain of four, a water and an ion. */
#define COUNT 8

/* A second try may round otherwise, which mixed precision magnifies. */
#define TOLERANCE 1e-5

static const double position[COUNT][3] = {
    {0, 0, 0},     {1, 0, 0},       {1.4, 0.9, 0}, {2.2, 1.1, 0.6},
    {0, 2.5, 1.5}, {0.6, 2.5, 1.5}, {0, 3.1, 1.5}, {2.5, 3, -1.5}};
static const double charge[COUNT] = {0.3, -0.3, 0.3, -0.3, -0.4, 0.2, 0.2, 0.5};
static const int64_t species[COUNT] = {0, 0, 0, 0, 0, 1, 1, 2};

/* Tuning has a sweep of its own, and would make these long. So they start from
 * a plan, or from a checkpoint that has one. */
static char plan[2048], path[] = "/tmp/svante-checkpoint-XXXXXX";

static char later_path[sizeof path + 1];
static int interruptions;

struct run {
    svante_particles *particles;
    svante_coulomb *solver;
    svante_dynamics *dynamics;
};

static void give(const struct run *run, svante_property property,
                 const void *values)
{
    SURVIVE(svante_particles_set(run->particles, property, values,
                                 property == SVANTE_SPECIES ? SVANTE_INT64
                                                            : SVANTE_DOUBLE,
                                 SVANTE_HOST, 0, 0));
}

static void add_terms(svante_dynamics *dynamics)
{
    static const int64_t chain[] = {0, 1, 2, 3},
                         bonds[] = {0, 1, 1, 2, 2, 3, 4, 5, 4, 6},
                         rigid[] = {4, 5, 4, 6, 5, 6, 0, 1},
                         pairs[] = {0, 0, 2, 2};
    static const double parameters[][4] = {
        {20, 1}, {5, 2, 1, 0.8}, {4, 2}, {0.5, 1, 3}};
    static const double lengths[] = {0.6, 0.6, 0.6 * M_SQRT2, 1},
                        scales[] = {0, 0, 0.5},
                        coefficients[] = {0.5, 1, 0, 0.8, 0.9, 0};

    SURVIVE(svante_dynamics_add_pairs(dynamics, SVANTE_LENNARD_JONES_SHIFTED,
                                      SVANTE_MIX_ARITHMETIC, 2.5, 2, pairs,
                                      coefficients));
    SURVIVE(svante_dynamics_set_exclusions(dynamics, 5, bonds, NULL));
    SURVIVE(
        svante_dynamics_scale_neighbours(dynamics, 5, bonds, scales, scales));
    for (int form = 0; form < COUNT_OF(parameters); form++)
        SURVIVE(svante_dynamics_set_bonded(
            dynamics, (svante_bonded_form)form, 1,
            chain + (form < SVANTE_HARMONIC_ANGLE ? 1 + form : 0),
            parameters[form]));
    SURVIVE(svante_dynamics_set_constraints(dynamics, 4, rigid, lengths, 0));
}

static struct run begin(svante_context *context, bool in_bulk)
{
    static const double cell[9] = {6, 0, 0, 0, 6, 0, 0, 0, 6};
    struct run run = {0};

    SURVIVE(svante_particles_create(context, COUNT, &run.particles));
    SURVIVE(svante_particles_set_cell(run.particles, cell,
                                      in_bulk ? SVANTE_PERIODIC_ALL
                                              : SVANTE_PERIODIC_NONE));
    give(&run, SVANTE_POSITION, position);
    give(&run, SVANTE_CHARGE, charge);
    give(&run, SVANTE_SPECIES, species);
    SURVIVE(svante_coulomb_create(run.particles, &run.solver));
    if (*plan)
        SURVIVE(svante_coulomb_parse_plan(run.solver, plan, NULL));
    SURVIVE(svante_dynamics_create(run.particles, &run.dynamics));
    SURVIVE(svante_dynamics_set_time_step(run.dynamics, 0.004));
    SURVIVE(svante_dynamics_set_coulomb(run.dynamics, run.solver));
    add_terms(run.dynamics);
    return run;
}

static double figure_of(const struct run *run, svante_dynamics_figure figure)
{
    double value = NAN;

    SURVIVE(svante_dynamics_get_figure(run->dynamics, figure, &value));
    return value;
}

/* A run that is interrupted has taken some of its steps. */
static svante_status try_run_until(const struct run *run, double last)
{
    const double first = figure_of(run, SVANTE_DYNAMICS_STEP);
    const svante_status status =
        svante_dynamics_run(run->dynamics, (int64_t)(last - first), 0);

    interruptions +=
        status != SVANTE_OK && figure_of(run, SVANTE_DYNAMICS_STEP) > first;
    return status;
}

static void release(const struct run *run)
{
    svante_dynamics_destroy(run->dynamics);
    svante_coulomb_destroy(run->solver);
    svante_particles_destroy(run->particles);
}

static double finish(const struct run *run)
{
    const double sum = fabs(figure_of(run, SVANTE_DYNAMICS_POTENTIAL)) +
                       fabs(figure_of(run, SVANTE_DYNAMICS_PAIRS)) +
                       figure_of(run, SVANTE_DYNAMICS_TEMPERATURE) +
                       figure_of(run, SVANTE_DYNAMICS_STEP);

    release(run);
    return sum;
}

static int no_force(void *user, int64_t step, int64_t count, const double *cell,
                    const double *positions, double *force, double *energy,
                    double *virial, void *stream)
{
    (void)user, (void)step, (void)count, (void)cell, (void)positions,
        (void)force, (void)energy, (void)virial, (void)stream;
    return 0;
}

static double relaxing_and_phases(svante_context *context)
{
    const struct run run = begin(context, false);
    svante_dynamics *dynamics = run.dynamics;

    SURVIVE(svante_dynamics_add_wall(dynamics, SVANTE_WALL_SPHERE, position[1],
                                     NULL, 4.7, 1, 1));
    SURVIVE(svante_dynamics_set_field(dynamics, (const double[]){0, 0.2, 0}));
    SURVIVE(svante_dynamics_set_frozen(dynamics, 1, species + COUNT - 1));
    SURVIVE(svante_dynamics_add_force_callback(dynamics, no_force, NULL,
                                               SVANTE_HOST));
    SURVIVE(svante_dynamics_relax(dynamics, 2, 0.05));
    SURVIVE(svante_dynamics_draw_velocities(dynamics, 1));
    SURVIVE(svante_dynamics_compute(dynamics, SVANTE_OUTPUT_ENERGY));
    SURVIVE(svante_dynamics_start(dynamics));
    SURVIVE(svante_dynamics_kick(dynamics));
    SURVIVE(svante_dynamics_constrain(dynamics));
    SURVIVE(svante_dynamics_move(dynamics));
    SURVIVE(svante_dynamics_compute(dynamics, SVANTE_OUTPUT_ENERGY));
    SURVIVE(svante_dynamics_kick(dynamics));
    SURVIVE(svante_dynamics_constrain(dynamics));
    return finish(&run);
}

/* The ion leaves the pair term's box, which is laid out anew within the run. */
static double escaping(svante_context *context)
{
    static const double velocity[COUNT][3] = {[COUNT - 1] = {0, 0, -200}};
    const struct run run = begin(context, false);

    give(&run, SVANTE_VELOCITY, velocity);
    SURVIVE(try_run_until(&run, 20));
    return finish(&run);
}

/* A solver that has been loaded first needs memory after a move. */
static double resuming(svante_context *context)
{
    struct run run = {0};
    const void *attachment = NULL;
    int64_t bytes = 0;

    SURVIVE(
        svante_checkpoint_read_attachment(context, path, &attachment, &bytes));
    SURVIVE(svante_dynamics_load(context, path, &run.particles, &run.solver,
                                 &run.dynamics));
    SURVIVE(try_run_until(&run, 4));
    SURVIVE(svante_dynamics_save(run.dynamics, later_path, attachment, bytes));
    return finish(&run) + (double)bytes;
}

static void keep_plan(const struct run *run, svante_coulomb_method method)
{
    const char *text = NULL;

    MUST(svante_coulomb_set_method(run->solver, method));
    MUST(svante_coulomb_set_accuracy(run->solver, 1e-4, 0));
    MUST(svante_coulomb_tune(run->solver));
    MUST(svante_coulomb_format_plan(run->solver, &text));
    (void)snprintf(plan, sizeof plan, "%s", text);
    MUST(svante_coulomb_parse_plan(run->solver, plan, NULL));
}

static void prepare(svante_context *context)
{
    const struct run bulk = begin(context, true), open = begin(context, false);

    keep_plan(&bulk, SVANTE_COULOMB_P3M);
    MUST(svante_dynamics_set_thermostat(bulk.dynamics,
                                        SVANTE_THERMOSTAT_LANGEVIN, 1, 0.5));
    MUST(svante_dynamics_set_barostat(bulk.dynamics, 0.1, 1, 2, 3));
    MUST(svante_dynamics_run(bulk.dynamics, 1, 0));
    MUST(svante_dynamics_save(bulk.dynamics, path, "mine", 5));
    keep_plan(&open, SVANTE_COULOMB_DIRECT);
    release(&bulk);
    release(&open);
}

int main(void)
{
    const int descriptor = mkstemp(path);

    MUST(descriptor >= 0 && close(descriptor) == 0 ? SVANTE_OK
                                                   : SVANTE_ERROR_IO);
    (void)snprintf(later_path, sizeof later_path, "%s+", path);
    ON_CPU(prepare);
    SWEEP_ALLOCATIONS(relaxing_and_phases, TOLERANCE);
    SWEEP_ALLOCATIONS(escaping, TOLERANCE);
    SWEEP_ALLOCATIONS(resuming, TOLERANCE);
    tap_ok(interruptions > 0, "%d refusals have fallen within a run",
           interruptions);
    (void)unlink(path);
    (void)unlink(later_path);
    return tap_done();
}
