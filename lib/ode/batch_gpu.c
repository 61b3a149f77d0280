/* A batch on a GPU. Host arrays go in chunks, each through a slot with a stream
 * of its own, so that one chunk's copies and its last few systems overlap the
 * others' work. Device arrays are used in place, on the caller's stream. */
#include "core/clock.h"
#include "ode/chunks.h"

#include <string.h>

/* The back end, on a slot's stream. */
static struct backend queue_of(const struct gpu_run *run, int slot)
{
    struct backend queue = *run->backend;

    if (run->staged)
        queue.stream = run->gpu->slots[slot].stream;
    return queue;
}

static char *host_side(const struct gpu_run *run, int slot)
{
    return run->staged ? run->gpu->slots[slot].pinned : run->unpinned;
}

static svante_status launch_pass(struct gpu_run *run, int slot, bool second)
{
    const struct chunk *chunk = &run->chunks[slot];
    const struct gpu_kernel *kernel =
        &run->gpu->kernels[second ? RETAKING_METHOD : first_kernel(run->batch)];
    char *device = run->gpu->slots[slot].memory.data;
    struct backend queue = queue_of(run, slot);
    struct ode_job job = job_for_pass(run->batch, second);
    int64_t blocks = useful_blocks(kernel, chunk->count);

    /* Chunks in flight share the device. Each thread then takes more systems in
     * turn, which evens out their costs. */
    if (slots_in_use(run) == SLOTS)
        blocks = smaller(blocks, divide_up(kernel->loaded.resident_blocks, 2));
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

static svante_status fetch(struct gpu_run *run, int slot)
{
    const struct chunk *chunk = &run->chunks[slot];
    const char *device = run->gpu->slots[slot].memory.data;
    struct backend queue = queue_of(run, slot);

    return queue.ops->copy(&queue, host_side(run, slot) + chunk->tally_at,
                           device + chunk->tally_at,
                           chunk->fetched_end - chunk->tally_at);
}

static bool can_retake(const struct gpu_run *run)
{
    return run->batch->deferring_steps > 0 &&
           run->gpu->kernels[RETAKING_METHOD].loaded.function;
}

static svante_status submit(struct gpu_run *run, int slot, int64_t first)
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

static svante_status retire(struct gpu_run *run, int slot)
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

static svante_status run_chunks(struct gpu_run *run)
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

static svante_status prepare(struct gpu_run *run)
{
    const struct ode_batch *batch = run->batch;
    struct gpu_kernel *kernels = run->gpu->kernels;

    TRY(gpu_build_kernel(run->gpu, first_kernel(batch)));
    /* Only a call that waits can find out whether it needs this kernel. */
    if (batch->deferring_steps > 0)
        TRY(run->waits ? gpu_plan_kernel(run->gpu, RETAKING_METHOD)
                       : gpu_build_kernel(run->gpu, RETAKING_METHOD));
    /* Its workspace is sized by this, which only loading it will tell. */
    if (!kernels[RETAKING_METHOD].loaded.function)
        kernels[RETAKING_METHOD].loaded.resident_blocks =
            kernels[first_kernel(batch)].loaded.resident_blocks;
    return reserve_slots(run);
}

svante_status run_on_gpu(struct gpu_solver *gpu, const struct ode_batch *batch,
                         struct batch_result *result)
{
    struct gpu_run run = {.gpu = gpu,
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
