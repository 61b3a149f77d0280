/* Walls, frozen species and a uniform field, against closed forms. */
#include "support/liquid.h"

#include "particles/cell.h"

#include <stdlib.h>

#define EPSILON 0.7
#define SIGMA 1.25

static const double origin[3] = {0.0, 0.0, 0.0}, up[3] = {0.0, 0.0, 1.0};

/* In an open cell, with unit masses and no forces. */
static struct simulation simulation_at(svante_context *context, int64_t count,
                                       const double *position)
{
    svante_particles *particles = NULL;

    MUST(svante_particles_create(context, count, &particles));
    write_doubles(particles, SVANTE_POSITION, position);
    return simulation_of_store(particles);
}

static void freeze_last_of_two(const struct simulation *simulation)
{
    const int64_t species[2] = {3, -8}, frozen[3] = {40, 5, -8};

    MUST(svante_particles_set(simulation->particles, SVANTE_SPECIES, species,
                              SVANTE_INT64, SVANTE_HOST, 0, 0));
    MUST(svante_dynamics_set_frozen(simulation->dynamics, 3, frozen));
}

static double miss(const struct simulation *simulation,
                   svante_property property, const double *expected)
{
    double *got = vectors_of(simulation, property), worst = 0.0;

    for (int64_t n = 0; n < 3 * simulation->count; n++)
        worst += fabs(got[n] - expected[n]);
    free(got);
    return worst;
}

/* At a distance of sigma, WCA has the energy epsilon and the force 24 epsilon /
 * sigma. The first particle lies there, along (2, -2, 1) from the wall; the
 * second is in the middle, or just out of reach. */
static void wall_forces(svante_context *context)
{
    static const struct {
        const char *name;
        double direction[3], first[3], second;
        int freedom;
    } cases[] = {{"plane", {4, -4, 2}, {1, 2, 2}, 1.1225 * SIGMA, 4},
                 {"cylinder", {-3, -3, 0}, {7, 7, 0}, 0.0, 5},
                 {"sphere", {0}, {0, 0, 0}, 0.0, 6}};
    const double point[3] = {1.0, -2.0, 0.5},
                 inward[3] = {2.0 / 3, -2.0 / 3, 1.0 / 3}, radius = 4.0;

    for (int shape = 0; shape < COUNT_OF(cases); shape++) {
        const double along =
            shape == SVANTE_WALL_PLANE ? SIGMA : SIGMA - radius;
        double position[6], force[6] = {0}, virial[9];

        for (int k = 0; k < 3; k++) {
            position[k] = point[k] + cases[shape].first[k] + along * inward[k];
            position[3 + k] = point[k] + cases[shape].second * inward[k];
            force[k] = 24 * EPSILON / SIGMA * inward[k];
        }

        struct simulation two = simulation_at(context, 2, position);

        MUST(svante_dynamics_add_wall(two.dynamics, (svante_wall_shape)shape,
                                      point, cases[shape].direction, radius,
                                      EPSILON, SIGMA));
        MUST(svante_dynamics_get_tensor(two.dynamics, SVANTE_FORCE_VIRIAL,
                                        virial));
        tap_at_most(miss(&two, SVANTE_FORCE, force), 1e-11, "%s: forces",
                    cases[shape].name);
        tap_near(figure(&two, SVANTE_DYNAMICS_WALLS), EPSILON, 1e-12, "energy");
        tap_near(figure(&two, SVANTE_DYNAMICS_POTENTIAL), EPSILON, 1e-12,
                 "which is the potential");
        tap_near(virial[1], 24 * EPSILON * inward[0] * inward[1], 1e-12,
                 "virial");
        tap_ok(figure(&two, SVANTE_DYNAMICS_DEGREES_OF_FREEDOM) ==
                   cases[shape].freedom,
               "only the momentum along it is kept");
        simulation_free(&two);
    }
}

