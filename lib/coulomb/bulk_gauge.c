#include "coulomb/bulk_gauge.h"

#include "coulomb/bulk.h"

#include <stdlib.h>
#include <string.h>

/* An enqueued sum asks for a new plan when it uses this part. */
#define WARNING 0.95

/* Between a sample's error and what is promised on the strength of it; but an
 * error that few particles share varies more as they move, by so much over the
 * root of their number. */
#define SAMPLE_MARGIN 1.06
#define CHANCE_MARGIN 1.8

/* An error far below the estimate may be luck in a small system, or rest on a
 * symmetry that does not last. Forces below their floor are a sign of one. */
#define LEAST_CALIBRATION 0.4
#define LUCKY_COUNT 100.0
#define WARIEST_CALIBRATION 1.5
#define CRYSTAL_CALIBRATION 2.0

/* Beside empty space, what an Ewald sum's two cutoffs drop of like charges adds
 * up in step, and swings widely as they move. Room for that costs it little. */
#define OPEN_EWALD_CALIBRATION 2.0

/* A mesh with a wider spacing than this part of the particles' can beat with
 * their planes. Its error then turns on where it lies among them. */
#define COARSE_MESH 0.55

/* At a high order, such beats can be most of the error, and a slight strain
 * raises them by far more than the estimate. */
#define VERY_COARSE_MESH 0.7
#define HIGH_ORDER 7
#define BEAT_MARGIN 1.5

/* The kernel for forces alone rounds otherwise than the one that is measured.
 */
#define ROUNDING_MARGIN 1.5

#define LEAST_POTENTIAL_SHARE 0.03

/* A force that errs by more than this many times the model does so by the
 * rounding of a close pair, which says nothing of potentials or the virial. */
#define MOST_TRUNCATION 5.0

/* The virial is one sum, and so varies more between configurations than an rms
 * does. By chance alone it errs by about the field's error at this arm, in
 * cutoffs, times the root of sum q^2. */
#define VIRIAL_MARGIN 1.5
#define VIRIAL_ARM 3.0

/* Along an open axis, the mesh's forces have this share of the width as theirs.
 */
#define OPEN_ARM 0.2

/* A hull follows the particles until its cell is this many times as large as
 * the one that was tuned. */
#define MOST_GROWTH 1.8

/* The virial's reference is made this much tighter than a plan, and serves
 * while it is still that much tighter. */
#define TIGHTER 100.0
#define TIGHT_ENOUGH 10.0

/* For few particles, an Ewald sum gives it far sooner than a mesh is designed.
 */
#define FEW_PARTICLES 256
#define NEGLIGIBLE_SECONDS 2e-3

svante_status start_gauge(struct gauge *gauge)
{
    svante_coulomb *solver = gauge->solver;
    const struct sample *sample = gauge->sample;

    bulk_heed_hull(solver);
    TRY(bulk_new_proposer(solver, &sample->extent, &gauge->proposer));

    struct proposer *proposer = gauge->proposer;
    const double *fixed = solver->fixed;

    if (sample->count > 0)
        proposer->workload.profile = sample->profile;
    proposer->charge_rms = sample->charge_rms;
    proposer->charge_sq = sample->charge_sq;
    proposer->dipole_sq = sample->dipole_sq;
    proposer->given.ewald = method_fits(solver, &ewald_method);
    proposer->given.p3m = method_fits(solver, &p3m_method);
    proposer->given.direct = method_fits(solver, &dipolar_direct_method);
    proposer->given.long_range = solver->part == SVANTE_COULOMB_LONG_RANGE;
    memcpy(proposer->given.fixed, fixed, sizeof proposer->given.fixed);
    if (proposer->given.long_range &&
        fixed[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_POLYNOMIAL)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "the long-range part alone needs the Gaussian splitting");
    if (solver_sources(solver) != SVANTE_SOURCES_CHARGES)
        TRY(check_dipolar_values(fixed, &solver->context->message));
    return check_p3m_values(fixed, &solver->context->message);
}

