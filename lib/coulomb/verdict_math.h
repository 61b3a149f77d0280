/* Every sum judges itself against the contract before it is added to anything.
 *
 * Truncation is bounded, by a pair's worst error as if all pairs erred the same
 * way, or else audited (audit_math.h). Rounding is modelled from the sizes of
 * the terms that were added. */
#ifndef SVANTE_COULOMB_VERDICT_MATH_H
#define SVANTE_COULOMB_VERDICT_MATH_H

#include "coulomb/encounter_math.h"

/* The rms rounding error of a term and its sum, in machine epsilons: one to two
 * times what the tests' systems show. */
#define ROUNDING 3.5

/* From the largest audited error, itself about twice the rms, to the estimate.
 */
#define AUDIT_MARGIN 1.25

/* In a wider wire the audit's one-word coordinates are too coarse. */
#define WIDEST_AUDIT 1e3

/* Sums over the targets, in the tiles' units. */
struct totals {
    double force_sq, field_sq, potential_sq;
    double energy, energy_abs; /* twice the energy */
    double crowded;            /* those with a neighbour within the spacing */
    struct tally tally;
    struct audit audit;
};

SHARED void merge_totals(struct totals *into, const struct totals *other)
{
    into->force_sq += other->force_sq;
    into->field_sq += other->field_sq;
    into->potential_sq += other->potential_sq;
    into->energy += other->energy;
    into->energy_abs += other->energy_abs;
    into->crowded += other->crowded;
    merge_tallies(&into->tally, &other->tally);
    merge_audits(&into->audit, &other->audit);
}

/* Looks within the tile only, starting beside the slot. A miss is safe: it
 * lowers the floor of the force. */
SHARED bool has_neighbour(const struct pair_input *input, int64_t slot,
                          double within)
{
    for (int64_t step = 1; step < TILE; step++) {
        const int64_t other = slot ^ step;
        double distance_sq = 0.0;

        for (int a = 0; a < 3; a++)
            distance_sq += square(
                (row_value(input->target_rows, input->wide, slot, ROW_X + a) -
                 row_value(input->target_rows, input->wide, other, ROW_X + a)) +
                (row_value(input->target_rows, input->wide, slot,
                           ROW_X_LOW + a) -
                 row_value(input->target_rows, input->wide, other,
                           ROW_X_LOW + a)));
        if (other < input->target_count && distance_sq <= within * within)
            return true;
    }
    return false;
}

SHARED double target_charge(const struct allpairs_job *job, int64_t index)
{
    return job->request.targets == TARGET_PARTICLES &&
                   job->tiling.sources.charge
               ? job->tiling.sources.charge[index]
               : 0.0;
}

/* Takes out what the scaled pairs of a source should not give it. */
SHARED void remove_scaled_pairs(const struct allpairs_job *job,
                                const struct pair_input *input, int64_t slot,
                                double sums[SUM_ROWS], struct tally *tally)
{
    const struct partners *partners = &job->partners;
    const struct cloud *sources = &job->tiling.sources;
    const struct layout *layout = input->layout;

    if (!partners->first || !sources->charge || input->targets == TARGET_PROBES)
        return;

    const int32_t target = input->target_order[slot];
    const int64_t i = input->targets == TARGET_SAMPLE
                          ? job->request.probe_source[target]
                          : target;

    for (int64_t k = partners->first[i]; k < partners->first[i + 1]; k++) {
        const int64_t j = partners->partner[k].index;
        const double charge = partners->partner[k].removed *
                              sources->charge[j] / layout->charge_unit;
        double apart[3], d[3];

        for (int a = 0; a < 3; a++)
            apart[a] =
                sources->position[3 * i + a] - sources->position[3 * j + a];
        for (int a = 0; a < 3; a++)
            d[a] = frame_coordinate(&job->tiling.frame, apart, a).high *
                   layout->scale;

        const double inverse =
            dot3(d, d) > 0.0 ? inverse_root(dot3(d, d)) : 0.0;
        const double strength = charge * inverse * inverse * inverse;
        const double half =
            strength * target_charge(job, target) / layout->charge_unit / 2;

        for (int a = 0; a < 3; a++)
            sums[SUM_X + a] -= strength * d[a];
        sums[SUM_POTENTIAL] -= charge * inverse;
        tally->virial[VIRIAL_XX] -= half * d[0] * d[0];
        tally->virial[VIRIAL_XY] -= half * d[0] * d[1];
        tally->virial[VIRIAL_YY] -= half * d[1] * d[1];
        tally->virial[VIRIAL_XZ] -= half * d[0] * d[2];
        tally->virial[VIRIAL_YZ] -= half * d[1] * d[2];
    }
}

