/* Drawing a sample from all domains: each draws one of its own, and the leader
 * draws from those. */
#include "mpi/distributed.h"

/* In cube roots of the volume for each particle. The densest packing keeps the
 * median distance to a neighbour below this. */
#define NEIGHBOUR_REACH 1.5

/* A domain offers so many, and that many times its share of the sample. */
#define LEAST_OFFERED 128
#define OVERSAMPLING 4

struct candidate {
    double position[3], charge, distance, weight;
    int64_t index; /* among all ranks */
};

struct drawing {
    struct distributed *on;
    struct ranks *ranks;
    struct buffer candidates, offered, columns;
    struct route route;
    struct snapshot snapshot;
    double *weight;
};

static void pack_candidates(const void *user, int rank, const int32_t *list,
                            int count, void *items)
{
    const struct distributed *on = user;

    (void)rank;
    for (int n = 0; n < count; n++) {
        const double *at = on->position + 3 * (int64_t)list[n];

        ((struct candidate *)items)[n] =
            (struct candidate){{at[0], at[1], at[2]},
                               on->charge[list[n]],
                               0.0,
                               1.0,
                               on->owned->first + list[n]};
    }
}

static svante_status take_snapshot(struct drawing *at, int64_t count)
{
    const struct candidate *candidate = at->candidates.data;
    struct snapshot *all = &at->snapshot;

    TRY(reserve_items(at->ranks, &at->columns, count,
                      7 * sizeof(double) + sizeof(int32_t)));
    *all = (struct snapshot){.count = count, .position = at->columns.data};
    all->charge = all->position + 3 * count;
    all->distance = all->charge + count;
    all->key = all->distance + count;
    all->weight = at->weight = all->key + count;
    all->order = (int32_t *)(at->weight + count);
    for (int64_t i = 0; i < count; i++) {
        memcpy(all->position + 3 * i, candidate[i].position,
               sizeof candidate->position);
        all->charge[i] = candidate[i].charge;
        all->distance[i] = candidate[i].distance;
        at->weight[i] = candidate[i].weight;
        all->order[i] = (int32_t)i;
    }
    return SVANTE_OK;
}

/* Leaves the snapshot with the domain's own particles. */
static svante_status find_distances(struct drawing *at)
{
    const struct domains *domains = &at->on->domains;
    struct snapshot *all = &at->snapshot;

    TRY(take_snapshot(at, arrivals(domains)));
    TRY(CORE.nearest_distances(ranks_host(at->ranks), &at->on->joint->cell,
                               all->count, all->position, all->distance));
    all->count = domains->route[TO_DOMAIN].in.total;
    for (int64_t i = 0; i < all->count; i++)
        ((struct candidate *)at->candidates.data)[i].distance =
            all->distance[i];
    return SVANTE_OK;
}

/* Collective. Numbers that are not negative have the order of their bits. */
static svante_status find_median(const struct drawing *at, double *median)
{
    const struct snapshot *all = &at->snapshot;
    uint64_t bits = 0;

    for (int bit = 62; bit >= 0; bit--) {
        const uint64_t trial = bits | (uint64_t)1 << bit;
        int64_t below = 0;

        memcpy(median, &trial, sizeof trial);
        for (int64_t i = 0; i < all->count; i++)
            below += !(all->distance[i] >= *median);
        TRY(ranks_reduce(at->ranks, &below, 1, MPI_INT64_T, MPI_SUM));
        bits = below <= at->on->owned->total / 2 ? trial : bits;
    }
    memcpy(median, &bits, sizeof bits);
    return SVANTE_OK;
}

/* Collective. */
static svante_status measure_crowding(const struct distributed *on,
                                      struct profile *profile)
{
    const struct owned *owned = on->owned;
    const struct lattice *lattice = &on->domains.lattice;
    const int64_t wanted = smaller(owned->total, PROFILE_NEIGHBOURS);
    double centres[PROFILE_CENTRES][3] = {{0}};
    uint64_t state = 0;