static svante_status sum_virial(struct gauge *gauge, svante_precision precision,
                                double error)
{
    const struct request request = {.targets = TARGET_PARTICLES,
                                    .potentials = true};
    struct proposer *proposer = gauge->proposer;
    svante_coulomb *solver = gauge->solver;
    svante_coulomb_plan plan;
    struct report report;

    TRY(propose_reference(
        proposer, precision, error,
        proposer->workload.count <= FEW_PARTICLES ? NEGLIGIBLE_SECONDS : 0.0,
        &plan, &solver->context->message));
    TRY(plan.method->evaluate(solver, &plan, &request, &report));
    /* Its wider cutoff may be too much for mixed precision. */
    if (report.fault.kind != FAULT_NONE &&
        precision == SVANTE_PRECISION_MIXED) {
        plan.precision = SVANTE_PRECISION_DOUBLE;
        TRY(plan.method->evaluate(solver, &plan, &request, &report));
    }
    TRY(fault_report(&report.fault, &solver->context->message));
    memcpy(gauge->virial, report.virial, sizeof gauge->virial);
    gauge->virial_plan_error = error;
    gauge->virial_precision = precision;
    return SVANTE_OK;
}

/* The virial's relative error counts as one of the potentials. */
static svante_status add_virial_error(struct gauge *gauge,
                                      const svante_coulomb_plan *plan,
                                      struct measurement *measured)
{
    const double error = modelled_error(gauge->proposer, plan);
    const struct sample *sample = gauge->sample;
    double miss = 0.0;

    if (!(error > 0.0) || measured->report.fault.kind != FAULT_NONE)
        return SVANTE_OK;
    if (gauge->virial_precision != plan->precision ||
        TIGHT_ENOUGH * gauge->virial_plan_error > error)
        TRY(sum_virial(gauge, plan->precision, error / TIGHTER));
    for (int k = 0; k < 9; k++)
        miss = hypot(miss, measured->report.virial[k] - gauge->virial[k]);

    const double force_error = fmin(
        measured->force, MOST_TRUNCATION * measured->report.modelled_error *
                             measured->report.force_scale);
    const double by_chance = (VIRIAL_ARM * bulk_cutoff(plan) +
                              OPEN_ARM * most_of(sample->extent.width)) *
                             force_error *
                             sqrt(gauge->proposer->workload.count);

    measured->potential =
        fmax(measured->potential, ratio(fmax(VIRIAL_MARGIN * miss, by_chance),
                                        measured->report.energy_scale) *
                                      measured->report.potential_scale);
    return SVANTE_OK;
}

static double calibration_for(double measured, double modelled, double least)
{
    return modelled > 0.0 ? fmax(measured / modelled, least) : 1.0;
}

static double margin_for(const struct measurement *measured)
{
    return fmax(SAMPLE_MARGIN, 1 + CHANCE_MARGIN / sqrt(measured->sharers));
}

/* This and the next calibrate a plan, and return what its sums will then report
 * as their worst error. */
static double follow_rounding(svante_coulomb_plan *plan,
                              const struct measurement *measured)
{
    const struct report *report = &measured->report;
    const double margin = margin_for(measured);
    double *estimate = &plan->figure[SVANTE_PLAN_ESTIMATED_ERROR];

    plan->calibration =
        ROUNDING_MARGIN *
        calibration_for(margin * ratio(measured->force, report->force_scale),
                        report->force_rounding, 1.0);
    *estimate = plan->calibration * report->force_rounding;
    return fmax(fmax(*estimate, report->worst_rounding),
                margin * measured->worst_error);
}

static double follow_truncation(svante_coulomb_plan *plan,
                                const struct measurement *measured,
                                double least)
{
    const struct report *report = &measured->report;
    const double margin = margin_for(measured);
    const double field = ratio(measured->field, report->field_scale);
    const double force =
        fmax(ratio(measured->force, report->force_scale),
             has_dipoles(plan) ? 0.0 : field / SECONDARY_ALLOWANCE);
    const double modelled_field =
        report->modelled_error * ratio(report->cutoff_potential,
                                       report->field_scale * bulk_cutoff(plan));

    plan->calibration =
        calibration_for(margin * force, report->modelled_error, least);
    /* A close pair of dipoles sets the forces' scale far above the fields'. */
    if (has_dipoles(plan))
        plan->value[BULK_FIELD_CALIBRATION] =
            calibration_for(margin * field, modelled_field, least);

    const double truncation = plan->calibration * report->modelled_error;
    /* In the verdict's units, the field's error times the cutoff. */
    const double potential_unit = truncation * report->cutoff_potential;
    const double share = fmax(
        potential_unit > 0.0 ? margin * measured->potential / potential_unit
                             : 0.0,
        LEAST_POTENTIAL_SHARE * fmin(MOST_TRUNCATION / plan->calibration, 1.0));
    const double change = plan->value[BULK_CHARGES_VARY];
    const double room =
        calibration_after(plan->calibration, change) / plan->calibration;
    const double secondary = fmax(
        room * ratio(share * potential_unit, report->potential_scale),
        modelled_field * calibration_after(field_calibration(plan), change));

    plan->value[BULK_POTENTIAL_SHARE] = share;
    plan->figure[SVANTE_PLAN_ESTIMATED_ERROR] =
        hypot(truncation, report->force_rounding);
    return hypot(fmax(room * truncation, secondary / SECONDARY_ALLOWANCE),
                 report->worst_rounding);
}

