// The bonded terms on the GPU.
#include "core/reduce.cuh"
#include "dynamics/bonded_math.h"

namespace
{

__global__ void __launch_bounds__(SUM_THREADS)
    sum_terms(const __grid_constant__ bonded_job job)
{
    Sums<TERM_SUMS> sums = {};

    for (int64_t index = thread_index(); index < job.terms;
         index += thread_count())
        sum_term(&job, index, sums.value);
    if (job.energies && grid_sum(sums, job.stage.scratch))
        for (int k = 0; k < TERM_SUMS; k++)
            job.stage.books->term_sums[k] += sums.value[k];
}

__global__ void gather_forces(const __grid_constant__ bonded_job job)
{
    if (thread_index() < job.particles)
        gather_corners(&job, thread_index());
}

svante_status sum(backend *on, const bonded_job *job)
{
    const DeviceScope scope(on);

    TRY(launch(on, sum_terms, sum_blocks(job->terms), SUM_THREADS, *job));
    return job->force ? launch(on, gather_forces,
                               divide_up(job->particles, SUM_THREADS),
                               SUM_THREADS, *job)
                      : SVANTE_OK;
}

} // namespace

extern "C" const bonded_ops svante_cuda_bonded = {sum};
