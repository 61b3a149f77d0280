/* What is asked of one evaluation, whatever its method, and what it reports. */
#ifndef SVANTE_COULOMB_EVALUATION_H
#define SVANTE_COULOMB_EVALUATION_H

#include "core/fault.h"

/* Potentials, fields, energy and virial may be this much worse than forces. */
#define SECONDARY_ALLOWANCE 10.0

/* The rms force counts as at least this part of that between neighbours. */
#define FORCE_FLOOR 0.1

#define LOOSEST_ACCURACY 0.1

enum targets {
    TARGET_PARTICLES,
    TARGET_PROBES,
    TARGET_SAMPLE /* probes that lie on particles, and skip those */
};

/* In the back end's memory; NULL where not wanted. */
struct accumulators {
    double *force, *potential, *field, *energy, *virial;
};

struct request {
    int targets;
    int64_t probe_count;
    const double *probe_position;
    struct accumulators add_to;
    bool potentials;    /* with them come the energy and the virial */
    bool unconditional; /* add the results even if the estimate is too high */
    bool enqueue_only;  /* then a tighter sum stands in for a failed one */
};

struct contract {
    double relative, absolute; /* 0 for no bound of that kind */
    double prefactor;
};

/* Errors are relative. The "worst" figures cover every result, each divided by
 * its allowance. */
struct report {
    struct fault fault;
    bool accepted; /* no fault, and worst_error <= allowed_error */
    bool stood_in; /* the tighter sum took over */
    double allowed_error, force_error, worst_error;
    double worst_rounding;     /* the part that no parameter reduces */
    double worst_sensitivity;  /* per unit of error in a pair's force */
    double worst_audited;      /* the part that was measured, not bounded */
    double audited_pair_error; /* the bound on a pair that this replaces */
    double rms_force, force_scale, potential_scale;
    double width; /* of a wire, across its axis */
    double energy, virial[9];
};

/* No error is no error, even on no scale. */
SHARED double ratio(double error, double scale)
{
    return error == 0.0 ? 0.0 : error / scale;
}

/* Why a report was not accepted. */
SHARED struct fault refusal(const struct report *report)
{
    struct fault fault = make_fault(FAULT_ACCURACY, -1, -1);

    fault.value = report->worst_error;
    return report->fault.kind == FAULT_NONE ? fault : report->fault;
}

#endif
