/* Dynamics in a caller's hands: its own forces and constraints, and phases
 * between which particles migrate. */
#include "particles/cell.h"
#include "support/gpu.h"
#include "support/image_sum.h"
#include "support/liquid.h"

#include <stdlib.h>
#include <string.h>

#define STIFFNESS 3.0
#define MOST 64

static const double time_step = 0.004;

struct calls {
    int64_t all, with_energy, fails_at;
};

/* A spring from the origin to each particle. */
static int pull(void *user, int64_t step, int64_t count, const double *cell,
                const double *position, double *force, double *energy,
                double *virial, void *stream)
{
    struct calls *calls = user;

    (void)cell;
    (void)stream;
    calls->all++;
    calls->with_energy += energy != NULL;
    for (int64_t n = 0; n < 3 * count; n++) {
        force[n] -= STIFFNESS * position[n];
        if (energy)
            *energy += STIFFNESS * square(position[n]) / 2;
        for (int k = 0; k < 3 && virial; k++)
            virial[3 * k + n % 3] -=
                STIFFNESS * position[n / 3 * 3 + k] * position[n];
    }
    return step > 0 && step == calls->fails_at ? 42 : 0;
}

/* In place of a kernel, since the tests are built without a CUDA compiler. */
static int pull_on_device(void *user, int64_t step, int64_t count,
                          const double *cell, const double *position,
                          double *force, double *energy, double *virial,
                          void *stream)
{
    double *const arrays[] = {force, energy, virial}, x[3 * MOST],
                  copies[3][3 * MOST] = {{0}};
    const size_t bytes[] = {3 * (size_t)count * sizeof *x, sizeof *x,
                            9 * sizeof *x};

    gpu_stream_wait(stream);
    gpu_copy(x, position, bytes[0]);
    for (int n = 0; n < 3 && arrays[n]; n++)
        gpu_copy(copies[n], arrays[n], bytes[n]);

    const int answer =
        pull(user, step, count, cell, x, copies[0], energy ? copies[1] : NULL,
             virial ? copies[2] : NULL, NULL);

    for (int n = 0; n < 3 && arrays[n]; n++)
        gpu_copy(arrays[n], copies[n], bytes[n]);
    return answer;
}

/* Leapfrog's own solution, from rest: a cosine of a slightly higher pitch. */
static double oscillation(double mass, int64_t step)
{
    return cos(2 * asin(time_step * sqrt(STIFFNESS / mass) / 2) * (double)step);
}

static void check_own_forces(svante_context *context,
                             svante_force_callback callback, svante_place place)
{
    struct liquid liquid = liquid_new(2, 0, 1);
    struct simulation simulation = simulation_new(context, &liquid, 0);
    struct calls calls = {.fails_at = 320};
    double(*x)[3] = liquid.system.position, energy = 0.0, virial[9];

    MUST(svante_dynamics_add_force_callback(simulation.dynamics, callback,
                                            &calls, place));
    MUST(svante_dynamics_run(simulation.dynamics, 300, SVANTE_OUTPUT_ENERGY));
    for (int64_t n = 0; n < 3 * simulation.count; n++) {
        x[n / 3][n % 3] *= oscillation(liquid.mass[n / 3], 300);
        energy += STIFFNESS * square(x[n / 3][n % 3]) / 2;
    }

    double *position = vectors_of(&simulation, SVANTE_POSITION);

    tap_at_most(rms(position, x, simulation.count, 3), 1e-12,
                "oscillators follow the exact solution of the scheme");
    tap_near(figure(&simulation, SVANTE_DYNAMICS_CALLERS), energy, 1e-12,
             "their energy");
    MUST(svante_dynamics_get_tensor(simulation.dynamics, SVANTE_FORCE_VIRIAL,
                                    virial));
    tap_near(virial[0] + virial[4] + virial[8], -2 * energy, 1e-12,
             "their virial");
    tap_ok(calls.all == 301 && calls.with_energy == 1,
           "one call a step, and energies only when they are wanted");
    tap_near(figure(&simulation, SVANTE_DYNAMICS_DEGREES_OF_FREEDOM),
             3.0 * (double)simulation.count, 0.0,
             "a caller's forces need not keep the momentum");
    tap_refused(context, svante_dynamics_run(simulation.dynamics, 100, 0),
                SVANTE_ERROR_CANCELLED,
                "step 320: the caller's force callback returned 42");
    free(position);
    simulation_free(&simulation);
    liquid_free(&liquid);
}

static void forces_on_host(svante_context *context)
{
    check_own_forces(context, pull, SVANTE_HOST);
}

static void forces_on_device(svante_context *context)
{
    gpu_start(context);
    check_own_forces(context, pull_on_device, SVANTE_DEVICE);
}

