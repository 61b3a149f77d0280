/* What every tuning does around its method's search. */
#include "core/clock.h"
#include "coulomb/tuning.h"

#include <stdlib.h>

#define TIMING_SECONDS 0.005
#define TIMING_RUNS 30

svante_status tuning_step(struct tuning *tuning, double part)
{
    struct backend *backend = &tuning->solver->context->backend;
    const double from = tuning->done;

    tuning->done += part * (1.0 - from);
    backend_begin_step(backend, "tuning", from, tuning->done);
    return backend_progress(backend, 0.0);
}

/* The least of a few runs, which is the least disturbed. In bulk the first may
 * have tables to make, and a GPU's first few come before its steps are
 * recorded. */
svante_status tuning_time(struct tuning *tuning, svante_coulomb_plan *plan,
                          bool long_range)
{
    const struct request request = {.targets = TARGET_PARTICLES,
                                    .long_range = long_range};
    const int fewest = is_bulk(plan->method) ? 2 : 1;
    double least = HUGE_VAL, spent = 0.0;
    struct report unused;

    /* Among equals, the first wins. */
    if (tuning->solver->untimed) {
        plan->figure[SVANTE_PLAN_SECONDS] = 0.0;
        return SVANTE_OK;
    }
    for (int run = 0;
         run < TIMING_RUNS && (run < fewest || spent < TIMING_SECONDS ||
                               run * least < TIMING_SECONDS);
         run++) {
        const double start = wall_seconds();

        TRY(tuning_step(tuning, run ? 0.0 : 0.1));
        TRY(plan->method->evaluate(tuning->solver, plan, &request, &unused));

        const double seconds = wall_seconds() - start;

        least = fmin(least, seconds);
        spent += seconds;
    }
    plan->figure[SVANTE_PLAN_SECONDS] = least;
    return SVANTE_OK;
}

void tuning_log_candidate(const struct tuning *tuning,
                          const svante_coulomb_plan *plan, bool accepted)
{
    context_log(tuning->solver->context, SVANTE_LOG_DEBUG,
                "candidate %d: %s precision, estimated error %.2e, %.3g ms%s",
                tuning->candidates.count, precision_keys[plan->precision],
                plan->figure[SVANTE_PLAN_ESTIMATED_ERROR],
                1e3 * plan->figure[SVANTE_PLAN_SECONDS],
                accepted ? "" : ", too rough");
}

static svante_status refuse(const struct tuning *tuning)
{
    const svante_coulomb *solver = tuning->solver;
    /* Enough over the figure that asking for it, as printed, succeeds. */
    const double best = 1.25 * tuning->best_error;
    const char *limit = solver->precision == SVANTE_PRECISION_MIXED
                            ? " in mixed precision"
                            : "";
    const char *fixed = has_fixed(solver) ? " with the fixed parameters" : "";

    if (!(best < 1.0))
        return FAIL(&solver->context->message, SVANTE_ERROR_ACCURACY,
                    "the accuracy is out of reach%s%s: no digit of the forces "
                    "would be right",
                    limit, fixed);
    return FAIL(&solver->context->message, SVANTE_ERROR_ACCURACY,
                "the accuracy is out of reach%s%s: the best is a relative "
                "error of %.1e, "
                "or an absolute one of %.1e",
                limit, fixed, best, best * tuning->force_scale);
}

static svante_status find_winner(struct tuning *tuning)
{
    TRY(solver_method(tuning->solver, &tuning->method));
    tuning->method = favourite_method(tuning->solver);
    TRY(draw_sample(tuning->solver, tuning->method, &tuning->sample));
    TRY(search_cheapest(tuning));
    if (!tuning->winner.method)
        return refuse(tuning);
    tuning->done = 1.0;
    return tuning_step(tuning, 0.0);
}

static svante_status tune(svante_coulomb *solver, bool charges_vary)
{
    const double start = wall_seconds();
    struct tuning tuning = {
        .solver = solver, .charges_vary = charges_vary, .best_error = HUGE_VAL};
    const svante_status status = find_winner(&tuning);

    free(tuning.sample);
    TRY(status);
    solver_adopt_plan(solver, &tuning.winner);
    solver->plan_loaded = false;
    solver->tuned_count = solver->particles->count;
    solver->measured_revision = solver->particles->revision;
    solver->candidates = tuning.candidates;
    if (!solver->outputs)
        solver->report = tuning.report;
    solver->has_report = true;
    solver->tunings++;
    solver->tune_seconds += wall_seconds() - start;
    context_log(solver->context, SVANTE_LOG_INFO,
                "tuned %s: %s precision, estimated error %.2e, measured %.2e",
                solver->plan.method->name,
                precision_keys[solver->plan.precision],
                solver->plan.figure[SVANTE_PLAN_ESTIMATED_ERROR],
                solver->plan.figure[SVANTE_PLAN_MEASURED_ERROR]);
    return SVANTE_OK;
}

/* A caller who sums the pairs relies on the splitting, so that stays. */
svante_status retune(svante_coulomb *solver, bool charges_vary)
{
    double *cutoff = &solver->fixed[SVANTE_COULOMB_CUTOFF],
           *alpha = &solver->fixed[SVANTE_COULOMB_ALPHA];
    const double fixed_cutoff = *cutoff, fixed_alpha = *alpha;

    if (solver->part == SVANTE_COULOMB_LONG_RANGE && solver->held_alpha > 0.0) {
        *cutoff = isnan(*cutoff) ? solver->held_cutoff : *cutoff;
        *alpha = isnan(*alpha) ? solver->held_alpha : *alpha;
    }

    const svante_status status = tune(solver, charges_vary);

    *cutoff = fixed_cutoff;
    *alpha = fixed_alpha;
    return status;
}

svante_status svante_coulomb_tune(svante_coulomb *solver)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    return solver->delegate
               ? solver->delegate->call(
                     solver, &(struct solver_call){.kind = CALL_TUNE})
               : tune(solver, false);
}
