#include "particles/staging.h"

#include "particles/array_cpu.h"

/* The elements from first on that fit in one slot. */
struct chunk {
    int64_t first, count;
    size_t bytes;
    void *on_device;
};

static int64_t chunk_capacity(const struct array *packed)
{
    return (int64_t)STAGE_BYTES / packed->stride;
}

static struct chunk nth_chunk(const struct array *packed, int64_t elements,
                              int64_t n)
{
    const int64_t first = n * chunk_capacity(packed);
    const int64_t count = smaller(chunk_capacity(packed), elements - first);

    return (struct chunk){first, count, (size_t)(count * packed->stride),
                          array_at(packed, first, 0)};
}

static svante_status reserve_packed(struct staging *staging,
                                    const struct array *like, int64_t count,
                                    struct array *packed)
{
    TRY(buffer_reserve(staging->backend, &staging->packed,
                       (size_t)(count * like->width * type_size(like->type))));
    *packed = packed_array(staging->packed.data, like->type, like->width);
    return SVANTE_OK;
}

static svante_status send_chunk(struct staging *staging,
                                const struct array_copy *copy,
                                struct chunk chunk)
{
    struct backend *backend = staging->backend;
    const int slot = staging->next_slot;
    void *pinned = NULL;

    staging->next_slot = (slot + 1) % STAGE_SLOTS;
    TRY(backend->ops->stage_open(backend, slot, &pinned));

    const struct array_copy pack = {
        .from = array_from(&copy->from, chunk.first),
        .to = packed_array(pinned, copy->from.type, copy->from.width),
        .count = chunk.count,
        .subject = copy->subject};
    struct fault fault = host_copy(backend, &pack, HOST_PACK);

    if (fault.kind != FAULT_NONE) {
        fault.first += chunk.first;
        return fault_report(&fault, backend->message);
    }
    return backend->ops->stage_send(backend, slot, chunk.on_device,
                                    chunk.bytes);
}

svante_status stage_to_device(struct staging *staging,
                              const struct array_copy *copy)
{
    struct array_copy convert = *copy;

    TRY(reserve_packed(staging, &copy->from, copy->count, &convert.from));

    const int64_t chunks =
        divide_up(copy->count, chunk_capacity(&convert.from));

    for (int64_t n = 0; n < chunks; n++)
        TRY(send_chunk(staging, copy,
                       nth_chunk(&convert.from, copy->count, n)));
    return staging->ops->copy(staging->backend, &convert);
}

static svante_status request_chunk(struct backend *backend, int slot,
                                   struct chunk chunk)
{
    void *pinned = NULL;

    TRY(backend->ops->stage_open(backend, slot, &pinned));
    return backend->ops->stage_fetch(backend, slot, chunk.on_device,
                                     chunk.bytes);
}

static svante_status receive_chunk(struct backend *backend, int slot,
                                   const struct array_copy *copy,
                                   struct chunk chunk)
{
    void *pinned = NULL;

    TRY(backend->ops->stage_open(backend, slot, &pinned));

    const struct array_copy unpack = {
        .from = packed_array(pinned, copy->to.type, copy->to.width),
        .to = array_from(&copy->to, chunk.first),
        .count = chunk.count,
        .add = copy->add};

    host_copy(backend, &unpack, HOST_COPY);
    return SVANTE_OK;
}

svante_status stage_to_host(struct staging *staging,
                            const struct array_copy *copy)
{
    struct backend *backend = staging->backend;
    struct array_copy convert = *copy;

    convert.add = false;
    TRY(reserve_packed(staging, &copy->to, copy->count, &convert.to));
    TRY(staging->ops->copy(backend, &convert));

    const int64_t chunks = divide_up(copy->count, chunk_capacity(&convert.to));

    for (int n = 0; n < smaller(chunks, STAGE_SLOTS); n++)
        TRY(request_chunk(backend, n, nth_chunk(&convert.to, copy->count, n)));
    TRY(backend_wait(backend));
    for (int64_t n = 0; n < chunks; n++) {
        const int slot = (int)(n % STAGE_SLOTS);

        TRY(receive_chunk(backend, slot, copy,
                          nth_chunk(&convert.to, copy->count, n)));
        if (n + STAGE_SLOTS < chunks)
            TRY(request_chunk(
                backend, slot,
                nth_chunk(&convert.to, copy->count, n + STAGE_SLOTS)));
    }
    return SVANTE_OK;
}
