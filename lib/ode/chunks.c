#include "ode/chunks.h"

#define WANTED_CHUNKS 8
#define MAX_CHUNK_BYTES ((int64_t)64 << 20)
#define MAX_SLOT_BYTES ((int64_t)2 << 30)
#define ALIGNMENT 256

static size_t aligned(size_t bytes)
{
    return (size_t)divide_up((int64_t)bytes, ALIGNMENT) * ALIGNMENT;
}

size_t table_bytes(const struct ode_batch *batch)
{
    return aligned((size_t)batch->column_count * sizeof(struct ode_column));
}

size_t atol_bytes(const struct gpu_run *run)
{
    return (size_t)run->gpu->code->shape.variables * sizeof(double);
}

/* Gives the columns of one use their places, if there is a base for them. */
static size_t place_columns(const struct gpu_run *run, struct chunk *chunk,
                            unsigned use, char *base, size_t at)
{
    for (int k = 0; k < run->batch->column_count; k++) {
        const struct bound_column *bound = &run->batch->columns[k];
        const int size = type_size(bound->column.type);

        if (!is_staged(bound) || bound->use != use)
            continue;
        if (base)
            chunk->packed[k] =
                (struct ode_column){base + at, size, 0.0, bound->column.type};
        at += aligned((size_t)(chunk->count * size));
    }
    return at;
}

void lay_out(const struct gpu_run *run, struct chunk *chunk, char *base)
{
    const size_t head = table_bytes(run->batch) + aligned(atol_bytes(run));
    const size_t list = run->batch->deferring_steps > 0
                            ? (size_t)chunk->count * sizeof(int32_t)
                            : 0;

    chunk->tally_at = place_columns(run, chunk, COLUMN_IS_READ, base, head);
    chunk->sent_end =
        place_columns(run, chunk, COLUMN_IS_READ | COLUMN_IS_WRITTEN, base,
                      chunk->tally_at + ALIGNMENT);
    chunk->fetched_end =
        place_columns(run, chunk, COLUMN_IS_WRITTEN, base, chunk->sent_end);
    chunk->workspace_at = chunk->fetched_end + aligned(list);
}

static struct chunk measure_chunk(const struct gpu_run *run, int64_t count)
{
    struct chunk chunk = {.count = count};

    lay_out(run, &chunk, NULL);
    return chunk;
}

static int64_t block_systems(const struct gpu_kernel *kernel)
{
    return kernel->form.block_threads / kernel->form.lanes;
}

int64_t block_bytes(const struct gpu_kernel *kernel)
{
    return block_systems(kernel) * kernel->form.global_reals *
           (int64_t)sizeof(double);
}

int64_t useful_blocks(const struct gpu_kernel *kernel, int64_t systems)
{
    return smaller(kernel->loaded.resident_blocks,
                   divide_up(systems, block_systems(kernel)));
}

/* The workspace that a method could use, and the least that it needs. */
static void size_workspace(const struct gpu_run *run, int index,
                           int64_t *wanted, int64_t *least)
{
    const struct gpu_kernel *kernel = &run->gpu->kernels[index];

    *wanted = larger(*wanted, useful_blocks(kernel, run->batch->job.count) *
                                  block_bytes(kernel));
    *least = larger(*least, block_bytes(kernel));
}

/* Sizes the chunks and the workspace to fit a slot. Returns the bytes of the
 * smallest slot that would do, if this one will not; otherwise 0. */
static int64_t plan_chunks(struct gpu_run *run, int64_t slot_bytes)
{
    const struct ode_batch *batch = run->batch;
    const struct gpu_kernel *kernel = &run->gpu->kernels[first_kernel(batch)];
    const int64_t count = batch->job.count;
    const int64_t smallest = (int64_t)measure_chunk(run, 1).workspace_at;
    int64_t wanted = 0, least = 0, low = 1, high = count;

    size_workspace(run, first_kernel(batch), &wanted, &least);
    if (batch->deferring_steps > 0)
        size_workspace(run, RETAKING_METHOD, &wanted, &least);
    if (smallest + least > slot_bytes)
        return smallest + least;
    run->workspace_bytes =
        (size_t)larger(least, smaller(wanted, (slot_bytes - smallest) / 2));

    const int64_t room = smaller(slot_bytes - (int64_t)run->workspace_bytes,
                                 larger(MAX_CHUNK_BYTES, smallest));

    if (run->staged)
        high = divide_up(
            count, larger(1, smaller(WANTED_CHUNKS,
                                     count / (kernel->loaded.resident_blocks *
                                              block_systems(kernel)))));
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;

        if ((int64_t)measure_chunk(run, middle).workspace_at <= room)
            low = middle;
        else
            high = middle - 1;
    }
    run->chunk_systems = low;
    return 0;
}

