// The loops of modes.h on the GPU.
#include "core/reduce.cuh"
#include "coulomb/modes_math.h"

namespace
{

__global__ void tabulate_rows(const __grid_constant__ modes_job job)
{
    if (thread_index() < alias_row_count(job.shape.points, 3))
        tabulate_row(&job, thread_index());
}

template <int WIDTH, class Add>
__device__ void sum_modes(const modes_job &job, double *to, Add add)
{
    Sums<WIDTH> sums = {};

    for (int64_t count = thread_index(); count < mode_count(&job);
         count += thread_count())
        add(count, sums.value);
    if (grid_sum(sums, job.scratch))
        for (int k = 0; k < WIDTH; k++)
            to[k] = sums.value[k];
}

__global__ void __launch_bounds__(SUM_THREADS)
    add_errors(const __grid_constant__ modes_job job, double *sum)
{
    sum_modes<1>(job, sum, [&](int64_t count, double *own) {
        *own += mode_error(&job, count);
    });
}

__global__ void __launch_bounds__(SUM_THREADS)
    set_influences(const __grid_constant__ modes_job job, double *self)
{
    sum_modes<SELF_TERMS>(job, self, [&](int64_t count, double *own) {
        set_influence(&job, count, own);
    });
}

__global__ void __launch_bounds__(SUM_THREADS)
    add_virials(const __grid_constant__ modes_job job, const void *waves,
                double *virial)
{
    sum_modes<SYMMETRIC>(job, virial, [&](int64_t count, double *own) {
        add_mode_virial(&job, count, waves, own);
    });
}

template <class Wave, class T>
__global__ void multiply(int64_t count, const T *influence, Wave *waves)
{
    constexpr int EACH = 2;
    const int64_t first =
        int64_t(blockIdx.x) * EACH * SUM_THREADS + threadIdx.x;
    Wave wave[EACH];
    T factor[EACH];

    follow_chain();
    UNROLL
    for (int n = 0; n < EACH; n++) {
        const int64_t place = smaller(first + n * SUM_THREADS, count - 1);

        wave[n] = waves[place];
        factor[n] = influence[place];
    }
    UNROLL
    for (int n = 0; n < EACH; n++)
        if (first + n * SUM_THREADS < count)
            waves[first + n * SUM_THREADS] = {wave[n].x * factor[n],
                                              wave[n].y * factor[n]};
}

__global__ void differentiate_modes(const __grid_constant__ modes_job job,
                                    const void *waves, int axis, void *to)
{
    if (thread_index() < mode_count(&job))
        differentiate_mode(&job, thread_index(), waves, axis, to);
}

svante_status tabulate(backend *on, const modes_job *job)
{
    const DeviceScope scope(on);

    return launch(on, tabulate_rows,
                  divide_up(alias_row_count(job->shape.points, 3), WARP), WARP,
                  *job);
}

svante_status estimate(backend *on, const modes_job *job, double *sum)
{
    const DeviceScope scope(on);

    return launch(on, add_errors, sum_blocks(mode_count(job)), SUM_THREADS,
                  *job, sum);
}

svante_status influence(backend *on, const modes_job *job, double *self)
{
    const DeviceScope scope(on);

    return launch(on, set_influences, sum_blocks(mode_count(job)), SUM_THREADS,
                  *job, self);
}

template <class Wave, class T>
svante_status multiply_as(backend *on, const modes_job *job, void *waves)
{
    return launch_chained(
        on, multiply<Wave, T>,
        {unsigned(divide_up(mode_count(job), 2 * SUM_THREADS)), SUM_THREADS},
        mode_count(job), static_cast<const T *>(job->influence),
        static_cast<Wave *>(waves));
}

svante_status convolve(backend *on, const modes_job *job, void *waves,
                       double *virial)
{
    const DeviceScope scope(on);

    if (virial)
        TRY(launch(on, add_virials, sum_blocks(mode_count(job)), SUM_THREADS,
                   *job, waves, virial));
    return job->shape.wide ? multiply_as<double2, double>(on, job, waves)
                           : multiply_as<float2, float>(on, job, waves);
}

svante_status differentiate(backend *on, const modes_job *job,
                            const void *waves, int axis, void *to)
{
    const DeviceScope scope(on);

    return launch(on, differentiate_modes,
                  divide_up(mode_count(job), SUM_THREADS), SUM_THREADS, *job,
                  waves, axis, to);
}

} // namespace

extern "C" const modes_ops svante_cuda_modes = {tabulate, estimate, influence,
                                                convolve, differentiate};
