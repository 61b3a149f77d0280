/* A sum in bulk judges itself against the contract before it is added to
 * anything.
 *
 * Truncation is the estimate for random charges, scaled by how crowded the
 * particles are and by what the tuner measured. Rounding is modelled; a direct
 * sum has no other error, so there the measurement scales that. */
#ifndef SVANTE_COULOMB_BULK_VERDICT_MATH_H
#define SVANTE_COULOMB_BULK_VERDICT_MATH_H

#include "coulomb/bulk_math.h"

/* Crowding moves this much by chance, as atoms cross the edges of bins. */
#define CROWDING_SLACK 1.3

/* Errors of a field, and of a potential. */
struct error_sizes {
    double truncation, rounding;
};

/* Returns the relative error, and counts it towards the report's worst. */
SHARED double count_error(struct report *report, struct error_sizes error,
                          double scale)
{
    const double relative =
        ratio(sqrt(square(error.truncation) + square(error.rounding)), scale);

    report->worst_rounding =
        fmax(report->worst_rounding, ratio(error.rounding, scale));
    report->worst_error = fmax(report->worst_error, relative);
    return relative;
}

/* A measurement below the estimate may rest on the charges cancelling, as in
 * molecules, which they do not do at probes. */
SHARED double calibration_at(const struct bulk_job *job, double measured)
{
    return calibration_after(fmax(measured, job->near.own ? 0.0 : 1.0),
                             job->control->charges.change);
}

SHARED double truncation_of(const struct bulk_job *job, struct report *report)
{
    const struct expectation *expected = &job->expected;
    const double uniform =
        sqrt(expected->integral * job->control->charges.sum_sq);

    report->modelled_error = uniform * sqrt(report->crowding);
    return uniform * calibration_at(job, expected->calibration) *
           sqrt(fmax(expected->crowding,
                     report->crowding * (1 / CROWDING_SLACK)));
}

/* Along open axes, new charges that act in concert raise the forces, and their
 * errors with them. */
SHARED double concert(const struct bulk_job *job, double force_scale)
{
    const double growth = force_scale / job->expected.force_scale;

    return job->lattice.open && growth > 1.0 && growth < HUGE_VAL
               ? 1 + fmin(job->control->charges.change, 1.0) * (growth - 1)
               : 1.0;
}

SHARED double mean_charge_sq(const struct bulk_job *job)
{
    return job->control->charges.charge_sq / job->near.sources.count;
}

SHARED double mean_dipole_sq(const struct bulk_job *job)
{
    return ratio(job->control->charges.dipole_sq,
                 job->near.sources.count * square(job->dipole_weight));
}

/* The square of what rounding gives where the neighbours' fields cancel. Of
 * dipoles, only the eight or so nearest count. */
SHARED double background_noise(const struct bulk_job *job, double crowding,
                               double charge_rms, bool in_force)
{
    const double density = crowding * job->density,
                 dipole_sq = mean_dipole_sq(job);
    const double epsilon = job->near.sources.wide ? DBL_EPSILON : FLT_EPSILON;
    const double of_each =
        square(4 * job->position_error) * density + square(8 * epsilon);
    /* Integer sums have their steps set by the largest charge. */
    const double of_largest =
        density * square(job->mesh_noise) +
        (job->near.counted ? square(3 / NEAR_COUNTS) : 0.0);
    const double noise =
        charge_rms > 0.0 ? mean_charge_sq(job) * density * of_each + of_largest
                         : 0.0;

    if (dipole_sq == 0.0)
        return noise;

    const double per_distance = cbrt(density);
    const double of_one =
        density * (in_force ? 2.4 * dipole_sq * per_distance / charge_rms
                            : 1.4 * sqrt(dipole_sq));

    return noise + 8 * square(of_one) *
                       (square(5 * job->position_error * per_distance) +
                        square(2 * epsilon));
}

/* The contract's, for the field and for the force over an rms size. */
struct floors {
    double field, force;
};

SHARED struct floors floors_of(const struct bulk_job *job, double charge_rms)
{
    const double per_distance =
        job->control->alarms.strays > FEW_STRAYS * job->near.sources.count
            ? job->per_period
            : job->per_neighbour;
    const double least =
        job->near.own ? FORCE_FLOOR * square(per_distance) : 0.0;
    const double arm_sq = mean_dipole_sq(job) * square(per_distance);
    const struct floors floors = {
        least * sqrt(mean_charge_sq(job) + arm_sq),
        ratio(least * fmax(mean_charge_sq(job), 3 * arm_sq), charge_rms)};

    return floors;
}

/* With dipoles, the error of the field is also that of the torques and the
 * energy, and so has to be small beside all three. */
