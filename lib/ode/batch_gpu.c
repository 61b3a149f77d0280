/* A batch on a GPU. Host arrays go in chunks, each through a slot with a stream
 * of its own, so that one chunk's copies and its last few systems overlap the
 * others' work. Device arrays are used in place, on the caller's stream. */
#include "core/clock.h"
#include "ode/gpu.h"

#include <stdlib.h>
#include <string.h>

#define WANTED_CHUNKS 8
#define MAX_CHUNK_BYTES ((int64_t)64 << 20)
#define MAX_SLOT_BYTES ((int64_t)2 << 30)
#define ALIGNMENT 256

/* A slot's memory has, in turn: the table of columns, atol, what is only read,
 * the tally, what is read and written, what is only written; then, on the
 * device alone, the list of deferred systems and the workspace. */
struct chunk {
    int64_t first, count;
    size_t tally_at, sent_end, fetched_end, workspace_at;
    struct ode_column *packed; /* as the host sees them */
    struct ode_job job;        /* only its pointers count */
};

struct run {
    struct gpu_solver *gpu;
    struct backend *backend;
    const struct ode_batch *batch;
    struct batch_result *result;
    bool staged, waits;
    int64_t chunk_systems;
    size_t workspace_bytes;
    char *unpinned; /* takes the pinned memory's place if nothing is staged */
    struct chunk chunks[SLOTS];
};

