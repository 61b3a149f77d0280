// The loops of bulk.h on the GPU.
#include "core/reduce.cuh"
#include "coulomb/bulk_verdict_math.h"

namespace
{

__global__ void __launch_bounds__(SUM_THREADS)
    survey_charges(const __grid_constant__ survey_job job)
{
    charge_survey own = {};

    for (int64_t i = thread_index(); i < job.count; i += thread_count())
        survey_charge(&own, &job, i);
    if (grid_reduce<SUM_THREADS>(
            own, charge_survey{},
            [](charge_survey *a, const charge_survey *b) {
                merge_charge_surveys(a, b);
            },
            static_cast<GridReduction<charge_survey, MAX_SUM_BLOCKS> *>(
                job.scratch)))
        publish_survey(own, job.control);
}

// One thread runs this once, so it should not cost the others registers.
template <int WIDTH>
__noinline__ __device__ void publish(const bulk_job &job, Sums<WIDTH> totals)
{
    double all[ALL_TOTALS] = {};

    UNROLL
    for (int k = 0; k < WIDTH; k++)
        all[k] = totals.value[k];

    const fault found = publish_verdict(&job, all, WIDTH == ALL_TOTALS);

    if (found.kind != FAULT_NONE)
        record_fault(job.first_fault, found);
}

template <int WIDTH>
__global__ void __launch_bounds__(SUM_THREADS, WIDTH == ALL_TOTALS ? 2 : 4)
    conclude_slots(const __grid_constant__ bulk_job job)
{
    double own[ALL_TOTALS] = {};
    Sums<WIDTH> totals;

    for (int64_t slot = thread_index(); slot < job.near.targets.count;
         slot += thread_count())
        conclude_slot(&job, slot, WIDTH == ALL_TOTALS, own);
    UNROLL
    for (int k = 0; k < WIDTH; k++)
        totals.value[k] = own[k];
    if (grid_sum(totals, job.scratch))
        publish(job, totals);
}

__global__ void deliver(const __grid_constant__ bulk_job job)
{
    if (thread_index() < job.near.targets.count &&
        is_deliverable(&job.control->verdict, job.request.unconditional))
        deliver_particle(&job, thread_index());
}

svante_status survey(backend *on, const survey_job *job)
{
    const DeviceScope scope(on);

    return launch(on, survey_charges, sum_blocks(job->count), SUM_THREADS,
                  *job);
}

svante_status conclude(backend *on, const bulk_job *job)
{
    const DeviceScope scope(on);
    const int64_t count = job->near.targets.count;
    const int64_t resident = 4 * int64_t(state_of(on)->multiprocessors);

    TRY(launch(on,
               job->request.potentials ? conclude_slots<ALL_TOTALS>
                                       : conclude_slots<FORCE_TOTALS>,
               smaller(sum_blocks(count), resident), SUM_THREADS, *job));
    return launch(on, deliver, divide_up(count, SUM_THREADS), SUM_THREADS,
                  *job);
}

} // namespace

extern "C" const bulk_ops svante_cuda_bulk = {survey, conclude};
