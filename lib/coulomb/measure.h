/* A plan's true error, on a sample of the particles against the tightest sum.
 */
#ifndef SVANTE_COULOMB_MEASURE_H
#define SVANTE_COULOMB_MEASURE_H

#include "coulomb/solver.h"

#define SAMPLE_SIZE 384

struct sample {
    int count;
    int32_t index[SAMPLE_SIZE];
    double weight[SAMPLE_SIZE]; /* the particles that each stands for */
    double position[SAMPLE_SIZE][3], charge[SAMPLE_SIZE];
    double spacing;     /* the median distance to a neighbour */
    double force_floor; /* the contract's, from that */
};

struct measurement {
    double force_error; /* infinite if the plan cannot resolve the particles */
    double
        worst_error; /* of the forces and, over their allowance, potentials */
    struct report report;
};

/* Takes the closest pairs, the largest charges, and a random share of the rest.
 */
svante_status draw_sample(svante_coulomb *solver, struct sample *sample);

svante_status measure_plan(svante_coulomb *solver,
                           const svante_coulomb_plan *plan,
                           const struct sample *sample,
                           struct measurement *result);

/* The plan in use, on a new sample. */
svante_status measure_afresh(svante_coulomb *solver,
                             struct measurement *result);

#endif
