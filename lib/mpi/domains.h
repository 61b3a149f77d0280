/* The cell cut into a grid of domains, one for each rank, and the routes from
 * the particles' owners to those domains and their halos.
 *
 * The cuts follow from the particles as they are, and from nothing earlier, so
 * a sum's bits do not depend on the ones before it. */
#ifndef SVANTE_MPI_DOMAINS_H
#define SVANTE_MPI_DOMAINS_H

#include "mpi/owned.h"

/* Cuts and halos are whole numbers of these parts of a cell vector. */
#define SLIVER_BITS 11
#define SLIVERS (1 << SLIVER_BITS)

/* The pieces of an axis that need a sliver: so many from the first, round the
 * period. */
struct takers {
    int16_t own, first, count;
};

struct domain_axis {
    int pieces;
    int halo; /* in slivers */
    int32_t cut[SLIVERS + 1];
    struct takers takers[SLIVERS];
};

enum {
    TO_DOMAIN,
    TO_HALO,
    LEGS
};

struct domains {
    struct owned *owned;
    struct lattice lattice;
    struct domain_axis axis[3];
    struct buffer words; /* [particle][3] */
    struct route route[LEGS];
    struct buffer list[LEGS]; /* of the particles that take each, as int32_t */
    struct buffer packed;
};

/* Of a rank, along each axis. */
void domain_pieces(const struct domains *domains, int rank, int piece[3]);

/* Whether every halo has all the particles that its domain lacks. */
bool halos_are_whole(const struct domains *domains);

/* That have come to this rank, by both legs. */
static inline int64_t arrivals(const struct domains *domains)
{
    return domains->route[TO_DOMAIN].in.total +
           domains->route[TO_HALO].in.total;
}

/* Puts the items of so many listed particles in turn, for the given rank. */
typedef void item_packer(const void *user, int rank, const int32_t *list,
                         int count, void *items);

/* The next three are collective. Unless wide, the words have 48 bits. */
svante_status domains_cut(struct domains *domains, const double *position,
                          bool wide);
svante_status domains_route(struct domains *domains, double reach);

/* The items of the domain arrive first, and then those of its halo. */
svante_status domains_send(struct domains *domains, item_packer *pack,
                           const void *user, size_t item_bytes,
                           struct buffer *arrived);

/* An item_packer of int32_t indices among all ranks, for a struct owned. */
void pack_indices(const void *owned, int rank, const int32_t *list, int count,
                  void *items);

void domains_release(struct domains *domains);

#endif