/* Leapfrog is exact for a constant force. The second charge is frozen. */
static void free_flight(svante_context *context)
{
    const double start[6] = {1, 2, 3, 0, 0, 0},
                 cell[9] = {2, 0, 0, 0, 2, 0, 0, 0, 2},
                 velocity[6] = {0.5, 0, -1, 9, 9, 9},
                 field[3] = {0.3, -0.2, 1.5}, charge[2] = {-2, 1},
                 mass[2] = {4, 1}, inertia = 0.5, time = 2;
    struct simulation two = simulation_at(context, 2, start);
    double end[6] = {0}, end_velocity[6] = {0};

    for (int k = 0; k < 3; k++) {
        const double acceleration = charge[0] * field[k] / (inertia * mass[0]);

        end[k] = start[k] + (velocity[k] + acceleration * time / 2) * time;
        end_velocity[k] = velocity[k] + acceleration * time;
    }
    MUST(svante_particles_set_cell(two.particles, cell, BULK));
    write_doubles(two.particles, SVANTE_VELOCITY, velocity);
    write_doubles(two.particles, SVANTE_CHARGE, charge);
    write_doubles(two.particles, SVANTE_MASS, mass);
    freeze_last_of_two(&two);
    tap_ok(figure(&two, SVANTE_DYNAMICS_DEGREES_OF_FREEDOM) == 3,
           "a frozen particle has no freedom, and takes up momentum");
    MUST(svante_dynamics_set_units(two.dynamics, inertia, 1.0));
    MUST(svante_dynamics_set_field(two.dynamics, field));
    run_steps(&two, 500);
    tap_at_most(miss(&two, SVANTE_POSITION, end), 1e-11,
                "a charge falls along the field, out of its cell");
    tap_at_most(miss(&two, SVANTE_VELOCITY, end_velocity), 1e-11,
                "and the frozen one rests");
    tap_near(figure(&two, SVANTE_DYNAMICS_TOTAL),
             dot3(end_velocity, end_velocity), 1e-11, "the total grows");
    tap_near(figure(&two, SVANTE_DYNAMICS_CONSERVED), 1.25, 1e-10,
             "by the field's work");
    MUST(svante_dynamics_set_field(two.dynamics, up));
    run_steps(&two, 100);
    tap_near(figure(&two, SVANTE_DYNAMICS_CONSERVED), 1.25, 1e-10,
             "also after the field has changed");
    simulation_free(&two);
}

/* About a fixed unit charge, a circle of radius 1 takes a time of 2 pi. */
static void orbit(svante_context *context)
{
    const double start[6] = {1, 0, 0, 0, 0, 0},
                 velocity[6] = {0, 1, 0, 0, 0, 0},
                 opposite[6] = {-1, 0, 0, 0, 0, 0}, charge[2] = {-1, 1};
    struct simulation two = simulation_at(context, 2, start);

    write_doubles(two.particles, SVANTE_VELOCITY, velocity);
    write_doubles(two.particles, SVANTE_CHARGE, charge);
    freeze_last_of_two(&two);
    MUST(svante_coulomb_create(two.particles, &two.solver));
    MUST(svante_dynamics_set_coulomb(two.dynamics, two.solver));
    MUST(svante_dynamics_set_time_step(two.dynamics, M_PI / 500));
    run_steps(&two, 500);
    tap_at_most(miss(&two, SVANTE_POSITION, opposite), 2e-4,
                "a charge circles a frozen one");
    simulation_free(&two);
}

/* The ions are the only particles in no constraint. */
static void frozen_in_baths(svante_context *context)
{
    struct liquid liquid = liquid_new(3, BULK, 4);
    const int64_t count = liquid.system.count, ions = 9, frozen = SPECIES - 1;
    const size_t offset = 3 * (size_t)(count - ions);

    for (int64_t i = 0; i < count; i++)
        liquid.species[i] = i < count - ions ? i % 3 : frozen;
    for (int bath = 0; bath <= SVANTE_THERMOSTAT_LANGEVIN; bath++) {
        struct simulation run =
            simulation_new(context, &liquid, WITH_BONDED | RIGID_WATERS);
        double *before = vectors_of(&run, SVANTE_POSITION);
        const double freedom =
            (double)(3 * (count - ions) - 3 * liquid.waters) -
            (bath == SVANTE_THERMOSTAT_LANGEVIN ? 0 : 3);

        MUST(svante_dynamics_set_frozen(run.dynamics, 1, &frozen));
        MUST(svante_dynamics_set_field(run.dynamics, up));
        MUST(svante_dynamics_set_thermostat(run.dynamics,
                                            (svante_thermostat)bath, 1.0, 0.5));
        MUST(svante_dynamics_set_drift_removal(run.dynamics, 1));
        MUST(svante_dynamics_relax(run.dynamics, 5, 0.1));
        MUST(svante_dynamics_draw_velocities(run.dynamics, 0.5));
        tap_near(figure(&run, SVANTE_DYNAMICS_KINETIC), freedom / 4, 1e-3,
                 "velocities are drawn for the mobile particles alone");

        const double conserved = figure(&run, SVANTE_DYNAMICS_CONSERVED);

        run_steps(&run, 200);

        double *after = vectors_of(&run, SVANTE_POSITION);

        tap_ok(same_bytes(before + offset, after + offset,
                          3 * (size_t)ions * sizeof *after) &&
                   before[0] != after[0],
               "thermostat %d, drift removal and descent leave the frozen",
               bath);
        tap_near(figure(&run, SVANTE_DYNAMICS_CONSERVED), conserved, 2e-3,
                 "and the books balance");
        free(before);
        free(after);
        simulation_free(&run);
    }
    liquid_free(&liquid);
}

