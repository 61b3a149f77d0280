#include "mpi/route.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

svante_status route_open(struct ranks *ranks, struct route *route)
{
    const int size = ranks->size;

    route->ranks = ranks;
    TRY(reserve_items(ranks, &route->memory, size,
                      sizeof *route->tally + 4 * sizeof(int)));
    memset(route->memory.data, 0, route->memory.bytes);
    route->tally = route->memory.data;

    int *lists = (int *)(route->tally + size);

    route->out = (struct route_end){lists, lists + size, 0};
    route->in = (struct route_end){lists + 2 * size, lists + 3 * size, 0};
    return SVANTE_OK;
}

void route_close(struct route *route)
{
    if (route->ranks)
        release_items(route->ranks, &route->memory);
    *route = (struct route){0};
}

svante_status route_lay_out(struct route *route, struct route_end *end)
{
    end->total = 0;
    for (int rank = 0; rank < route->ranks->size; rank++) {
        end->count[rank] = (int)route->tally[rank];
        end->first[rank] = (int)end->total;
        end->total += route->tally[rank];
        route->tally[rank] = end->first[rank];
    }
    if (end->total > INT_MAX)
        return FAIL(route->ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "one rank would exchange %" PRId64
                    " items, but MPI counts up to %d; use more ranks, or "
                    "spread the input over them",
                    end->total, INT_MAX);
    return SVANTE_OK;
}

svante_status route_settle(struct ranks *ranks, struct route *route,
                           svante_status status)
{
    AGREE(ranks,
          status == SVANTE_OK ? route_lay_out(route, &route->out) : status);
    TRY(ranks_check(ranks,
                    MPI_Alltoall(route->out.count, 1, MPI_INT, route->in.count,
                                 1, MPI_INT, ranks->comm)));
    for (int rank = 0; rank < ranks->size; rank++)
        route->tally[rank] = route->in.count[rank];
    status = route_lay_out(route, &route->in);
    for (int rank = 0; rank < ranks->size; rank++)
        route->tally[rank] = route->out.first[rank];
    return ranks_agree(ranks, status);
}

static svante_status exchange(const struct ranks *ranks, const void *from,
                              const struct route_end *out, void *to,
                              const struct route_end *in, size_t item_bytes)
{
    MPI_Datatype item;

    TRY(ranks_check(ranks,
                    MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item)));

    int code = MPI_Type_commit(&item);

    if (code == MPI_SUCCESS)
        code = MPI_Alltoallv(from, out->count, out->first, item, to, in->count,
                             in->first, item, ranks->comm);
    (void)MPI_Type_free(&item);
    return ranks_check(ranks, code);
}

svante_status route_send(const struct route *route, const void *from, void *to,
                         size_t item_bytes)
{
    return exchange(route->ranks, from, &route->out, to, &route->in,
                    item_bytes);
}

svante_status route_return(const struct route *route, const void *from,
                           void *to, size_t item_bytes)
{
    return exchange(route->ranks, from, &route->in, to, &route->out,
                    item_bytes);
}

svante_status route_shorten(struct route *route, int64_t count)
{
    const struct ranks *ranks = route->ranks;
    struct route_end *out = &route->out, *in = &route->in;

    for (int rank = 0; rank < ranks->size; rank++) {
        route->tally[rank] = out->count[rank];
        in->count[rank] =
            (int)larger(0, smaller(in->count[rank], count - in->first[rank]));
    }
    TRY(ranks_check(ranks, MPI_Alltoall(in->count, 1, MPI_INT, out->count, 1,
                                        MPI_INT, ranks->comm)));
    in->total = count;
    out->total = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        out->first[rank] = (int)out->total;
        out->total += out->count[rank];
    }
    return SVANTE_OK;
}

svante_status route_to_root(struct ranks *ranks, struct route *route,
                            int64_t count, int root)
{
    const svante_status status = route_open(ranks, route);

    if (status == SVANTE_OK)
        route->tally[root] = count;
    return route_settle(ranks, route, status);
}