static double least_calibration(const struct gauge *gauge,
                                const svante_coulomb_plan *plan)
{
    if (plan->value[BULK_OPEN] != 0.0 && plan->method == &ewald_method)
        return OPEN_EWALD_CALIBRATION;
    if (gauge->sample->rms_force < gauge->sample->force_floor)
        return CRYSTAL_CALIBRATION;
    return fmax(fmin(sqrt(LUCKY_COUNT / gauge->proposer->workload.count),
                     WARIEST_CALIBRATION),
                LEAST_CALIBRATION);
}

static double follow(const struct gauge *gauge, svante_coulomb_plan *plan,
                     const struct measurement *measured)
{
    const struct report *report = &measured->report;

    if (report->fault.kind != FAULT_NONE)
        return HUGE_VAL;

    const double worst =
        is_direct(plan)
            ? follow_rounding(plan, measured)
            : follow_truncation(plan, measured, least_calibration(gauge, plan));

    plan->value[BULK_CROWDING] = fmax(report->crowding, 1.0);
    plan->value[BULK_FORCE_SCALE] = report->reduced_force_scale;
    plan->warning =
        worst < (AIM + WARNING) / 2 * report->allowed_error ? WARNING : 1.0;
    plan->figure[SVANTE_PLAN_MEASURED_ERROR] = measured->force_error;
    return isfinite(worst) ? worst : HUGE_VAL;
}

/* A mesh's spacing over that of the particles. */
static double coarseness(const struct workload *workload,
                         const svante_coulomb_plan *plan)
{
    return has_mesh(plan) ? plan_spacing(plan, &workload->lattice) *
                                cbrt(workload->profile.density)
                          : 0.0;
}

/* Keeps the worse of each error at two places of a coarse mesh. */
static svante_status allow_for_beats(struct gauge *gauge,
                                     const svante_coulomb_plan *plan,
                                     struct measurement *measured)
{
    const struct workload *workload = &gauge->proposer->workload;
    const double coarse = coarseness(workload, plan);
    const double margin =
        coarse > VERY_COARSE_MESH && plan->value[SVANTE_P3M_ORDER] >= HIGH_ORDER
            ? BEAT_MARGIN
            : 1.0;
    struct measurement other = *measured;

    if (measured->report.fault.kind != FAULT_NONE || coarse <= COARSE_MESH)
        return SVANTE_OK;
    if (workload->periodic && !gauge->solver->remote) {
        TRY(measure_displaced(gauge->solver, plan, gauge->sample, &other));
        TRY(add_virial_error(gauge, plan, &other));
    }
    if (other.report.fault.kind != FAULT_NONE)
        other = *measured;
    measured->force = margin * fmax(measured->force, other.force);
    measured->field = margin * fmax(measured->field, other.field);
    measured->potential = fmax(measured->potential, other.potential);
    return SVANTE_OK;
}

svante_status calibrate_plan(struct gauge *gauge, svante_coulomb_plan *plan,
                             struct report *report, double *worst)
{
    struct measurement measured;

    /* The report has to show the rounding as it is modelled. */
    if (is_direct(plan))
        plan->calibration = 1.0;
    TRY(measure_plan(gauge->solver, plan, gauge->sample, &measured));
    TRY(bulk_read_sketch(gauge->solver, &plan->charges));
    TRY(add_virial_error(gauge, plan, &measured));
    TRY(allow_for_beats(gauge, plan, &measured));
    *report = measured.report;
    *worst = follow(gauge, plan, &measured);
    return SVANTE_OK;
}

/* Runs a step with a gauge on a new sample. */
static svante_status with_gauge(svante_coulomb *solver,
                                svante_status (*step)(struct gauge *gauge,
                                                      double *result),
                                double *result)
{
    struct gauge gauge = {.solver = solver};
    svante_status status = draw_sample(solver, &p3m_method, &gauge.sample);

    backend_begin_step(&solver->context->backend, "measuring", 0.0, 1.0);
    if (status == SVANTE_OK)
        status = start_gauge(&gauge);
    if (status == SVANTE_OK)
        status = step(&gauge, result);
    free(gauge.sample);
    free(gauge.proposer);
    return status;
}

