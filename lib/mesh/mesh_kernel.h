/* The CPU's loops over a tile, and its transforms. */
#ifndef SVANTE_MESH_MESH_KERNEL_H
#define SVANTE_MESH_MESH_KERNEL_H

#include "core/kernels.h"
#include "mesh/mesh.h"

struct tile_task {
    const struct mesh_job *job;
    const struct window_table *window;
    const struct sorted *sorted;
    int row; /* these two as in mesh_ops.gather */
    void *to;
};

/* mesh_loops.h has their text. */
struct mesh_kernels {
    void (*spread_tile)(const struct tile_task *task, int32_t number);
    void (*add_copies)(const struct mesh_job *job, int32_t plane);
    void (*gather_tile)(const struct tile_task *task, int32_t number);
};

DECLARE_KERNELS(mesh_kernels, 32);
DECLARE_KERNELS(mesh_kernels, 64);

svante_status cpu_plan_transforms(struct backend *backend,
                                  const struct mesh_job *job,
                                  struct transforms **transforms);
void cpu_free_transforms(struct backend *backend,
                         struct transforms *transforms);
svante_status cpu_forward(struct backend *backend,
                          struct transforms *transforms,
                          const struct mesh_job *job);
svante_status cpu_backward(struct backend *backend,
                           struct transforms *transforms,
                           const struct mesh_job *job, void *waves);

#endif
