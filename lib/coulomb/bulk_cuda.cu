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
        publish_survey(own, &job);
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
    if (!job.request.enqueue_only) {
        __threadfence_system();
        job.reports->arrived = 1;
    }
}

template <bool WIDE, bool POTENTIALS, bool PARTNERS> struct Conclusion {
    static constexpr int WIDTH = POTENTIALS ? ALL_TOTALS : FORCE_TOTALS;
    static constexpr int BLOCKS = WIDE || POTENTIALS || PARTNERS ? 2 : 4;

    static __device__ conclusion kind()
    {
        return {WIDE, POTENTIALS, PARTNERS};
    }
};

template <class C>
__global__ void __launch_bounds__(SUM_THREADS, C::BLOCKS)
    conclude_slots(const __grid_constant__ bulk_job job)
{
    double own[ALL_TOTALS] = {};
    Sums<C::WIDTH> totals;

    release_next_kernel();
    for (int64_t slot = thread_index(); slot < job.near.targets.count;
         slot += thread_count())
        conclude_slot(&job, slot, C::kind(), own);
    UNROLL
    for (int k = 0; k < C::WIDTH; k++)
        totals.value[k] = own[k];
    if (grid_sum(totals, job.scratch))
        publish(job, totals);
}

// Turns the flags into constants, one at a time.
template <bool... KNOWN, class... Flags>
svante_status launch_conclusion(backend *on, const bulk_job &job,
                                Flags... flags)
{
    if constexpr (sizeof...(flags) == 0) {
        using C = Conclusion<KNOWN...>;

        return launch(on, conclude_slots<C>,
                      smaller(sum_blocks(job.near.targets.count),
                              C::BLOCKS * state_of(on)->multiprocessors),
                      SUM_THREADS, job);
    } else {
        return [&](bool flag, auto... rest) {
            return flag ? launch_conclusion<KNOWN..., true>(on, job, rest...)
                        : launch_conclusion<KNOWN..., false>(on, job, rest...);
        }(flags...);
    }
}

__global__ void deliver(const __grid_constant__ bulk_job job)
{
    await_previous_kernel();
    if (thread_index() < job.near.targets.count)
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
    const conclusion kind = conclusion_of(job);

    TRY(launch_conclusion(on, *job, kind.wide, kind.potentials, kind.partners));
    return launch_early(on, deliver,
                        {unsigned(divide_up(count, SUM_THREADS)), SUM_THREADS},
                        *job);
}

} // namespace

extern "C" const bulk_ops svante_cuda_bulk = {survey, conclude};
