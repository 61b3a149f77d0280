// The walls and the field on the GPU.
#include "core/reduce.cuh"
#include "dynamics/external_math.h"

namespace
{

__global__ void __launch_bounds__(SUM_THREADS)
    push_particles(const __grid_constant__ external_job job)
{
    Sums<TERM_SUMS> sums = {};

    for (int64_t i = thread_index(); i < job.count; i += thread_count())
        sum_external(&job, i, sums.value);
    if (job.energies && grid_sum(sums, job.stage.scratch))
        for (int k = 0; k < TERM_SUMS; k++)
            job.stage.books->term_sums[k] += sums.value[k];
}

svante_status sum(backend *on, const external_job *job)
{
    const DeviceScope scope(on);

    return launch(on, push_particles, sum_blocks(job->count), SUM_THREADS,
                  *job);
}

} // namespace

extern "C" const external_ops svante_cuda_external = {sum};