/* A mesh keeps its spacing. Returns whether the plan may still be a good one.
 */
static bool move_hull(const struct proposer *proposer,
                      svante_coulomb_plan *plan)
{
    const struct workload *workload = &proposer->workload;
    const svante_coulomb_plan before = *plan;

    fit_hull(workload, &proposer->given, plan);
    for (int i = 0; i < workload->lattice.open && has_mesh(plan); i++) {
        const int side = mesh_side_of_axis(plan, i);
        const double spacing =
            before.value[BULK_LENGTH + i] / before.value[side];
        const double needed = plan->value[BULK_LENGTH + i] / spacing;

        if (is_free(proposer, side))
            plan->value[side] = mesh_good_side(needed);
        if (needed > plan->value[side])
            return false;
        plan->value[BULK_LENGTH + i] = spacing * plan->value[side];
    }
    return plan_lattice(plan, &workload->lattice).volume <
           MOST_GROWTH * pow(plan->period, 3);
}

/* Gives the part of the allowed error that the plan in use takes. */
static svante_status recalibrate(struct gauge *gauge, double *usage)
{
    const bool warned = caller_only_enqueues(gauge->solver);
    svante_coulomb_plan plan = gauge->solver->plan;
    struct report report;

    *usage = HUGE_VAL;
    if (gauge->sample->count > 0 &&
        !plan_holds(&plan, &gauge->sample->extent, warned ? HULL_BRINK : 0.0) &&
        !move_hull(gauge->proposer, &plan))
        return SVANTE_OK;
    if (bulk_limit(&plan, &gauge->proposer->workload.lattice))
        return SVANTE_OK;
    TRY(calibrate_plan(gauge, &plan, &report, usage));
    *usage /= report.allowed_error;
    /* Its sums would go from passing to failing with no notice. */
    if (warned && plan.warning > gauge->solver->plan.warning)
        *usage = HUGE_VAL;
    if (*usage <= MOST_USAGE)
        gauge->solver->plan = plan;
    return SVANTE_OK;
}

svante_status bulk_recalibrate(svante_coulomb *solver, bool *holds)
{
    double usage = 0.0;

    TRY(with_gauge(solver, recalibrate, &usage));
    *holds = usage <= MOST_USAGE;
    return SVANTE_OK;
}

static svante_status measure_fixed(struct gauge *gauge, double *error)
{
    svante_coulomb *solver = gauge->solver;
    struct proposer *proposer = gauge->proposer;
    struct proposals proposals;
    struct measurement measured;

    proposer->given.ewald = proposer->given.direct = false;
    if (solver->precision != SVANTE_PRECISION_AUTO)
        proposer->given.precision = solver->precision;
    TRY(propose_bulk(proposer, 0.0, &proposals, &solver->context->message));
    if (!has_dipoles(&proposals.plan[0]))
        gauge->sample->tolerance = ratio(
            YARDSTICK_SHARE * modelled_error(proposer, &proposals.plan[0]),
            gauge->sample->charge_abs);
    TRY(measure_plan(solver, &proposals.plan[0], gauge->sample, &measured));
    TRY(fault_report(&measured.report.fault, &solver->context->message));
    *error = measured.force;
    return SVANTE_OK;
}

svante_status svante_p3m_measure_error(svante_coulomb *solver, double *error)
{
    const struct method *method = NULL;

    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (solver->delegate)
        return solver->delegate->call(
            solver,
            &(struct solver_call){.kind = CALL_MEASURE_FIXED, .error = error});
    if (!error)
        return FAIL_NULL(&solver->context->message, error);
    TRY(solver_method(solver, &method));
    if (!method_fits(solver, &p3m_method))
        return FAIL(
            &solver->context->message, SVANTE_ERROR_UNSUPPORTED,
            "P3M does not fit this solver's cell, method and fixed parameters");
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (has_parameter(SVANTE_COULOMB_P3M, i) && !is_fixed(solver, i) &&
            (i != SVANTE_COULOMB_ALPHA ||
             solver->fixed[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_GAUSSIAN))
            return FAIL(&solver->context->message, SVANTE_ERROR_STATE,
                        "every parameter has to be fixed, but the %s is not",
                        parameter_infos[i].name);
    return with_gauge(solver, measure_fixed, error);
}
