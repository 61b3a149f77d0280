/* What is asked of one evaluation, whatever its method, and what it reports. */
#ifndef SVANTE_COULOMB_EVALUATION_H
#define SVANTE_COULOMB_EVALUATION_H

#include "core/fault.h"
#include "particles/lattice_math.h"

/* Potentials, fields, energy and virial may be this much worse than forces. */
#define SECONDARY_ALLOWANCE 10.0

/* The rms force counts as at least this part of that between neighbours. */
#define FORCE_FLOOR 0.1

/* Potentials that vanish by symmetry still need a scale: this part of an rms
 * charge's at unit distance. */
#define POTENTIAL_FLOOR 0.01

#define LOOSEST_ACCURACY 0.1
#define BEST_ACCURACY 1e-12

enum targets {
    TARGET_PARTICLES,
    TARGET_PROBES,
    TARGET_SAMPLE /* probes that lie on particles, and skip those */
};

/* In the back end's memory; NULL where not wanted. */
struct accumulators {
    double *force, *potential, *field, *energy, *virial, *torque;
};

struct extent;

struct request {
    int targets;
    int64_t probe_count;
    const double *probe_position;
    const int32_t *probe_source; /* of a sample: the particle that each is */
    double tolerance; /* of a sample: the field's error over sum |q| that will
                         do */
    const struct extent *extent; /* of a sample: that of all the particles */
    struct accumulators add_to;
    bool potentials;    /* with them come the energy and the virial */
    bool unconditional; /* add the results even if the estimate is too high */
    bool enqueue_only;
    bool long_range; /* leave the pairs to the caller */
    bool displaced;  /* move a mesh by half a spacing along the periodic axes */
    /* The rest is for a driver (drive.h), and in the back end's memory. */
    struct report *verdict;   /* it goes here, and raises no fault */
    const double *per_length; /* in bulk: the cell given, over the true one */
};

struct contract {
    double relative, absolute; /* 0 for no bound of that kind */
    double prefactor;
};

/* Sums of the charges, with signs drawn from their ids, over the root of sum
 * q^2. The rms difference of two sketches is about that of their charges. */
#define SKETCH_TERMS 16

struct charge_sketch {
    float term[SKETCH_TERMS];
};

/* Errors are relative. The "worst" figures cover every result, each divided by
 * its allowance. */
struct report {
    struct fault fault;
    bool accepted;  /* no fault, and worst_error <= allowed_error */
    bool stood_in;  /* the tighter sum took over */
    bool left_hull; /* more particles than the plan tolerates */
    double allowed_error, force_error, worst_error;
    double worst_rounding;     /* the part that no parameter reduces */
    double worst_sensitivity;  /* per unit of error in a pair's force */
    double worst_audited;      /* the part that was measured, not bounded */
    double audited_pair_error; /* the bound on a pair that this replaces */
    double rms_force, force_scale, field_scale, potential_scale;
    double energy_scale; /* in bulk */
    /* In bulk; plan.h describes these. The first is before calibration. */
    double modelled_error, crowding, reduced_force_scale;
    double charge_change; /* relative, since the plan was measured */
    double force_rounding;
    double
        cutoff_potential; /* the field of the force's scale, times the cutoff */
    double width;         /* of a wire, across its axis */
    double energy, virial[9];
};

/* Of a sum with no sources or no targets. */
SHARED struct report empty_report(void)
{
    struct report report = ALL_ZERO;

    report.accepted = true;
    report.allowed_error = LOOSEST_ACCURACY;
    return report;
}

/* No error is no error, even on no scale. */
SHARED double ratio(double error, double scale)
{
    return error == 0.0 ? 0.0 : error / scale;
}

SHARED double allowed_error(const struct contract *contract, double force_scale)
{
    double allowed = LOOSEST_ACCURACY;

    if (contract->relative > 0.0)
        allowed = fmin(allowed, contract->relative);

    if (contract->absolute > 0.0 && force_scale > 0.0)
        allowed = fmin(allowed, contract->absolute / force_scale);
    /* The scales come from the sum itself, and carry its error. */
    return allowed / (1.0 + allowed);
}

SHARED bool is_deliverable(const struct report *report, bool unconditional)
{
    return report->accepted ||
           (unconditional && report->fault.kind == FAULT_NONE);
}

/* Adds a field that is given in a frame, and the force that goes with it. */
SHARED void add_field(const struct accumulators *to, int64_t i,
                      const double axis[3][3], const double in_frame[3],
                      double unit, double charge)
{
    double field[3], force[3] = {0.0, 0.0, 0.0};

    /* Reading all before writing any lets a GPU overlap the loads. */
    UNROLL
    for (int a = 0; a < 3; a++) {
        field[a] = unit * from_frame(axis, in_frame, a);
        if (to->force)
            force[a] = to->force[3 * i + a] + field[a] * charge;
    }
    UNROLL
    for (int a = 0; a < 3; a++) {
        if (to->force)
            to->force[3 * i + a] = force[a];
        if (to->field)
            to->field[3 * i + a] += field[a];
    }
}

SHARED void add_system_results(const struct accumulators *to, double energy,
                               const double virial[9])
{
    if (to->energy)
        *to->energy += energy;
    for (int k = 0; k < 9 && to->virial; k++)
        to->virial[k] += virial[k];
}

/* No more than the contract's floor, for an rms charge of 1 in bulk. The
 * densest packing bounds the distance that half the particles can keep from all
 * others. */
SHARED double least_field(const struct lattice *lattice, double count)
{
    return FORCE_FLOOR / square(fmin(M_SQRT2 * cbrt(lattice->volume / count),
                                     least_of(lattice->length)));
}

/* Why a report was not accepted. */
SHARED struct fault refusal(const struct report *report)
{
    struct fault fault = make_fault(FAULT_ACCURACY, -1, -1);

    fault.value = report->worst_error;
    return report->fault.kind == FAULT_NONE ? fault : report->fault;
}

#endif
