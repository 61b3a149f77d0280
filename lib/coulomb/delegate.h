/* How a solver's work leaves the process. libsvante-mpi fills these in. */
#ifndef SVANTE_COULOMB_DELEGATE_H
#define SVANTE_COULOMB_DELEGATE_H

#include "coulomb/plan.h"

enum solver_call_kind {
    CALL_COMPUTE,
    CALL_PROBE,
    CALL_TUNE,
    CALL_MEASURE_ERROR,
    CALL_MEASURE_FIXED
};

/* A public call that reads the particles, with its arguments unchecked. */
struct solver_call {
    enum solver_call_kind kind;
    unsigned outputs;
    svante_particles *probes;
    double *error;
};

/* It takes the place of those calls. */
struct delegate {
    svante_status (*call)(svante_coulomb *solver,
                          const struct solver_call *call);
    void (*release)(svante_coulomb *solver);
};

struct sample;

/* Charges in bulk that other processes hold. The solver's store has only their
 * count and their cell, and its only method is P3M. */
struct remote {
    int domains;
    svante_status (*draw_sample)(struct remote *remote, int size,
                                 struct sample *sample);
    /* Sets the sample's exact fields and potentials. */
    svante_status (*sum_sample)(struct remote *remote, struct sample *sample);
    /* Its results stay where they are, until the next one. */
    svante_status (*evaluate)(struct remote *remote,
                              const svante_coulomb_plan *plan,
                              const struct request *request,
                              struct report *report);
    /* Gives the field and the potential that the last one had at each. */
    svante_status (*read_sample)(struct remote *remote,
                                 const struct sample *sample,
                                 double (*values)[4]);
    struct charge_sketch sketch; /* of the charges that were last evaluated */
};

#endif
