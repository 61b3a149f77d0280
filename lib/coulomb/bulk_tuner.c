/* The tuner in bulk. An Ewald sum on a sample is the yardstick. Every plan that
 * the estimates propose is measured against it, moved until it meets the
 * accuracy with no waste, and then timed. */
#include "core/clock.h"
#include "coulomb/bulk_gauge.h"

#include <stdlib.h>

/* A plan is moved until it uses this part of its aim. */
#define NEAR_ENOUGH_BELOW 0.9
#define NEAR_ENOUGH_ABOVE 1.05
#define MOST_LOOSENING 4.0
#define MAX_MOVES 3
#define MAX_ROUNDS 2

/* Mixed precision is tried if rounding takes no more than this part. */
#define ROUNDING_SHARE 0.6
#define BEST_MIXED_ACCURACY 2e-7

/* Once there is a winner, more plans are tried only within so many seconds, and
 * so many for each particle. cuFFT can take a fifth of a second for a new size.
 */
#define PATIENCE 1.1
#define GPU_PATIENCE 5e-6
#define CPU_PATIENCE 1e-4

/* With more particles, the yardstick takes longer than a round of proposals. */
#define MANY_PARTICLES 10000

/* The forces may lie this far above their floor. */
#define MOST_OVER_FLOOR 1e12

struct bulk_search {
    struct tuning *tuning;
    struct gauge gauge;
    double error; /* that the model has to give for a plan to be on aim */
    double least_seconds;
    double deadline;
};

struct trial {
    svante_coulomb_plan plan;
    struct report report;
    double worst;
};

static bool passes(const struct trial *trial)
{
    return trial->worst <= MOST_USAGE * trial->report.allowed_error;
}

/* Measures a plan, and learns from it what to ask of the model. */
static svante_status run_trial(struct bulk_search *search, struct trial *trial)
{
    struct tuning *tuning = search->tuning;

    TRY(tuning_step(tuning, 0.06));
    trial->plan.value[BULK_CHARGES_VARY] = tuning->charges_vary;
    TRY(calibrate_plan(&search->gauge, &trial->plan, &trial->report,
                       &trial->worst));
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

    if (!is_direct(&trial->plan))
        search->error = modelled_error(search->gauge.proposer, &trial->plan) *
                        fmin(room / truncation, MOST_LOOSENING);
    tuning->best_error = fmin(tuning->best_error, trial->worst);
    tuning->force_scale = trial->report.force_scale;
    return SVANTE_OK;
}

/* The looser, unless it is beyond the aim. */
static bool is_better(const struct trial *trial, const struct trial *than)
{
    const double most = NEAR_ENOUGH_ABOVE * AIM * trial->report.allowed_error;

    return than->worst > most
               ? trial->worst < than->worst
               : trial->worst > than->worst && trial->worst <= most;
}

static svante_status fit_plan(struct bulk_search *search, struct trial *trial)
{
    struct trial next = *trial;

    for (int move = 0;; move++) {
        TRY(run_trial(search, &next));

        const double usage = next.worst / (AIM * next.report.allowed_error);

        if (move == 0 || is_better(&next, trial))
            *trial = next;
        if (move == MAX_MOVES || usage == 0.0 || usage == HUGE_VAL ||
            (usage < NEAR_ENOUGH_ABOVE &&
             (usage > NEAR_ENOUGH_BELOW || move > 1)) ||
            !retarget_plan(search->gauge.proposer, &next.plan, search->error))
            return SVANTE_OK;
    }
}

