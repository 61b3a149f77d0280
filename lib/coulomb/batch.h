/* Many small periodic structures, each by an Ewald sum of its own in double
 * precision. A structure's lengths are in units of its cutoff. */
#ifndef SVANTE_COULOMB_BATCH_H
#define SVANTE_COULOMB_BATCH_H

#include "coulomb/evaluation.h"
#include "coulomb/ewald.h"
#include "mesh/mesh.h"

#define MAX_STRUCTURE 16384

/* The sharpness squared is a whole number, so that a few laws serve all. */
#define FIRST_RUNG 8
#define RUNGS 29

struct structure_plan {
    struct lattice lattice;
    struct wave_set waves;
    double cutoff;
    double charge_sum;
    double tolerance;    /* the bound on the error of a field, as planned */
    double least_energy; /* sum |q phi| / 2 for which that will do, for
                            prefactor 1 */
    double energy_floor; /* the least that is counted */
    double tighter;      /* the tolerance for a second sum, if it needs one */
    double closest_sq;   /* that two charges may be, for the rounding */
    int32_t
        images[3]; /* of a pair; none if the structure is not to be summed */
    int32_t rung;
    double virial[SYMMETRIC]; /* of the pairs */
};

struct structure_result {
    double energy, virial[9];
};

/* Each holds the largest clash_code that was raised: of a structure and 0, or
 * of two particles. */
enum batch_alarm {
    ALARM_CELL,
    ALARM_ACCURACY,
    ALARM_COINCIDENT,
    ALARM_TOO_CLOSE,
    ALARM_OVERFLOW,
    ALARM_AGAIN, /* is no error */
    NO_ALARM     /* has a place too, which is never read */
};

struct batch_job {
    int64_t structures, particles;
    bool again;           /* only for the structures that asked for it */
    const int64_t *first; /* particle of each, and the end of the last */
    const double *cells, *position, *charge;
    struct contract contract;
    const struct pair_law *laws;
    struct structure_plan *plans;
    struct atom64 *atoms;
    double (*sums)[NEAR_ROWS]; /* in the end, the field and the potential */
    double (*waves)[4];        /* as ewald_job.to */
    struct structure_result *results;
    unsigned long long *alarms; /* zeros beforehand */
};

struct batch_ops {
    svante_status (*sum)(struct backend *backend, const struct batch_job *job);
    svante_status (*deliver)(struct backend *backend,
                             const struct batch_job *job,
                             const struct accumulators *to,
                             const struct structure_result *total);
};

#ifndef __CUDACC__
extern const struct batch_ops cpu_batch_ops;
#endif

#endif
