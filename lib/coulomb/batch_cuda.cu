// A batch on the GPU: a thread plans a structure, a warp sums its pairs, and a
// block its waves.
#include "coulomb/batch_math.h"
#include "coulomb/ewald_cuda.cuh"
#include "math/real.cuh"

namespace
{

namespace four_lanes
{

using scalar = double;
using real = Pack<double>;
using lane_sum = double;

#include "coulomb/images_math.h"

struct Structure {
    const batch_job &job;
    const structure_plan &plan;
    const law &pair_law;
    const int64_t first;
    const int count;
    double virial[SYMMETRIC] = {};

    __device__ int64_t partner(int i, int step) const
    {
        return first + (i + step < count ? i + step : i + step - count);
    }

    // No two lanes have one particle, nor at any one step one partner.
    __device__ void take_steps(int i, int first_step)
    {
        const int64_t own = first + min(i, count - 1);
        const atom64 atom = job.atoms[own];
        real fraction[3] = {}, charge = {}, weight;

        FOR_EACH_LANE (n) {
            if (is_step_taken(i, first_step + n, count)) {
                const atom64 other = job.atoms[partner(i, first_step + n)];

                UNROLL
                for (int k = 0; k < 3; k++)
                    fraction[k].lane[n] =
                        fraction_of(atom.word[k] - other.word[k]);
                charge.lane[n] = other.charge;
            }
            weight.lane[n] =
                atom.charge * charge.lane[n] * (first_step + n ? 1.0 : 0.5);
        }

        const image_sums sums =
            meet_images(&plan, &pair_law, fraction, weight, virial);

        if (is_step_taken(i, first_step, count))
            add(own,
                [&](int k) { return add_product(0.0, sums.row[k], charge); });
        FOR_EACH_LANE (n) {
            __syncwarp();
            if (first_step + n == 0 || !is_step_taken(i, first_step + n, count))
                continue;

            const int64_t j = partner(i, first_step + n);

            add(j, [&](int k) {
                return (k < 3 ? -atom.charge : atom.charge) *
                       sums.row[k].lane[n];
            });
            if (sums.nearest_sq.lane[n] < plan.closest_sq)
                atomicMax(
                    &job.alarms[judge_closeness(job.atoms[own], job.atoms[j])],
                    clash_code(smaller(own, j), larger(own, j)));
        }
        __syncwarp();
    }