static size_t aligned(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool is_staged(const struct bound_column *bound)
{
    return bound->column.data && !bound->on_device;
}

static size_t table_bytes(const struct ode_batch *batch)
{
    return aligned((size_t)batch->column_count * sizeof(struct ode_column));
}

static size_t atol_bytes(const struct run *run)
{
    return (size_t)run->gpu->code->shape.variables * sizeof(double);
}

/* Gives the columns of one use their places, if there is a base for them. */
static size_t place_columns(const struct run *run, struct chunk *chunk,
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

static void lay_out(const struct run *run, struct chunk *chunk, char *base)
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

static struct chunk measure_chunk(const struct run *run, int64_t count)
{
    struct chunk chunk = {.count = count};

    lay_out(run, &chunk, NULL);
    return chunk;
}

static int64_t block_systems(const struct gpu_kernel *kernel)
{
    return kernel->form.block_threads / kernel->form.lanes;
}

static int64_t block_bytes(const struct gpu_kernel *kernel)
{
    return block_systems(kernel) * kernel->form.global_reals *
           (int64_t)sizeof(double);
}

static int64_t useful_blocks(const struct gpu_kernel *kernel, int64_t systems)
{
    return smaller(kernel->loaded.resident_blocks,
                   divide_up(systems, block_systems(kernel)));
}

/* The workspace that a method could use, and the least that it needs. */
static void size_workspace(const struct run *run, svante_ode_method method,
                           int64_t *wanted, int64_t *least)
{
    const struct gpu_kernel *kernel = &run->gpu->kernels[method];

    *wanted = larger(*wanted, useful_blocks(kernel, run->batch->job.count) *
                                  block_bytes(kernel));
    *least = larger(*least, block_bytes(kernel));
}

/* Sizes the chunks and the workspace to fit a slot. Returns the bytes of the
 * smallest slot that would do, if this one will not; otherwise 0. */
static int64_t plan_chunks(struct run *run, int64_t slot_bytes)
{
    const struct ode_batch *batch = run->batch;
    const struct gpu_kernel *kernel = &run->gpu->kernels[batch->method];
    const int64_t count = batch->job.count;
    const int64_t smallest = (int64_t)measure_chunk(run, 1).workspace_at;
    int64_t wanted = 0, least = 0, low = 1, high = count;

    size_workspace(run, batch->method, &wanted, &least);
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

static int slots_in_use(const struct run *run)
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

static svante_status reserve_slot(struct run *run, struct gpu_slot *slot,
                                  int64_t slot_bytes)
{
    const struct ode_device_ops *ops = run->gpu->ops;
    const struct chunk chunk = measure_chunk(run, run->chunk_systems);
    const size_t needed = chunk.workspace_at + run->workspace_bytes;

    if (needed > slot->memory.bytes) {
        const size_t bytes = with_slack(needed, slot->memory.bytes, slot_bytes);

        buffer_release(run->backend, &slot->memory);
        TRY(buffer_reserve(run->backend, &slot->memory, bytes));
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
static svante_status reserve_slots(struct run *run)
{
    struct gpu_solver *gpu = run->gpu;
    int64_t tables = 0, slot_bytes = MAX_SLOT_BYTES;
    svante_status status = SVANTE_ERROR_MEMORY;

    for (int method = 0; method < METHODS; method++)
        tables += (int64_t)gpu->kernels[method].code.tables.used;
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
    } while (plan_chunks(run, slot_bytes) == 0);
    return status;
}

/* The back end, on a slot's stream. */
static struct backend queue_of(const struct run *run, int slot)
{
    struct backend queue = *run->backend;

    if (run->staged)
        queue.stream = run->gpu->slots[slot].stream;
    return queue;
}

static char *host_side(const struct run *run, int slot)
{
    return run->staged ? run->gpu->slots[slot].pinned : run->unpinned;
}

static svante_status launch_pass(struct run *run, int slot, bool second)
{
    const struct chunk *chunk = &run->chunks[slot];
    const struct gpu_kernel *kernel =
        &run->gpu->kernels[second ? RETAKING_METHOD : run->batch->method];
    char *device = run->gpu->slots[slot].memory.data;
    struct backend queue = queue_of(run, slot);
    struct ode_job job = job_for_pass(run->batch, second);
    int64_t blocks = useful_blocks(kernel, chunk->count);

    if (block_bytes(kernel) > 0)
        blocks = smaller(blocks,
                         (int64_t)run->workspace_bytes / block_bytes(kernel));
    memcpy(job.common, chunk->job.common, sizeof job.common);
    job.columns = (const struct ode_column *)device;
    job.atol = (const double *)(device + table_bytes(run->batch));
    job.tables = kernel->tables.data;
    job.workspace = (double *)(device + chunk->workspace_at);
    job.tally = (struct ode_tally *)(device + chunk->tally_at);
    job.deferred = (int32_t *)(device + chunk->fetched_end);
    job.count = chunk->count;
    return run->gpu->ops->launch(&queue, &kernel->loaded, blocks, &job);
}

static svante_status fetch(struct run *run, int slot)
{
    const struct chunk *chunk = &run->chunks[slot];
    const char *device = run->gpu->slots[slot].memory.data;
    struct backend queue = queue_of(run, slot);

    return queue.ops->copy(&queue, host_side(run, slot) + chunk->tally_at,
                           device + chunk->tally_at,
                           chunk->fetched_end - chunk->tally_at);
}

static bool can_retake(const struct run *run)
{
    return run->batch->deferring_steps > 0 &&
           run->gpu->kernels[RETAKING_METHOD].loaded.function;
}

static svante_status submit(struct run *run, int slot, int64_t first)
{
    const struct ode_batch *batch = run->batch;
    struct chunk *chunk = &run->chunks[slot];
    char *host = host_side(run, slot),
         *device = run->gpu->slots[slot].memory.data;
    struct backend queue = queue_of(run, slot);

    chunk->first = first;
    chunk->count = smaller(run->chunk_systems, batch->job.count - first);
    lay_out(run, chunk, host);
    for (int k = 0; k < batch->column_count; k++) {
        struct ode_column column = batch->columns[k].column;

        if (is_staged(&batch->columns[k])) {
            column = chunk->packed[k];
            column.data = device + (column.data - host);
        } else if (column.data) {
            column.data += first * column.stride;
        }
        set_job_column(&chunk->job, (struct ode_column *)host, k, column);
    }
    memcpy(host + table_bytes(batch), batch->job.atol, atol_bytes(run));
    memset(host + chunk->tally_at, 0, sizeof(struct ode_tally));
    if (run->staged)
        copy_columns(run->backend, batch, chunk->packed, COLUMN_IS_READ, first,
                     chunk->count, true);
    TRY(queue.ops->copy(&queue, device, host, chunk->sent_end));
    TRY(launch_pass(run, slot, false));
    if (can_retake(run))
        TRY(launch_pass(run, slot, true));
    return run->waits ? fetch(run, slot) : SVANTE_OK;
}

static svante_status retire(struct run *run, int slot)
{
    const struct chunk *chunk = &run->chunks[slot];
    const struct ode_tally *tally =
        (const struct ode_tally *)(host_side(run, slot) + chunk->tally_at);
    struct backend queue = queue_of(run, slot);

    TRY(queue.ops->wait(&queue));
    if (tally->deferred > 0 && tally->retaken == 0) {
        const double started = wall_seconds();

        TRY(gpu_build_kernel(run->gpu, RETAKING_METHOD));
        run->result->setup_seconds += wall_seconds() - started;
        TRY(launch_pass(run, slot, true));
        TRY(fetch(run, slot));
        TRY(queue.ops->wait(&queue));
    }
    if (run->staged)
        copy_columns(run->backend, run->batch, chunk->packed, COLUMN_IS_WRITTEN,
                     chunk->first, chunk->count, false);
    run->result->failed += (int64_t)tally->failed;
    run->result->retaken += (int64_t)tally->deferred;
    return run->batch->reports
               ? backend_progress(run->backend,
                                  (double)(chunk->first + chunk->count) /
                                      (double)run->batch->job.count)
               : SVANTE_OK;
}

static svante_status run_chunks(struct run *run)
{
    const int64_t chunks = divide_up(run->batch->job.count, run->chunk_systems);
    const int slots = slots_in_use(run);

    run->result->chunks = chunks;
    for (int64_t c = 0; c < chunks + slots; c++) {
        if (c >= slots && run->waits)
            TRY(retire(run, (int)(c % slots)));
        if (c < chunks)
            TRY(submit(run, (int)(c % slots), c * run->chunk_systems));
    }
    return SVANTE_OK;
}

static svante_status prepare(struct run *run)
{
    const struct ode_batch *batch = run->batch;
    const size_t each = table_bytes(batch);

    TRY(gpu_build_kernel(run->gpu, batch->method));
    /* Only a call that waits can find out whether it needs this kernel. */
    if (batch->deferring_steps > 0)
        TRY(run->waits ? gpu_plan_kernel(run->gpu, RETAKING_METHOD)
                       : gpu_build_kernel(run->gpu, RETAKING_METHOD));
    TRY(reserve_slots(run));
    TRY(arena_reserve(run->backend, &run->gpu->scratch,
                      SLOTS * each + measure_chunk(run, 0).fetched_end));
    for (int slot = 0; slot < SLOTS; slot++)
        run->chunks[slot].packed =
            (struct ode_column *)(run->gpu->scratch.data + (size_t)slot * each);
    run->unpinned = run->gpu->scratch.data + SLOTS * each;
    return SVANTE_OK;
}

svante_status run_on_gpu(struct gpu_solver *gpu, const struct ode_batch *batch,
                         struct batch_result *result)
{
    struct run run = {.gpu = gpu,
                      .backend = &gpu->model->context->backend,
                      .batch = batch,
                      .result = result};
    const double started = wall_seconds();

    for (int k = 0; k < batch->column_count; k++)
        run.staged |= is_staged(&batch->columns[k]);
    run.waits = run.staged || batch->counts;
    TRY(prepare(&run));
    result->setup_seconds += wall_seconds() - started;
    if (run.staged)
        TRY(backend_wait(run.backend));

    const svante_status status = run_chunks(&run);

    /* Nothing may still be on its way to memory that is about to be reused. */
    for (int slot = 0;
         status != SVANTE_OK && run.staged && slot < slots_in_use(&run);
         slot++) {
        struct backend queue = queue_of(&run, slot);

        (void)queue.ops->wait(&queue);
    }
    return status;
}
