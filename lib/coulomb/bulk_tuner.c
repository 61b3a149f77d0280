/* The tuner in bulk. An Ewald sum on a sample is the yardstick. Every plan that
 * the estimates propose is measured against it, moved until it meets the
 * accuracy with no waste, and then timed. */
#include "coulomb/bulk_method.h"

#include <stdlib.h>
#include <string.h>

/* The part of the allowed error that a new plan aims for; the rest lets the
 * particles move before it has to be replaced. */
#define AIM 0.75
#define NEAR_ENOUGH_BELOW 0.75
#define NEAR_ENOUGH_ABOVE 1.1
#define MOST_LOOSENING 4.0
#define MAX_MOVES 3
#define MAX_ROUNDS 2

/* An enqueued sum asks for a new plan when it uses this part. */
#define WARNING 0.92

/* Between a sample's error and what is promised on the strength of it. */
#define SAMPLE_MARGIN 1.08

/* An error far below the estimate rests on a symmetry that may not last. */
#define LEAST_CALIBRATION 0.4
#define LEAST_POTENTIAL_SHARE 0.03

/* Mixed precision is tried if rounding takes no more than this part. */
#define ROUNDING_SHARE 0.6
#define BEST_MIXED_ACCURACY 2e-7

/* Beyond so many seconds for a sum, only the likeliest plan is tried. */
#define PATIENCE 5.0

struct search {
    struct tuning *tuning;
    struct proposer *proposer;
    double error; /* that the model has to give for a plan to be on aim */
    double least_seconds;
};

/* What a plan's sums will report as their worst error. */
static double calibrate(svante_coulomb_plan *plan,
                        const struct measurement *measured, double least)
{
    const struct report *report = &measured->report;
    const double force =
        fmax(ratio(measured->force, report->force_scale),
             ratio(measured->field, SECONDARY_ALLOWANCE * report->field_scale));

    if (report->fault.kind != FAULT_NONE)
        return HUGE_VAL;
    plan->calibration =
        report->modelled_error > 0.0
            ? fmax(SAMPLE_MARGIN * force / report->modelled_error, least)
            : 1.0;

    const double truncation = plan->calibration * report->modelled_error;
    /* In the verdict's units, the field's error times the cutoff. */
    const double potential_unit = truncation * report->cutoff_potential;
    const double share =
        fmax(potential_unit > 0.0
                 ? SAMPLE_MARGIN * measured->potential / potential_unit
                 : 0.0,
             LEAST_POTENTIAL_SHARE);
    const double secondary =
        fmax(ratio(share * potential_unit, report->potential_scale),
             truncation * ratio(report->cutoff_potential,
                                report->field_scale *
                                    plan_value(plan, SVANTE_COULOMB_CUTOFF)));
    const double worst =
        hypot(fmax(truncation, secondary / SECONDARY_ALLOWANCE),
              report->worst_rounding);

    plan->value[BULK_POTENTIAL_SHARE] = share;
    plan->value[BULK_CROWDING] = fmax(report->crowding, 1.0);
    plan->value[BULK_CHARGES] = report->charges;
    plan->value[BULK_FORCE_SCALE] = report->reduced_force_scale;
    plan->warning =
        worst < AIM * NEAR_ENOUGH_ABOVE * report->allowed_error ? WARNING : 1.0;
    plan->figure[SVANTE_PLAN_ESTIMATED_ERROR] =
        hypot(truncation, report->force_rounding);
    plan->figure[SVANTE_PLAN_MEASURED_ERROR] = measured->force_error;
    return isfinite(worst) ? worst : HUGE_VAL;
}

bool bulk_recalibrate(svante_coulomb_plan *plan,
                      const struct measurement *measured)
{
    return calibrate(plan, measured, LEAST_CALIBRATION) <=
           measured->report.allowed_error;
}

struct trial {
    svante_coulomb_plan plan;
    struct report report;
    double worst;
};

static bool passes(const struct trial *trial)
{
    return trial->worst <= 0.99 * trial->report.allowed_error;
}

