/* Where a sum over all pairs and one with waves both fit, the cheaper wins. */
#include "coulomb/bulk_method.h"

/* Below so many charges nothing beats all pairs; on the CPU, and on a GPU. */
static const int64_t fewest_for_waves[2] = {1000, 2000};

/* Seconds for a pair in mixed precision, with no and with one periodic axis; on
 * one core, and on an H100. */
static const double pair_seconds[2][2] = {{9e-10, 2e-9}, {1e-12, 2.2e-12}};
#define LAUNCH_SECONDS 5e-5
#define DOUBLE_SLOWDOWN 4.5

/* Estimates that differ by less than this are settled by timing. */
#define TOO_CLOSE_TO_CALL 2.0

static bool on_gpu(const svante_coulomb *solver)
{
    return solver->context->backend.module != NULL;
}

const struct method *favourite_method(const svante_coulomb *solver)
{
    const struct method *allpairs = first_fitting(solver, false),
                        *bulk = first_fitting(solver, true);

    return !bulk || (allpairs && solver->particles->count <
                                     fewest_for_waves[on_gpu(solver)])
               ? allpairs
               : bulk;
}

static double allpairs_seconds(const svante_coulomb *solver,
                               const struct method *method,
                               svante_precision precision)
{
    return (on_gpu(solver) ? LAUNCH_SECONDS : 0.0) +
           square((double)solver->particles->count) *
               pair_seconds[on_gpu(solver)][method->periodic_axes] *
               (precision == SVANTE_PRECISION_DOUBLE ? DOUBLE_SLOWDOWN : 1.0);
}

/* A method that cannot serve leaves the field to the other. */
static svante_status compete(struct tuning *tuning, const struct method *method,
                             svante_status *failure)
{
    const svante_coulomb_plan leader = tuning->winner;
    const struct report report = tuning->report;

    tuning->method = method;
    tuning->winner.method = NULL;
    *failure = method->search(tuning);
    if (*failure != SVANTE_ERROR_UNSUPPORTED)
        TRY(*failure);
    if (leader.method && (!tuning->winner.method ||
                          leader.figure[SVANTE_PLAN_SECONDS] <=
                              tuning->winner.figure[SVANTE_PLAN_SECONDS])) {
        tuning->winner = leader;
        tuning->report = report;
    }
    return SVANTE_OK;
}

bool may_beat_winner(const struct tuning *tuning, double forecast)
{
    const svante_coulomb *solver = tuning->solver;
    const double cores = on_gpu(solver) ? 1 : solver->context->backend.threads;

    return !tuning->winner.method ||
           forecast < cores * tuning->winner.figure[SVANTE_PLAN_SECONDS];
}

svante_status search_cheapest(struct tuning *tuning)
{
    const svante_coulomb *solver = tuning->solver;
    const struct method *rival[2] = {first_fitting(solver, false),
                                     tuning->method};
    svante_precision precision = SVANTE_PRECISION_MIXED;
    svante_status failure = SVANTE_OK;
    double seconds[2];

    if (!rival[0] || rival[0] == rival[1])
        return tuning->method->search(tuning);
    TRY(bulk_forecast(tuning, &precision, &seconds[1]));
    seconds[0] = allpairs_seconds(solver, rival[0], precision);

    const int first = seconds[1] < seconds[0];

    TRY(compete(tuning, rival[first], &failure));
    if (may_beat_winner(tuning, seconds[!first]) ||
        (!solver->untimed &&
         seconds[!first] < TOO_CLOSE_TO_CALL * seconds[first]))
        TRY(compete(tuning, rival[!first], &failure));
    return tuning->winner.method ? SVANTE_OK : failure;
}
