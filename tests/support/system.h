/* Systems of charges and dipoles for tests and benchmarks, and results for
 * them. */
#ifndef SVANTE_TESTS_SYSTEM_H
#define SVANTE_TESTS_SYSTEM_H

#include "support/tap.h"

struct system {
    int64_t count;
    double (*position)[3];
    double *charge;
    double (*dipole)[3]; /* or NULL */
    double cell[9];
    unsigned periodic;
};

/* Uncharged particles at the origin; a wire along z unless period is 0. */
struct system system_new(int64_t count, double period);
void system_free(struct system *system);

/* Uniform in a box with a corner at the origin, with charges between -1 and 1.
 */
struct system random_system(int64_t count, double width, double height,
                            bool wire, uint64_t seed);

/* Spacing 2, each coordinate moved by up to jitter. The charges are +1 and -1,
 * half each: at random, or as in rock salt if there is no jitter. */
struct system lattice_system(const int64_t sites[3], double jitter, bool wire,
                             uint64_t seed);

/* Gives every particle a dipole with components within size / 2. */
void add_dipoles(struct system *system, double size, uint64_t seed);
void remove_charges(const struct system *system);

/* The particles of both in the first one's cell. */
struct system joined_system(const struct system *first,
                            const struct system *second);

struct results {
    int64_t count;
    double (*force)[3], (*field)[3], (*torque)[3];
    double *potential;
    double energy, virial[9];
};

struct results results_new(int64_t count);
void results_free(struct results *results);
bool same_bits(const struct results *a, const struct results *b);

/* A store with its solver. */
struct setup {
    svante_particles *particles;
    svante_coulomb *solver;
};

/* Dipoles meet the charges, if there are any. */
struct setup setup_new(svante_context *context, const struct system *system,
                       double accuracy);
struct setup setup_for(svante_context *context, const struct system *system,
                       svante_coulomb_method method, double accuracy);
void setup_free(struct setup *setup);
void store_system(svante_particles *particles, const struct system *system);

void write_doubles(svante_particles *particles, svante_property property,
                   const void *from);
void read_doubles(svante_particles *particles, svante_property property,
                  void *to);

/* The store's accumulators. */
struct results read_results(svante_particles *particles);

/* Clears, computes the outputs, and reads. */
struct results compute_results(const struct setup *setup, unsigned outputs);

struct setting {
    svante_coulomb_parameter parameter;
    double value;
};

void fix_setting(svante_coulomb *solver, struct setting setting);

double solver_figure(svante_coulomb *solver, svante_coulomb_figure figure);
double plan_parameter(svante_coulomb *solver,
                      svante_coulomb_parameter parameter);
svante_precision plan_precision(svante_coulomb *solver);
svante_coulomb_method plan_method(svante_coulomb *solver);
const char *precision_word(svante_coulomb *solver);
const char *method_word(svante_coulomb_method method);

#endif