SHARED void total_slot(struct totals *totals, const struct allpairs_job *job,
                       const struct pair_input *input, int64_t slot,
                       const double sums[SUM_ROWS])
{
    const struct layout *layout = input->layout;
    const double charge =
        target_charge(job, input->target_order[slot]) / layout->charge_unit;
    const double field_sq =
        square(sums[SUM_X]) + square(sums[SUM_Y]) + square(sums[SUM_Z]);

    totals->field_sq += field_sq;
    totals->force_sq += charge * charge * field_sq;
    totals->potential_sq += square(sums[SUM_POTENTIAL]);
    totals->energy += charge * sums[SUM_POTENTIAL];
    totals->energy_abs += fabs(charge * sums[SUM_POTENTIAL]);
    if (job->spacing > 0.0 && input->targets == TARGET_PARTICLES)
        totals->crowded +=
            has_neighbour(input, slot, job->spacing / layout->length_unit);
}

SHARED double potential_unit(const struct allpairs_job *job,
                             const struct layout *layout)
{
    return job->contract.prefactor * layout->charge_unit / layout->length_unit;
}

/* What the estimates are made from, in the tiles' units. */
struct evidence {
    bool own; /* the targets are the charges */
    double epsilon, calibration;
    double pair_error; /* the part that is bounded */
    struct audit audit;
    double charge_abs, charge_norm, charge_rms;
    double lost_charge; /* by rounding the charges, on balance */
};

/* Errors of the field or the potential at a target, and what they refer to. */
struct error_budget {
    double rounding, audited, per_pair_error, scale;
};

/* Returns the relative error, and counts it towards the report's worst. */
SHARED double weigh(struct report *report, const struct evidence *known,
                    struct error_budget budget, double allowance)
{
    const double scale = budget.scale * allowance;
    const double error = known->calibration *
                         ratio(budget.rounding + budget.audited +
                                   known->pair_error * budget.per_pair_error,
                               scale);

    report->worst_rounding =
        fmax(report->worst_rounding, ratio(budget.rounding, scale));
    report->worst_audited =
        fmax(report->worst_audited, ratio(budget.audited, scale));
    report->worst_sensitivity =
        fmax(report->worst_sensitivity, ratio(budget.per_pair_error, scale));
    report->worst_error = fmax(report->worst_error, error);
    return error;
}

SHARED struct evidence gather_evidence(const struct pair_input *input,
                                       const struct allpairs_pass *pass,
                                       const struct totals *totals)
{
    const struct layout *layout = input->layout;
    const struct mmm1d_tables *tables = &pass->tables;
    const bool audited = tables->audit_rows && layout->width < WIDEST_AUDIT;
    const double per_charge = 1.0 / layout->charge_unit;
    struct evidence known = ALL_ZERO;

    known.own = input->targets == TARGET_PARTICLES;
    known.epsilon = ROUNDING * (pass->wide ? DBL_EPSILON : FLT_EPSILON);
    known.calibration = pass->calibration;
    known.pair_error =
        fmax(audited ? tables->unseen_error : tables->near_error,
             layout->width > tables->switch_radius ? tables->far_error : 0.0);
    known.audit.field = audited ? AUDIT_MARGIN * totals->audit.field : 0.0;
    known.audit.potential =
        audited ? AUDIT_MARGIN * totals->audit.potential : 0.0;
    known.charge_abs = layout->survey.charge_abs * per_charge;
    known.charge_norm = sqrt(layout->survey.charge_sq) * per_charge;
    known.charge_rms = known.charge_norm / sqrt((double)input->source_count);
    known.lost_charge =
        pass->wide ? 0.0 : fabs(layout->survey.charge_rounding) * per_charge;
    return known;
}

