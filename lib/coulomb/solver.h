/* The solver's state, and the steps that its files share. */
#ifndef SVANTE_COULOMB_SOLVER_H
#define SVANTE_COULOMB_SOLVER_H

#include "coulomb/delegate.h"
#include "pairs/exclusions.h"

#define DEFAULT_ACCURACY 1e-5

/* Two rounds of proposals for each precision, in each of two searches. */
struct candidates {
    int count;
    svante_coulomb_plan plan[8 * MAX_PROPOSALS];
};

/* What the plan last ran on. */
struct footing {
    int64_t count, charge_revision;
    struct cell cell;
    bool settings_changed; /* since then */
    bool charges_repeat;   /* they have been set again, and were the same */
};

enum charge_habit {
    CHARGES_STEADY,
    CHARGES_CHANGED_ONCE,
    CHARGES_VARY,
    CHARGES_VARY_WITHOUT_ROOM /* the settings allow no tighter plan */
};

struct svante_coulomb {
    svante_particles *particles;
    svante_context *context;
    int64_t references;

    /* What the caller asked for. */
    struct contract contract;
    bool accuracy_given;
    svante_sources sources;
    svante_coulomb_method method;
    svante_precision precision;
    svante_coulomb_part part;
    double fixed[PUBLIC_PARAMETERS]; /* NaN where free */
    struct exclusions exclusions;
    int64_t exclusion_revision;

    svante_coulomb_plan plan;
    bool plan_loaded;
    bool plan_missed; /* an enqueued sum asked for a new plan */
    double held_cutoff,
        held_alpha;      /* of the last plan for the long-range part */
    int64_t tuned_count; /* of particles */
    int64_t
        measured_revision; /* of the store, when the plan was last measured */
    struct footing footing;
    enum charge_habit charge_habit;
    bool extent_varies; /* the particles have left a hull */
    struct candidates candidates;
    bool untimed; /* tuning takes the first plan that holds, and so repeats */
    int64_t tunings;
    double tune_seconds;
    char plan_text[2048];

    /* The last compute or tuning. */
    struct report report;
    bool has_report;
    unsigned outputs;
    const struct method
        *enqueued_by; /* while the report is still to be fetched */

    int64_t own_sums; /* those that no driver asked for */
    struct allpairs_engine *allpairs;
    struct bulk_engine *bulk;
    struct batch_engine *batch;

    /* Both are NULL unless libsvante-mpi made the solver. */
    struct delegate *delegate;
    struct remote *remote;
};

static inline bool is_fixed(const svante_coulomb *solver, int parameter)
{
    return !isnan(solver->fixed[parameter]);
}

static inline bool has_fixed(const svante_coulomb *solver)
{
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (is_fixed(solver, i))
            return true;
    return false;
}

/* Then its sums cannot be taken again. A driver's, which tunes untimed, can. */
static inline bool caller_only_enqueues(const svante_coulomb *solver)
{
    return solver->particles->positions_from_device && !solver->untimed;
}

static inline struct footing footing_of(const svante_particles *particles)
{
    return (struct footing){.count = particles->count,
                            .charge_revision = particles->charge_revision,
                            .cell = particles->cell};
}

static inline void solver_note_exclusions(svante_coulomb *solver)
{
    solver->footing.settings_changed = true;
    solver->exclusion_revision++;
}

/* The period of a wire, or 0. */
double solver_period(const svante_coulomb *solver);

void solver_adopt_plan(svante_coulomb *solver, const svante_coulomb_plan *plan);

/* Gives memory to the outputs in the mask. */
svante_status gather_accumulators(svante_particles *store, unsigned outputs,
                                  struct accumulators *add_to);

svante_status check_probes(svante_coulomb *solver,
                           const svante_particles *probes, unsigned outputs);

void batch_release(svante_coulomb *solver);

svante_status check_accuracy(double relative, double absolute,
                             struct message *message);

/* Brings the report of an enqueued compute to the host. */
svante_status solver_catch_up(svante_coulomb *solver);

#endif
