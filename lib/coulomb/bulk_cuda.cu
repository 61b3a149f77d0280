// The loops of bulk.h on the GPU.
#include "core/reduce.cuh"
#include "coulomb/bulk_dipoles_math.h"
#include "coulomb/bulk_verdict_math.h"
#include "coulomb/survey_math.h"

namespace
{

constexpr int SURVEY_BLOCKS = 256, SETTING_THREADS = 128;

__global__ void __launch_bounds__(SUM_THREADS)
    survey_charges(const __grid_constant__ survey_job job)
{
    using Scratch = GridReduction<charge_tally, SURVEY_BLOCKS>;
    static_assert(sizeof(Scratch) <= SUM_SCRATCH_BYTES, "too many blocks");
    charge_tally own = {};

    for (int64_t i = thread_index(); i < job.count; i += thread_count())
        tally_charge(&own, &job, i);
    if (grid_reduce<SUM_THREADS>(
            own, charge_tally{},
            [](charge_tally *a, const charge_tally *b) { merge_tallies(a, b); },
            static_cast<Scratch *>(job.scratch)))
        publish_survey(&own, &job);
}

// One thread runs this once, so it should not cost the others registers.
template <int WIDTH>
__noinline__ __device__ void publish(const bulk_job &job, Sums<WIDTH> totals)
{
    double all[DIPOLE_TOTALS] = {};

    UNROLL
    for (int k = 0; k < WIDTH; k++)
        all[k] = totals.value[k];
    if (job.is_share)
        return publish_share(&job, all);

    const fault found = publish_verdict(
        &job, all, WIDTH > FORCE_TOTALS && job.request.potentials);

    if (found.kind != FAULT_NONE)
        record_fault(job.first_fault, found);
}

// To a multiprocessor, as their registers allow.
constexpr int concluding_blocks(bool heavy)
{
    return heavy ? 2 : 4;
}

constexpr int adding_blocks(bool partners)
{
    return partners ? 2 : 3;
}

template <bool WIDE, bool POTENTIALS, bool PARTNERS>
__global__ void __launch_bounds__(SUM_THREADS,
                                  concluding_blocks(WIDE || POTENTIALS ||
                                                    PARTNERS))
    conclude_slots(const __grid_constant__ bulk_job job)
{
    constexpr int WIDTH = POTENTIALS ? ALL_TOTALS : FORCE_TOTALS;
    double own[ALL_TOTALS] = {}, sum[NEAR_ROWS];
    Sums<WIDTH> totals;

    for (int64_t slot = thread_index(); slot < job.near.targets.count;
         slot += thread_count()) {
        conclude_slot(&job, slot, {WIDE, POTENTIALS, PARTNERS, false}, own,
                      sum);
        store_rows(job.result, WIDE, slot, sum);
    }
    memcpy(&totals, own, sizeof totals);
    if (grid_sum(totals, job.scratch))
        publish(job, totals);
}

__global__ void __launch_bounds__(SUM_THREADS, concluding_blocks(true))
    conclude_multipoles(const __grid_constant__ bulk_job job)
{
    Sums<DIPOLE_TOTALS> totals = {};

    for (int64_t slot = thread_index(); slot < job.near.targets.count;
         slot += thread_count())
        conclude_multipole(&job, slot, totals.value);
    if (grid_sum(totals, job.scratch))
        publish(job, totals);
}

// One thread's verdict takes a GPU longer than all the rest of this, so a host
// that is waiting anyway does that.
template <bool WIDE, bool PARTNERS>
__global__ void __launch_bounds__(SUM_THREADS, adding_blocks(PARTNERS))
    add_forces(const __grid_constant__ bulk_job job)
{
    const int64_t count = job.near.targets.count;
    const double unit = bulk_potential_unit(&job) * per_cutoff(&job);
    double own[ALL_TOTALS] = {}, sum[NEAR_ROWS],
           *force = job.request.add_to.force;
    Sums<FORCE_TOTALS> totals;

    for (int64_t slot = thread_index(); slot < count; slot += thread_count()) {
        const int64_t i = job.near.targets.order[slot];
        const double charge = job.given.charge[i];
        double before[3];

        UNROLL
        for (int a = 0; a < 3; a++)
            before[a] = force ? force[3 * i + a] : 0.0;
        conclude_slot(&job, slot, {WIDE, false, PARTNERS, false}, own, sum);
        // Rounded as a result that goes through memory is, for the same bits.
        UNROLL
        for (int a = 0; a < 3; a++)
            sum[a] = WIDE ? sum[a] : float(sum[a]);
        UNROLL
        for (int a = 0; a < 3; a++) {
            job.saved_force[a * count + slot] = before[a];
            if (force)
                force[3 * i + a] =
                    before[a] +
                    unit * from_frame(job.lattice.axis, sum, a) * charge;
        }
        if (!job.long_range)
            clear_near_sums(&job.near, slot);
    }
    memcpy(&totals, own, sizeof totals);
    block_reduce<SUM_THREADS>(totals, AddSums{});
    if (threadIdx.x == 0)
        job.reports->totals[blockIdx.x] = {{totals.value[0], totals.value[1],
                                            totals.value[2], totals.value[3]}};
    if (thread_index() == 0) {
        job.reports->control.charges = job.control->charges;
        job.reports->control.charge_unit = job.control->charge_unit;
        job.reports->control.alarms = job.control->alarms;
        job.control->alarms = {};
    }
}

template <bool WIDE, bool PARTNERS>
__global__ void __launch_bounds__(SETTING_THREADS)
    set_forces(const __grid_constant__ bulk_job job)
{
    follow_chain();
    if (thread_index() < job.near.targets.count)
        set_force(&job, int32_t(thread_index()), WIDE, PARTNERS);
}

__global__ void restore_forces(const __grid_constant__ bulk_job job)
{
    const int64_t slot = thread_index(), count = job.near.targets.count;

    for (int a = 0; a < 3 && slot < count; a++)
        job.request.add_to
            .force[3 * int64_t(job.near.targets.order[slot]) + a] =
            job.saved_force[a * count + slot];
}

__global__ void deliver(const __grid_constant__ bulk_job job)
{
    if (thread_index() < job.near.targets.count)
        deliver_particle(&job, thread_index());
}

svante_status survey(backend *on, const survey_job *job)
{
    const DeviceScope scope(on);

    return launch(on, survey_charges,
                  smaller(sum_blocks(job->count), SURVEY_BLOCKS), SUM_THREADS,
                  *job);
}

int64_t blocks_for(const backend *on, const bulk_job &job)
{
    const conclusion kind = conclusion_of(&job);
    const int at_once = job.saved_force
                            ? adding_blocks(kind.partners)
                            : concluding_blocks(kind.wide || kind.potentials ||
                                                kind.partners || job.pull);

    return smaller(sum_blocks(job.near.targets.count),
                   at_once * state_of(on)->multiprocessors);
}

svante_status conclude(backend *on, const bulk_job *job)
{
    using Kernel = void (*)(bulk_job);
    static const Kernel adding[2][2] = {
        {add_forces<false, false>, add_forces<false, true>},
        {add_forces<true, false>, add_forces<true, true>}};
    static const Kernel setting[2][2] = {
        {set_forces<false, false>, set_forces<false, true>},
        {set_forces<true, false>, set_forces<true, true>}};
    static const Kernel concluding[2][2][2] = {
        {{conclude_slots<false, false, false>,
          conclude_slots<false, false, true>},
         {conclude_slots<false, true, false>,
          conclude_slots<false, true, true>}},
        {{conclude_slots<true, false, false>,
          conclude_slots<true, false, true>},
         {conclude_slots<true, true, false>,
          conclude_slots<true, true, true>}}};
    const DeviceScope scope(on);
    const conclusion kind = conclusion_of(job);

    if (is_unjudged(job))
        return launch_chained(
            on, setting[kind.wide][kind.partners],
            {unsigned(divide_up(job->near.targets.count, SETTING_THREADS)),
             SETTING_THREADS},
            *job);
    if (job->saved_force)
        return launch(on, adding[kind.wide][kind.partners],
                      blocks_for(on, *job), SUM_THREADS, *job);
    TRY(launch(on,
               job->pull
                   ? conclude_multipoles
                   : concluding[kind.wide][kind.potentials][kind.partners],
               blocks_for(on, *job), SUM_THREADS, *job));
    return launch(on, deliver, divide_up(job->near.targets.count, SUM_THREADS),
                  SUM_THREADS, *job);
}

svante_status await(backend *on, const bulk_job *job)
{
    const DeviceScope scope(on);
    double totals[DIPOLE_TOTALS] = {};
    bulk_job on_host = *job;

    TRY(cuda_check(on, cudaStreamSynchronize(stream_of(on))));
    if (!job->saved_force)
        return SVANTE_OK;
    for (int64_t block = blocks_for(on, *job) - 1; block >= 0; block--)
        for (int k = 0; k < FORCE_TOTALS; k++)
            totals[k] += job->reports->totals[block].value[k];
    on_host.control = &job->reports->control;
    publish_verdict(&on_host, totals, false);
    if (on_host.control->delivery.passed || !job->request.add_to.force)
        return SVANTE_OK;
    return launch(on, restore_forces,
                  divide_up(job->near.targets.count, SUM_THREADS), SUM_THREADS,
                  *job);
}

} // namespace

extern "C" const bulk_ops svante_cuda_bulk = {survey, conclude, await};
