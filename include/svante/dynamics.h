/* Leapfrog dynamics. See svante_dynamics(3), svante_dynamics_terms(3) and
 * svante_dynamics_save(3). Units are the caller's. */
#ifndef SVANTE_DYNAMICS_H
#define SVANTE_DYNAMICS_H

#include <svante/coulomb.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct svante_dynamics svante_dynamics;

typedef enum svante_thermostat {
    SVANTE_THERMOSTAT_NONE = 0,
    SVANTE_THERMOSTAT_RESCALE = 1, /* stochastic velocity rescaling */
    SVANTE_THERMOSTAT_LANGEVIN = 2
} svante_thermostat;

/* All are 4 epsilon ((sigma/r)^12 - (sigma/r)^6) up to a cutoff. */
typedef enum svante_pair_form {
    SVANTE_LENNARD_JONES = 0,
    SVANTE_LENNARD_JONES_SHIFTED = 1, /* to zero at the cutoff */
    SVANTE_LENNARD_JONES_TAIL = 2,    /* with a uniform fluid beyond it */
    SVANTE_WCA = 3                    /* cut at its minimum, and shifted */
} svante_pair_form;

/* The mean of two sigmas or cutoffs; that of two epsilons is geometric. */
typedef enum svante_mixing {
    SVANTE_MIX_ARITHMETIC = 0,
    SVANTE_MIX_GEOMETRIC = 1
} svante_mixing;

/* With the ids and the parameters that each term has. Angles are in radians. */
typedef enum svante_bonded_form {
    SVANTE_HARMONIC_BOND = 0,    /* 2; K, r0: K (r - r0)^2 */
    SVANTE_FENE_BOND = 1,        /* 2; K, R0, and epsilon, sigma of its WCA */
    SVANTE_HARMONIC_ANGLE = 2,   /* 3; K, theta0: K (theta - theta0)^2 */
    SVANTE_HARMONIC_DIHEDRAL = 3 /* 4; K, d, n: K (1 + d cos(n phi)) */
} svante_bonded_form;

typedef enum svante_wall_shape {
    SVANTE_WALL_PLANE = 0,
    SVANTE_WALL_CYLINDER = 1,
    SVANTE_WALL_SPHERE = 2
} svante_wall_shape;

typedef enum svante_dynamics_figure {
    SVANTE_DYNAMICS_STEP = 0,
    SVANTE_DYNAMICS_TIME = 1,
    SVANTE_DYNAMICS_VOLUME = 2, /* NaN without three periodic axes */
    SVANTE_DYNAMICS_DEGREES_OF_FREEDOM = 3,
    SVANTE_DYNAMICS_KINETIC = 4,     /* from the velocities */
    SVANTE_DYNAMICS_TEMPERATURE = 5, /* from the two half steps */
    SVANTE_DYNAMICS_POTENTIAL = 6,
    SVANTE_DYNAMICS_TOTAL = 7,
    SVANTE_DYNAMICS_CONSERVED = 8, /* the total, less baths' and fields' work */
    SVANTE_DYNAMICS_PRESSURE = 9,
    SVANTE_DYNAMICS_COULOMB = 10, /* this and the rest make up the potential */
    SVANTE_DYNAMICS_PAIRS = 11,
    SVANTE_DYNAMICS_BONDS = 12,
    SVANTE_DYNAMICS_ANGLES = 13,
    SVANTE_DYNAMICS_DIHEDRALS = 14,
    SVANTE_DYNAMICS_CALLERS = 15,
    SVANTE_DYNAMICS_WALLS = 16
} svante_dynamics_figure;

typedef enum svante_dynamics_tensor {
    SVANTE_PRESSURE_TENSOR = 0,
    SVANTE_KINETIC_TENSOR = 1, /* sum of m v v / 2, over the two half steps */
    SVANTE_FORCE_VIRIAL = 2,
    SVANTE_CONSTRAINT_VIRIAL = 3
} svante_dynamics_tensor;

/**
 * svante_force_callback - the caller's own term
 * @cell: its three vectors in turn, always on the host
 * @position: 3 * @count; this and the next three lie in the callback's place
 * @force: 3 * @count, to add to
 * @energy: one number to add to, or NULL if it is not wanted
 * @virial: nine likewise, sum r F by rows
 * @stream: the cudaStream_t on which to enqueue, for device arrays
 *
 * Return: 0, or anything else to fail the call with SVANTE_ERROR_CANCELLED.
 */
typedef int (*svante_force_callback)(void *user, int64_t step, int64_t count,
                                     const double *cell, const double *position,
                                     double *force, double *energy,
                                     double *virial, void *stream);

