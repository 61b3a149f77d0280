/* The partners' way from their owners to the domains. */
#include "mpi/links.h"

static svante_status count_links(const struct domains *domains,
                                 struct partners links, struct domain_links *to)
{
    struct ranks *ranks = domains->owned->ranks;
    const struct route *own = &domains->route[TO_DOMAIN];
    const int32_t *list = domains->list[TO_DOMAIN].data;

    TRY(route_open(ranks, &to->route));
    TRY(reserve_items(ranks, &to->counts, own->out.total, sizeof(int64_t)));

    int64_t *counts = to->counts.data;

    for (int rank = 0, n = 0; rank < ranks->size; rank++)
        for (const int end = n + own->out.count[rank]; n < end; n++) {
            counts[n] = links.first[list[n] + 1] - links.first[list[n]];
            to->route.tally[rank] += counts[n];
        }
    return SVANTE_OK;
}

static svante_status pack_links(struct domains *domains, struct partners links,
                                struct domain_links *to)
{
    struct ranks *ranks = domains->owned->ranks;
    const int32_t *list = domains->list[TO_DOMAIN].data;

    TRY(reserve_items(ranks, &to->partners.first,
                      domains->route[TO_DOMAIN].in.total, sizeof(int64_t)));
    TRY(reserve_items(ranks, &to->partners.partner, to->route.in.total,
                      sizeof(struct partner)));
    TRY(reserve_items(ranks, &domains->packed, to->route.out.total,
                      sizeof(struct partner)));

    struct partner *packed = domains->packed.data;

    for (int64_t n = 0; n < domains->owned->count; n++)
        for (int64_t k = links.first[list[n]]; k < links.first[list[n] + 1];
             k++)
            *packed++ = links.partner[k];
    return SVANTE_OK;
}

/* Within the halo's reach, the nearest image in a small cell is a true one. */
static bool is_within(const struct lattice *lattice,
                      const struct block_axis axis[3], struct atom64 own,
                      struct atom64 other, double reach)
{
    double fraction[3], d[3];

    for (int i = 0; i < 3; i++)
        fraction[i] = fraction_between(own.word[i], other.word[i]) *
                      axis[i].points / axis[i].whole;
    nearest_image(lattice, fraction, d);
    return dot3(d, d) < square(reach);
}

static svante_status map_arrivals(const struct domains *domains,
                                  struct domain_links *to)
{
    const int32_t *index = to->indices.data;

    TRY(map_reset(domains->owned->ranks, &to->map, arrivals(domains)));
    for (int64_t n = 0; n < arrivals(domains); n++)
        *map_slot(&to->map, index[n]) = (struct named_index){index[n], n};
    return SVANTE_OK;
}

/* Turns the counts into starts, and the partners' indices into arrivals.
 * Returns whether all are in reach. */
static bool find_partners(const struct domains *domains,
                          const struct atom_source *source, const void *atoms,
                          double reach, const struct domain_links *to)
{
    const bool whole = halos_are_whole(domains);
    int64_t *first = to->partners.first.data;
    struct partner *partner = to->partners.partner.data;
    struct block_axis axis[3];

    block_of(&source->blocks, domains->owned->ranks->rank, axis);
    first[0] = 0;
    for (int64_t n = 0; n < domains->route[TO_DOMAIN].in.total; n++) {
        first[n + 1] += first[n];
        for (int64_t k = first[n]; k < first[n + 1]; k++) {
            partner[k].index = map_slot(&to->map, partner[k].index)->index;
            if (partner[k].index < 0 ||
                !(whole ||
                  is_within(
                      &domains->lattice, axis, atom_at(atoms, source->wide, n),
                      atom_at(atoms, source->wide, partner[k].index), reach)))
                return false;
        }
    }
    return true;
}

svante_status send_links(struct domains *domains,
                         const struct atom_source *source, const void *atoms,
                         double reach, struct partners links,
                         struct domain_links *to, bool *reached)
{
    struct ranks *ranks = domains->owned->ranks;

    TRY(domains_send(domains, pack_indices, domains->owned, sizeof(int32_t),
                     &to->indices));
    TRY(route_settle(ranks, &to->route, count_links(domains, links, to)));

    const svante_status status = pack_links(domains, links, to);

    AGREE(ranks, status == SVANTE_OK ? map_arrivals(domains, to) : status);
    TRY(route_send(&domains->route[TO_DOMAIN], to->counts.data,
                   (int64_t *)to->partners.first.data + 1, sizeof(int64_t)));
    TRY(route_send(&to->route, domains->packed.data, to->partners.partner.data,
                   sizeof(struct partner)));

    int all = find_partners(domains, source, atoms, reach, to);

    TRY(ranks_reduce(ranks, &all, 1, MPI_INT, MPI_MIN));
    *reached = all;
    return SVANTE_OK;
}

void release_partners(struct ranks *ranks, struct partner_memory *memory)
{
    release_items(ranks, &memory->first);
    release_items(ranks, &memory->partner);
}

void release_domain_links(struct ranks *ranks, struct domain_links *links)
{
    release_partners(ranks, &links->partners);
    release_items(ranks, &links->indices);
    release_items(ranks, &links->map.slots);
    release_items(ranks, &links->counts);
    route_close(&links->route);
}