    for (int k = 0; k < PROFILE_CENTRES; k++) {
        const int64_t i = random_below(&state, owned->total) - owned->first;

        if (i >= 0 && i < owned->count)
            memcpy(centres[k], on->position + 3 * i, sizeof centres[k]);
    }
    TRY(ranks_add(on->ranks, centres[0], 3 * PROFILE_CENTRES));
    state = random_keyed(state, (uint64_t)on->ranks->rank);
    *profile = CORE.uniform_profile(lattice, (double)owned->total);
    CORE.profile_count(profile, lattice, centres[0], owned->count, on->position,
                       (owned->first + owned->count) * wanted / owned->total -
                           owned->first * wanted / owned->total,
                       &state);
    TRY(ranks_add(on->ranks, profile->within, PROFILE_SHELLS));
    CORE.profile_finish(profile, owned->total, wanted);
    return SVANTE_OK;
}

static svante_status offer(struct drawing *at, int size, double spacing)
{
    struct sample *own = &at->on->sample;
    const struct candidate *candidate = at->candidates.data;

    *own = (struct sample){.spacing = spacing};
    CORE.choose_sample(
        &at->snapshot,
        (int)smaller(size, LEAST_OFFERED + OVERSAMPLING * size *
                                               at->snapshot.count /
                                               at->on->owned->total),
        own);
    TRY(route_open(at->ranks, &at->route));
    at->route.tally[at->on->joint->leader] = own->count;
    TRY(reserve_items(at->ranks, &at->offered, own->count, sizeof *candidate));
    for (int k = 0; k < own->count; k++) {
        struct candidate *offered = (struct candidate *)at->offered.data + k;

        *offered = candidate[own->index[k]];
        offered->weight = own->weight[k];
    }
    return SVANTE_OK;
}

static svante_status choose_for_all(struct drawing *at, int size,
                                    struct sample *sample)
{
    const struct distributed *on = at->on;
    const struct charge_survey *charges = &on->tally.survey;

    TRY(take_snapshot(at, at->route.in.total));
    sample->extent.spacing = least_of(on->domains.lattice.length);
    sample->charge_sq = charges->charge_sq / (double)on->owned->total;
    sample->charge_rms = sqrt(sample->charge_sq);
    sample->charge_abs = charges->charge_abs;
    CORE.set_sample_scales(&on->joint->solver->contract, sample);
    CORE.choose_sample(&at->snapshot, size, sample);
    for (int k = 0; k < sample->count; k++)
        sample->index[k] =
            (int32_t)((struct candidate *)at->candidates.data)[sample->index[k]]
                .index;
    return SVANTE_OK;
}

static svante_status draw(struct drawing *at, int size, struct sample *sample)
{
    struct distributed *on = at->on;
    struct domains *domains = &on->domains;

    TRY(domains_cut(domains, on->position, false));
    TRY(domains_route(
        domains, NEIGHBOUR_REACH *
                     cbrt(domains->lattice.volume / (double)on->owned->total)));
    TRY(domains_send(domains, pack_candidates, on, sizeof(struct candidate),
                     &at->candidates));
    release_items(at->ranks, &domains->packed);
    AGREE(at->ranks, find_distances(at));
    TRY(find_median(at, &sample->spacing));
    TRY(measure_crowding(on, &sample->profile));
    TRY(route_settle(at->ranks, &at->route, offer(at, size, sample->spacing)));
    AGREE(at->ranks,
          reserve_items(at->ranks, &at->candidates, at->route.in.total,
                        sizeof(struct candidate)));
    TRY(route_send(&at->route, at->offered.data, at->candidates.data,
                   sizeof(struct candidate)));
    return ranks_agree(at->ranks, leads(on->joint)
                                      ? choose_for_all(at, size, sample)
                                      : SVANTE_OK);
}

svante_status draw_jointly(struct distributed *on, int size,
                           struct sample *sample)
{
    struct drawing at = {.on = on, .ranks = on->ranks};
    const svante_status status = draw(&at, size, sample);

    on->has_results = false;
    release_items(at.ranks, &at.candidates);
    release_items(at.ranks, &at.offered);
    release_items(at.ranks, &at.columns);
    route_close(&at.route);
    return status;
}