/* Measures a plan, and learns from it what to ask of the model. */
static svante_status run_trial(struct search *search, struct trial *trial)
{
    struct tuning *tuning = search->tuning;
    struct measurement measured;

    TRY(tuning_step(tuning, 0.06));
    TRY(measure_plan(tuning->solver, &trial->plan, tuning->sample, &measured));
    trial->report = measured.report;
    trial->worst = calibrate(&trial->plan, &measured,
                             tuning->charges_vary ? 1.0 : LEAST_CALIBRATION);
    /* A fault may be mixed precision's own. */
    if (trial->plan.precision == SVANTE_PRECISION_DOUBLE)
        TRY(fault_report(&trial->report.fault,
                         &tuning->solver->context->message));
    if (!(trial->worst > 0.0 && trial->worst < HUGE_VAL))
        return SVANTE_OK;

    const double aim = AIM * trial->report.allowed_error,
                 rounding = trial->report.worst_rounding;
    const double room = sqrt(fmax(square(aim) - square(rounding),
                                  square(0.2 * fmax(aim, rounding))));
    const double truncation =
        sqrt(fmax(square(trial->worst) - square(rounding), 0.0));

    search->error = modelled_error(search->proposer, &trial->plan) *
                    fmin(room / truncation, MOST_LOOSENING);
    tuning->best_error = fmin(tuning->best_error, trial->worst);
    tuning->force_scale = trial->report.force_scale;
    return SVANTE_OK;
}

/* Leaves the loosest version of the plan that passes, or else the last. */
static svante_status fit_plan(struct search *search, struct trial *trial)
{
    struct trial next = *trial;

    for (int move = 0;; move++) {
        TRY(run_trial(search, &next));

        const double usage = next.worst / (AIM * next.report.allowed_error);

        if (move == 0 || !passes(trial) || usage < NEAR_ENOUGH_ABOVE)
            *trial = next;
        if (move == MAX_MOVES || usage == 0.0 || usage == HUGE_VAL ||
            (usage < NEAR_ENOUGH_ABOVE &&
             (usage > NEAR_ENOUGH_BELOW || move > 0)) ||
            !retarget_plan(search->proposer, &next.plan, search->error))
            return SVANTE_OK;
    }
}

static svante_status try_candidate(struct search *search,
                                   const svante_coulomb_plan *proposal)
{
    struct tuning *tuning = search->tuning;
    const svante_coulomb *solver = tuning->solver;
    struct trial trial = {.plan = *proposal};

    TRY(fit_plan(search, &trial));
    if (trial.worst == HUGE_VAL)
        return SVANTE_OK;
    /* A caller who leaves the cutoff free has pairs to pay for too. */
    TRY(tuning_time(tuning, &trial.plan,
                    solver->part == SVANTE_COULOMB_LONG_RANGE &&
                        is_fixed(solver, SVANTE_COULOMB_CUTOFF)));
    tuning->candidates.plan[tuning->candidates.count++] = trial.plan;
    tuning_log_candidate(tuning, &trial.plan, passes(&trial));
    if (passes(&trial) &&
        trial.plan.figure[SVANTE_PLAN_SECONDS] < search->least_seconds) {
        search->least_seconds = trial.plan.figure[SVANTE_PLAN_SECONDS];
        tuning->winner = trial.plan;
        tuning->report = trial.report;
        tuning->report.force_error =
            trial.plan.figure[SVANTE_PLAN_ESTIMATED_ERROR];
        tuning->report.accepted = true;
    }
    return SVANTE_OK;
}

/* A first plan shows how far the model is off, and whether rounding leaves
 * room.
 */
static svante_status search_in(struct search *search,
                               svante_precision precision)
{
    struct tuning *tuning = search->tuning;
    struct message *message = &tuning->solver->context->message;
    struct proposals proposals;
    struct trial scout;

    search->proposer->precision = precision;
    TRY(propose_bulk(search->proposer, search->error, &proposals, message));
    scout.plan = proposals.plan[0];
    TRY(run_trial(search, &scout));
    if (precision == SVANTE_PRECISION_MIXED &&
        tuning->solver->precision == SVANTE_PRECISION_AUTO &&
        (scout.worst == HUGE_VAL ||
         scout.report.worst_rounding >
             ROUNDING_SHARE * scout.report.allowed_error))
        return SVANTE_OK;
    for (int round = 0; round < MAX_ROUNDS && !tuning->winner.method; round++) {
        TRY(propose_bulk(search->proposer, search->error / (1 + round),
                         &proposals, message));
        for (int n = 0;
             n < proposals.count && (n == 0 || !tuning->winner.method ||
                                     search->least_seconds < PATIENCE);
             n++)
            TRY(try_candidate(search, &proposals.plan[n]));
    }
    return SVANTE_OK;
}