static void escapes(svante_context *context)
{
    const double outside[6] = {0, 0, 2.93, 0, 0, -0.5},
                 velocity[6] = {0, 0, -247.5};
    struct simulation two = simulation_at(context, 2, outside);
    int64_t culprit = -1, other = -1;

    MUST(svante_dynamics_add_wall(two.dynamics, SVANTE_WALL_SPHERE, origin,
                                  NULL, 9.0, 1.0, 1.0));
    MUST(svante_dynamics_add_wall(two.dynamics, SVANTE_WALL_PLANE, origin, up,
                                  0.0, 1.0, 1.0));
    tap_refused(context, svante_dynamics_run(two.dynamics, 1, 0),
                SVANTE_ERROR_DATA,
                "id 1 starts on the wrong side of wall 2, a plane, by 0.5");
    MUST(svante_context_get_culprits(context, &culprit, &other));
    tap_ok(culprit == 1 && other == -1, "and it is the culprit");

    /* Once the second is frozen, it may stay there. */
    freeze_last_of_two(&two);
    write_doubles(two.particles, SVANTE_POSITION, outside);
    write_doubles(two.particles, SVANTE_VELOCITY, velocity);
    tap_refused(context, svante_dynamics_run(two.dynamics, 50, 0),
                SVANTE_ERROR_UNSTABLE,
                "step 3: the particle with id 0 has crossed wall 2, a plane, "
                "by 0.0391");
    simulation_free(&two);
}

static void bad_surroundings(svante_context *context)
{
    const double position[6] = {0, 0, 2, 0, 0, 3},
                 cell[9] = {9, 0, 0, 3, 9, 0.1, 0, 0, 9},
                 not_finite[3] = {0, NAN, 0}, length = 1.0;
    const int64_t ids[2] = {0, 1};
    struct simulation two = simulation_at(context, 2, position);
    svante_dynamics *dynamics = two.dynamics;

    tap_refused(context,
                svante_dynamics_add_wall(dynamics, SVANTE_WALL_PLANE, origin,
                                         origin, 0, 1, 1),
                SVANTE_ERROR_ARGUMENT, "direction is zero");
    tap_refused(context,
                svante_dynamics_add_wall(dynamics, SVANTE_WALL_PLANE, origin,
                                         up, 0, 1, -1),
                SVANTE_ERROR_ARGUMENT, "wall's sigma, -1");
    tap_refused(context,
                svante_dynamics_add_wall(dynamics, SVANTE_WALL_CYLINDER, origin,
                                         up, 1, 1, 1),
                SVANTE_ERROR_ARGUMENT, "less than the wall's reach");
    tap_refused(context, svante_dynamics_set_field(dynamics, not_finite),
                SVANTE_ERROR_ARGUMENT, "NaN");
    freeze_last_of_two(&two);
    MUST(svante_dynamics_set_constraints(dynamics, 1, ids, &length, 0.0));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0),
                SVANTE_ERROR_UNSUPPORTED, "id 1 is frozen");
    MUST(svante_dynamics_set_constraints(dynamics, 0, NULL, NULL, 0.0));
    MUST(svante_particles_set_cell(two.particles, cell, BULK));
    MUST(svante_dynamics_set_thermostat(dynamics, SVANTE_THERMOSTAT_RESCALE, 1,
                                        1));
    MUST(svante_dynamics_set_barostat(dynamics, 1, 1, 1, 10));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0),
                SVANTE_ERROR_UNSUPPORTED, "would move the frozen");
    MUST(svante_dynamics_set_barostat(dynamics, 0, 0, 0, 0));
    MUST(svante_particles_set_cell(two.particles, cell,
                                   SVANTE_PERIODIC_A | SVANTE_PERIODIC_B));
    for (int n = 0; n < 16; n++)
        MUST(svante_dynamics_add_wall(dynamics, SVANTE_WALL_PLANE, origin, up,
                                      0, 1, 1));
    tap_refused(context,
                svante_dynamics_add_wall(dynamics, SVANTE_WALL_PLANE, origin,
                                         up, 0, 1, 1),
                SVANTE_ERROR_ARGUMENT, "no more than 16 walls");
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0),
                SVANTE_ERROR_UNSUPPORTED,
                "wall 1, a plane, cuts the periodic vector b");
    simulation_free(&two);
}

int main(void)
{
    ON_BOTH(wall_forces);
    ON_BOTH(free_flight);
    ON_BOTH(orbit);
    ON_BOTH(frozen_in_baths);
    ON_BOTH(escapes);
    ON_CPU(bad_surroundings);
    return tap_done();
}
