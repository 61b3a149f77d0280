/* Gas-phase chemistry, in SI units with kmol. See svante_mechanism(3) and
 * svante_reactor(3). */
#ifndef SVANTE_KINETICS_H
#define SVANTE_KINETICS_H

#include <svante/ode.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct svante_mechanism svante_mechanism;
typedef struct svante_reactor svante_reactor;

typedef enum svante_mechanism_item {
    SVANTE_MECHANISM_SPECIES = 0,
    SVANTE_MECHANISM_ELEMENT = 1,
    SVANTE_MECHANISM_REACTION = 2
} svante_mechanism_item;

typedef enum svante_reactor_constant {
    SVANTE_CONSTANT_PRESSURE = 0,
    SVANTE_CONSTANT_VOLUME = 1
} svante_reactor_constant;

typedef enum svante_reactor_state {
    SVANTE_MASS_FRACTIONS = 0,   /* with temperature and pressure */
    SVANTE_PARTIAL_DENSITIES = 1 /* with energy */
} svante_reactor_state;

/* The caller's arrays. Where two units are given, they go with the two states.
 */
typedef enum svante_reactor_array {
    SVANTE_REACTOR_SPECIES = 0,     /* one a species: 1, or kg/m^3 */
    SVANTE_REACTOR_TEMPERATURE = 1, /* K; beside energy, an optional output */
    SVANTE_REACTOR_PRESSURE = 2,    /* Pa; likewise */
    /* J/m^3: enthalpy at constant pressure, internal energy at constant volume
     */
    SVANTE_REACTOR_ENERGY = 3,
    SVANTE_REACTOR_SPECIES_SOURCE = 4, /* in: 1/s, or kg/(m^3 s) */
    SVANTE_REACTOR_ENERGY_SOURCE = 5,  /* in: K/s, or W/m^3 */
    SVANTE_REACTOR_PRODUCTION = 6,     /* out: one a species, kmol/(m^3 s) */
    SVANTE_REACTOR_HEAT_RELEASE = 7    /* out: W/m^3 */
} svante_reactor_array;

/**
 * svante_mechanism_load - read Cantera's YAML or Chemkin; see
 * svante-mechanism(5)
 * @path: a file, or "-" for standard input; its content tells the format
 * @thermo: a Chemkin file of thermodynamic data, or NULL
 * @phase: the name of a phase in YAML, or NULL for the first ideal gas
 *
 * Return: SVANTE_ERROR_FORMAT for a file that is malformed, inconsistent or
 * beyond Svante. The message has the first problem and their number, and the
 * log has each with its line.
 */
svante_status svante_mechanism_load(svante_context *context, const char *path,
                                    const char *thermo, const char *phase,
                                    svante_mechanism **mechanism);

/** Give up @mechanism, which may be NULL. Its reactors keep it alive. */
void svante_mechanism_destroy(svante_mechanism *mechanism);

svante_status svante_mechanism_get_count(svante_mechanism *mechanism,
                                         svante_mechanism_item item,
                                         int64_t *count);

/**
 * svante_mechanism_describe - a species or an element, in the file's order
 * @name: valid as long as the mechanism
 * @molar_mass: kg/kmol
 *
 * Either output may be NULL.
 */
svante_status svante_mechanism_describe(svante_mechanism *mechanism,
                                        svante_mechanism_item item,
                                        int64_t index, const char **name,
                                        double *molar_mass);

/**
 * svante_mechanism_find - look up a species or an element
 * @index: that of @name as it is spelt, else of its only match in another
 *         letter case, else -1
 */
svante_status svante_mechanism_find(svante_mechanism *mechanism,
                                    svante_mechanism_item item,
                                    const char *name, int64_t *index);

/** The atoms of an element in a molecule of a species. */
svante_status svante_mechanism_get_atoms(svante_mechanism *mechanism,
                                         int64_t species, int64_t element,
                                         double *atoms);

/**
 * svante_mechanism_get_energies - the species' energies at a temperature
 * @constant: pressure for enthalpies, volume for internal energies
 * @energies: takes one a species, in J/kg
 *
 * Their sum, weighted by the partial densities, is SVANTE_REACTOR_ENERGY.
 *
 * Return: SVANTE_ERROR_DATA unless @temperature is between 1e-3 and 1e6 K.
 */
svante_status svante_mechanism_get_energies(svante_mechanism *mechanism,
                                            svante_reactor_constant constant,
                                            double temperature,
                                            double *energies);

/** Make an adiabatic reactor for each cell of a batch. */
svante_status svante_reactor_create(svante_mechanism *mechanism,
                                    svante_reactor_constant constant,
                                    svante_reactor_state state,
                                    svante_reactor **reactor);

/** Give up @reactor, which may be NULL, and its solver. */
void svante_reactor_destroy(svante_reactor *reactor);

/**
 * svante_reactor_get_solver - the reactor's own solver, which is not to be
 * destroyed
 *
 * It takes the method, the tolerances and other settings, and the arrays that
 * are not chemical: the mask, outcome, time, step size and counters. Its
 * variables are the temperature and then the mass fractions.
 * svante_ode_integrate_steps advances the cells in global steps.
 */
svante_status svante_reactor_get_solver(svante_reactor *reactor,
                                        svante_ode **ode);

/** As svante_ode_bind. */
svante_status svante_reactor_bind(svante_reactor *reactor,
                                  svante_reactor_array array, void *data,
                                  svante_type type, svante_place place,
                                  int64_t cell_stride, int64_t species_stride);

/**
 * svante_reactor_bind_components - as svante_ode_bind_components
 *
 * A NULL pointer leaves that species' source or production unbound.
 */
svante_status svante_reactor_bind_components(svante_reactor *reactor,
                                             svante_reactor_array array,
                                             void *const *components,
                                             svante_type type,
                                             svante_place place,
                                             int64_t cell_stride);

/**
 * svante_reactor_advance - let @count cells react for @seconds, in place
 * @failed: as for svante_ode_integrate
 */
svante_status svante_reactor_advance(svante_reactor *reactor, int64_t count,
                                     double seconds, int64_t *failed);

/**
 * svante_reactor_ignite - advance each cell until it is @rise kelvin hotter
 * @seconds: the longest that it waits
 *
 * A cell that ignites has the outcome SVANTE_ODE_EVENT, and its delay as
 * SVANTE_ODE_TIME.
 */
svante_status svante_reactor_ignite(svante_reactor *reactor, int64_t count,
                                    double rise, double seconds,
                                    int64_t *failed);

/**
 * svante_reactor_evaluate - set the production rates and the heat release
 *
 * The state stays as it is. Beside energy, the temperature and pressure are set
 * too. The mask and the outcome serve as in svante_reactor_advance.
 */
svante_status svante_reactor_evaluate(svante_reactor *reactor, int64_t count,
                                      int64_t *failed);

#ifdef __cplusplus
}
#endif

#endif