static svante_status describe(svante_coulomb *solver,
                              const struct sample *sample,
                              struct proposer *proposer)
{
    const double *fixed = solver->fixed;

    if (sample->count > 0)
        proposer->workload.profile = sample->profile;
    proposer->charge_rms = sample->charge_rms;
    proposer->ewald = method_fits(solver, &ewald_method);
    proposer->p3m = method_fits(solver, &p3m_method);
    proposer->long_range = solver->part == SVANTE_COULOMB_LONG_RANGE;
    memcpy(proposer->fixed, fixed, sizeof proposer->fixed);
    if (proposer->long_range &&
        fixed[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_POLYNOMIAL)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "the long-range part alone needs the Gaussian splitting");
    return check_p3m_values(fixed, &solver->context->message);
}

static svante_status search_with(struct search *search)
{
    struct tuning *tuning = search->tuning;
    svante_coulomb *solver = tuning->solver;
    const struct sample *sample = tuning->sample;
    const svante_precision asked = solver->precision;

    TRY(describe(solver, sample, search->proposer));
    TRY(tuning_step(tuning, 0.2));
    TRY(sum_exactly(solver, &ewald_method, tuning->sample));

    const double scale = fmax(sample->rms_force, sample->force_floor);
    const double allowed = allowed_error(&solver->contract, scale);
    const double first_error =
        scale > 0.0
            ? AIM * allowed * scale / fabs(solver->contract.prefactor) /
                  sample->charge_rms
            : allowed * sample->charge_rms *
                  pow(search->proposer->workload.profile.density, 2.0 / 3);

    search->error = first_error;
    if (asked == SVANTE_PRECISION_MIXED ||
        (asked == SVANTE_PRECISION_AUTO && allowed > BEST_MIXED_ACCURACY))
        TRY(search_in(search, SVANTE_PRECISION_MIXED));
    search->error = first_error;
    if (!tuning->winner.method && asked != SVANTE_PRECISION_MIXED)
        TRY(search_in(search, SVANTE_PRECISION_DOUBLE));
    return SVANTE_OK;
}

svante_status bulk_search(struct tuning *tuning)
{
    struct search search = {.tuning = tuning, .least_seconds = HUGE_VAL};

    TRY(bulk_new_proposer(tuning->solver, &search.proposer));

    const svante_status status = search_with(&search);

    free(search.proposer);
    return status;
}

static svante_status measure_fixed(svante_coulomb *solver,
                                   struct proposer *proposer,
                                   struct sample *sample, double *error)
{
    struct proposals proposals;
    struct measurement measured;

    TRY(describe(solver, sample, proposer));
    proposer->ewald = false;
    if (solver->precision != SVANTE_PRECISION_AUTO)
        proposer->precision = solver->precision;
    TRY(propose_bulk(proposer, 0.0, &proposals, &solver->context->message));
    sample->tolerance =
        ratio(YARDSTICK_SHARE * modelled_error(proposer, &proposals.plan[0]),
              sample->charge_abs);
    backend_begin_step(&solver->context->backend, "measuring", 0.0, 1.0);
    TRY(measure_plan(solver, &proposals.plan[0], sample, &measured));
    TRY(fault_report(&measured.report.fault, &solver->context->message));
    *error = measured.force;
    return SVANTE_OK;
}

svante_status svante_p3m_measure(svante_coulomb *solver, double *error)
{
    const struct method *method = NULL;
    struct proposer *proposer = NULL;
    struct sample *sample = NULL;

    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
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

    svante_status status = bulk_new_proposer(solver, &proposer);

    if (status == SVANTE_OK)
        status = draw_sample(solver, &sample);
    if (status == SVANTE_OK)
        status = measure_fixed(solver, proposer, sample, error);
    free(sample);
    free(proposer);
    return status;
}