/**
 * svante_constraint_callback - the caller's own constraints
 * @step_vector: to correct, along the constraints' gradients at @position over
 *               the masses, until @position + @step_vector meets them
 * @virial: unless NULL, gets sum r G added, for the forces G of the correction
 *
 * The rest is as for svante_force_callback.
 */
typedef int (*svante_constraint_callback)(void *user, int64_t step,
                                          int64_t count, const double *cell,
                                          const double *position,
                                          double *step_vector, double *virial,
                                          void *stream);

/** Make dynamics for @particles, with no forces and no time step yet. */
svante_status svante_dynamics_create(svante_particles *particles,
                                     svante_dynamics **dynamics);

/** Free @dynamics, which may be NULL. */
void svante_dynamics_destroy(svante_dynamics *dynamics);

/** The kinetic energy is @inertia m v^2 / 2, and kT is @boltzmann T. Both are 1
 * unless set. */
svante_status svante_dynamics_set_units(svante_dynamics *dynamics,
                                        double inertia, double boltzmann);

svante_status svante_dynamics_set_time_step(svante_dynamics *dynamics,
                                            double time_step);

/** Random numbers follow from @seed, the step and the particles' ids. */
svante_status svante_dynamics_set_seed(svante_dynamics *dynamics, int64_t seed);

/** @time is that in which the kinetic energy relaxes under rescaling, and the
 * inverse of the friction under Langevin. */
svante_status svante_dynamics_set_thermostat(svante_dynamics *dynamics,
                                             svante_thermostat thermostat,
                                             double temperature, double time);

/**
 * svante_dynamics_set_barostat - isotropic stochastic cell rescaling
 * @pressure: an energy over a volume
 * @compressibility: a guess at it; the volume relaxes in @time if it is right
 * @interval: the steps between two changes of the cell; 0 for no barostat
 *
 * Needs a thermostat and three periodic axes.
 */
svante_status svante_dynamics_set_barostat(svante_dynamics *dynamics,
                                           double pressure,
                                           double compressibility, double time,
                                           int64_t interval);

/** Unless @enabled is 0, stop the centre of mass at each step. */
svante_status svante_dynamics_set_drift_removal(svante_dynamics *dynamics,
                                                int enabled);

/** That of the pair terms; auto follows the Coulomb solver's accuracy. */
svante_status svante_dynamics_set_precision(svante_dynamics *dynamics,
                                            svante_precision precision);

/** Take Coulomb forces from @solver, which is for the same store; or NULL. */
svante_status svante_dynamics_set_coulomb(svante_dynamics *dynamics,
                                          svante_coulomb *solver);

/**
 * svante_dynamics_add_pairs - add a short-range pair term
 * @species: 2 * @count values of SVANTE_SPECIES
 * @parameters: 3 * @count: epsilon, sigma, and a cutoff or 0 for @cutoff
 *
 * Two species that are each listed with themselves, but not together, are
 * mixed. The term visits only particles that have some epsilon above 0. This
 * and the calls below take host arrays, and keep none.
 */
svante_status svante_dynamics_add_pairs(svante_dynamics *dynamics,
                                        svante_pair_form form,
                                        svante_mixing mixing, double cutoff,
                                        int64_t count, const int64_t *species,
                                        const double *parameters);

/** As svante_coulomb_set_exclusions, for all the pair terms. */
svante_status svante_dynamics_set_exclusions(svante_dynamics *dynamics,
                                             int64_t count, const int64_t *ids,
                                             const double *scales);

/**
 * svante_dynamics_scale_neighbours - scale the 1-2, 1-3 and 1-4 pairs
 * @ids: 2 * @count, of the bonds
 * @pair_scales: three, which replace the pair terms' exclusions; or NULL
 * @coulomb_scales: three, which replace the solver's; or NULL
 */
svante_status svante_dynamics_scale_neighbours(svante_dynamics *dynamics,
                                               int64_t count,
                                               const int64_t *ids,
                                               const double *pair_scales,
                                               const double *coulomb_scales);

/** Replace the bonded terms of one form. */
svante_status svante_dynamics_set_bonded(svante_dynamics *dynamics,
                                         svante_bonded_form form, int64_t count,
                                         const int64_t *ids,
                                         const double *parameters);

/**
 * svante_dynamics_set_constraints - hold pairs at fixed distances
 * @ids: 2 * @count; they replace any earlier pairs
 * @tolerance: relative, for SHAKE; 0 for 1e-10
 *
 * A lone triangle with the symmetry of water goes to SETTLE, which is exact.
 */