static void correct_pair(const struct liquid *liquid, const int64_t atom[2],
                         const double *position, double *step_vector,
                         double *virial)
{
    const int64_t i = atom[0], j = atom[1];
    double wanted[3], along[3], reached[3];

    for (int k = 0; k < 3; k++) {
        wanted[k] =
            liquid->system.position[i][k] - liquid->system.position[j][k];
        along[k] = position[3 * i + k] - position[3 * j + k];
        reached[k] = along[k] + step_vector[3 * i + k] - step_vector[3 * j + k];
    }

    const double strength = (dot3(wanted, wanted) - dot3(reached, reached)) /
                            (2 * dot3(along, reached) *
                             (1 / liquid->mass[i] + 1 / liquid->mass[j]));

    for (int k = 0; k < 3; k++) {
        step_vector[3 * i + k] += strength * along[k] / liquid->mass[i];
        step_vector[3 * j + k] -= strength * along[k] / liquid->mass[j];
    }
    for (int k = 0; k < 9 && virial; k++)
        virial[k] += strength * along[k / 3] * along[k % 3] / square(time_step);
}

/* The waters and the chains' bonds, by plain iteration. */
static int hold(void *user, int64_t step, int64_t count, const double *cell,
                const double *position, double *step_vector, double *virial,
                void *stream)
{
    const struct liquid *liquid = user;

    (void)step;
    (void)cell;
    (void)stream;
    for (int sweep = 0; sweep < 200; sweep++)
        for (int64_t n = 0; n < 2 * count; n++) {
            const int64_t atom[2] = {n / 2, n / 2 + 1 + n % 2};
            const int bonds = bonds_between(liquid, atom[0], atom[1]);

            if (bonds == 1 || (bonds == 2 && atom[0] >= BEADS * liquid->chains))
                correct_pair(liquid, atom, position, step_vector, virial);
        }
    return 0;
}

static void own_constraints(svante_context *context)
{
    const unsigned terms = WITH_PAIRS | WITH_BONDED | IN_DOUBLE;
    struct liquid liquid = liquid_new(2, 0, 2);
    struct simulation pair[2] = {
        simulation_new(context, &liquid, terms),
        simulation_new(context, &liquid, terms | RIGID_WATERS | RIGID_CHAINS)};
    double virial[2][9];

    MUST(svante_dynamics_set_constraint_callback(
        pair[0].dynamics, hold, &liquid, SVANTE_HOST,
        4 * liquid.chains + 3 * liquid.waters));
    for (int n = 0; n < 2; n++) {
        MUST(svante_dynamics_set_thermostat(
            pair[n].dynamics, SVANTE_THERMOSTAT_LANGEVIN, 1.0, 0.1));
        run_steps(pair + n, 60);
        MUST(svante_dynamics_get_tensor(pair[n].dynamics,
                                        SVANTE_CONSTRAINT_VIRIAL, virial[n]));
    }
    tap_at_most(difference(pair, pair + 1, SVANTE_POSITION), 1e-10,
                "SETTLE and SHAKE take the steps of the caller's iteration");
    tap_at_most(rms(virial[0], virial[1], 9, 1) / rms(virial[0], NULL, 9, 1),
                1e-7, "and have its virial");
    tap_near(figure(pair, SVANTE_DYNAMICS_TEMPERATURE),
             figure(pair + 1, SVANTE_DYNAMICS_TEMPERATURE), 1e-9,
             "and its temperature");
    simulation_free(pair);
    simulation_free(pair + 1);
    liquid_free(&liquid);
}

/* What goes with a particle from one domain to another. */
struct traveller {
    int64_t id;
    double mass, position[3], step[3];
};

static void transfer(svante_particles *particles, struct traveller *travellers,
                     bool inwards)
{
    static const svante_property properties[] = {SVANTE_ID, SVANTE_MASS,
                                                 SVANTE_POSITION, SVANTE_STEP};
    void *const fields[] = {&travellers->id, &travellers->mass,
                            travellers->position, travellers->step};

    for (int n = 0; n < COUNT_OF(properties); n++) {
        const svante_type type = n == 0 ? SVANTE_INT64 : SVANTE_DOUBLE;

        MUST(inwards
                 ? svante_particles_set(particles, properties[n], fields[n],
                                        type, SVANTE_HOST, sizeof *travellers,
                                        0)
                 : svante_particles_get(particles, properties[n], fields[n],
                                        type, SVANTE_HOST, sizeof *travellers,
                                        0, SVANTE_OVERWRITE));
    }
}