/* The field that the contract's floor stands for. The median distance to a
 * neighbour is at most the period or the diagonal, and at most the spacing if
 * most targets have one that close. */
SHARED double field_floor(const struct allpairs_job *job,
                          const struct pair_input *input,
                          const struct totals *totals, double charge_rms)
{
    double distance = input->periodic ? 1.0 : input->layout->diagonal;

    if (2 * totals->crowded > (double)input->target_count)
        distance = fmin(distance, job->spacing / input->layout->length_unit);
    return distance > 0.0 ? FORCE_FLOOR * charge_rms / square(distance) : 0.0;
}

/* Forces are divided by an rms charge, so that they compare with the fields. */
SHARED void estimate_fields(struct report *report,
                            const struct allpairs_job *job,
                            const struct pair_input *input,
                            const struct evidence *known,
                            const struct totals *totals)
{
    const struct layout *layout = input->layout;
    const double count = (double)input->target_count;
    const double distant_field =
        4.0 / (input->periodic ? fmax(layout->width, 0.25) : 1.0);
    const double field_rms = sqrt(totals->field_sq / count);
    const double force_rms =
        ratio(sqrt(totals->force_sq / count), known->charge_rms);
    const double lowest =
        known->own ? field_floor(job, input, totals, known->charge_rms) : 0.0;
    const double noise = ratio(sqrt(totals->tally.noise / count),
                               known->own ? known->charge_rms : 1.0);
    const double force_unit = fabs(potential_unit(job, layout)) /
                              layout->length_unit * layout->charge_unit *
                              known->charge_rms;
    struct error_budget budget = {
        known->epsilon * fmax(noise, known->own ? force_rms : field_rms) +
            known->lost_charge * distant_field,
        known->audit.field, input->periodic ? known->charge_abs : 0.0,
        fmax(force_rms, lowest)};

    report->rms_force = force_rms * force_unit;
    report->force_scale = budget.scale * force_unit;
    if (known->own)
        report->force_error = weigh(report, known, budget, 1.0);
    budget.scale = fmax(field_rms, lowest);
    weigh(report, known, budget, SECONDARY_ALLOWANCE);
}

/* This covers the energy, and the virial: a force's error times an arm. */
SHARED void estimate_potentials(struct report *report,
                                const struct allpairs_job *job,
                                const struct pair_input *input,
                                const struct evidence *known,
                                const struct totals *totals)
{
    const double width = input->periodic ? input->layout->width : 0.0;
    const double distant_potential = 2.0 + 2.0 * log(1.0 + width);
    const double arm = known->own ? fmin(width / 2, 1.0) : 0.0;
    const double rms = sqrt(totals->potential_sq / (double)input->target_count);
    const double own_scale =
        fmax(fmin(rms, ratio(totals->energy_abs, known->charge_abs)),
             POTENTIAL_FLOOR * known->charge_rms);
    const struct error_budget budget = {
        known->epsilon * fmax(known->charge_norm * distant_potential, rms) +
            known->lost_charge * distant_potential,
        fmax(known->audit.potential, arm * known->audit.field),
        input->periodic ? known->charge_abs * fmax(POTENTIAL_ERROR_SHARE, arm)
                        : 0.0,
        known->own ? own_scale : rms};

    report->potential_scale =
        budget.scale * fabs(potential_unit(job, input->layout));
    weigh(report, known, budget, SECONDARY_ALLOWANCE);
}

