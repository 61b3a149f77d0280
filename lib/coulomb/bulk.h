/* The first and last steps of a sum by Ewald or by P3M. Any cell is summed as
 * one in bulk, with its open axes padded (truncation.h). In between, lengths
 * are in units of the cutoff and charges in those of the survey. */
#ifndef SVANTE_COULOMB_BULK_H
#define SVANTE_COULOMB_BULK_H

#include "coulomb/evaluation.h"
#include "coulomb/modes.h"
#include "coulomb/strays.h"

/* A particle's size is the root of charge^2 + (weight dipole)^2. With the right
 * weight, it errs as a charge of that size would. */
struct charge_survey {
    double sum, charge_abs, charge_sq; /* of the charges, */
    double dipole_abs, dipole_sq;      /* the weighted dipoles */
    double sum_sq, largest;            /* and the sizes */
    double change; /* from the charges that the plan was measured on */
};

struct charge_tally {
    struct charge_survey survey;
    double sketch[SKETCH_TERMS];
};

/* How charges cancel or conspire is known only of those that were measured.
 * Others may err this many times as much as random ones. */
#define UNKNOWN_CHARGES 10.0

SHARED double calibration_after(double calibration, double charge_change)
{
    return sqrt(square(calibration) +
                square(UNKNOWN_CHARGES * fmin(charge_change, 1.0)));
}

/* As a share of the particles. */
#define FEW_STRAYS 0.125

/* Sums over the targets. The first few are all that forces need. */
enum {
    TOTAL_FORCE_SQ,
    TOTAL_FIELD_SQ,
    TOTAL_NOISE, /* squared, in the force, or at probes the field */
    TOTAL_CROWD,
    FORCE_TOTALS,
    TOTAL_POTENTIAL_SQ = FORCE_TOTALS,
    TOTAL_POTENTIAL_NOISE,
    TOTAL_ENERGY, /* twice */
    TOTAL_ENERGY_ABS,
    TOTAL_VIRIAL,
    ALL_TOTALS = TOTAL_VIRIAL + SYMMETRIC,
    TOTAL_TORQUE_SQ = ALL_TOTALS,
    TOTAL_ALIGNMENT, /* the dipole times the field */
    TOTAL_ALIGNMENT_ABS,
    TOTAL_FIELD_NOISE,
    DIPOLE_TOTALS
};

struct delivery {
    bool passed;
    double field_unit, potential_unit, force_unit;
    double energy, virial[9];
};

/* In the back end's memory. */
struct bulk_control {
    struct charge_survey charges; /* over the unit */
    double charge_unit;           /* a power of two that no charge exceeds */
    double per_charge;            /* its inverse */
    double per_rms_sq;    /* the inverse of the mean squared charge, or 0 */
    double per_dipole_sq; /* likewise, with the weight */
    struct charge_sketch sketch;
    struct alarms alarms;
    double self[SELF_TERMS];
    double wave_virial[SYMMETRIC];
    struct stray_control strays;
    struct delivery delivery;
};

/* In host memory, written by the back end. */
struct bulk_reports {
    struct report awaited, enqueued;
    double share[DIPOLE_TOTALS]; /* a domain's totals */
                                 /* For a verdict that the host reaches. */
    struct bulk_control control;
    struct force_totals {
        double value[FORCE_TOTALS];
    } __attribute__((aligned(16))) totals[MAX_SUM_BLOCKS];
    volatile int outgrown; /* an enqueued sum came near the limit, or beyond */
    volatile int left_hull;
};

/* What a plan expects of its error; plan.h describes each. */
struct expectation {
    double integral; /* Q, as in design.h, over the volume */
    double calibration, crowding, potential_share, force_scale;
    double warning, field_calibration;
};

struct bulk_job {
    struct near_job near;
    struct lattice lattice;
    struct request request;
    struct contract contract;
    struct expectation expected;
    double per_cutoff;
    double sharpness;
    double spread; /* minus the potential of the wave 0, for a unit charge */
    /* No more than the inverse of the median distance to a neighbour: with few
     * strays, and with any. */
    double per_neighbour, per_period;
    double gradient[3][3];  /* what each row of far adds to the field */
    double potential_floor; /* for an rms charge of 1 */
    double density;         /* of the sources */
    double position_error;  /* rms, from rounding */
    double mesh_noise;      /* the rounding of a field, for a potential of 1 */
    double crowd_expected;  /* neighbours of a random point */
    double hull_middle[3];  /* as fractions */
    int32_t strays_tolerated, stray_capacity;
    int32_t crowd_layers; /* each way along a column, that count for that */
    int32_t points[3];    /* of the mesh, if its self force is removed */
    int32_t order;
    int32_t long_range; /* no pairs are summed */
    int32_t direct;     /* there are no waves, and the pairs have no cutoff */
    /* Of one domain (domain_sum.h). It reaches no verdict, and puts its results
     * in far, in the order of its atoms. */
    int32_t is_share;
    double dipole_weight, per_spacing; /* the second is the mesh's */
    void *far;                         /* what the waves give */
    void *pull;   /* and for dipoles, laid out alike; and then the force */
    void *result; /* the field and the potential, laid out alike */
    /* If not NULL, the forces are added before the verdict, which is quicker on
     * a GPU, and this has them as they were. */
    double *saved_force;
    struct moments given;
    struct bulk_control *control;
    struct bulk_reports *reports;
    struct fault *first_fault;
    void *scratch;
};

struct survey_job {
    int64_t count;
    const double *charge, *dipole; /* either may be NULL */
    double dipole_weight;
    double *size;      /* is set, if there are dipoles */
    const int64_t *id; /* NULL for the indices */
    struct charge_sketch measured;
    struct bulk_control *control;
    void *scratch;
};

struct bulk_ops {
    svante_status (*survey)(struct backend *backend,
                            const struct survey_job *job);
    /* Joins the two halves, judges the result and, if it passes, adds it. */
    svante_status (*conclude)(struct backend *backend,
                              const struct bulk_job *job);
    /* Waits for the verdict, and takes back forces that fail it. NULL on the
     * CPU. */
    svante_status (*await)(struct backend *backend, const struct bulk_job *job);
};

#ifndef __CUDACC__
extern const struct bulk_ops cpu_bulk_ops;
#endif

#endif
