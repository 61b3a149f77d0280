/* A plan's true error, on a sample of the particles against the tightest sum.
 */
#ifndef SVANTE_COULOMB_MEASURE_H
#define SVANTE_COULOMB_MEASURE_H

#include "coulomb/choice.h"
#include "coulomb/extent.h"
#include "pairs/profile.h"

#define MAX_SAMPLE 2048

/* The part of the error to be measured that the yardstick may have itself. */
#define YARDSTICK_SHARE 0.03

struct sample {
    int count;
    int32_t index[MAX_SAMPLE];
    double weight[MAX_SAMPLE]; /* the particles that each stands for */
    double position[MAX_SAMPLE][3];
    double charge[MAX_SAMPLE]; /* with dipoles, a size as bulk.h has it */

    /* Of all the particles. */
    double charge_rms, charge_abs; /* of the same */
    double charge_sq, dipole_sq;   /* true means */
    double spacing;                /* the median distance to a neighbour */
    double force_floor;            /* the contract's, from that */
    /* These two are for the pipeline in bulk. */
    struct profile profile;
    struct extent extent;

    double tolerance; /* as in struct request */
    bool has_exact;
    double field[MAX_SAMPLE][3], potential[MAX_SAMPLE], force[MAX_SAMPLE][3];
    double rms_force;
};

struct measurement {
    double force, field, potential; /* absolute rms errors */
    double sharers; /* the particles that the force's error is spread over */
    double force_error; /* infinite if the plan cannot resolve the particles */
    double
        worst_error; /* of the forces and, over their allowance, potentials */
    struct report report;
};

/* Takes the closest pairs, the largest charges, and a share of the rest that
 * favours large charges in crowded places. The caller frees the sample, also
 * after a failure. */
svante_status draw_sample(svante_coulomb *solver, const struct method *method,
                          struct sample **sample);

/* Particles on the host, to choose from. */
struct snapshot {
    int64_t count;
    bool bulk; /* the sample is for that pipeline */
    double *position, *charge;
    double *distance, *key; /* to the nearest neighbour; and scratch */
    const double *weight;   /* the particles that each stands for; NULL for 1 */
    int32_t *order;         /* each index once */
};

/* Two steps of that, for particles that are spread over ranks. The first needs
 * the sample's spacing and spoils the distances. The second needs that, the
 * mean squares, charge_rms and charge_abs. */
void choose_sample(const struct snapshot *all, int size, struct sample *sample);
void set_sample_scales(const struct contract *contract, struct sample *sample);

/* Fills in the sample's exact results, unless it has them. */
svante_status sum_exactly(svante_coulomb *solver, struct sample *sample);

/* What relative errors refer to, once it has. */
static inline double force_scale_of(const struct sample *sample)
{
    return fmax(sample->rms_force, sample->force_floor);
}

svante_status measure_plan(svante_coulomb *solver,
                           const svante_coulomb_plan *plan,
                           struct sample *sample, struct measurement *result);

/* The same with its mesh moved by half a spacing; not for a remote sum. */
svante_status measure_displaced(svante_coulomb *solver,
                                const svante_coulomb_plan *plan,
                                struct sample *sample,
                                struct measurement *result);

/* The plan in use, on a new sample. */
svante_status measure_afresh(svante_coulomb *solver,
                             struct measurement *result);

#endif