SHARED double field_scale_of(const struct bulk_job *job, const double *totals)
{
    const struct charge_survey *survey = &job->control->charges;
    const double rms = sqrt(totals[TOTAL_FIELD_SQ] / job->near.targets.count);

    if (!job->near.own || survey->dipole_sq == 0.0)
        return rms;
    return fmin(rms,
                job->dipole_weight *
                    fmin(sqrt(totals[TOTAL_TORQUE_SQ] / survey->dipole_sq),
                         totals[TOTAL_ALIGNMENT_ABS] / survey->dipole_abs));
}

/* Forces are divided by an rms charge, so that they compare with the fields. */
SHARED double judge_fields(const struct bulk_job *job, const double *totals,
                           double charge_rms, struct report *report)
{
    const bool own = job->near.own;
    const double count = job->near.targets.count;
    const double weight = own ? job->control->charges.sum_sq : count;
    const double force_rms = sqrt(ratio(totals[TOTAL_FORCE_SQ], weight));
    const struct floors floors = floors_of(job, charge_rms);
    const double field_scale = fmax(field_scale_of(job, totals), floors.field);
    const double unit = fabs(bulk_potential_unit(job)) * per_cutoff(job) *
                        job->control->charge_unit * charge_rms;
    const double scale = job->long_range
                             ? job->expected.force_scale * charge_rms
                             : fmax(force_rms, floors.force);

    report->charge_change = job->control->charges.change;
    report->crowding = fmax(
        ratio(totals[TOTAL_CROWD], weight) / (1 + job->crowd_expected), 1.0);

    const struct error_sizes error = {
        truncation_of(job, report) *
            (own ? concert(job, ratio(scale, charge_rms)) : 1.0),
        (job->direct ? job->expected.calibration : 1.0) *
            sqrt(ratio(totals[TOTAL_NOISE], weight) +
                 background_noise(job, report->crowding, charge_rms, true))};
    struct error_sizes in_field = error;

    if (job->pull) {
        in_field.truncation *=
            calibration_at(job, job->expected.field_calibration) /
            calibration_at(job, job->expected.calibration);
        in_field.rounding =
            sqrt(totals[TOTAL_FIELD_NOISE] / count +
                 background_noise(job, report->crowding, charge_rms, false));
    }

    report->rms_force = force_rms * unit;
    report->force_scale = scale * unit;
    report->reduced_force_scale = ratio(scale, charge_rms);
    report->cutoff_potential = scale * fabs(bulk_potential_unit(job));
    report->force_rounding = ratio(error.rounding, scale);
    report->modelled_error = ratio(report->modelled_error, scale);
    if (own)
        report->force_error = count_error(report, error, scale);
    if (!job->long_range)
        count_error(report, in_field, SECONDARY_ALLOWANCE * field_scale);
    report->field_scale =
        field_scale * fabs(bulk_potential_unit(job)) * per_cutoff(job);
    return error.truncation;
}

/* This covers the energy and the virial too. */
SHARED void judge_potentials(const struct bulk_job *job, const double *totals,
                             double charge_rms, double field_error,
                             struct report *report)
{
    const struct bulk_control *control = job->control;
    const double count = job->near.targets.count;
    const double rms = sqrt(totals[TOTAL_POTENTIAL_SQ] / count);
    const double lowest = job->potential_floor * charge_rms;
    const double charge_abs = control->charges.charge_abs;
    const double alignment = job->pull ? totals[TOTAL_ALIGNMENT] : 0.0;
    const double energy = (totals[TOTAL_ENERGY] - alignment) / 2,
                 energy_abs = totals[TOTAL_ENERGY_ABS] +
                              (job->pull ? totals[TOTAL_ALIGNMENT_ABS] : 0.0);
    const double scale =
        job->near.own
            ? fmax(charge_abs > 0.0 ? fmin(rms, energy_abs / charge_abs) : rms,
                   lowest)
            : rms;
    const struct error_sizes error = {
        field_error *
            fmax(job->expected.potential_share, job->near.own ? 0.0 : 0.2),
        sqrt(totals[TOTAL_POTENTIAL_NOISE] / count)};
    const double unit = bulk_potential_unit(job) * control->charge_unit;
    const int open = (int)job->lattice.open;
    double virial[SYMMETRIC];

    if (!job->long_range)
        count_error(report, error, SECONDARY_ALLOWANCE * scale);
    report->potential_scale = scale * fabs(bulk_potential_unit(job));
    report->energy_scale =
        fabs(unit) / 2 *
        fmax(energy_abs,
             lowest * charge_abs + ratio(floors_of(job, charge_rms).field *
                                             control->charges.dipole_abs,
                                         job->dipole_weight));
    report->energy = unit * energy;
    for (int k = 0; k < SYMMETRIC; k++) {
        virial[k] =
            totals[TOTAL_VIRIAL + k] + (open ? control->strays.virial[k] : 0.0);
        if (open < 2 && row_of(k) >= open && !job->direct)
            virial[k] +=
                control->wave_virial[k] -
                (k <= ZZ ? job->spread * square(control->charges.sum) / 2
                         : 0.0);
    }
    /* The trace of a whole sum follows from its energy, which is known far
     * better. It also supplies what the periodic axes of a slab or a wire still
     * lack. */
    if (!job->long_range)
        set_trace(virial, open % 3, energy - alignment);
    tensor_from_frame(job->lattice.axis, virial, unit, report->virial);
}

