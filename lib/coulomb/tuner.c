/* The tuner. One quick sum shows how large the forces are, and so what error a
 * pair may have. The method proposes plans for that, the device times them, and
 * the fastest has its error measured. */
#include "core/clock.h"
#include "coulomb/measure.h"

/* The part of the allowed error that a new plan may use; the rest lets the
 * particles move before it has to be replaced. */
#define AIM 0.7

/* Mixed precision is tried if rounding takes no more than this part. */
#define ROUNDING_SHARE 0.6

/* Where forces cancel by symmetry, rounding errors largely do too. Mixed
 * precision is then measured even if its estimate is this many times too high,
 * provided that the accuracy is well clear of a single term's rounding. */
#define CANCELLING_SHARE 3.0
#define CANCELLING_ACCURACY (20 * FLT_EPSILON)

/* A scout with more rounding than this is repeated in double precision. */
#define SCOUT_ROUNDING 1e-2
#define SCOUT_PAIR_ERROR 1e-4
#define SCOUT_AUDITED_PAIR_ERROR 1e-2
#define LOOSEST_PAIR_ERROR 1e-1

/* The scout's audit predicts another plan's only roughly, so proposals start
 * loose by this factor and are tightened. */
#define OPTIMISM 2.0
#define MAX_TIGHTENINGS 3

/* A part of an error that is not worth reducing further. */
#define MINOR_PART 0.1

/* Between a sample's error and what is promised on the strength of it. */
#define SAMPLE_MARGIN 2.0

/* Room for the spacing to grow, and the forces to fall, within one plan. */
#define SPACING_MARGIN 1.1
#define FLOOR_MARGIN 4.0

#define TIMING_SECONDS 0.005
#define TIMING_RUNS 9

struct tuning {
    svante_coulomb *solver;
    const struct method *method;
    struct sample sample;
    struct demand demand;
    struct report scouted;
    double rounding[SVANTE_PRECISION_DOUBLE + 1];
    struct candidates candidates;
    double done;       /* of the progress bar */
    double best_error; /* that any plan could promise */
    svante_coulomb_plan winner;
    struct report report; /* the winner's */
};

/* The number of steps is not known ahead, so each takes a part of what is left.
 */
static svante_status next_step(struct tuning *tuning, double part)
{
    struct backend *backend = &tuning->solver->context->backend;
    const double from = tuning->done;

    tuning->done += part * (1.0 - from);
    backend_begin_step(backend, "tuning", from, tuning->done);
    return backend_progress(backend, 0.0);
}

static svante_status try_plan(struct tuning *tuning,
                              const svante_coulomb_plan *plan, bool potentials,
                              double part, struct report *report)
{
    const struct request request = {.targets = TARGET_PARTICLES,
                                    .potentials = potentials};

    TRY(next_step(tuning, part));
    return tuning->method->evaluate(tuning->solver, plan, &request, report);
}

static svante_status scout_in(struct tuning *tuning, svante_precision precision)
{
    struct proposals proposals = {0};

    tuning->demand.blank.precision = precision;
    TRY(tuning->method->propose(tuning->solver, &tuning->demand, &proposals));
    TRY(try_plan(tuning, &proposals.plan[0], true, 0.1, &tuning->scouted));
    tuning->rounding[precision] = tuning->scouted.fault.kind == FAULT_NONE
                                      ? tuning->scouted.worst_rounding
                                      : HUGE_VAL;
    return SVANTE_OK;
}

static svante_status scout(struct tuning *tuning)
{
    struct demand *demand = &tuning->demand;

    *demand = (struct demand){
        .blank = blank_plan(tuning->method, SVANTE_PRECISION_MIXED),
        .pair_error = SCOUT_PAIR_ERROR,
        .audited_pair_error = SCOUT_AUDITED_PAIR_ERROR,
        .scouting = true};
    demand->blank.period = solver_period(tuning->solver);
    if (isfinite(tuning->sample.spacing))
        demand->blank.spacing = SPACING_MARGIN * tuning->sample.spacing;
    TRY(scout_in(tuning, SVANTE_PRECISION_MIXED));
    tuning->rounding[SVANTE_PRECISION_DOUBLE] =
        tuning->rounding[SVANTE_PRECISION_MIXED] * (DBL_EPSILON / FLT_EPSILON);
    if (!(tuning->rounding[SVANTE_PRECISION_MIXED] <= SCOUT_ROUNDING))
        TRY(scout_in(tuning, SVANTE_PRECISION_DOUBLE));
    if (tuning->scouted.rms_force > FLOOR_MARGIN * tuning->sample.force_floor)
        demand->blank.spacing = 0.0;
    demand->scouting = false;
    demand->width = tuning->scouted.width;
    return fault_report(&tuning->scouted.fault,
                        &tuning->solver->context->message);
}

