/* LAMMPS's systems of units, with its values of the constants. */
#ifndef SVANTE_BIN_UNITS_H
#define SVANTE_BIN_UNITS_H

#define UNIT_SYSTEMS "lj|real|metal"

struct units {
    const char *name;
    double prefactor, boltzmann;
    double inertia;  /* the energy of a unit of m v^2 */
    double pressure; /* that of a unit of energy in a unit of volume */
    double time_step;
    double femtoseconds; /* in a unit of time; 0 if that is not known */
    /* Each with a space before it. */
    const char *length, *energy, *force, *time, *temperature, *pressure_name;
    double magnetic_prefactor; /* mu_0 / 4 pi, for Bohr magnetons */
};

/* In the order of their names above. */
extern const struct units unit_systems[3];

#endif
