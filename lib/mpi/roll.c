/* The start of a collective call: who has what, and whether that fits. */
#include "mpi/joint.h"

struct entry {
    int kind;
    unsigned outputs, news;
    bool has_particles, has_exclusions, has_new_settings;
    bool is_set[PROPERTIES];
    uint64_t settings;
    struct cell cell;
};

static svante_status check_own(const struct joint *joint,
                               const struct solver_call *call)
{
    svante_coulomb *solver = joint->solver;

    if (call->kind >= CALL_MEASURE_ERROR && !call->error)
        return FAIL(joint->ranks->message, SVANTE_ERROR_ARGUMENT,
                    "the place for the measured error is NULL");
    if (call->kind == CALL_PROBE)
        TRY(CORE.check_probes(solver, call->probes, call->outputs));
    TRY(CORE.store_check_outputs(solver->particles, call->outputs));
    return CORE.store_check_positions(solver->particles, "particles");
}

static struct entry own_entry(struct joint *joint,
                              const struct solver_call *call)
{
    const svante_coulomb *solver = joint->solver;
    const svante_particles *store = solver->particles;
    struct entry entry = {.kind = (int)call->kind,
                          .outputs = call->outputs,
                          .news = joint->news,
                          .has_particles = store->count > 0,
                          .has_exclusions = solver->exclusions.count > 0,
                          .settings = settings_digest(solver),
                          .cell = store->cell};

    entry.has_new_settings = entry.settings != joint->shared_settings;
    for (int property = 0; property < PROPERTIES; property++)
        entry.is_set[property] = store->times_set[property] > 0;
    if (store->id_revision != joint->id_revision)
        entry.news |= NEW_IDS;
    if (store->charge_revision != joint->charge_revision)
        entry.news |= NEW_SOURCES;
    if (solver->exclusion_revision != joint->exclusion_revision)
        entry.news |= NEW_EXCLUSIONS;
    joint->id_revision = store->id_revision;
    joint->charge_revision = store->charge_revision;
    joint->exclusion_revision = solver->exclusion_revision;
    return entry;
}

static bool same_cells(const struct cell *a, const struct cell *b)
{
    bool same = a->periodic == b->periodic;

    for (int k = 0; k < 9; k++)
        same &= !(a->periodic >> k / 3 & 1) ||
                a->vector[k / 3][k % 3] == b->vector[k / 3][k % 3];
    return same;
}

/* Of a rank with no particles, neither the cell nor the ids matter. */
static svante_status compare(const struct joint *joint,
                             const struct entry *entries, int holder,
                             int setter, int rank)
{
    const struct ranks *ranks = joint->ranks;
    const struct entry *entry = &entries[rank];

    if (entry->kind != entries->kind || entry->outputs != entries->outputs)
        return FAIL(ranks->message, SVANTE_ERROR_ARGUMENT, "ranks 0 and %d %s",
                    rank,
                    entry->kind != entries->kind ? "make different calls"
                                                 : "ask for different outputs");
    if (entry->has_new_settings && entry->settings != entries[setter].settings)
        return FAIL(ranks->message, SVANTE_ERROR_ARGUMENT,
                    "ranks %d and %d have given the solver different settings "
                    "or plans",
                    setter, rank);
    if (entry->has_particles &&
        !same_cells(&entry->cell, &entries[holder].cell))
        return FAIL(ranks->message, SVANTE_ERROR_DATA,
                    "ranks %d and %d have different cells; each needs that of "
                    "the whole system",
                    holder, rank);
    if (entry->has_particles && joint->is_set[SVANTE_ID] &&
        !entry->is_set[SVANTE_ID])
        return FAIL(ranks->message, SVANTE_ERROR_STATE,
                    "rank %d has not set its particles' ids, but another has",
                    rank);
    return SVANTE_OK;
}

svante_status take_roll(struct joint *joint, const struct solver_call *call)
{
    struct ranks *ranks = joint->ranks;
    const struct entry *entries = NULL;
    int holder = 0, setter = -1;

    AGREE(ranks, check_own(joint, call));

    const struct entry own = own_entry(joint, call);

    COLLECT(ranks, own, entries);
    joint->has_exclusions = false;
    for (int rank = ranks->size - 1; rank >= 0; rank--) {
        const struct entry *entry = &entries[rank];

        holder = entry->has_particles ? rank : holder;
        setter = entry->has_new_settings ? rank : setter;
        joint->news |= entry->news;
        joint->has_exclusions |= entry->has_exclusions;
        for (int property = 0; property < PROPERTIES; property++)
            joint->is_set[property] |= entry->is_set[property];
    }
    joint->cell = entries[holder].cell;
    for (int rank = 0; rank < ranks->size; rank++)
        TRY(compare(joint, entries, holder, setter, rank));
    if (setter >= 0)
        TRY(share_settings(joint, setter));
    return owned_count(&joint->owned);
}