/* The least of a few runs, which is the least disturbed. */
static svante_status time_plan(struct tuning *tuning, svante_coulomb_plan *plan)
{
    double least = HUGE_VAL, spent = 0.0;
    struct report unused;

    for (int run = 0; run < TIMING_RUNS && spent < TIMING_SECONDS; run++) {
        const double start = wall_seconds();

        TRY(try_plan(tuning, plan, false, run ? 0.0 : 0.1, &unused));

        const double seconds = wall_seconds() - start;

        least = fmin(least, seconds);
        spent += seconds;
    }
    plan->figure[SVANTE_PLAN_SECONDS] = least;
    return SVANTE_OK;
}

/* A plan's standing: any that meets the accuracy beats all that do not. */
struct standing {
    svante_coulomb_plan *plan;
    bool accepted;
    double cost; /* seconds if accepted, else the error */
};

static svante_status try_and_tighten(struct tuning *tuning,
                                     svante_coulomb_plan *plan,
                                     struct report *report)
{
    for (int round = 0;; round++) {
        TRY(try_plan(tuning, plan, true, 0.1, report));

        const double excess = report->worst_error - AIM * report->allowed_error;
        const double room = fmax(report->worst_audited - excess,
                                 MINOR_PART * AIM * report->allowed_error);

        if (round == MAX_TIGHTENINGS ||
            !(excess > 0.0 &&
              report->worst_audited > MINOR_PART * report->worst_error))
            return SVANTE_OK;
        tuning->method->tighten(plan, report,
                                fmin(room / report->worst_audited, 0.9));
    }
}

static svante_status try_candidate(struct tuning *tuning,
                                   svante_coulomb_plan *plan,
                                   struct standing *best)
{
    struct report report;

    TRY(try_and_tighten(tuning, plan, &report));
    TRY(time_plan(tuning, plan));
    plan->figure[SVANTE_PLAN_ESTIMATED_ERROR] = report.force_error;

    const double cost = report.accepted ? plan->figure[SVANTE_PLAN_SECONDS]
                                        : report.worst_error;

    if (report.fault.kind == FAULT_NONE &&
        (report.accepted == best->accepted ? cost < best->cost
                                           : report.accepted))
        *best = (struct standing){plan, report.accepted, cost};
    context_log(tuning->solver->context, SVANTE_LOG_DEBUG,
                "candidate %d: %s precision, estimated error %.2e, %.3g ms%s",
                tuning->candidates.count, precision_keys[plan->precision],
                report.force_error, 1e3 * plan->figure[SVANTE_PLAN_SECONDS],
                report.accepted ? "" : ", too rough");
    return SVANTE_OK;
}

/* The bound is pessimistic, so a plan that fails it, as one with fixed
 * parameters may, can still pass on its measurement. */
static svante_status prove(struct tuning *tuning, svante_coulomb_plan *plan)
{
    struct measurement measured;

    TRY(next_step(tuning, 0.5));
    TRY(measure_plan(tuning->solver, plan, &tuning->sample, &measured));

    struct report *report = &measured.report;
    /* The tighter sum has rounding of its own, which the comparison may not
     * see. */
    const double shown = SAMPLE_MARGIN * measured.worst_error +
                         tuning->rounding[SVANTE_PRECISION_DOUBLE];
    const double promised =
        report->accepted ? fmax(report->worst_error, measured.worst_error)
                         : shown;

    plan->figure[SVANTE_PLAN_MEASURED_ERROR] = measured.force_error;
    tuning->best_error = fmin(tuning->best_error, promised);
    if (!(promised < report->allowed_error))
        return SVANTE_OK;
    if (report->worst_error > 0.0)
        plan->calibration = promised / report->worst_error;
    report->force_error *= plan->calibration;
    report->accepted = true;
    plan->figure[SVANTE_PLAN_ESTIMATED_ERROR] = report->force_error;
    tuning->winner = *plan;
    tuning->report = *report;
    return SVANTE_OK;
}

