/* The tuner for sums over all pairs. One quick sum shows how large the forces
 * are, and so what error a pair may have. The method proposes plans for that,
 * the device times them, and the fastest has its error measured. */
#include "coulomb/tuning.h"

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

struct search {
    struct tuning *tuning;
    struct demand demand;
    struct report scouted;
    double rounding[SVANTE_PRECISION_DOUBLE + 1];
    bool audited; /* the plans of the last round */
};

static svante_status try_plan(struct tuning *tuning,
                              const svante_coulomb_plan *plan, bool potentials,
                              double part, struct report *report)
{
    const struct request request = {.targets = TARGET_PARTICLES,
                                    .potentials = potentials};

    TRY(tuning_step(tuning, part));
    return tuning->method->evaluate(tuning->solver, plan, &request, report);
}

static svante_status scout_in(struct search *search, svante_precision precision)
{
    struct tuning *tuning = search->tuning;
    struct proposals proposals = {0};

    search->demand.blank.precision = precision;
    TRY(tuning->method->propose(tuning->solver, &search->demand, &proposals));
    TRY(try_plan(tuning, &proposals.plan[0], true, 0.1, &search->scouted));
    search->rounding[precision] = search->scouted.fault.kind == FAULT_NONE
                                      ? search->scouted.worst_rounding
                                      : HUGE_VAL;
    return SVANTE_OK;
}

static svante_status scout(struct search *search)
{
    struct tuning *tuning = search->tuning;
    struct demand *demand = &search->demand;

    *demand = (struct demand){
        .blank = blank_plan(tuning->method, SVANTE_PRECISION_MIXED),
        .pair_error = SCOUT_PAIR_ERROR,
        .audited_pair_error = SCOUT_AUDITED_PAIR_ERROR,
        .scouting = true};
    demand->blank.period = solver_period(tuning->solver);
    if (isfinite(tuning->sample->spacing))
        demand->blank.spacing = SPACING_MARGIN * tuning->sample->spacing;
    TRY(scout_in(search, SVANTE_PRECISION_MIXED));
    search->rounding[SVANTE_PRECISION_DOUBLE] =
        search->rounding[SVANTE_PRECISION_MIXED] * (DBL_EPSILON / FLT_EPSILON);
    if (!(search->rounding[SVANTE_PRECISION_MIXED] <= SCOUT_ROUNDING))
        TRY(scout_in(search, SVANTE_PRECISION_DOUBLE));
    if (search->scouted.rms_force > FLOOR_MARGIN * tuning->sample->force_floor)
        demand->blank.spacing = 0.0;
    demand->scouting = false;
    demand->width = search->scouted.width;
    return fault_report(&search->scouted.fault,
                        &tuning->solver->context->message);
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
    TRY(tuning_time(tuning, plan, false));
    plan->figure[SVANTE_PLAN_ESTIMATED_ERROR] = report.force_error;

    const double cost = report.accepted ? plan->figure[SVANTE_PLAN_SECONDS]
                                        : report.worst_error;

    if (report.fault.kind == FAULT_NONE &&
        (report.accepted == best->accepted ? cost < best->cost
                                           : report.accepted))
        *best = (struct standing){plan, report.accepted, cost};
    tuning_log_candidate(tuning, plan, report.accepted);
    return SVANTE_OK;
}

/* The bound is pessimistic, so a plan that fails it, as one with fixed
 * parameters may, can still pass on its measurement. */
static svante_status prove(struct search *search, svante_coulomb_plan *plan)
{
    struct tuning *tuning = search->tuning;
    struct measurement measured;

    TRY(tuning_step(tuning, 0.5));
    TRY(measure_plan(tuning->solver, plan, tuning->sample, &measured));

    struct report *report = &measured.report;
    /* The tighter sum has rounding of its own, which the comparison may not
     * see. */
    const double shown = SAMPLE_MARGIN * measured.worst_error +
                         search->rounding[SVANTE_PRECISION_DOUBLE];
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

static svante_status try_round(struct search *search,
                               svante_precision precision, double optimism)
{
    struct tuning *tuning = search->tuning;
    const double allowed = search->scouted.allowed_error;
    const double rounding = search->rounding[precision];
    /* Where rounding leaves no room, aim to be small beside it. */
    const double room = fmax(AIM * allowed - rounding, MINOR_PART * rounding);
    struct standing best = {NULL, false, HUGE_VAL};
    struct proposals proposals = {0};

    search->demand.blank.precision = precision;
    search->demand.pair_error =
        fmin(room / search->scouted.worst_sensitivity, LOOSEST_PAIR_ERROR);
    search->demand.audited_pair_error =
        fmin(ratio(optimism * room * search->scouted.audited_pair_error,
                   search->scouted.worst_audited),
             LOOSEST_PAIR_ERROR);
    TRY(tuning->method->propose(tuning->solver, &search->demand, &proposals));
    search->audited = proposals.audited;
    for (int i = 0; i < proposals.count; i++) {
        svante_coulomb_plan *plan =
            &tuning->candidates.plan[tuning->candidates.count++];

        *plan = proposals.plan[i];
        TRY(try_candidate(tuning, plan, &best));
    }
    return best.plan ? prove(search, best.plan) : SVANTE_OK;
}

/* Plans that rest on their bound alone are slower, but can always be met. */
static svante_status search_in(struct search *search,
                               svante_precision precision)
{
    TRY(try_round(search, precision, OPTIMISM));
    if (search->tuning->winner.method || !search->audited)
        return SVANTE_OK;
    return try_round(search, precision, 0.0);
}

static bool mixed_may_suffice(const struct search *search)
{
    const double allowed = search->scouted.allowed_error;
    const bool cancelling =
        search->demand.blank.spacing > 0.0 && allowed > CANCELLING_ACCURACY;

    return search->rounding[SVANTE_PRECISION_MIXED] <=
           (cancelling ? CANCELLING_SHARE : ROUNDING_SHARE) * allowed;
}

svante_status allpairs_search(struct tuning *tuning)
{
    const svante_precision asked = tuning->solver->precision;
    struct search search = {.tuning = tuning};

    TRY(scout(&search));
    tuning->force_scale = search.scouted.force_scale;
    if (asked == SVANTE_PRECISION_MIXED ||
        (asked == SVANTE_PRECISION_AUTO && mixed_may_suffice(&search)))
        TRY(search_in(&search, SVANTE_PRECISION_MIXED));
    if (!tuning->winner.method && asked != SVANTE_PRECISION_MIXED)
        TRY(search_in(&search, SVANTE_PRECISION_DOUBLE));
    return SVANTE_OK;
}
