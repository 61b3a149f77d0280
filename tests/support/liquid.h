/* A seeded liquid of chains, waters and ions, and dynamics of it. */
#ifndef SVANTE_TESTS_LIQUID_H
#define SVANTE_TESTS_LIQUID_H

#include "support/bulk_system.h"

#define BEADS 5
#define SPECIES 4
#define LIQUID_CUTOFF 4.0
#define LIQUID_TEMPERATURE 0.8
#define WATER_SIDE 0.6
#define WATER_BASE 0.95

/* The chains come first, then the waters, each whole and with its apex first.
 * Bonds and waters have just their lengths, and a chain's are 1. */
struct liquid {
    struct system system;
    int64_t chains, waters;
    int64_t *id, *species;
    double *mass;
};

/* A molecule on each site of a skewed lattice. */
struct liquid liquid_new(int64_t side, unsigned periodic, uint64_t seed);
void liquid_free(struct liquid *liquid);

/* Epsilon and sigma. The last species, a water's sides, has neither. */
extern const double species_parameters[SPECIES][2];

/* The first and the last bond of a chain are FENE, and the others harmonic. */
extern const double bonded_parameters[4][4];
extern const double pair_scales[3], coulomb_scales[3];

/* The bonds between two particles, or 0 if they are of two molecules. */
int bonds_between(const struct liquid *liquid, int64_t i, int64_t j);

enum {
    WITH_PAIRS = 1, /* shifted, and mixed arithmetically */
    WITH_BONDED = 2,
    WITH_COULOMB = 4,
    RIGID_WATERS = 8,
    RIGID_CHAINS = 16, /* their bonds */
    IN_DOUBLE = 32,
    WHOLE_MODEL = WITH_PAIRS | WITH_BONDED | WITH_COULOMB | RIGID_WATERS
};

struct simulation {
    svante_particles *particles;
    svante_coulomb *solver;
    svante_dynamics *dynamics;
    int64_t count;
};

/* With a time step of 0.004, and no forces. */
struct simulation simulation_of_store(svante_particles *particles);

/* At rest. Each particle is stored in some other image of the cell. */
struct simulation simulation_new(svante_context *context,
                                 const struct liquid *liquid, unsigned terms);
void simulation_free(struct simulation *simulation);

/* Gives two the same plan, as tuning by time would not. */
void share_plan(const struct simulation *from, const struct simulation *to);

void run_steps(const struct simulation *simulation, int64_t steps);
double figure(const struct simulation *simulation,
              svante_dynamics_figure which);

/* In memory that the caller frees. */
double *vectors_of(const struct simulation *simulation,
                   svante_property property);

/* The rms difference of a property between two. */
double difference(const struct simulation *a, const struct simulation *b,
                  svante_property property);

#endif