static svante_status try_round(struct tuning *tuning,
                               svante_precision precision, double optimism)
{
    const double allowed = tuning->scouted.allowed_error;
    const double rounding = tuning->rounding[precision];
    /* Where rounding leaves no room, aim to be small beside it. */
    const double room = fmax(AIM * allowed - rounding, MINOR_PART * rounding);
    struct standing best = {NULL, false, HUGE_VAL};
    struct proposals proposals = {0};

    tuning->demand.blank.precision = precision;
    tuning->demand.pair_error =
        fmin(room / tuning->scouted.worst_sensitivity, LOOSEST_PAIR_ERROR);
    tuning->demand.audited_pair_error =
        fmin(ratio(optimism * room * tuning->scouted.audited_pair_error,
                   tuning->scouted.worst_audited),
             LOOSEST_PAIR_ERROR);
    TRY(tuning->method->propose(tuning->solver, &tuning->demand, &proposals));
    for (int i = 0; i < proposals.count; i++) {
        svante_coulomb_plan *plan =
            &tuning->candidates.plan[tuning->candidates.count++];

        *plan = proposals.plan[i];
        TRY(try_candidate(tuning, plan, &best));
    }
    return best.plan ? prove(tuning, best.plan) : SVANTE_OK;
}

/* Plans that rest on their bound alone are slower, but can always be met. */
static svante_status search(struct tuning *tuning, svante_precision precision)
{
    TRY(try_round(tuning, precision, OPTIMISM));
    if (tuning->winner.method || tuning->demand.audited_pair_error == 0.0)
        return SVANTE_OK;
    return try_round(tuning, precision, 0.0);
}

static svante_status refuse(const struct tuning *tuning)
{
    const svante_coulomb *solver = tuning->solver;
    /* Enough over the figure that asking for it, as printed, succeeds. */
    const double best = 1.25 * tuning->best_error;
    const char *limit = solver->precision == SVANTE_PRECISION_MIXED
                            ? " in mixed precision"
                            : "";
    const char *fixed = "";

    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (is_fixed(solver, i))
            fixed = " with the fixed parameters";
    if (!(best < 1.0))
        return FAIL(&solver->context->message, SVANTE_ERROR_ACCURACY,
                    "the accuracy is out of reach%s%s: no digit of the forces "
                    "would be right",
                    limit, fixed);
    return FAIL(&solver->context->message, SVANTE_ERROR_ACCURACY,
                "the accuracy is out of reach%s%s: the best is a relative "
                "error of %.1e, "
                "or an absolute one of %.1e",
                limit, fixed, best, best * tuning->scouted.force_scale);
}

static bool mixed_may_suffice(const struct tuning *tuning)
{
    const double allowed = tuning->scouted.allowed_error;
    const bool cancelling =
        tuning->demand.blank.spacing > 0.0 && allowed > CANCELLING_ACCURACY;

    return tuning->rounding[SVANTE_PRECISION_MIXED] <=
           (cancelling ? CANCELLING_SHARE : ROUNDING_SHARE) * allowed;
}

static svante_status find_winner(struct tuning *tuning)
{
    const svante_precision asked = tuning->solver->precision;

    TRY(draw_sample(tuning->solver, &tuning->sample));
    TRY(scout(tuning));
    if (asked == SVANTE_PRECISION_MIXED ||
        (asked == SVANTE_PRECISION_AUTO && mixed_may_suffice(tuning)))
        TRY(search(tuning, SVANTE_PRECISION_MIXED));
    if (!tuning->winner.method && asked != SVANTE_PRECISION_MIXED)
        TRY(search(tuning, SVANTE_PRECISION_DOUBLE));
    if (!tuning->winner.method)
        return refuse(tuning);
    tuning->done = 1.0;
    return next_step(tuning, 0.0);
}

svante_status svante_coulomb_tune(svante_coulomb *solver)
{
    const double start = wall_seconds();
    struct tuning tuning = {.solver = solver, .best_error = HUGE_VAL};

    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    TRY(solver_method(solver, &tuning.method));
    TRY(find_winner(&tuning));
    (void)tuning.method->needed_stand_in(solver);
    solver->plan = tuning.winner;
    solver->plan_loaded = solver->plan_missed = false;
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
                tuning.method->name, precision_keys[solver->plan.precision],
                solver->plan.figure[SVANTE_PLAN_ESTIMATED_ERROR],
                solver->plan.figure[SVANTE_PLAN_MEASURED_ERROR]);
    return SVANTE_OK;
}
