// The GPU's loop over screened pairs. Four lanes share a target, and each takes
// a pack of its neighbours at a time.
#pragma once

#include "dipolar/dipolar_cuda.cuh"

namespace
{

struct Neighbourhood : Workspace {
    Moments moments[BATCH];
};

template <bool POTENTIALS>
HOT void meet_batch(const near_job &job, const screen &law,
                    const Neighbourhood &work, int count, int target,
                    bool is_real, const multipole &own, intake &sums)
{
    const point place = work.cluster[threadIdx.x / LANES_PER_TARGET];

    NO_UNROLL
    for (int start = 0; start < count; start += PACK * LANES_PER_TARGET) {
        const int first = start + int(threadIdx.x % LANES_PER_TARGET);
        multipole source;
        real d[3];

        FOR_EACH_LANE (i) {
            const point other = work.neighbour[first + LANES_PER_TARGET * i];

            d[0].lane[i] = place.x - other.x;
            d[1].lane[i] = place.y - other.y;
            d[2].lane[i] = place.z - other.z;
            set_lane(source, i, work.moments[first + LANES_PER_TARGET * i]);
        }

        const real u_sq = real_dot(d, d);
        const radial terms = screened_at(&law, u_sq);

        take_in(&sums, {true, POTENTIALS}, &terms, d, &own, &source);
        if (has_touch(u_sq) && is_real)
            FOR_EACH_LANE (i)
                if (u_sq.lane[i] == 0)
                    judge_pair(
                        job, target,
                        work.neighbour_slot[first + LANES_PER_TARGET * i]);
    }
}

HOT scalar pack_sum(real pack)
{
    return (pack.lane[0] + pack.lane[1]) + (pack.lane[2] + pack.lane[3]);
}

// Lane k gets component k of the virial.
template <bool POTENTIALS>
HOT void hand_in(const near_job &job, int target, bool is_real,
                 const multipole &own, const intake &sums, double &virial)
{
    UNROLL
    for (int row = 0; row < DIPOLE_ROWS; row++) {
        scalar total = pack_sum(intake_sum(&sums, &own, row));

        total += __shfl_xor_sync(ALL_LANES, total, 1);
        total += __shfl_xor_sync(ALL_LANES, total, 2);
        if (is_real && row % LANES_PER_TARGET == threadIdx.x % LANES_PER_TARGET)
            static_cast<double *>(
                job.sums)[int64_t(row) * job.targets.count + target] += total;
    }
    UNROLL
    for (unsigned k = 0; k < SYMMETRIC && POTENTIALS; k++) {
        const scalar total =
            warp_sum(pack_sum(intake_sum(&sums, &own, DIPOLE_ROWS + k)));

        virial += k == threadIdx.x ? total : 0;
    }
}

template <bool POTENTIALS>
__global__ void __launch_bounds__(WARP,
                                  sizeof(scalar) == 8 || POTENTIALS ? 8 : 16)
    sum_screened(const __grid_constant__ near_job job,
                 const __grid_constant__ word_edges edges,
                 const __grid_constant__ screen law)
{
    __shared__ Neighbourhood work;
    double virial = 0.0;

    for_each_cluster<false, true>(
        job, edges, int(blockIdx.x), work, [&](Range cluster, int count, bool) {
            const int target =
                cluster.first + int(threadIdx.x / LANES_PER_TARGET);
            const bool is_real = target < cluster.end;
            const Moments moments =
                is_real ? moments_at(job.targets, target) : Moments{};
            const multipole own = spread_over_lanes(moments.row);
            intake sums = {};

            for (int n = int(threadIdx.x); n - int(threadIdx.x) < count;
                 n += WARP)
                work.moments[n] =
                    n < count ? moments_at(job.sources, work.neighbour_slot[n])
                              : Moments{};
            __syncwarp();
            meet_batch<POTENTIALS>(job, law, work, count, target, is_real, own,
                                   sums);
            hand_in<POTENTIALS>(job, target, is_real, own, sums, virial);
        });
    if (POTENTIALS && threadIdx.x < SYMMETRIC)
        job.virials[int64_t(blockIdx.x) * SYMMETRIC + threadIdx.x] = virial;
}

svante_status launch_screened(backend *on, const near_job &job,
                              const screened_law &law)
{
    return launch(on, job.potentials ? sum_screened<true> : sum_screened<false>,
                  divide_up(job.targets.count, CLUSTER), WARP, job,
                  word_edges_of(job.edge), screen_of(&law));
}

} // namespace
