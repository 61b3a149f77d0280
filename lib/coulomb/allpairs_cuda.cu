// The steps of a sum over all pairs on the device. The verdict is reached there
// too, so the host need not wait to know that the result is good.
#include "core/reduce.cuh"
#include "coulomb/allpairs_cuda.cuh"
#include "coulomb/verdict_math.h"

namespace
{

// Enough parts that the last ones leave little of the GPU idle.
constexpr int WARPS_PER_MULTIPROCESSOR = 256;

static_assert(AUDITED_TARGETS <= TILE, "the first block gathers the audits");

struct Control {
    GridReduction<totals> reduction;
    audit audits[AUDITED_TARGETS];
    unsigned long long clash;
    int first_accepted;
    report verdict;
};

// In host memory, written by the device.
struct Reports {
    report awaited, enqueued;
    volatile int stood_in;
};

enum class Role {
    AWAITED,
    FIRST_TRY,
    STAND_IN
};

// Probes have no tighter sum to turn to, and no force to be judged by.
__host__ __device__ bool is_unconditional(const allpairs_job &job,
                                          bool stood_in)
{
    return job.request.unconditional ||
           (stood_in && job.request.targets != TARGET_PARTICLES);
}

__device__ void publish(report verdict, const allpairs_job &job, Role role,
                        Control *control, Reports *reports, fault *first_fault)
{
    verdict.stood_in = role == Role::STAND_IN;
    control->verdict = verdict;
    control->first_accepted = verdict.accepted;
    control->clash = 0;
    if (job.request.verdict) {
        // Steps that follow a halt must not spoil the verdict that caused it.
        if (job.request.potentials)
            *job.request.verdict = verdict;
        return;
    }
    if (role == Role::AWAITED)
        reports->awaited = verdict;
    else if (job.request.targets == TARGET_PARTICLES)
        reports->enqueued = verdict;
    if (!verdict.stood_in)
        return;
    if (!is_deliverable(&verdict, is_unconditional(job, true)))
        record_fault(first_fault, refusal(&verdict));
    else if (job.request.targets == TARGET_PARTICLES)
        reports->stood_in = 1;
}

__global__ void __launch_bounds__(TILE)
    conclude(const __grid_constant__ allpairs_job job,
             const __grid_constant__ allpairs_pass pass,
             const __grid_constant__ PairJob pairs, Role role, double *sums,
             Control *control, Reports *reports, fault *first_fault)
{
    const int64_t threads = int64_t(gridDim.x) * TILE;
    totals own = {};

    if (pairs.skip && *pairs.skip)
        return;
    for (int64_t slot = thread_index();
         slot < int64_t(pairs.target_tiles) * TILE; slot += threads) {
        double of_slot[SUM_ROWS];

        for (int row = 0; row < SUM_ROWS; row++)
            of_slot[row] = pairs.sums.take(sum_index(slot, row));
        if (slot < pairs.input.target_count)
            remove_scaled_pairs(&job, &pairs.input, slot, of_slot, &own.tally);
        for (int row = 0; row < SUM_ROWS; row++)
            sums[sum_index(slot, row)] = of_slot[row];
        if (slot < pairs.input.target_count)
            total_slot(&own, &job, &pairs.input, slot, of_slot);
    }
    for (int64_t block = thread_index(); block < pairs.blocks();
         block += threads)
        merge_tallies(&own.tally, &pairs.tallies[block]);
    if (thread_index() < audited_count(&pairs.input, &pairs.tables))
        own.audit = pairs.audits[thread_index()];
    if (grid_reduce<TILE>(
            own, totals{},
            [](totals *a, const totals *b) { merge_totals(a, b); },
            &control->reduction))
        publish(judge(&job, &pairs.input, &pass, &own, control->clash), job,
                role, control, reports, first_fault);
}

__global__ void deliver(const __grid_constant__ allpairs_job job,
                        const __grid_constant__ pair_input input,
                        const double *__restrict__ sums,
                        const report *__restrict__ verdict)
{
    if (thread_index() < input.target_count &&
        is_deliverable(verdict, is_unconditional(job, verdict->stood_in)))
        deliver_slot(&job, &input, sums, verdict, thread_index());
}

void divide_work(const backend *on, PairJob *pairs)
{
    const int64_t tiles = tile_count(pairs->input.target_count);
    const int64_t strips = pairs->input.targets == TARGET_PARTICLES
                               ? (tiles / 2 + 1) * STRIPS_PER_TILE
                               : divide_up(pairs->input.source_count, STRIP);
    const int64_t wanted = divide_up(int64_t(state_of(on)->multiprocessors) *
                                         WARPS_PER_MULTIPROCESSOR,
                                     tiles);

    pairs->target_tiles = int(tiles);
    pairs->strips_per_part = int(divide_up(strips, wanted));
    pairs->parts = int(divide_up(strips, pairs->strips_per_part));
}

svante_status enqueue_pass(backend *on, allpairs_work *work,
                           const allpairs_job *job, const allpairs_pass *pass,
                           Role role)
{
    Control *control = data_of<Control>(work->control);
    PairJob pairs = {};

    pairs.skip = role == Role::STAND_IN ? &control->first_accepted : nullptr;
    TRY(tiling_fill_cuda(on, &work->tiling, &job->tiling, pass->wide,
                         pairs.skip));
    pairs.input = pair_input_of(work, job, pass->wide);
    pairs.tables = pass->tables;
    pairs.audits = control->audits;
    pairs.clash = &control->clash;
    divide_work(on, &pairs);

    const size_t sums = size_t(pairs.target_tiles) * TILE * SUM_ROWS;

    TRY(buffer_reserve(on, &work->sums, sums * sizeof(double)));
    TRY(buffer_reserve(on, &work->tallies,
                       size_t(pairs.blocks()) * sizeof(tally)));
    TRY(buffer_reserve_zeroed(on, &work->partial,
                              sums * FixedSums::LIMBS * sizeof(int64_t)));
    pairs.sums = {data_of<unsigned long long>(work->partial), int64_t(sums)};
    pairs.tallies = data_of<tally>(work->tallies);
    TRY((pass->wide ? launch_pairs<double>
                    : launch_pairs<float>)(on, pairs, job->request.potentials));
    return launch(
        on, conclude,
        smaller(pairs.target_tiles, GridReduction<totals>::MAX_BLOCKS), TILE,
        *job, *pass, pairs, role, data_of<double>(work->sums), control,
        static_cast<Reports *>(work->reports), on->fault);
}

svante_status run(backend *on, allpairs_work *work, const allpairs_job *job,
                  const allpairs_pass *pass, const allpairs_pass *stand_in,
                  report *result)
{
    const DeviceScope scope(on);

    if (!work->reports)
        TRY(cuda_allocate_mapped(on, sizeof(Reports), &work->reports));
    TRY(buffer_reserve_zeroed(on, &work->control, sizeof(Control)));
    TRY(tiling_sort_cuda(on, &work->tiling, &job->tiling));
    TRY(enqueue_pass(on, work, job, pass,
                     stand_in ? Role::FIRST_TRY : Role::AWAITED));
    if (stand_in)
        TRY(enqueue_pass(on, work, job, stand_in, Role::STAND_IN));

    const pair_input input = pair_input_of(work, job, pass->wide);

    TRY(launch(on, deliver, tile_count(input.target_count), TILE, *job, input,
               data_of<double>(work->sums),
               &data_of<Control>(work->control)->verdict));
    if (stand_in)
        return SVANTE_OK;
    TRY(cuda_check(on, cudaStreamSynchronize(stream_of(on))));
    *result = static_cast<Reports *>(work->reports)->awaited;
    return SVANTE_OK;
}

void fetch_report(allpairs_work *work, report *result)
{
    *result = static_cast<Reports *>(work->reports)->enqueued;
}

bool needed_stand_in(allpairs_work *work)
{
    Reports *reports = static_cast<Reports *>(work->reports);

    if (!reports || !reports->stood_in)
        return false;
    reports->stood_in = 0;
    return true;
}

void release(backend *on, allpairs_work *work)
{
    const DeviceScope scope(on);

    cudaFreeHost(work->reports);
}

} // namespace

extern "C" const allpairs_ops svante_cuda_allpairs = {run, fetch_report,
                                                      needed_stand_in, release};