svante_status svante_dynamics_set_constraints(svante_dynamics *dynamics,
                                              int64_t count, const int64_t *ids,
                                              const double *lengths,
                                              double tolerance);

/**
 * svante_dynamics_add_wall - hold the particles in, by WCA in their distance
 * @point: three numbers: on the plane or the cylinder's axis, or the centre
 * @direction: three, of any length: the plane's normal, towards the particles,
 *             or the cylinder's axis; unused for a sphere
 * @radius: unused for a plane
 *
 * A wall must not cut a periodic vector. There may be 16.
 */
svante_status svante_dynamics_add_wall(svante_dynamics *dynamics,
                                       svante_wall_shape shape,
                                       const double *point,
                                       const double *direction, double radius,
                                       double epsilon, double sigma);

/** Put the force q @field, of three numbers, on each charge q. Its work is no
 * part of the potential, and is taken off the conserved quantity. */
svante_status svante_dynamics_set_field(svante_dynamics *dynamics,
                                        const double *field);

/** Replace the values of SVANTE_SPECIES whose particles never move. They exert
 * forces, ignore walls, and go with neither constraints nor a barostat. */
svante_status svante_dynamics_set_frozen(svante_dynamics *dynamics,
                                         int64_t count, const int64_t *species);

/** Add the caller's own term, which takes its arrays in @place. */
svante_status svante_dynamics_add_force_callback(svante_dynamics *dynamics,
                                                 svante_force_callback callback,
                                                 void *user,
                                                 svante_place place);

/** Set the caller's own @count constraints, or none with a NULL @callback. */
svante_status svante_dynamics_set_constraint_callback(
    svante_dynamics *dynamics, svante_constraint_callback callback, void *user,
    svante_place place, int64_t count);

/** Set velocities that meet the constraints, have no net momentum, and have
 * just the kinetic energy of @temperature. */
svante_status svante_dynamics_draw_velocities(svante_dynamics *dynamics,
                                              double temperature);

/** Take up to @steps of steepest descent, in each of which no particle goes
 * further than @longest_move. */
svante_status svante_dynamics_relax(svante_dynamics *dynamics, int64_t steps,
                                    double longest_move);

/**
 * svante_dynamics_run - take steps, and wait for the last
 * @outputs: SVANTE_OUTPUT_ENERGY or _VIRIAL if the last step's will be read,
 *           which spares the callbacks a second call
 *
 * The store then has positions, velocities and forces of one instant. The steps
 * do not depend on how they are divided among calls.
 *
 * Return: SVANTE_ERROR_UNSTABLE after a blow-up or a failed constraint.
 */
svante_status svante_dynamics_run(svante_dynamics *dynamics, int64_t steps,
                                  unsigned outputs);

/* The phases of a step, in their order. They mostly only enqueue. */
svante_status svante_dynamics_move(svante_dynamics *dynamics);
svante_status svante_dynamics_compute(svante_dynamics *dynamics,
                                      unsigned outputs);
svante_status svante_dynamics_kick(svante_dynamics *dynamics);
svante_status svante_dynamics_constrain(svante_dynamics *dynamics);

/** In place of a first move, and after the forces: make step vectors from the
 * store's velocities and forces. svante_dynamics_run does this by itself. */
svante_status svante_dynamics_start(svante_dynamics *dynamics);

/* Of the last whole step. Both wait, and sum the energies if need be. */
svante_status svante_dynamics_get_figure(svante_dynamics *dynamics,
                                         svante_dynamics_figure figure,
                                         double *value);
svante_status svante_dynamics_get_tensor(svante_dynamics *dynamics,
                                         svante_dynamics_tensor tensor,
                                         double *values);

/**
 * svante_dynamics_save - write a checkpoint, whole or not at all
 * @attachment: @bytes of the caller's own to keep in it, or NULL
 */
svante_status svante_dynamics_save(svante_dynamics *dynamics, const char *path,
                                   const void *attachment, int64_t bytes);

/**
 * svante_dynamics_load - make a store, a solver and dynamics from a checkpoint
 * @solver: set to NULL if there was none
 *
 * The caller destroys all three, and gives any callbacks again.
 */
svante_status svante_dynamics_load(svante_context *context, const char *path,
                                   svante_particles **particles,
                                   svante_coulomb **solver,
                                   svante_dynamics **dynamics);

/**
 * svante_checkpoint_read_attachment - read just the attachment of a checkpoint
 *
 * It opens no device. The bytes last until the context's next such call.
 */
svante_status svante_checkpoint_read_attachment(svante_context *context,
                                                const char *path,
                                                const void **attachment,
                                                int64_t *bytes);

#ifdef __cplusplus
}
#endif

#endif