    template <class Term> __device__ void add(int64_t i, Term term) const
    {
        double sum[NEAR_ROWS];

        load_rows(job.sums, true, i, sum);
        UNROLL
        for (int k = 0; k < NEAR_ROWS; k++)
            sum[k] += term(k);
        store_rows(job.sums, true, i, sum);
    }
};

__global__ void __launch_bounds__(WARP, 12)
    sum_pairs(const __grid_constant__ batch_job job)
{
    __shared__ structure_plan plan;
    __shared__ law pair_law;
    const int64_t number = blockIdx.x, first = job.first[number];
    const int count = int(job.first[number + 1] - first);

    if (job.plans[number].images[0] == 0)
        return;
    if (threadIdx.x == 0) {
        plan = job.plans[number];
        round_law(&pair_law, &job.laws[plan.rung - FIRST_RUNG]);
    }
    __syncwarp();
    for (int i = int(threadIdx.x); i < count; i += WARP)
        start_particle(&job, &plan, first + i);
    __syncwarp();

    // A warp may run on from one pack of steps into the next, if the structure
    // is long enough for their partners to stay apart.
    const int stride =
        count >= WARP + PACK ? count : WARP * int(divide_up(count, WARP));
    const int items = stride * (count / 2 / PACK + 1);
    Structure structure = {job, plan, pair_law, first, count};

    for (int start = 0; start < items; start += WARP) {
        const int item = start + int(threadIdx.x);

        structure.take_steps(item % stride, item / stride * PACK);
    }
    UNROLL
    for (int k = 0; k < SYMMETRIC; k++) {
        const double total = warp_sum(structure.virial[k]);

        if (threadIdx.x == 0)
            job.plans[number].virial[k] = total;
    }
}

} // namespace four_lanes

using namespace one_lane;

__global__ void plan_structures(const __grid_constant__ batch_job job)
{
    if (thread_index() >= job.structures)
        return;

    const int alarm = plan_structure(&job, thread_index());

    if (alarm != NO_ALARM)
        atomicMax(&job.alarms[alarm], clash_code(thread_index(), 0));
}

HOT void fill_block(const batch_job &job, const wave_set &waves, int number,
                    wave_block &block, double virial[SYMMETRIC])
{
    const segment own =
        number < waves.segments ? segment_at(&waves, number) : segment{};
    double factor[SEGMENT][2] = {};

    sum_factors(waves, own, job.atoms, true, job.first[blockIdx.x],
                job.first[blockIdx.x + 1], factor);
    block.segment = own;
    UNROLL
    for (int n = 0; n < SEGMENT; n++)
        for (int k = 0; k < 2; k++)
            block.factor[n][k] = factor[n][k];
    for (int n = 0; n < own.length; n++)
        weigh_wave(&waves, &own, n, block.factor[n], virial);
}

__global__ void __launch_bounds__(WAVE_THREADS, 4)
    sum_waves(const __grid_constant__ batch_job job)
{
    __shared__ wave_block blocks[WAVE_THREADS];
    const int64_t number = blockIdx.x, end = job.first[number + 1];
    const structure_plan &plan = job.plans[number];
    const wave_set &waves = plan.waves;
    Sums<STRUCTURE_TOTALS> totals = {};

    if (plan.images[0] == 0)
        return;
    for (int first = 0; first < waves.segments; first += WAVE_THREADS) {
        const int count = min(int(waves.segments) - first, WAVE_THREADS);

        fill_block(job, waves, first + int(threadIdx.x), blocks[threadIdx.x],
                   totals.value);
        __syncthreads();
        for (int64_t i = job.first[number] + threadIdx.x; i < end;
             i += WAVE_THREADS) {
            const wave_atom atom = wave_atom_of(waves, job.atoms[i]);
            double sum[4] = {};

            for (int b = 0; b < count; b++)
                if (blocks[b].segment.length > 0)
                    add_from_block(&atom, nullptr, &blocks[b], sum, nullptr);
            UNROLL
            for (int n = 0; n < 3; n++)
                job.waves[i][waves.axis[n]] += 2 * M_PI * sum[n];
            job.waves[i][3] += sum[3];
        }
        __syncthreads();
    }
    for (int64_t i = job.first[number] + threadIdx.x; i < end;
         i += WAVE_THREADS)
        finish_particle(&job, &plan, i, totals.value);
    block_reduce<WAVE_THREADS>(totals, AddSums{});
    if (threadIdx.x == 0)
        atomicMax(&job.alarms[finish_structure(&job, number, totals.value)],
                  clash_code(number, 0));
}

__global__ void
deliver_particles(const __grid_constant__ batch_job job,
                  const __grid_constant__ accumulators to,
                  const __grid_constant__ structure_result total)
{
    if (thread_index() < job.particles)
        deliver_from_batch(&job, &to, &total, thread_index());
}

svante_status sum(backend *on, const batch_job *job)
{
    const DeviceScope scope(on);

    TRY(launch(on, plan_structures, divide_up(job->structures, WARP), WARP,
               *job));
    TRY(launch(on, four_lanes::sum_pairs, job->structures, WARP, *job));
    return launch(on, sum_waves, job->structures, WAVE_THREADS, *job);
}

svante_status deliver(backend *on, const batch_job *job, const accumulators *to,
                      const structure_result *total)
{
    const DeviceScope scope(on);

    return launch(on, deliver_particles, divide_up(job->particles, SUM_THREADS),
                  SUM_THREADS, *job, *to, *total);
}

} // namespace

extern "C" const batch_ops svante_cuda_batch = {sum, deliver};
