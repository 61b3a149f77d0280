/* Exclusions across ranks. Any rank may name any pair; each particle's owner
 * learns its partners, and passes them on to its domain. */
#ifndef SVANTE_MPI_LINKS_H
#define SVANTE_MPI_LINKS_H

#include "mpi/block.h"
#include "mpi/index_map.h"

/* Collective. The partners of the particles that this rank owns, by their
 * indices among all ranks. The ids may be NULL for those indices. */
svante_status resolve_links(struct owned *owned, const int64_t *ids,
                            const struct exclusions *given,
                            struct partner_memory *links);

/* All zeros is empty. */
struct domain_links {
    struct partner_memory partners; /* by the order of arrival */
    struct buffer indices;          /* of the arrivals, among all ranks */
    struct index_map map;
    struct route route;
    struct buffer counts;
};

/* Collective. Brings the links to the domains, whose atoms have arrived, and
 * says whether all halos reach the partners. */
svante_status send_links(struct domains *domains,
                         const struct atom_source *source, const void *atoms,
                         double reach, struct partners links,
                         struct domain_links *to, bool *reached);

void release_partners(struct ranks *ranks, struct partner_memory *memory);
void release_domain_links(struct ranks *ranks, struct domain_links *links);

#endif
