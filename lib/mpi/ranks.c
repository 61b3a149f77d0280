#include "mpi/ranks.h"

#include <string.h>

bool mpi_is_running(void)
{
    int started = 0, ended = 0;

    return MPI_Initialized(&started) == MPI_SUCCESS && started &&
           MPI_Finalized(&ended) == MPI_SUCCESS && !ended;
}

svante_status ranks_of(svante_context *context, const char *caller,
                       struct ranks **ranks)
{
    *ranks = context->ranks;
    return *ranks ? SVANTE_OK
                  : FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                         "%s needs a context of svante_mpi_context_create",
                         caller);
}

struct backend *ranks_host(struct ranks *ranks)
{
    struct backend *device = &ranks->context->backend,
                   *host = &ranks->beside_gpu;

    if (!device->module)
        return device;
    host->ops = svante_private_core.host_ops;
    host->message = device->message;
    host->progress = device->progress;
    host->threads = device->threads;
    host->vector_level = device->vector_level;
    return host;
}

svante_status ranks_check(const struct ranks *ranks, int code)
{
    char text[MPI_MAX_ERROR_STRING + 1] = "";
    int length = 0;

    if (code == MPI_SUCCESS)
        return SVANTE_OK;
    (void)MPI_Error_string(code, text, &length);
    return FAIL(ranks->message, SVANTE_ERROR_MPI, "MPI has failed: %.900s",
                text);
}

svante_status ranks_broadcast(const struct ranks *ranks, void *data,
                              size_t bytes, int root)
{
    return ranks_check(
        ranks, MPI_Bcast(data, (int)bytes, MPI_BYTE, root, ranks->comm));
}

svante_status ranks_follow(const struct ranks *ranks, svante_status status,
                           int root)
{
    TRY(ranks_broadcast(ranks, &status, sizeof status, root));
    if (status != SVANTE_OK)
        TRY(ranks_broadcast(ranks, ranks->message, sizeof *ranks->message,
                            root));
    return status;
}

svante_status ranks_find_failure(const struct ranks *ranks,
                                 svante_status status)
{
    /* The lowest rank that has failed, and whether all have. */
    int least[2] = {status == SVANTE_OK ? ranks->size : ranks->rank,
                    status != SVANTE_OK};

    TRY(ranks_reduce(ranks, least, 2, MPI_INT, MPI_MIN));
    if (least[0] == ranks->size)
        return SVANTE_OK;
    if (least[0] == ranks->rank && !least[1]) {
        const struct message own = *ranks->message;

        message_set(ranks->message, "rank %d: %.1000s", ranks->rank, own.text);
        memcpy(ranks->message->culprit, own.culprit, sizeof own.culprit);
    }
    return ranks_follow(ranks, status, least[0]);
}

svante_status ranks_collect(const struct ranks *ranks, const void *own,
                            size_t bytes, const void **all)
{
    *all = ranks->collected;
    return ranks_check(ranks, MPI_Allgather(own, (int)bytes, MPI_BYTE,
                                            ranks->collected, (int)bytes,
                                            MPI_BYTE, ranks->comm));
}

svante_status ranks_reduce(const struct ranks *ranks, void *data, int64_t count,
                           MPI_Datatype type, MPI_Op operation)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): MPICH's constant is such. */
    return ranks_check(ranks, MPI_Allreduce(MPI_IN_PLACE, data, (int)count,
                                            type, operation, ranks->comm));
}

uint64_t add_to_digest(uint64_t digest, const void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof digest) {
        uint64_t word = 0;

        memcpy(&word, (const char *)data + at,
               bytes - at < sizeof word ? bytes - at : sizeof word);
        digest = random_keyed(digest, word);
    }
    return digest;
}