SHARED struct fault find_bulk_fault(const struct bulk_job *job,
                                    const double *totals,
                                    const struct report *report)
{
    const struct bulk_control *control = job->control;
    const struct subject position = {"position"};
    const double largest =
        (report->rms_force + report->field_scale + report->potential_scale) *
            sqrt((double)job->near.targets.count) +
        fabs(report->energy) + totals[TOTAL_NOISE] + totals[TOTAL_FIELD_SQ] +
        totals[TOTAL_FORCE_SQ] + control->charges.sum_sq;

    if (control->alarms.bad_position) {
        struct fault fault =
            make_fault(FAULT_NOT_FINITE, control->alarms.bad_position - 1, -1);

        fault.subject = position;
        return fault;
    }
    if (control->alarms.strays > job->stray_capacity)
        return make_fault(FAULT_OUTGROWN, -1, -1);
    if (control->alarms.clash)
        return clash_fault(control->alarms.clash,
                           job->request.targets == TARGET_PROBES
                               ? FAULT_PROBE_ON_CHARGE
                               : FAULT_COINCIDENT);
    if (!(control->alarms.excess < SAFE_EXCESS && largest <= DBL_MAX) ||
        (control->charges.largest > 0.0 &&
         square(control->charges.largest) < DBL_MIN))
        return make_fault(FAULT_OVERFLOW, -1, -1);
    return make_fault(FAULT_NONE, -1, -1);
}

SHARED struct report judge_bulk(const struct bulk_job *job,
                                const double *totals, bool potentials)
{
    const double charge_rms =
        sqrt(job->control->charges.sum_sq / job->near.sources.count);
    struct report report = ALL_ZERO;
    const double field_error = judge_fields(job, totals, charge_rms, &report);

    if (potentials)
        judge_potentials(job, totals, charge_rms, field_error, &report);
    report.allowed_error = allowed_error(&job->contract, report.force_scale);
    report.fault = find_bulk_fault(job, totals, &report);
    report.left_hull = job->control->alarms.strays > job->strays_tolerated;
    report.accepted = report.fault.kind == FAULT_NONE &&
                      report.worst_error <= report.allowed_error;
    return report;
}

/* In its place, for one domain. */
SHARED void publish_share(const struct bulk_job *job, const double *totals)
{
    const struct alarms none = ALL_ZERO;

    for (int k = 0; k < DIPOLE_TOTALS; k++)
        job->reports->share[k] = k < ALL_TOTALS ? totals[k] : 0.0;
    job->reports->control.alarms = job->control->alarms;
    job->control->alarms = none;
}

/* Makes the verdict known, and readies the alarms for the next sum. Returns the
 * fault of an enqueued sum, for the caller's next wait. */
SHARED struct fault publish_verdict(const struct bulk_job *job,
                                    const double *totals, bool potentials)
{
    const struct alarms none = ALL_ZERO;
    struct report verdict = judge_bulk(job, totals, potentials);
    const bool delivered = is_deliverable(&verdict, job->request.unconditional);

    if (job->control->alarms.at_brink > job->strays_tolerated ||
        (verdict.left_hull && job->near.own && !job->request.verdict))
        job->reports->left_hull = 1;
    job->control->alarms = none;
    if (job->request.verdict) {
        *job->request.verdict = verdict;
        verdict.fault.kind = FAULT_NONE;
    } else if (job->request.enqueue_only && job->near.own) {
        /* What mixed precision cannot resolve, another plan may. */
        if (!delivered && verdict.fault.kind != FAULT_NOT_FINITE &&
            (verdict.fault.kind == FAULT_NONE || !job->near.sources.wide))
            verdict.fault = make_fault(FAULT_OUTGROWN, -1, -1);
        if (!verdict.left_hull &&
            (!delivered || verdict.worst_error >
                               job->expected.warning * verdict.allowed_error))
            job->reports->outgrown = 1;
        job->reports->enqueued = verdict;
    }
    if (!job->request.enqueue_only)
        job->reports->awaited = verdict;
    job->control->delivery.passed = delivered;
    job->control->delivery.potential_unit = bulk_potential_unit(job);
    job->control->delivery.field_unit =
        bulk_potential_unit(job) * per_cutoff(job);
    job->control->delivery.force_unit =
        job->control->delivery.field_unit * job->control->charge_unit;
    job->control->delivery.energy = verdict.energy;
    for (int k = 0; k < 9 && potentials; k++)
        job->control->delivery.virial[k] = verdict.virial[k];
    return job->request.enqueue_only ? verdict.fault
                                     : make_fault(FAULT_NONE, -1, -1);
}

#endif
