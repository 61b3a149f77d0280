/* Failures in a run, and refusals. */
#include "support/liquid.h"

#include <stdlib.h>

/* One particle is given a great speed after 12 steps. */
static void failures(svante_context *context)
{
    static const struct {
        unsigned terms;
        int64_t index;
        double speed;
        const char *words;
    } cases[] = {
        {WITH_PAIRS, 25, 1000.0,
         "step 12: the run has blown up: the particle with id 10 would move "
         "by"},
        {WITH_BONDED, 0, 600.0, "step 13: the FENE bond of ids 185 and 178 is"},
        {RIGID_WATERS, 16, 600.0,
         "step 12: the constraints of the rigid molecule of ids 80, "},
        {RIGID_CHAINS, 4, 600.0, "step 12: the constraint of ids 1"}};
    struct liquid liquid = liquid_new(2, BULK, 7);

    for (int n = 0; n < COUNT_OF(cases); n++) {
        struct simulation simulation =
            simulation_new(context, &liquid, cases[n].terms);
        double *start = vectors_of(&simulation, SVANTE_POSITION),
               *velocity = vectors_of(&simulation, SVANTE_VELOCITY);
        int64_t culprits[2];

        run_steps(&simulation, 12);
        velocity[3 * cases[n].index] = cases[n].speed;
        write_doubles(simulation.particles, SVANTE_VELOCITY, velocity);
        tap_refused(context, svante_dynamics_run(simulation.dynamics, 500, 0),
                    SVANTE_ERROR_UNSTABLE, cases[n].words);
        MUST(svante_context_get_culprits(context, culprits, culprits + 1));
        tap_at_most((double)llabs(culprits[0] - cases[n].index), 4,
                    "the culprit is in that molecule");
        tap_refused(
            context,
            svante_dynamics_save(simulation.dynamics, "/dev/null", NULL, 0),
            SVANTE_ERROR_STATE, "failed; set the positions");
        velocity[3 * cases[n].index] = 0.0;
        write_doubles(simulation.particles, SVANTE_POSITION, start);
        write_doubles(simulation.particles, SVANTE_VELOCITY, velocity);
        tap_ok(svante_dynamics_run(simulation.dynamics, 20, 0) == SVANTE_OK,
               "new positions mend it");
        free(start);
        free(velocity);
        simulation_free(&simulation);
    }
    liquid_free(&liquid);
}

static void bad_terms(svante_context *context)
{
    static const int64_t twice[] = {10, 17, 17, 10}, itself[] = {10, 10},
                         absent[] = {10, 11},
                         triangle[] = {10, 17, 17, 24, 10, 24};
    static const double ones[] = {1, 1, 1, 1}, degrees[] = {1, 109.5},
                        negative[] = {-1, 1, 0}, flat[] = {1, 1, 2},
                        unbounded[] = {1, 1, 0};
    struct liquid liquid = liquid_new(2, BULK, 8);
    struct simulation simulation = simulation_new(context, &liquid, 0);
    svante_dynamics *dynamics = simulation.dynamics;

    tap_refused(context,
                svante_dynamics_set_bonded(dynamics, SVANTE_HARMONIC_BOND, 1,
                                           itself, ones),
                SVANTE_ERROR_DATA, "id 10 twice");
    tap_refused(context,
                svante_dynamics_set_bonded(dynamics, SVANTE_HARMONIC_ANGLE, 1,
                                           triangle + 2, degrees),
                SVANTE_ERROR_DATA, "it is in radians");
    tap_refused(context,
                svante_dynamics_add_pairs(dynamics, SVANTE_WCA, 0, 0.0, 1,
                                          itself, negative),
                SVANTE_ERROR_DATA, "negative");
    tap_refused(context,
                svante_dynamics_add_pairs(dynamics, SVANTE_LENNARD_JONES, 0,
                                          0.0, 1, itself, unbounded),
                SVANTE_ERROR_ARGUMENT, "have no cutoff");
    tap_refused(
        context,
        svante_dynamics_scale_neighbours(dynamics, 1, twice, ones, ones),
        SVANTE_ERROR_STATE, "no solver");
    tap_refused(context, svante_dynamics_set_time_step(dynamics, NAN),
                SVANTE_ERROR_ARGUMENT, "time step");
    tap_refused(context,
                svante_dynamics_set_thermostat(
                    dynamics, SVANTE_THERMOSTAT_RESCALE, -1.0, 1.0),
                SVANTE_ERROR_ARGUMENT, "temperature");
    tap_refused(context, svante_dynamics_run(dynamics, -1, 0),
                SVANTE_ERROR_ARGUMENT, "negative");
    tap_ok(svante_dynamics_run(dynamics, 1, 0) == SVANTE_OK,
           "those have changed nothing");
    MUST(svante_dynamics_set_time_step(dynamics, 1e-200));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0), SVANTE_ERROR_DATA,
                "beyond double precision");
    MUST(svante_dynamics_set_time_step(dynamics, 0.004));
    MUST(svante_dynamics_set_constraints(dynamics, 2, twice, ones, 0.0));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0), SVANTE_ERROR_DATA,
                "constrained twice");
    MUST(svante_dynamics_set_constraints(dynamics, 3, triangle, flat, 0.0));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0), SVANTE_ERROR_DATA,
                "as long as the other two");
    MUST(svante_dynamics_set_constraints(dynamics, 1, absent, ones, 0.0));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0), SVANTE_ERROR_DATA,
                "id 11, but no particle");
    MUST(svante_dynamics_set_constraints(dynamics, 0, NULL, NULL, 0.0));
    MUST(svante_dynamics_set_barostat(dynamics, 1.0, 1.0, 1.0, 1));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0),
                SVANTE_ERROR_UNSUPPORTED, "needs a thermostat");
    MUST(svante_dynamics_set_barostat(dynamics, 0.0, 0.0, 0.0, 0));
    liquid.mass[3] = 0.0;
    write_doubles(simulation.particles, SVANTE_MASS, liquid.mass);
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0), SVANTE_ERROR_DATA,
                "mass at index 3");
    simulation_free(&simulation);
    liquid_free(&liquid);
}

int main(void)
{
    ON_BOTH(failures);
    ON_BOTH(bad_terms);
    return tap_done();
}