/* The domains meet at x = 0. Returns how many have changed theirs. */
static int64_t migrate(struct simulation domains[2], struct traveller *all)
{
    const int64_t first = domains[0].count, count = first + domains[1].count;
    struct traveller own[MOST];

    transfer(domains[0].particles, all, false);
    transfer(domains[1].particles, all + first, false);
    for (int side = 0; side < 2; side++) {
        domains[side].count = 0;
        for (int64_t i = 0; i < count; i++)
            if ((all[i].position[0] < 0.0) == side)
                own[domains[side].count++] = all[i];
        MUST(svante_particles_set_count(domains[side].particles,
                                        domains[side].count));
        transfer(domains[side].particles, own, true);
    }
    return llabs(domains[0].count - first);
}

static void set_own_forces(const struct simulation *domain)
{
    double *force = vectors_of(domain, SVANTE_POSITION);

    for (int64_t n = 0; n < 3 * domain->count; n++)
        force[n] *= -STIFFNESS;
    write_doubles(domain->particles, SVANTE_FORCE, force);
    free(force);
}

/* The noise goes by the ids, so two domains have the very steps of one. */
static void two_domains(svante_context *context)
{
    struct liquid liquid = liquid_new(2, 0, 3);
    struct simulation whole = simulation_new(context, &liquid, 0),
                      domains[2] = {simulation_new(context, &liquid, 0)};
    struct traveller all[MOST], expected[MOST];
    struct calls calls = {0};
    svante_particles *empty = NULL;
    int64_t migrations = 0, same = 0;

    MUST(svante_particles_create(context, 0, &empty));
    write_doubles(empty, SVANTE_POSITION, all);
    domains[1] = simulation_of_store(empty);
    MUST(svante_dynamics_add_force_callback(whole.dynamics, pull, &calls,
                                            SVANTE_HOST));
    for (int n = 0; n < 3; n++)
        MUST(svante_dynamics_set_thermostat(
            (n < 2 ? domains[n] : whole).dynamics, SVANTE_THERMOSTAT_LANGEVIN,
            1.0, 2.0));
    run_steps(&whole, 400);
    transfer(whole.particles, expected, false);
    for (int step = 0; step <= 400; step++) {
        for (int n = 0; n < 2 && step > 0; n++)
            MUST(svante_dynamics_move(domains[n].dynamics));
        migrations += migrate(domains, all);
        for (int n = 0; n < 2; n++) {
            set_own_forces(domains + n);
            if (step == 0)
                MUST(svante_dynamics_start(domains[n].dynamics));
            MUST(svante_dynamics_kick(domains[n].dynamics));
            MUST(svante_dynamics_constrain(domains[n].dynamics));
        }
    }
    tap_near(figure(domains, SVANTE_DYNAMICS_KINETIC) +
                 figure(domains + 1, SVANTE_DYNAMICS_KINETIC),
             figure(&whole, SVANTE_DYNAMICS_KINETIC), 1e-14,
             "the kinetic energies add up");
    migrate(domains, all);
    for (int64_t n = 0; n < whole.count * whole.count; n++)
        same += same_bytes(all + n / whole.count, expected + n % whole.count,
                           sizeof *all);
    tap_ok(migrations > 10 && same == whole.count,
           "after %d migrations, %d particles have the bits of one domain",
           (int)migrations, (int)same);
    simulation_free(&whole);
    simulation_free(domains);
    simulation_free(domains + 1);
    liquid_free(&liquid);
}

static void phases_out_of_turn(svante_context *context)
{
    struct liquid liquid = liquid_new(2, 0, 4);
    struct simulation simulation =
        simulation_new(context, &liquid, WITH_BONDED);
    svante_dynamics *dynamics = simulation.dynamics;

    tap_refused(context, svante_dynamics_move(dynamics), SVANTE_ERROR_STATE,
                "no step vectors yet");
    tap_refused(context, svante_dynamics_kick(dynamics), SVANTE_ERROR_STATE,
                "after a move or a start");
    MUST(svante_dynamics_compute(dynamics, 0));
    MUST(svante_dynamics_start(dynamics));
    tap_refused(context, svante_dynamics_constrain(dynamics),
                SVANTE_ERROR_STATE, "after the kick");
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0),
                SVANTE_ERROR_STATE, "step 0 is half done");
    MUST(svante_dynamics_kick(dynamics));
    tap_refused(context, svante_dynamics_set_time_step(dynamics, 1.0),
                SVANTE_ERROR_STATE, "still needs its constraints");
    MUST(svante_dynamics_constrain(dynamics));
    run_steps(&simulation, 3);
    tap_near(figure(&simulation, SVANTE_DYNAMICS_TIME), 3 * time_step, 1e-15,
             "a run goes on from there");
    simulation_free(&simulation);
    liquid_free(&liquid);
}

int main(void)
{
    ON_BOTH(forces_on_host);
    ON_GPU(forces_on_device);
    ON_BOTH(own_constraints);
    ON_BOTH(two_domains);
    ON_BOTH(phases_out_of_turn);
    return tap_done();
}
