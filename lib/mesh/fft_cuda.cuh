// The GPU's transforms, as mesh_ops describes them.
#pragma once

#include "core/cuda.cuh"
#include "mesh/mesh.h"

svante_status cuda_plan_transforms(backend *on, const mesh_job *job,
                                   transforms **made);
void cuda_free_transforms(backend *on, transforms *plans);
svante_status cuda_forward(backend *on, transforms *plans, const mesh_job *job);
svante_status cuda_backward(backend *on, transforms *plans, const mesh_job *job,
                            void *waves);
