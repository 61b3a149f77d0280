/* The integrator: its order, its reversibility, its constraints, and what its
 * bits depend on. */
#include "particles/cell.h"
#include "support/gpu.h"
#include "support/image_sum.h"
#include "support/liquid.h"

#include <stdlib.h>

#define SMOOTH_MODEL (WITH_PAIRS | WITH_BONDED | RIGID_WATERS | IN_DOUBLE)

static struct simulation warm_simulation(svante_context *context,
                                         const struct liquid *liquid,
                                         unsigned terms)
{
    struct simulation simulation = simulation_new(context, liquid, terms);

    MUST(svante_dynamics_draw_velocities(simulation.dynamics,
                                         LIQUID_TEMPERATURE));
    return simulation;
}

/* The rms over the same forty instants, whatever the step. */
static double energy_error(svante_context *context, const struct liquid *liquid,
                           unsigned terms, int64_t steps)
{
    struct simulation simulation = warm_simulation(context, liquid, terms);
    double sum = 0.0;

    MUST(svante_dynamics_set_time_step(simulation.dynamics,
                                       0.008 / (double)steps));

    const double first = figure(&simulation, SVANTE_DYNAMICS_TOTAL);

    for (int n = 0; n < 40; n++) {
        run_steps(&simulation, steps);
        sum += square(figure(&simulation, SVANTE_DYNAMICS_TOTAL) - first);
    }
    simulation_free(&simulation);
    return sqrt(sum / 40);
}

static void second_order(svante_context *context)
{
    static const unsigned models[] = {SMOOTH_MODEL | WITH_COULOMB,
                                      SMOOTH_MODEL | RIGID_CHAINS};
    struct liquid liquid = liquid_new(3, BULK, 1);

    for (int n = 0; n < COUNT_OF(models); n++)
        tap_near(log2(energy_error(context, &liquid, models[n], 2) /
                      energy_error(context, &liquid, models[n], 4)),
                 2.0, 0.02, "the order of the energy's error");
    liquid_free(&liquid);
}

static void time_reversal(svante_context *context)
{
    struct liquid liquid = liquid_new(3, BULK, 2);
    struct simulation simulation = warm_simulation(context, &liquid,
                                                   SMOOTH_MODEL | RIGID_CHAINS |
                                                       WITH_COULOMB),
                      unmoved = simulation_new(context, &liquid, 0);

    run_steps(&simulation, 150);
    tap_ok(difference(&simulation, &unmoved, SVANTE_POSITION) > 0.2,
           "the particles move");

    double *velocity = vectors_of(&simulation, SVANTE_VELOCITY);

    for (int64_t n = 0; n < 3 * simulation.count; n++)
        velocity[n] = -velocity[n];
    write_doubles(simulation.particles, SVANTE_VELOCITY, velocity);
    run_steps(&simulation, 150);
    tap_at_most(difference(&simulation, &unmoved, SVANTE_POSITION), 1e-9,
                "and come back");
    free(velocity);
    simulation_free(&unmoved);
    simulation_free(&simulation);
    liquid_free(&liquid);
}

/* Positions are never wrapped, so each keeps the image that it was stored in.
 */
static double worst_constraint(const struct liquid *liquid, const double *start,
                               const double *position)
{
    double worst = 0.0;

    for (int64_t i = 0; i + 2 < liquid->system.count; i++)
        for (int64_t j = i + 1; j <= i + 2; j++) {
            const int bonds = bonds_between(liquid, i, j);
            double before[3], after[3];

            for (int k = 0; k < 3; k++) {
                before[k] = liquid->system.position[i][k] -
                            liquid->system.position[j][k];
                after[k] = before[k] + position[3 * i + k] -
                           position[3 * j + k] -
                           (start[3 * i + k] - start[3 * j + k]);
            }
            if (bonds == 1 || (bonds == 2 && i >= BEADS * liquid->chains))
                worst = fmax(
                    worst,
                    fabs(vector_length(after) / vector_length(before) - 1));
        }
    return worst;
}