SHARED void report_energy(struct report *report, const struct allpairs_job *job,
                          const struct layout *layout,
                          const struct totals *totals)
{
    const double unit = potential_unit(job, layout) * layout->charge_unit;
    const double *w = totals->tally.virial;
    const double in_frame[SYMMETRIC] = {
        w[VIRIAL_XX],
        w[VIRIAL_YY],
        totals->energy / 2 - w[VIRIAL_XX] - w[VIRIAL_YY],
        w[VIRIAL_XY],
        w[VIRIAL_XZ],
        w[VIRIAL_YZ]};

    report->energy = unit * totals->energy / 2;
    tensor_from_frame(job->tiling.frame.axis, in_frame, unit, report->virial);
}

SHARED struct fault find_fault(const struct report *report,
                               const struct allpairs_job *job,
                               const struct pair_input *input,
                               const struct totals *totals, uint64_t clash)
{
    const struct layout *layout = input->layout;
    const struct survey *survey = &layout->survey;
    const struct subject position = {"position"}, charge = {"charge"};
    const double largest =
        fabs(potential_unit(job, layout)) *
            (sqrt(totals->potential_sq) +
             sqrt(totals->field_sq) / layout->length_unit) +
        report->rms_force * sqrt((double)input->target_count) +
        fabs(report->energy) + totals->tally.noise + survey->charge_sq;

    if (survey->bad_position != INT64_MAX || survey->bad_charge != INT64_MAX) {
        struct fault fault =
            make_fault(FAULT_NOT_FINITE,
                       smaller(survey->bad_position, survey->bad_charge), -1);

        fault.subject = fault.first == survey->bad_position ? position : charge;
        return fault;
    }
    if (clash)
        return unpack_clash(clash, input->targets);
    if (!(largest <= DBL_MAX) ||
        (survey->charge_max > 0.0 && survey->charge_sq < DBL_MIN))
        return make_fault(FAULT_OVERFLOW, -1, -1);
    return make_fault(FAULT_NONE, -1, -1);
}

SHARED struct report judge(const struct allpairs_job *job,
                           const struct pair_input *input,
                           const struct allpairs_pass *pass,
                           const struct totals *totals, uint64_t clash)
{
    const struct evidence known = gather_evidence(input, pass, totals);
    struct report report = ALL_ZERO;

    estimate_fields(&report, job, input, &known, totals);
    if (job->request.potentials) {
        estimate_potentials(&report, job, input, &known, totals);
        report_energy(&report, job, input->layout, totals);
    }
    report.audited_pair_error =
        pass->tables.audit_rows ? pass->tables.near_error : 0.0;
    report.width = input->layout->width * input->layout->length_unit;
    report.allowed_error = allowed_error(&job->contract, report.force_scale);
    report.fault = find_fault(&report, job, input, totals, clash);
    report.accepted = report.fault.kind == FAULT_NONE &&
                      report.worst_error <= report.allowed_error;
    return report;
}

/* Adds one slot's results, and with slot 0 those of the system. */
SHARED void deliver_slot(const struct allpairs_job *job,
                         const struct pair_input *input, const double *sums,
                         const struct report *report, int64_t slot)
{
    const struct accumulators *to = &job->request.add_to;
    const int64_t i = input->target_order[slot];
    const double unit = potential_unit(job, input->layout);
    const double field[3] = {sums[sum_index(slot, SUM_X)],
                             sums[sum_index(slot, SUM_Y)],
                             sums[sum_index(slot, SUM_Z)]};

    add_field(to, i, job->tiling.frame.axis, field,
              unit / input->layout->length_unit, target_charge(job, i));
    if (to->potential)
        to->potential[i] += unit * sums[sum_index(slot, SUM_POTENTIAL)];
    if (slot == 0)
        add_system_results(to, report->energy, report->virial);
}

#endif
