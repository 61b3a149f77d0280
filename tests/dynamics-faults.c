/* Checkpoints, failures in a run, and refusals. */
#include "support/liquid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char path[] = "/tmp/svante-checkpoint-XXXXXX";

static struct simulation load(svante_context *context)
{
    struct simulation loaded = {0};

    MUST(svante_dynamics_load(context, path, &loaded.particles, &loaded.solver,
                              &loaded.dynamics));
    MUST(svante_particles_get_count(loaded.particles, &loaded.count));
    return loaded;
}

/* Each is saved at many steps, some of them around a verdict or a new cell. */
static void resuming(svante_context *context)
{
    static const unsigned periodic[] = {BULK, BULK, SVANTE_PERIODIC_C, 0};

    for (int n = 0; n < COUNT_OF(periodic); n++) {
        struct liquid liquid = liquid_new(3, periodic[n], (uint64_t)n);
        struct simulation kept = simulation_new(
            context, &liquid, WHOLE_MODEL | (n % 2 ? RIGID_CHAINS : 0));

        MUST(svante_dynamics_set_seed(kept.dynamics, 77));
        MUST(svante_dynamics_set_thermostat(kept.dynamics,
                                            n % 2 ? SVANTE_THERMOSTAT_LANGEVIN
                                                  : SVANTE_THERMOSTAT_RESCALE,
                                            1.5, 0.1));
        MUST(svante_dynamics_set_barostat(kept.dynamics, n ? 0.0 : 0.5, 20.0,
                                          2.0, periodic[n] == BULK ? 5 : 0));
        MUST(svante_dynamics_draw_velocities(kept.dynamics, 1.0));
        run_steps(&kept, 0);
        MUST(svante_dynamics_save(kept.dynamics, path, NULL, 0));
        run_steps(&kept, 231);

        struct simulation resumed = load(context);

        for (int leg = 1; leg <= 21; leg++) {
            run_steps(&resumed, leg);
            MUST(svante_dynamics_save(resumed.dynamics, path, NULL, 0));
            simulation_free(&resumed);
            resumed = load(context);
        }
        tap_ok(difference(&kept, &resumed, SVANTE_POSITION) == 0.0 &&
                   difference(&kept, &resumed, SVANTE_VELOCITY) == 0.0 &&
                   difference(&kept, &resumed, SVANTE_FORCE) == 0.0 &&
                   figure(&kept, SVANTE_DYNAMICS_CONSERVED) ==
                       figure(&resumed, SVANTE_DYNAMICS_CONSERVED),
               "periodic %u: 22 checkpoints change no bit", periodic[n]);
        simulation_free(&resumed);
        simulation_free(&kept);
        liquid_free(&liquid);
    }
}

static void other_device(svante_context *context)
{
    struct liquid liquid = liquid_new(3, BULK, 5);
    svante_context *contexts[2] = {context};

    MUST(svante_context_create(contexts + 1));
    MUST(svante_context_set_device(contexts[1], "cpu"));
    for (int n = 0; n < 2; n++) {
        struct simulation kept = simulation_new(
            contexts[n], &liquid, WHOLE_MODEL | RIGID_CHAINS | IN_DOUBLE);

        MUST(svante_dynamics_set_thermostat(kept.dynamics,
                                            n ? SVANTE_THERMOSTAT_LANGEVIN
                                              : SVANTE_THERMOSTAT_RESCALE,
                                            1.0, 0.1));
        MUST(svante_dynamics_set_barostat(kept.dynamics, 0.1, 5.0, 2.0, 5));
        run_steps(&kept, 33);
        MUST(svante_dynamics_save(kept.dynamics, path, NULL, 0));

        struct simulation moved = load(contexts[1 - n]);

        run_steps(&kept, 50);
        run_steps(&moved, 50);
        tap_at_most(difference(&kept, &moved, SVANTE_POSITION), 1e-8,
                    "a run that goes on on the %s keeps its course",
                    n ? "GPU" : "CPU");
        simulation_free(&moved);
        simulation_free(&kept);
    }
    svante_context_destroy(contexts[1]);
    liquid_free(&liquid);
}

static void overwrite(long place, int byte)
{
    FILE *file = fopen(path, "r+");

    MUST(file && fseek(file, place, SEEK_SET) == 0 &&
                 fputc(byte, file) == byte && fclose(file) == 0
             ? SVANTE_OK
             : SVANTE_ERROR_IO);
}

static svante_status try_load(svante_context *context)
{
    struct simulation loaded = {0};
    const svante_status status = svante_dynamics_load(
        context, path, &loaded.particles, &loaded.solver, &loaded.dynamics);

    simulation_free(&loaded);
    return status;
}

static int no_force(void *user, int64_t step, int64_t count, const double *cell,
                    const double *position, double *force, double *energy,
                    double *virial, void *stream)
{
    (void)user, (void)step, (void)count, (void)cell, (void)position,
        (void)force, (void)energy, (void)virial, (void)stream;
    return 0;
}

static void damaged_checkpoints(svante_context *context)
{
    struct liquid liquid = liquid_new(2, BULK, 6);
    struct simulation kept = simulation_new(context, &liquid, WITH_PAIRS);
    const void *attachment = NULL;
    int64_t bytes = 0;

    MUST(svante_dynamics_add_force_callback(kept.dynamics, no_force, NULL,
                                            SVANTE_HOST));
    MUST(svante_dynamics_save(kept.dynamics, path, "mine", 5));
    MUST(svante_checkpoint_read_attachment(context, path, &attachment, &bytes));
    tap_ok(bytes == 5 && strcmp(attachment, "mine") == 0,
           "an attachment comes back");

    struct simulation loaded = load(context);

    tap_refused(context, svante_dynamics_run(loaded.dynamics, 1, 0),
                SVANTE_ERROR_STATE, "1 must still be given again");
    tap_refused(context,
                svante_dynamics_save(kept.dynamics, "/no/such/folder", NULL, 0),
                SVANTE_ERROR_IO, "/no/such/folder");
    overwrite(8, 9);
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "format version 9");
    overwrite(8, 1);
    tap_ok(try_load(context) == SVANTE_OK, "the version is 1");
    overwrite(16, '?');
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "truncated or damaged");
    MUST(truncate(path, 100) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "truncated or damaged");
    overwrite(0, '?');
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "not a checkpoint");
    simulation_free(&loaded);
    simulation_free(&kept);
    liquid_free(&liquid);
}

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
        tap_refused(context,
                    svante_dynamics_save(simulation.dynamics, path, NULL, 0),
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
    const int descriptor = mkstemp(path);

    MUST(descriptor >= 0 && close(descriptor) == 0 ? SVANTE_OK
                                                   : SVANTE_ERROR_IO);
    ON_BOTH(resuming);
    ON_GPU(other_device);
    ON_CPU(damaged_checkpoints);
    ON_BOTH(failures);
    ON_BOTH(bad_terms);
    (void)unlink(path);
    return tap_done();
}
