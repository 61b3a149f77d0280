/* The ranks of a context, and the small things that they tell each other.
 *
 * In this folder a function that is said to be collective returns the same
 * status on every rank. Whatever can fail on one rank alone passes through
 * AGREE before the next exchange, so that no rank is left waiting. */
#ifndef SVANTE_MPI_RANKS_H
#define SVANTE_MPI_RANKS_H

#include "core/private.h"
#include "math/random.h"

#include <svante-mpi.h>

#define MOST_COLLECTED_BYTES 512

struct ranks {
    MPI_Comm comm;
    int rank, size;
    svante_context *context;
    struct message *message;
    struct backend beside_gpu; /* the host, if that is not the context's own */
    char *collected;           /* MOST_COLLECTED_BYTES for each rank */
};

bool mpi_is_running(void);

/* Refuses a context that this library has not made. */
svante_status ranks_of(svante_context *context, const char *caller,
                       struct ranks **ranks);

/* For host memory and host loops, once the context has its device. */
struct backend *ranks_host(struct ranks *ranks);

/* Turns what an MPI function returned into a status. */
svante_status ranks_check(const struct ranks *ranks, int code);

/* The rest is collective. */

svante_status ranks_find_failure(const struct ranks *ranks,
                                 svante_status status);

/* Inline, so that static analysis sees that a failure stays one. */
static inline svante_status ranks_agree(const struct ranks *ranks,
                                        svante_status status)
{
    const svante_status agreed = ranks_find_failure(ranks, status);

    return agreed == SVANTE_OK ? status : agreed;
}

#define AGREE(ranks, call) TRY(ranks_agree(ranks, call))

/* Gives all ranks the status that root has, with its message. */
svante_status ranks_follow(const struct ranks *ranks, svante_status status,
                           int root);

svante_status ranks_broadcast(const struct ranks *ranks, void *data,
                              size_t bytes, int root);

/* Every rank's item in turn, valid until the next such call. Sums that are
 * taken from these have the same bits on all ranks and in every run. */
svante_status ranks_collect(const struct ranks *ranks, const void *own,
                            size_t bytes, const void **all);

/* The same into a pointer to the item's type; returns on failure. */
#define COLLECT(ranks, own, all)                                        \
    do {                                                                \
        _Static_assert(sizeof(own) <= MOST_COLLECTED_BYTES, "too big"); \
        const void *collected = NULL;                                   \
        TRY(ranks_collect(ranks, &(own), sizeof(own), &collected));     \
        (all) = collected;                                              \
    } while (0)

/* In place. */
svante_status ranks_reduce(const struct ranks *ranks, void *data, int64_t count,
                           MPI_Datatype type, MPI_Op operation);

static inline svante_status ranks_add(const struct ranks *ranks, double *values,
                                      int64_t count)
{
    return ranks_reduce(ranks, values, count, MPI_DOUBLE, MPI_SUM);
}

/* A fingerprint of some more bytes, by which ranks compare their settings. */
uint64_t add_to_digest(uint64_t digest, const void *data, size_t bytes);
#define DIGEST(digest, value) add_to_digest(digest, &(value), sizeof(value))

#endif
