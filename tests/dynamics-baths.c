/* Thermostats and the barostat against the exact laws of an ideal gas; the
 * conserved quantity; and the ways to begin. */
#include "particles/cell.h"
#include "support/liquid.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLES 1000

struct moments {
    double mean, variance;
};

static struct moments sample(const struct simulation *simulation,
                             svante_dynamics_figure which, int64_t interval)
{
    double sum = 0.0, sum_sq = 0.0;

    run_steps(simulation, 20 * interval);
    for (int n = 0; n < SAMPLES; n++) {
        run_steps(simulation, interval);
        sum += figure(simulation, which) / SAMPLES;
        sum_sq += square(figure(simulation, which)) / SAMPLES;
    }
    return (struct moments){sum, sum_sq - square(sum)};
}

/* Both laws are gamma distributions. The samples are nearly independent, and
 * get four standard errors. */
static void check_gamma(struct moments found, double shape, double scale,
                        const char *name)
{
    tap_at_most(fabs(found.mean / (shape * scale) - 1),
                4 / sqrt(SAMPLES * shape), "the mean of %s", name);
    tap_at_most(fabs(found.variance / (shape * square(scale)) - 1),
                4 * sqrt((2 + 6 / shape) / SAMPLES), "the variance of %s",
                name);
}

/* Units other than 1 show that each is where it belongs. */
static void canonical_temperature(svante_context *context)
{
    struct liquid liquid = liquid_new(2, BULK, 1);

    for (svante_thermostat bath = SVANTE_THERMOSTAT_RESCALE;
         bath <= SVANTE_THERMOSTAT_LANGEVIN; bath++) {
        struct simulation gas = simulation_new(context, &liquid, RIGID_WATERS);
        const int64_t freedom = 3 * gas.count - 3 * liquid.waters -
                                (bath == SVANTE_THERMOSTAT_RESCALE ? 3 : 0);

        MUST(svante_dynamics_set_units(gas.dynamics, 5.0, 0.01));
        MUST(svante_dynamics_set_thermostat(gas.dynamics, bath, 150.0, 0.008));
        MUST(svante_dynamics_draw_velocities(gas.dynamics, 20.0));
        check_gamma(sample(&gas, SVANTE_DYNAMICS_TEMPERATURE, 7),
                    (double)freedom / 2, 2 * 150.0 / (double)freedom,
                    bath == SVANTE_THERMOSTAT_RESCALE
                        ? "a rescaled temperature"
                        : "Langevin's temperature");
        simulation_free(&gas);
    }
    liquid_free(&liquid);
}

/* The volume of N free bodies has the density V^N exp(-PV / kT). */
static void isobaric_volume(svante_context *context)
{
    struct liquid liquid = liquid_new(2, BULK, 2);
    struct simulation gas = simulation_new(context, &liquid, RIGID_WATERS);
    const double bodies = (double)(gas.count - 2 * liquid.waters),
                 pressure = 0.002;

    MUST(svante_dynamics_set_thermostat(
        gas.dynamics, SVANTE_THERMOSTAT_LANGEVIN, 1.0, 0.004));
    MUST(svante_dynamics_set_barostat(gas.dynamics, pressure, 1 / pressure,
                                      0.06, 1));
    check_gamma(sample(&gas, SVANTE_DYNAMICS_VOLUME, 45), bodies + 1,
                1 / pressure, "the volume");
    simulation_free(&gas);
    liquid_free(&liquid);
}

static void conserved_quantity(svante_context *context)
{
    struct liquid liquid = liquid_new(4, BULK, 3);

    for (int n = 0; n < 4; n++) {
        struct simulation simulation =
            simulation_new(context, &liquid, WHOLE_MODEL);

        MUST(svante_dynamics_set_time_step(simulation.dynamics, 0.002));
        MUST(svante_dynamics_set_thermostat(simulation.dynamics,
                                            n % 2 ? SVANTE_THERMOSTAT_LANGEVIN
                                                  : SVANTE_THERMOSTAT_RESCALE,
                                            2.0, 0.5));
        MUST(svante_dynamics_set_barostat(simulation.dynamics, 0.3, 3.0, 1.0,
                                          n / 2 * 5));
        MUST(svante_dynamics_draw_velocities(simulation.dynamics, 0.5));

        const double total = figure(&simulation, SVANTE_DYNAMICS_TOTAL);

        run_steps(&simulation, 250);
        tap_at_most(
            fabs(figure(&simulation, SVANTE_DYNAMICS_CONSERVED) - total) /
                (figure(&simulation, SVANTE_DYNAMICS_TOTAL) - total),
            2e-3,
            "%s%s: the change of the conserved quantity, over the heating",
            n % 2 ? "Langevin" : "rescaling", n / 2 ? " and a barostat" : "");
        simulation_free(&simulation);
    }
    liquid_free(&liquid);
}

