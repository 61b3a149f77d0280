/* The direct sum, whose only choice is the precision. */
#include "coulomb/allpairs_engine.h"

static svante_status propose(svante_coulomb *solver,
                             const struct demand *demand,
                             struct proposals *proposals)
{
    (void)solver;
    proposals->plan[proposals->count++] = demand->blank;
    return SVANTE_OK;
}

static svante_status check(const svante_coulomb_plan *plan,
                           struct message *message)
{
    return plan->period == 0.0 ? SVANTE_OK
                               : FAIL(message, SVANTE_ERROR_ARGUMENT,
                                      "the period of a direct sum has to be 0");
}

static svante_status evaluate(svante_coulomb *solver,
                              const svante_coulomb_plan *plan,
                              const struct request *request,
                              struct report *report)
{
    return allpairs_evaluate(solver, plan, NULL, request, report);
}

const struct method direct_method = {.id = SVANTE_COULOMB_DIRECT,
                                     .kind = SVANTE_COULOMB_DIRECT,
                                     .key = "direct",
                                     .name = "the direct sum",
                                     .periodic_axes = 0,
                                     .for_charges = true,
                                     .search = allpairs_search,
                                     .adapt = allpairs_adapt,
                                     .propose = propose,
                                     .check = check,
                                     .evaluate = evaluate,
                                     .fetch_report = allpairs_fetch_report,
                                     .was_outgrown = allpairs_needed_stand_in,
                                     .release = allpairs_release};
