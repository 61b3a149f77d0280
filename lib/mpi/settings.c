/* The parts of a solver that all ranks have alike. */
#include "mpi/joint.h"

#include <string.h>

/* clang-format off */
#define SETTINGS(X) \
    X(contract) X(accuracy_given) X(sources) X(method) X(precision) X(part) \
    X(fixed) X(plan_loaded) X(held_cutoff) X(held_alpha) X(measured_revision) \
    X(charge_habit) X(plan_missed) X(candidates.count)
#define FINDINGS(X) \
    X(tuned_count) X(tunings) X(tune_seconds) X(report) \
    X(has_report) X(outputs)
/* clang-format on */

struct member {
    size_t offset, bytes;
};

#define MEMBER(name) \
    {offsetof(svante_coulomb, name), sizeof(((svante_coulomb *)NULL)->name)},

static const struct member settings[] = {SETTINGS(MEMBER)},
                           findings[] = {FINDINGS(MEMBER)};

/* A method's address differs from one process to the next. */
static int number_of(const struct method *method)
{
    int number = 0;

    while (CORE.methods[number] != method)
        number++;
    return number;
}

uint64_t settings_digest(const svante_coulomb *solver)
{
    const int method = number_of(solver->plan.method);
    uint64_t digest = DIGEST(0, method);

    for (int n = 0; n < COUNT_OF(settings); n++)
        digest =
            add_to_digest(digest, (const char *)solver + settings[n].offset,
                          settings[n].bytes);
    return solver->plan.method ? DIGEST(DIGEST(digest, solver->plan.value),
                                        solver->plan.precision)
                               : digest;
}

static svante_status share_members(const struct joint *joint,
                                   const struct member *members, int count,
                                   int from)
{
    char packed[sizeof(svante_coulomb) - sizeof(struct candidates)];
    char *solver = (char *)joint->solver;
    size_t bytes = 0;

    for (int n = 0; n < count; bytes += members[n++].bytes)
        memcpy(packed + bytes, solver + members[n].offset, members[n].bytes);
    TRY(ranks_broadcast(joint->ranks, packed, bytes, from));
    for (int n = count - 1; n >= 0; n--) {
        bytes -= members[n].bytes;
        memcpy(solver + members[n].offset, packed + bytes, members[n].bytes);
    }
    return SVANTE_OK;
}

static svante_status share_plan(const struct joint *joint,
                                svante_coulomb_plan *plan, int from)
{
    struct {
        svante_coulomb_plan plan;
        int method;
    } sent = {*plan, joint->ranks->rank == from ? number_of(plan->method) : 0};

    TRY(ranks_broadcast(joint->ranks, &sent, sizeof sent, from));
    *plan = sent.plan;
    plan->method = CORE.methods[sent.method];
    return SVANTE_OK;
}

svante_status share_settings(struct joint *joint, int from)
{
    TRY(share_members(joint, settings, COUNT_OF(settings), from));
    TRY(share_plan(joint, &joint->solver->plan, from));
    joint->shared_settings = settings_digest(joint->solver);
    return SVANTE_OK;
}

svante_status share_findings(struct joint *joint)
{
    svante_coulomb *solver = joint->solver;

    TRY(share_settings(joint, joint->leader));
    TRY(share_members(joint, findings, COUNT_OF(findings), joint->leader));
    for (int n = 0; solver->tunings != joint->shared_tunings &&
                    n < solver->candidates.count;
         n++)
        TRY(share_plan(joint, &solver->candidates.plan[n], joint->leader));
    joint->shared_tunings = solver->tunings;
    return SVANTE_OK;
}