static svante_status try_candidate(struct bulk_search *search,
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

static svante_status try_direct(struct bulk_search *search)
{
    const struct tuning *tuning = search->tuning;
    const struct proposer *proposer = search->gauge.proposer;
    svante_coulomb_plan plan;

    for (int n = 0; n < tuning->candidates.count; n++)
        if (is_direct(&tuning->candidates.plan[n]) &&
            tuning->candidates.plan[n].precision == proposer->given.precision)
            return SVANTE_OK;
    return propose_direct(proposer, &plan) &&
                   may_beat_winner(tuning,
                                   plan_cost(&proposer->workload, &plan))
               ? try_candidate(search, &plan)
               : SVANTE_OK;
}

/* A first plan shows how far the model is off, and whether rounding leaves
 * room.
 */
static svante_status search_in(struct bulk_search *search,
                               svante_precision precision)
{
    struct tuning *tuning = search->tuning;
    struct message *message = &tuning->solver->context->message;
    struct proposals proposals;
    struct trial scout;

    search->gauge.proposer->given.precision = precision;
    TRY(propose_bulk(search->gauge.proposer, search->error, &proposals,
                     message));
    scout.plan = proposals.plan[0];
    TRY(run_trial(search, &scout));
    if (precision == SVANTE_PRECISION_MIXED &&
        tuning->solver->precision == SVANTE_PRECISION_AUTO &&
        (scout.worst == HUGE_VAL ||
         scout.report.worst_rounding >
             ROUNDING_SHARE * scout.report.allowed_error))
        return SVANTE_OK;
    for (int round = 0; round < MAX_ROUNDS && !tuning->winner.method; round++) {
        TRY(propose_bulk(search->gauge.proposer, search->error / (1 + round),
                         &proposals, message));
        for (int n = 0;
             n < proposals.count &&
             (!tuning->winner.method || wall_seconds() < search->deadline);
             n++)
            TRY(try_candidate(search, &proposals.plan[n]));
    }
    return try_direct(search);
}

/* What to ask of the model, before any plan has been measured. */
static double first_error(const struct bulk_search *search)
{
    const struct contract *contract = &search->tuning->solver->contract;
    const struct sample *sample = search->tuning->sample;
    const double scale = force_scale_of(sample),
                 allowed = allowed_error(contract, scale);

    return scale > 0.0
               ? AIM * allowed * scale / fabs(contract->prefactor) /
                     sample->charge_rms
               : allowed * sample->charge_rms *
                     pow(search->gauge.proposer->workload.profile.density,
                         2.0 / 3);
}

static svante_precision first_precision(const struct tuning *tuning)
{
    const svante_coulomb *solver = tuning->solver;

    if (solver->precision != SVANTE_PRECISION_AUTO)
        return solver->precision;
    return allowed_error(&solver->contract, force_scale_of(tuning->sample)) >
                   BEST_MIXED_ACCURACY
               ? SVANTE_PRECISION_MIXED
               : SVANTE_PRECISION_DOUBLE;
}

/* Refuses fixed parameters that break a limit however large the forces prove to
 * be, before the yardstick has shown that. */
static svante_status check_limits(struct bulk_search *search)
{
    struct proposer *proposer = search->gauge.proposer;
    const double least = first_error(search);
    struct proposals unused;
    struct message unfit;

    proposer->given.precision = first_precision(search->tuning);
    if (propose_bulk(proposer, least, &unused, &unfit) == SVANTE_OK)
        return SVANTE_OK;
    return propose_bulk(proposer, MOST_OVER_FLOOR * least, &unused,
                        &search->tuning->solver->context->message);
}

static svante_status start_search(struct bulk_search *search)
{
    struct tuning *tuning = search->tuning;

    TRY(start_gauge(&search->gauge));
    if (has_fixed(tuning->solver) &&
        search->gauge.proposer->workload.count > MANY_PARTICLES &&
        tuning->sample->force_floor > 0.0)
        TRY(check_limits(search));
    TRY(tuning_step(tuning, 0.2));
    return sum_exactly(tuning->solver, tuning->sample);
}

svante_status bulk_forecast(struct tuning *tuning, svante_precision *precision,
                            double *seconds)
{
    struct bulk_search search = {
        .tuning = tuning,
        .gauge = {.solver = tuning->solver, .sample = tuning->sample}};
    struct proposals proposals;
    struct message unfit;
    const svante_status status = start_search(&search);
    struct proposer *proposer = search.gauge.proposer;

    if (status == SVANTE_OK) {
        proposer->given.precision = *precision = first_precision(tuning);
        *seconds = propose_bulk(proposer, first_error(&search), &proposals,
                                &unfit) == SVANTE_OK
                       ? plan_cost(&proposer->workload, &proposals.plan[0])
                       : HUGE_VAL;
    }
    free(proposer);
    return status;
}

static svante_status search_with(struct bulk_search *search)
{
    struct tuning *tuning = search->tuning;

    TRY(start_search(search));
    search->error = first_error(search);
    if (first_precision(tuning) == SVANTE_PRECISION_MIXED)
        TRY(search_in(search, SVANTE_PRECISION_MIXED));
    search->error = first_error(search);
    if (!tuning->winner.method &&
        tuning->solver->precision != SVANTE_PRECISION_MIXED)
        TRY(search_in(search, SVANTE_PRECISION_DOUBLE));
    return SVANTE_OK;
}

svante_status bulk_search(struct tuning *tuning)
{
    struct bulk_search search = {
        .tuning = tuning,
        .gauge = {.solver = tuning->solver, .sample = tuning->sample},
        .least_seconds = HUGE_VAL,
        .deadline = tuning->solver->untimed
                        ? 0.0
                        : wall_seconds() + PATIENCE +
                              (double)tuning->solver->particles->count *
                                  (tuning->solver->context->backend.module
                                       ? GPU_PATIENCE
                                       : CPU_PATIENCE)};
    const svante_status status = search_with(&search);

    free(search.gauge.proposer);
    return status;
}