/* So many chains fill several of SHAKE's bundles on a GPU. */
static void constraints_hold(svante_context *context)
{
    struct liquid liquid = liquid_new(7, BULK, 3);

    for (svante_thermostat bath = 0; bath <= SVANTE_THERMOSTAT_LANGEVIN;
         bath++) {
        struct simulation simulation = warm_simulation(
            context, &liquid,
            WITH_PAIRS | WITH_BONDED | RIGID_WATERS | RIGID_CHAINS);
        double *start = vectors_of(&simulation, SVANTE_POSITION);

        MUST(svante_dynamics_set_thermostat(simulation.dynamics, bath, 2.0,
                                            0.1));
        run_steps(&simulation, 150);

        double *position = vectors_of(&simulation, SVANTE_POSITION);

        tap_at_most(worst_constraint(&liquid, start, position), 2e-10,
                    "the worst constraint under thermostat %d", (int)bath);
        tap_near(figure(&simulation, SVANTE_DYNAMICS_DEGREES_OF_FREEDOM),
                 (double)(3 * simulation.count - 4 * liquid.chains -
                          3 * liquid.waters -
                          (bath == SVANTE_THERMOSTAT_LANGEVIN ? 0 : 3)),
                 0.0, "the degrees of freedom");
        free(start);
        free(position);
        simulation_free(&simulation);
    }
    liquid_free(&liquid);
}

/* Free rigid bodies press on a wall only by their centres of mass. So the
 * constraints' virial takes the rest out of the pressure, as a tensor too on
 * average. */
static void constraint_virial(svante_context *context)
{
    struct liquid liquid = liquid_new(4, BULK, 4);
    struct simulation simulation =
        warm_simulation(context, &liquid, RIGID_WATERS);
    double expected = 0.0, tensor[9];

    run_steps(&simulation, 20);

    double *velocity = vectors_of(&simulation, SVANTE_VELOCITY);

    for (int64_t i = 0, end = 1; i < simulation.count; end = i + 1) {
        double momentum[3] = {0.0, 0.0, 0.0}, mass = 0.0;

        if (i >= BEADS * liquid.chains &&
            i < BEADS * liquid.chains + 3 * liquid.waters)
            end = i + 3;
        for (; i < end; i++) {
            mass += liquid.mass[i];
            for (int k = 0; k < 3; k++)
                momentum[k] += liquid.mass[i] * velocity[3 * i + k];
        }
        expected += dot3(momentum, momentum) / mass /
                    (3 * pow(liquid.system.cell[0], 3));
    }
    MUST(svante_dynamics_get_tensor(simulation.dynamics, SVANTE_PRESSURE_TENSOR,
                                    tensor));
    tap_near(figure(&simulation, SVANTE_DYNAMICS_PRESSURE), expected, 1e-8,
             "the pressure of free waters is that of their centres");
    tap_near((tensor[0] + tensor[4] + tensor[8]) / 3, expected, 1e-8,
             "and so is the tensor's");
    free(velocity);
    simulation_free(&simulation);
    liquid_free(&liquid);
}

static void set_baths(const struct simulation *simulation,
                      svante_thermostat bath)
{
    MUST(svante_dynamics_set_thermostat(simulation->dynamics, bath, 1.0, 0.2));
    MUST(svante_dynamics_set_drift_removal(simulation->dynamics,
                                           bath == SVANTE_THERMOSTAT_RESCALE));
    MUST(svante_dynamics_set_barostat(simulation->dynamics, 0.2, 20.0, 4.0,
                                      bath ? 7 : 0));
}

static void step_by_phases(const struct simulation *simulation)
{
    MUST(svante_dynamics_move(simulation->dynamics));
    MUST(svante_dynamics_compute(simulation->dynamics, 0));
    MUST(svante_dynamics_kick(simulation->dynamics));
    MUST(svante_dynamics_constrain(simulation->dynamics));
}

