/* The gathered mode: particles go to the leader, and results come back. */
#include "mpi/joint.h"

/* Between the ranks' stores and one on the leader. */
struct gathering {
    struct joint *joint;
    struct owned *owned;
    svante_particles *whole; /* NULL on the others */
    struct route route;
    struct buffer *staged, *returned;
};

static size_t item_bytes(svante_property property)
{
    return (size_t)CORE.properties[property].width * sizeof(double);
}

static svante_status gather(struct gathering *at, svante_property property)
{
    struct ranks *ranks = at->joint->ranks;
    const void *own = NULL;
    svante_status status = owned_read(at->owned, property, &own);

    if (status == SVANTE_OK)
        status = reserve_items(ranks, at->staged, at->route.in.total,
                               item_bytes(property));
    AGREE(ranks, status);
    TRY(route_send(&at->route, own, at->staged->data, item_bytes(property)));
    if (at->whole)
        status = svante_particles_set(
            at->whole, property, at->staged->data,
            CORE.properties[property].integer ? SVANTE_INT64 : SVANTE_DOUBLE,
            SVANTE_HOST, 0, 0);
    return ranks_follow(ranks, status, at->joint->leader);
}

static svante_status take_pairs(struct joint *joint, struct buffer *pairs,
                                struct buffer *unpacked, int64_t count)
{
    TRY(reserve_items(joint->ranks, unpacked, count,
                      sizeof(struct scaled_pair)));

    const struct scaled_pair *pair = pairs->data;
    int64_t *ids = unpacked->data;
    double *scales = (double *)(ids + 2 * count);

    for (int64_t k = 0; k < count; k++) {
        ids[2 * k] = pair[k].id[0];
        ids[2 * k + 1] = pair[k].id[1];
        scales[k] = pair[k].scale;
    }
    solver_note_exclusions(joint->solver);
    return CORE.exclusions_set(&joint->all_exclusions, count, ids, scales,
                               joint->ranks->message);
}

static svante_status gather_exclusions(struct gathering *at)
{
    struct joint *joint = at->joint;
    struct ranks *ranks = joint->ranks;
    const struct exclusions *own = &joint->solver->exclusions;

    TRY(route_to_root(ranks, &at->route, own->count, joint->leader));
    AGREE(ranks, reserve_items(ranks, at->staged, at->route.in.total,
                               sizeof *own->pairs));
    TRY(route_send(&at->route, own->pairs, at->staged->data,
                   sizeof *own->pairs));
    return ranks_follow(
        ranks,
        leads(joint)
            ? take_pairs(joint, at->staged, at->returned, at->route.in.total)
            : SVANTE_OK,
        joint->leader);
}

/* Setting what has not changed could have the plan measured again. */
static svante_status gather_sources(struct gathering *at)
{
    struct joint *joint = at->joint;

    if (joint->news & NEW_EXCLUSIONS)
        TRY(gather_exclusions(at));
    TRY(route_to_root(joint->ranks, &at->route, at->owned->count,
                      joint->leader));
    TRY(gather(at, SVANTE_POSITION));
    if (joint->news & NEW_IDS && joint->is_set[SVANTE_ID])
        TRY(gather(at, SVANTE_ID));
    for (svante_property source = SVANTE_CHARGE; source <= SVANTE_DIPOLE;
         source++)
        if (joint->news & NEW_SOURCES && joint->is_set[source])
            TRY(gather(at, source));
    joint->news = 0;
    return SVANTE_OK;
}

/* On a GPU the results go straight to where they wait to be added. */
static int64_t returned_values(const struct gathering *at, unsigned outputs,
                               svante_property end)
{
    int64_t values = 0;

    for (svante_property property = 0; property < end && is_on_host(at->owned);
         property++)
        if (outputs & CORE.properties[property].output)
            values +=
                CORE.properties[property].width *
                (CORE.properties[property].per_particle ? at->owned->count : 1);
    return values;
}

static svante_status fetch(struct gathering *at, svante_property property,
                           double *to)
{
    struct ranks *ranks = at->joint->ranks;
    const bool each = CORE.properties[property].per_particle;

    TRY(ranks_follow(
        ranks,
        at->whole ? svante_particles_get(
                        at->whole, property, each ? at->staged->data : to,
                        SVANTE_DOUBLE, SVANTE_HOST, 0, 0, SVANTE_OVERWRITE)
                  : SVANTE_OK,
        at->joint->leader));
    return each ? route_return(&at->route, at->staged->data, to,
                               item_bytes(property))
                : ranks_broadcast(ranks, to, item_bytes(property),
                                  at->joint->leader);
}

/* Nothing is added until all has arrived. */
static svante_status scatter(struct gathering *at, unsigned outputs)
{
    const double *returned = at->returned->data;

    for (svante_property property = 0; property < PROPERTIES; property++)
        if (outputs & CORE.properties[property].output)
            TRY(fetch(at, property,
                      is_on_host(at->owned)
                          ? (double *)at->returned->data +
                                returned_values(at, outputs, property)
                          : owned_sums(at->owned, outputs, property)));
    for (svante_property property = 0; property < PROPERTIES; property++) {
        const int64_t first = returned_values(at, outputs, property),
                      end = returned_values(at, outputs, property + 1);
        double *sums = owned_sums(at->owned, outputs, property);

        for (int64_t k = first; k < end; k++)
            sums[k - first] += returned[k];
    }
    return ranks_agree(at->joint->ranks, owned_deliver(at->owned, outputs));
}

static svante_status expect_results(struct gathering *at, unsigned outputs)
{
    TRY(reserve_items(at->joint->ranks, at->returned,
                      returned_values(at, outputs, PROPERTIES),
                      sizeof(double)));
    TRY(owned_expect(at->owned, outputs));
    return at->whole ? svante_particles_clear(at->whole, outputs) : SVANTE_OK;
}

/* Its targets are those of the gathering, whose positions it has. */
static svante_status run_call(struct gathering *at,
                              const struct solver_call *call)
{
    struct joint *joint = at->joint;
    struct solver_call on_whole = *call;

    on_whole.probes = at->whole;
    AGREE(joint->ranks, expect_results(at, call->outputs));
    TRY(ranks_follow(joint->ranks,
                     leads(joint) ? lead_call(joint, &on_whole, NULL)
                                  : SVANTE_OK,
                     joint->leader));
    return scatter(at, call->outputs);
}

static svante_status probe(struct gathering *at, const struct solver_call *call)
{
    struct ranks *ranks = at->joint->ranks;

    TRY(owned_count(at->owned));
    AGREE(ranks, leads(at->joint)
                     ? svante_particles_create(ranks->context, at->owned->total,
                                               &at->whole)
                     : SVANTE_OK);
    TRY(route_to_root(ranks, &at->route, at->owned->count, at->joint->leader));
    TRY(gather(at, SVANTE_POSITION));
    return run_call(at, call);
}

svante_status call_gathered(struct joint *joint, const struct solver_call *call)
{
    struct gathering at = {joint, &joint->owned, joint->stand_in,
                           .staged = &joint->staged,
                           .returned = &joint->returned};
    svante_status status = gather_sources(&at);

    if (status == SVANTE_OK && call->kind == CALL_PROBE) {
        struct owned probes = {.ranks = joint->ranks, .store = call->probes};

        at.owned = &probes;
        at.whole = NULL;
        status = probe(&at, call);
        svante_particles_destroy(at.whole);
        owned_release(&probes);
    } else if (status == SVANTE_OK) {
        status = run_call(&at, call);
    }
    route_close(&at.route);
    return status;
}
