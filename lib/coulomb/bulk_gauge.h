/* Measuring plans in bulk, so that their estimates hold for the real particles.
 */
#ifndef SVANTE_COULOMB_BULK_GAUGE_H
#define SVANTE_COULOMB_BULK_GAUGE_H

#include "coulomb/bulk_method.h"

/* The part of the allowed error that a new plan aims for; the rest lets the
 * particles move before it has to be replaced. */
#define AIM 0.82

/* The most that it may use: a sum of the forces alone rounds a little
 * differently. */
#define MOST_USAGE 0.99

struct gauge {
    svante_coulomb *solver;
    struct sample *sample;

    struct proposer *proposer; /* for these particles; the caller frees it */

    /* A sample cannot give the virial, so a far tighter plan does. */
    double virial[9];
    double virial_plan_error;          /* as modelled */
    svante_precision virial_precision; /* auto until there is one */
};

/* Makes the proposer, once the rest is set. */
svante_status start_gauge(struct gauge *gauge);

/* Measures a plan and makes its estimate follow. worst is what its sums will
 * then report as their worst error; infinite after a fault. */
svante_status calibrate_plan(struct gauge *gauge, svante_coulomb_plan *plan,
                             struct report *report, double *worst);

#endif
