/* The size and the memory of a batch's chunks on a GPU. */
#ifndef SVANTE_ODE_CHUNKS_H
#define SVANTE_ODE_CHUNKS_H

#include "ode/gpu.h"

/* A slot's memory has, in turn: the table of columns, atol, what is only read,
 * the tally, what is read and written, what is only written; then, on the
 * device alone, the list of deferred systems and the workspace. */
struct chunk {
    int64_t first, count;
    size_t tally_at, sent_end, fetched_end, workspace_at;
    struct ode_column *packed; /* as the host sees them */
    struct ode_job job;        /* only its pointers count */
};

struct gpu_run {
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

size_t table_bytes(const struct ode_batch *batch);

size_t atol_bytes(const struct gpu_run *run);

/* Sets its offsets and, unless the base is NULL, its packed columns. */
void lay_out(const struct gpu_run *run, struct chunk *chunk, char *base);

/* Of workspace. */
int64_t block_bytes(const struct gpu_kernel *kernel);

int64_t useful_blocks(const struct gpu_kernel *kernel, int64_t systems);

int slots_in_use(const struct gpu_run *run);

/* Sizes the chunks, and allocates all that they need. */
svante_status reserve_slots(struct gpu_run *run);

#endif
