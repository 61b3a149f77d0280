/* Items that go from any rank to any other, and perhaps back. They lie in the
 * order of the ranks that they go to, and arrive in that of their senders. */
#ifndef SVANTE_MPI_ROUTE_H
#define SVANTE_MPI_ROUTE_H

#include "mpi/ranks.h"

/* For each rank. */
struct route_end {
    int *count, *first;
    int64_t total;
};

/* All zeros is an empty one. */
struct route {
    struct ranks *ranks;
    struct route_end out, in;
    int64_t *tally; /* the sender's counts, and then its cursors */
    struct buffer memory;
};

/* With nothing to send yet. */
svante_status route_open(struct ranks *ranks, struct route *route);
void route_close(struct route *route);

/* Turns the tally into the counts of an end, and into the place of the next
 * item for each rank. */
svante_status route_lay_out(struct route *route, struct route_end *end);

/* Collective. Lays out the sending end, and learns the other. It first agrees
 * on a status, so the route need not be open after a failure. */
svante_status route_settle(struct ranks *ranks, struct route *route,
                           svante_status status);

/* Collective. */
svante_status route_send(const struct route *route, const void *from, void *to,
                         size_t item_bytes);
svante_status route_return(const struct route *route, const void *from,
                           void *to, size_t item_bytes);

/* Collective. Only the first so many items that have arrived are to return, and
 * they do so without gaps. The tally then has what was sent to each rank. */
svante_status route_shorten(struct route *route, int64_t count);

/* Collective. Each rank sends so many items to root. */
svante_status route_to_root(struct ranks *ranks, struct route *route,
                            int64_t count, int root);

/* Host memory for so many items and one more, so never NULL. */
static inline svante_status reserve_items(struct ranks *ranks,
                                          struct buffer *buffer, int64_t count,
                                          size_t item_bytes)
{
    const size_t bytes = (size_t)(count + 1) * item_bytes;

    TRY(buffer_reserve(ranks_host(ranks), buffer, bytes));
    return buffer->data ? SVANTE_OK : FAIL_HOST_MEMORY(ranks->message, bytes);
}

static inline void release_items(struct ranks *ranks, struct buffer *buffer)
{
    buffer_release(ranks_host(ranks), buffer);
}

#endif
