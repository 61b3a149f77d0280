// The loops of leapfrog.h on the GPU. The build turns fused products off here.
#include "core/reduce.cuh"
#include "dynamics/books_math.h"

namespace
{

constexpr int THREADS = 128, MOVING_THREADS = 64;
constexpr int TRIO_VALUES = 9;

// A warp's trios. Its lanes load and store consecutive values through this, and
// so touch a ninth of the cache lines that they would with their own.
struct Tray {
    int32_t atom[3 * WARP];
    double x[TRIO_VALUES * WARP], d[TRIO_VALUES * WARP],
        force[TRIO_VALUES * WARP];

    // In the arrays, or negative if the particle is missing.
    __device__ int64_t place_of(int value) const
    {
        return 3 * int64_t(atom[value / 3]) + value % 3;
    }
};

// All the loads are under way before the first is needed.
HOT void fill_tray(const leapfrog_job &job, int lane, Tray &tray)
{
    double x[TRIO_VALUES], d[TRIO_VALUES], force[TRIO_VALUES],
        side[TRIO_VALUES];
    const double *sides = job.side ? job.side : job.force;

    UNROLL
    for (int turn = 0; turn < TRIO_VALUES; turn++) {
        const int64_t place = larger(tray.place_of(turn * WARP + lane), 0);

        x[turn] = job.position[place];
        d[turn] = job.step[place];
        force[turn] = job.force[place];
        side[turn] = sides[place];
    }
    UNROLL
    for (int turn = 0; turn < TRIO_VALUES; turn++) {
        tray.x[turn * WARP + lane] = x[turn];
        tray.d[turn * WARP + lane] = d[turn];
        tray.force[turn * WARP + lane] =
            job.side ? force[turn] + side[turn] : force[turn];
    }
}

HOT void prefetch(const void *address)
{
    asm volatile("prefetch.L1 [%0];" ::"l"(address));
}

HOT void empty_tray(const leapfrog_job &job, unsigned parts, int lane,
                    const Tray &tray)
{
    UNROLL
    for (int turn = 0; turn < TRIO_VALUES; turn++) {
        const int value = turn * WARP + lane;
        const int64_t place = tray.place_of(value);

        if (place >= 0)
            job.step[place] = tray.d[value];
        if (place >= 0 && parts & PART_MOVE)
            job.position[place] = tray.x[value];
    }
}

template <bool LANGEVIN>
HOT void advance_on_tray(const leapfrog_job &job, const members &own,
                         unsigned parts, int lane, Tray &tray, motion &state,
                         double *tally)
{
    members rows = own;

    UNROLL
    for (int n = 0; n < 3; n++)
        rows.atom[n] = 3 * lane + (own.present[n] ? n : 0);
    load_vectors(tray.x, &rows, state.x);
    load_vectors(tray.d, &rows, state.d);
    load_vectors(tray.force, &rows, state.force);
    if (!advance_trio(&job, &own, parts, LANGEVIN, &state, tally))
        return;
    store_vectors(tray.x, &rows, state.x);
    store_vectors(tray.d, &rows, state.d);
}

template <bool LANGEVIN>
__global__ void __launch_bounds__(MOVING_THREADS, 6)
    advance_trios(const __grid_constant__ leapfrog_job job, unsigned parts)
{
    __shared__ Tray trays[MOVING_THREADS / WARP];
    Tray &tray = trays[threadIdx.x / WARP];
    const int lane = int(threadIdx.x % WARP);
    Sums<TALLIES> tally = {};

    NO_UNROLL
    for (int64_t index = thread_index(); index - lane < job.trios;
         index += thread_count()) {
        const members own = members_of(&job, smaller(index, job.trios - 1));
        motion state;

        load_masses(&job, &own, &state);
        UNROLL
        for (int n = 0; n < 3; n++)
            tray.atom[3 * lane + n] =
                own.present[n] && index < job.trios ? int32_t(own.atom[n]) : -1;
        __syncwarp();
        // No kernel of a chain writes what has been read so far.
        follow_chain();
        prefetch(reinterpret_cast<const double *>(job.stage.books) + lane / 2);
        if (own.shape >= 0)
            prefetch(job.shapes + own.shape);
        fill_tray(job, lane, tray);
        if (is_halted(job.stage.books))
            break;
        __syncwarp();
        if (index < job.trios)
            advance_on_tray<LANGEVIN>(job, own, parts, lane, tray, state,
                                      tally.value);
        __syncwarp();
        empty_tray(job, parts, lane, tray);
        __syncwarp();
    }
    follow_chain();
    if (is_halted(job.stage.books))
        return;
    if (job.tallies && parts & PART_MOVE) {
        block_reduce<MOVING_THREADS>(tally, AddSums{});
        if (threadIdx.x == 0)
            memcpy(job.tallies[blockIdx.x], &tally, sizeof tally);
    }
    if (thread_index() == 0)
        note_pass(&job, parts, int(gridDim.x));
}

__global__ void adjust_particles(const __grid_constant__ leapfrog_job job,
                                 adjustment change)
{
    if (thread_index() < job.count && !is_halted(job.stage.books))
        adjust_particle(&job, change, thread_index());
}

// A block takes a bundle.
__global__ void __launch_bounds__(THREADS)
    shake_bundles(const __grid_constant__ leapfrog_job job)
{
    const int32_t *start = job.links.round_start;
    const int first_round = job.links.bundle_start[blockIdx.x],
              end_round = job.links.bundle_start[blockIdx.x + 1];
    bool changed = true;

    if (is_halted(job.stage.books))
        return;
    for (int index = start[first_round] + int(threadIdx.x);
         index < start[end_round]; index += THREADS)
        begin_link(&job, index);
    for (int sweep = 1; __syncthreads_or(changed); sweep++) {
        changed = false;
        for (int round = first_round; round < end_round; round++) {
            if (round > first_round)
                __syncthreads();
            for (int index = start[round] + int(threadIdx.x);
                 index < start[round + 1]; index += THREADS)
                changed |= shake_link(&job, index, sweep == MOST_SWEEPS);
        }
    }
}

__global__ void __launch_bounds__(SUM_THREADS)
    observe_motion(const __grid_constant__ leapfrog_job job)
{
    Sums<MOTION_SUMS> sums = {};

    if (is_halted(job.stage.books))
        return;
    for (int64_t index = thread_index(); index < job.trios;
         index += thread_count())
        observe_trio(&job, index, sums.value);
    for (int64_t index = thread_index(); index < job.links.count;
         index += thread_count())
        observe_link(&job, index, sums.value);
    if (grid_sum(sums, job.stage.scratch))
        memcpy(job.stage.books->motion, &sums, sizeof sums);
}

__global__ void __launch_bounds__(SUM_THREADS)
    keep_books(const __grid_constant__ books_job job, entry made)
{
    Sums<TALLIES> tally = {};

    if (made == ENTRY_TICK) {
#pragma unroll 4
        for (int part = int(threadIdx.x); part < job.stage.books->tally_parts;
             part += SUM_THREADS)
            for (int k = 0; k < TALLIES; k++)
                tally.value[k] += job.tallies[part][k];
        block_reduce<SUM_THREADS>(tally, AddSums{});
    }
    if (threadIdx.x == 0)
        make_entry(&job, made, tally.value);
    __syncthreads();
    for (unsigned word = threadIdx.x;
         made == ENTRY_PUBLISH && word < sizeof(books) / sizeof(int64_t);
         word += SUM_THREADS)
        reinterpret_cast<int64_t *>(&job.stage.bulletin->books)[word] =
            reinterpret_cast<const int64_t *>(job.stage.books)[word];
}

svante_status advance(backend *on, const leapfrog_job *job, unsigned parts)
{
    const DeviceScope scope(on);
    const int64_t blocks = larger(divide_up(job->trios, MOVING_THREADS), 1),
                  turns = divide_up(blocks, MOST_TALLY_PARTS);

    return launch_chained(
        on, job->friction > 0.0 ? advance_trios<true> : advance_trios<false>,
        {unsigned(divide_up(blocks, turns)), MOVING_THREADS}, *job, parts);
}

svante_status adjust(backend *on, const leapfrog_job *job, adjustment change)
{
    const DeviceScope scope(on);

    return launch(on, adjust_particles,
                  larger(divide_up(job->count, THREADS), 1), THREADS, *job,
                  change);
}

svante_status shake(backend *on, const leapfrog_job *job)
{
    const DeviceScope scope(on);

    return launch(on, shake_bundles, job->links.bundles, THREADS, *job);
}

svante_status observe(backend *on, const leapfrog_job *job)
{
    const DeviceScope scope(on);

    return launch(on, observe_motion, sum_blocks(job->trios), SUM_THREADS,
                  *job);
}

svante_status enter(backend *on, const books_job *job, entry made)
{
    const DeviceScope scope(on);

    return launch(on, keep_books, 1, SUM_THREADS, *job, made);
}

} // namespace

extern "C" const leapfrog_ops svante_cuda_leapfrog = {
    2 * THREADS, advance, adjust, shake, observe, enter};