int slots_in_use(const struct gpu_run *run)
{
    return run->staged ? (int)smaller(SLOTS, divide_up(run->batch->job.count,
                                                       run->chunk_systems))
                       : 1;
}

/* A count that keeps changing should not allocate each time. */
static size_t with_slack(size_t bytes, size_t held, int64_t limit)
{
    return held ? (size_t)smaller((int64_t)(bytes + bytes / 4), limit) : bytes;
}

static svante_status reserve_slot(struct gpu_run *run, struct gpu_slot *slot,
                                  int64_t slot_bytes)
{
    const struct ode_device_ops *ops = run->gpu->ops;
    const struct chunk chunk = measure_chunk(run, run->chunk_systems);
    const size_t needed = chunk.workspace_at + run->workspace_bytes;

    if (needed > slot->memory.bytes) {
        const size_t bytes = with_slack(needed, slot->memory.bytes, slot_bytes);

        buffer_release(run->backend, &slot->memory);
        /* The gaps between columns are copied too. */
        TRY(buffer_reserve_zeroed(run->backend, &slot->memory, bytes));
    }
    if (!run->staged)
        return SVANTE_OK;
    if (!slot->stream)
        TRY(ops->open_stream(run->backend, &slot->stream));
    if (chunk.fetched_end > slot->pinned_bytes) {
        const size_t bytes =
            with_slack(chunk.fetched_end, slot->pinned_bytes, slot_bytes);
        void *pinned = NULL;

        TRY(ops->allocate_pinned(run->backend, bytes, &pinned));
        if (slot->pinned)
            ops->release_pinned(run->backend, slot->pinned);
        slot->pinned = pinned;
        slot->pinned_bytes = bytes;
    }
    return SVANTE_OK;
}

void gpu_drop_memory(struct gpu_solver *gpu)
{
    struct backend *backend = &gpu->model->context->backend;

    for (struct gpu_slot *slot = gpu->slots; slot < gpu->slots + SLOTS;
         slot++) {
        buffer_release(backend, &slot->memory);
        if (slot->pinned)
            gpu->ops->release_pinned(backend, slot->pinned);
        if (slot->stream)
            gpu->ops->close_stream(backend, slot->stream);
        *slot = (struct gpu_slot){0};
    }
    arena_release(backend, &gpu->scratch);
}

/* Where the device has too little memory, the chunks shrink until they fit. */
static svante_status fit_slots(struct gpu_run *run)
{
    struct gpu_solver *gpu = run->gpu;
    int64_t tables = 0, slot_bytes = MAX_SLOT_BYTES;
    svante_status status = SVANTE_ERROR_MEMORY;

    for (int index = 0; index < KERNELS; index++)
        tables += (int64_t)gpu->kernels[index].code.tables.used;
    if (gpu->fitting_bytes && plan_chunks(run, gpu->fitting_bytes) == 0)
        slot_bytes = gpu->fitting_bytes;
    if (gpu->max_bytes)
        slot_bytes =
            smaller(slot_bytes, ((int64_t)gpu->max_bytes - tables) / SLOTS);
    for (int slot = 0; slot < SLOTS; slot++)
        if ((int64_t)gpu->slots[slot].memory.bytes > slot_bytes)
            gpu_drop_memory(gpu);

    const int64_t least = plan_chunks(run, slot_bytes);

    if (least > 0)
        return FAIL(run->backend->message, SVANTE_ERROR_MEMORY,
                    "the cap of %zu bytes of GPU memory is too low: %" PRId64
                    " are needed",
                    gpu->max_bytes, tables + SLOTS * least);
    do {
        status = SVANTE_OK;
        for (int slot = 0; slot < slots_in_use(run) && status == SVANTE_OK;
             slot++)
            status = reserve_slot(run, &gpu->slots[slot], slot_bytes);
        if (status != SVANTE_ERROR_MEMORY)
            break;
        gpu_drop_memory(gpu);
        slot_bytes =
            (int64_t)(measure_chunk(run, run->chunk_systems).workspace_at +
                      run->workspace_bytes) /
            2;
        gpu->fitting_bytes = slot_bytes;
    } while (plan_chunks(run, slot_bytes) == 0);
    if (status != SVANTE_OK)
        gpu->fitting_bytes = 0;
    return status;
}

svante_status reserve_slots(struct gpu_run *run)
{
    const size_t each = table_bytes(run->batch);

    TRY(fit_slots(run));
    TRY(arena_reserve(run->backend, &run->gpu->scratch,
                      SLOTS * each + measure_chunk(run, 0).fetched_end));
    for (int slot = 0; slot < SLOTS; slot++)
        run->chunks[slot].packed =
            (struct ode_column *)(run->gpu->scratch.data + (size_t)slot * each);
    run->unpinned = run->gpu->scratch.data + SLOTS * each;
    return SVANTE_OK;
}