/* The cell shrinks far enough to be laid out anew several times. */
static void any_division(svante_context *context)
{
    struct liquid liquid = liquid_new(4, BULK, 5);

    for (svante_thermostat bath = 0; bath <= SVANTE_THERMOSTAT_LANGEVIN;
         bath++) {
        const unsigned terms =
            WHOLE_MODEL |
            (bath == SVANTE_THERMOSTAT_RESCALE ? 0 : RIGID_CHAINS);
        struct simulation whole = warm_simulation(context, &liquid, terms),
                          divided = warm_simulation(context, &liquid, terms);
        int64_t step = 0;

        share_plan(&whole, &divided);
        set_baths(&whole, bath);
        set_baths(&divided, bath);
        for (int64_t steps = 0; steps < 20; steps++) {
            run_steps(&divided, steps);
            if (steps % 2)
                (void)figure(&divided, SVANTE_DYNAMICS_PRESSURE);
            step_by_phases(&divided);
            step += steps + 1;
        }
        run_steps(&whole, step);
        tap_ok(difference(&whole, &divided, SVANTE_POSITION) == 0.0 &&
                   difference(&whole, &divided, SVANTE_VELOCITY) == 0.0 &&
                   figure(&whole, SVANTE_DYNAMICS_CONSERVED) ==
                       figure(&divided, SVANTE_DYNAMICS_CONSERVED),
               "thermostat %d: one run has the bits of many, with phases and "
               "readings between",
               (int)bath);
        if (bath)
            tap_at_most(figure(&whole, SVANTE_DYNAMICS_VOLUME),
                        0.85 * pow(liquid.system.cell[0], 3), "the volume");
        simulation_free(&whole);
        simulation_free(&divided);
    }
    liquid_free(&liquid);
}

static void any_threads(svante_context *context)
{
    struct liquid liquid = liquid_new(13, BULK, 6);
    struct simulation pair[2] = {
        warm_simulation(context, &liquid, WHOLE_MODEL | RIGID_CHAINS),
        warm_simulation(context, &liquid, WHOLE_MODEL | RIGID_CHAINS)};

    share_plan(pair, pair + 1);
    for (int n = 0; n < 2; n++) {
        MUST(svante_context_set_threads(context, 1 + 2 * n));
        set_baths(pair + n, SVANTE_THERMOSTAT_RESCALE);
        run_steps(pair + n, 8);
    }
    tap_ok(difference(pair, pair + 1, SVANTE_POSITION) == 0.0,
           "three threads have the bits of one");
    simulation_free(pair);
    simulation_free(pair + 1);
    liquid_free(&liquid);
}

struct lookout {
    void *stream;
    bool is_holding, ran_ahead;
};

static int hold_until_late(void *user, const char *task, double fraction)
{
    struct lookout *lookout = user;

    (void)task;
    if (fraction < 0.9 && !lookout->is_holding)
        gpu_hold(lookout->stream);
    if (fraction >= 0.9)
        lookout->ran_ahead |= gpu_release();
    lookout->is_holding = true;
    return 0;
}

/* The steps that are enqueued include a verdict and a change of the cell. */
static void host_does_not_wait(svante_context *context)
{
    struct liquid liquid = liquid_new(6, BULK, 7);

    gpu_start(context);

    struct lookout lookout = {.stream = gpu_stream_new()};

    MUST(svante_context_set_stream(context, lookout.stream));

    struct simulation simulation =
        warm_simulation(context, &liquid, WHOLE_MODEL | RIGID_CHAINS);

    MUST(svante_dynamics_set_thermostat(simulation.dynamics,
                                        SVANTE_THERMOSTAT_RESCALE, 1.0, 0.2));
    MUST(svante_dynamics_set_barostat(simulation.dynamics, 0.02, 0.1, 4.0, 30));
    /* The driver may wait while it makes a graph, which the first two runs do.
     */
    run_steps(&simulation, 120);
    run_steps(&simulation, 60);
    MUST(svante_context_set_progress(context, hold_until_late, &lookout));
    run_steps(&simulation, 45);
    tap_ok(lookout.ran_ahead,
           "the host enqueues steps while the device is held");
    simulation_free(&simulation);
    MUST(svante_context_set_stream(context, NULL));
    gpu_stream_free(lookout.stream);
    liquid_free(&liquid);
}

int main(void)
{
    ON_BOTH(second_order);
    ON_BOTH(time_reversal);
    ON_BOTH(constraints_hold);
    ON_BOTH(constraint_virial);
    ON_BOTH(any_division);
    ON_CPU(any_threads);
    ON_GPU(host_does_not_wait);
    return tap_done();
}