static double net_momentum(const struct liquid *liquid,
                           const struct simulation *simulation)
{
    double *velocity = vectors_of(simulation, SVANTE_VELOCITY),
           sum[3] = {0.0, 0.0, 0.0};

    for (int64_t n = 0; n < 3 * simulation->count; n++)
        sum[n % 3] += liquid->mass[n / 3] * velocity[n];
    free(velocity);
    return vector_length(sum);
}

static void velocities_and_drift(svante_context *context)
{
    const unsigned terms = WITH_BONDED | RIGID_WATERS | RIGID_CHAINS;
    struct liquid liquid = liquid_new(4, BULK, 4);
    struct simulation first = simulation_new(context, &liquid, terms),
                      second = simulation_new(context, &liquid, terms);

    MUST(svante_dynamics_draw_velocities(first.dynamics, 1.5));
    MUST(svante_dynamics_draw_velocities(second.dynamics, 1.5));
    tap_ok(difference(&first, &second, SVANTE_VELOCITY) == 0.0,
           "a seed repeats its velocities");
    MUST(svante_dynamics_set_seed(second.dynamics, 1));
    MUST(svante_dynamics_draw_velocities(second.dynamics, 1.5));
    tap_ok(difference(&first, &second, SVANTE_VELOCITY) > 0.5,
           "and another does not");
    tap_at_most(net_momentum(&liquid, &first), 1e-8, "their momentum");
    tap_near(figure(&first, SVANTE_DYNAMICS_KINETIC),
             0.75 * (double)(3 * first.count - 4 * liquid.chains -
                             3 * liquid.waters - 3),
             1e-5, "their kinetic energy");

    double *velocity = vectors_of(&first, SVANTE_VELOCITY);

    for (int64_t i = 0; i < first.count; i++)
        velocity[3 * i] += 1.0;
    write_doubles(first.particles, SVANTE_VELOCITY, velocity);
    run_steps(&first, 3);
    tap_ok(net_momentum(&liquid, &first) > (double)first.count,
           "a drift lasts");

    const double conserved = figure(&first, SVANTE_DYNAMICS_CONSERVED);

    MUST(svante_dynamics_set_drift_removal(first.dynamics, 1));
    run_steps(&first, 3);
    tap_at_most(net_momentum(&liquid, &first), 1e-10, "until it is removed");
    tap_near(figure(&first, SVANTE_DYNAMICS_CONSERVED), conserved, 1e-4,
             "which the conserved quantity allows for");
    free(velocity);
    simulation_free(&first);
    simulation_free(&second);
    liquid_free(&liquid);
}

static void relaxation(svante_context *context)
{
    struct liquid liquid = liquid_new(4, BULK, 5);

    /* An ion goes almost on top of each chain's middle bead. */
    for (int64_t n = 0; n < liquid.chains - 1; n++) {
        double *ion = liquid.system.position[liquid.system.count - 1 - n];

        memcpy(ion, liquid.system.position[BEADS * n + 2], 3 * sizeof *ion);
        ion[n % 3] += 0.02 * (double)(n + 1);
    }

    struct simulation raw = simulation_new(context, &liquid, WHOLE_MODEL),
                      relaxed = simulation_new(context, &liquid, WHOLE_MODEL);

    tap_refused(context, svante_dynamics_run(raw.dynamics, 10, 0),
                SVANTE_ERROR_UNSTABLE, "step 0: the run has blown up");
    MUST(svante_dynamics_relax(relaxed.dynamics, 150, 0.1));
    run_steps(&relaxed, 100);
    tap_at_most(figure(&relaxed, SVANTE_DYNAMICS_TEMPERATURE), 1.0,
                "after a descent it runs, and its temperature");
    simulation_free(&raw);
    simulation_free(&relaxed);
    liquid_free(&liquid);
}

int main(void)
{
    ON_BOTH(canonical_temperature);
    ON_BOTH(isobaric_volume);
    ON_BOTH(conserved_quantity);
    ON_BOTH(velocities_and_drift);
    ON_BOTH(relaxation);
    return tap_done();
}
