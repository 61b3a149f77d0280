// The GPU's loop for the law of near.h. A file defines REAL_BITS first.
#pragma once

#include "pairs/near_cluster.cuh"

namespace
{

#include "pairs/law_math.h"

// COUNTED sums meet each pair once. With TERMS, the law is a vanishing one of
// that length.
template <bool IS_COUNTED, bool HAS_IMAGES, bool HAS_POTENTIALS,
          int LAW_TERMS = 0>
struct Variant {
    static constexpr bool COUNTED = IS_COUNTED, IMAGES = HAS_IMAGES,
                          POTENTIALS = HAS_POTENTIALS;
    static constexpr int TERMS = LAW_TERMS, ROWS = POTENTIALS ? NEAR_ROWS : 3;
    static constexpr int BLOCKS = sizeof(scalar) == 8 ? (POTENTIALS ? 8 : 12)
                                  : TERMS             ? 24
                                  : POTENTIALS        ? 16
                                                      : 20;
};

// Clamping u^2 to 1 makes a vanishing law exactly zero beyond the cutoff, with
// no mask.
template <class V> HOT real squared(const real d[3])
{
    real u_sq = d[0] * d[0] + d[1] * d[1];

    FOR_EACH_LANE (i)
        u_sq.lane[i] =
            V::TERMS ? saturated_multiply_add(float(d[2].lane[i]),
                                              float(d[2].lane[i]),
                                              float(u_sq.lane[i]))
                     : multiply_add(d[2].lane[i], d[2].lane[i], u_sq.lane[i]);
    return u_sq;
}

template <int TERMS> HOT real vanishing_strength(const law &law, real u_sq)
{

    const real inverse = real_rsqrt(u_sq), t = splat(scalar(1)) - u_sq;
    real smooth = splat(law.vanishing[TERMS - 1]);

    UNROLL
    for (int n = TERMS - 2; n >= 0; n--)
        smooth = smooth * t + law.vanishing[n];
    return inverse * inverse * inverse - smooth;
}

template <class V>
HOT pair_terms terms_at(const law &law, real u_sq, bool spare)
{
    if constexpr (V::TERMS > 0)
        return {vanishing_strength<V::TERMS>(law, u_sq), {}};
    else
        return pair_terms_at(&law, law.terms, u_sq, V::POTENTIALS, spare);
}

template <class V> struct Meeting {
    const near_job &job;
    const law &pair_law;
    const Rows &rows;
    const Workspace &work;
    const Range cluster;
    real own[3][PACKS], own_charge[PACKS];
    real sum[NEAR_ROWS][PACKS] = {};
    scalar virial[SYMMETRIC] = {};
    float reactions = 0; // their sizes, added up

    static constexpr scalar UNIT = V::COUNTED ? scalar(NEAR_COUNTS) : 1;

    __device__ Meeting(const near_job &of, const law &by, const Rows &to,
                       const Workspace &in, Range targets)
        : job(of), pair_law(by), rows(to), work(in), cluster(targets)
    {
        UNROLL
        for (int n = 0; n < CLUSTER; n++) {
            const point target = work.cluster[target_at(n)];

            own[0][n / PACK].lane[n % PACK] = target.x;
            own[1][n / PACK].lane[n % PACK] = target.y;
            own[2][n / PACK].lane[n % PACK] = target.z;
            own_charge[n / PACK].lane[n % PACK] = UNIT * target.charge;
        }
    }

    // The four lanes of a target take two sources each. A pair that touches,
    // other than a charge and itself, spoils the sum on purpose.
    __device__ void meet_own_cluster()
    {
        constexpr int EACH = CLUSTER / LANES_PER_TARGET;
        const int target = target_at(0), size = cluster.end - cluster.first;
        real d[3] = {}, charge = {};

        UNROLL
        for (int n = 0; n < EACH; n++) {
            const int source = int(threadIdx.x % LANES_PER_TARGET) * EACH + n;
            const point other = work.cluster[source];

            d[0].lane[n] = own[0][0].lane[0] - other.x;
            d[1].lane[n] = own[1][0].lane[0] - other.y;
            d[2].lane[n] = own[2][0].lane[0] - other.z;
            charge.lane[n] = other.charge;
        }

        real u_sq = squared<V>(d);

        FOR_EACH_LANE (n) {
            const int source = int(threadIdx.x % LANES_PER_TARGET) * EACH + n;
            const bool unused = (n >= EACH) | (max(source, target) >= size) |
                                ((source == target) & !V::POTENTIALS);

            u_sq.lane[n] = unused ? 1 : u_sq.lane[n];
            if (V::POTENTIALS && u_sq.lane[n] == 0 && source != target)
                charge.lane[n] = scalar(NAN);
        }

        const pair_terms terms = terms_at<V>(pair_law, u_sq, V::POTENTIALS);
        const real strength = terms.strength * charge;

        UNROLL
        for (int n = 0; n < EACH; n++) {
            UNROLL
            for (int a = 0; a < 3; a++)
                sum[a][0].lane[0] += strength.lane[n] * d[a].lane[n];
            if (V::POTENTIALS)
                sum[POTENTIAL_ROW][0].lane[0] +=
                    terms.potential.lane[n] * charge.lane[n];
        }
        if (V::POTENTIALS)
            add_pair_virial(virial, strength * (own_charge[0].lane[0] / 2), d);
    }

    __device__ void judge_touches(real u_sq, int pack, int place) const
    {
        FOR_EACH_LANE (i) {
            const int target = cluster.first + target_at(PACK * pack + i);

            if (u_sq.lane[i] == 0 && target < cluster.end)
                raise_clash(job, target, work.neighbour_slot[place]);
        }
    }

    __device__ void meet(int place, bool is_padding)
    {
        const point other = work.neighbour[place];
        scalar reaction[NEAR_ROWS] = {};

        UNROLL
        for (int pack = 0; pack < PACKS; pack++) {
            const real d[3] = {own[0][pack] - other.x, own[1][pack] - other.y,
                               own[2][pack] - other.z};
            const real u_sq = squared<V>(d);
            const pair_terms terms = terms_at<V>(pair_law, u_sq, !V::COUNTED);
            const real on_own = terms.strength * other.charge,
                       on_other = terms.strength * own_charge[pack];

            if (!V::COUNTED)
                judge_touches(u_sq, pack, place);
            UNROLL
            for (int a = 0; a < 3; a++) {
                sum[a][pack] = sum[a][pack] + on_own * d[a];
                reaction[a] = add_product(reaction[a], on_other, d[a]);
            }
            if (V::POTENTIALS) {
                sum[POTENTIAL_ROW][pack] =
                    sum[POTENTIAL_ROW][pack] + terms.potential * other.charge;
                reaction[POTENTIAL_ROW] = add_product(
                    reaction[POTENTIAL_ROW], terms.potential, own_charge[pack]);
                add_pair_virial(virial, on_own * own_charge[pack], d);
            }
        }
        if (!V::COUNTED)
            return;

        const int slot = work.neighbour_slot[place];

        UNROLL
        for (int row = 0; row < V::ROWS; row++) {
            reactions += float(fabs(reaction[row]));
            add_counts(rows.of[row] + slot,
                       float(row < 3 ? -reaction[row] : reaction[row]),
                       !is_padding);
        }
    }
};

template <class V>
HOT void sum_group(const near_job &job, const word_edges &edges,
                   const law &pair_law, const Rows &rows, int group,
                   Workspace &work)
{
    double virial = 0.0; // lane k has component k

    for_each_cluster<V::COUNTED, V::IMAGES>(
        job, edges, group, work, [&](Range cluster, int count, bool first) {
            Meeting<V> meeting(job, pair_law, rows, work, cluster);

            if (V::COUNTED && first)
                meeting.meet_own_cluster();
            NO_UNROLL
            for (int start = 0; start < count; start += WARP)
                meeting.meet(start + int(threadIdx.x),
                             start + int(threadIdx.x) >= count);
            add_to_sums<V::COUNTED, V::ROWS>(job, rows, cluster, meeting.sum,
                                             meeting.reactions);
            UNROLL
            for (unsigned k = 0; k < SYMMETRIC && V::POTENTIALS; k++) {
                const scalar total = warp_sum(meeting.virial[k]);

                virial += k == threadIdx.x ? total : 0;
            }
        });
    if (V::POTENTIALS && threadIdx.x < SYMMETRIC)
        job.virials[int64_t(group) * SYMMETRIC + threadIdx.x] =
            virial * (V::COUNTED ? 1 / NEAR_COUNTS : 0.5);
}

template <class V>
__global__ void __launch_bounds__(WARP, V::BLOCKS < MOST_BLOCKS ? V::BLOCKS
                                                                : MOST_BLOCKS)
    sum_near(const __grid_constant__ near_job job,
             const __grid_constant__ word_edges edges,
             const __grid_constant__ law pair_law,
             const __grid_constant__ Rows rows)
{
    __shared__ Workspace work;

    NO_UNROLL
    for (int group = int(blockIdx.x);
         group <= (job.targets.count - 1) / CLUSTER; group += int(gridDim.x))
        sum_group<V>(job, edges, pair_law, rows, group, work);
}

template <class V>
svante_status launch_near(backend *on, const near_job &job,
                          const pair_law &exact)
{
    law rounded;

    round_law(&rounded, &exact);
    return launch(on, sum_near<V>, near_blocks(on, job), WARP, job,
                  word_edges_of(job.edge), rounded, rows_of(job));
}

template <bool COUNTED, bool IMAGES>
svante_status launch_any_law(backend *on, const near_job &job,
                             const pair_law &law)
{
    return job.potentials
               ? launch_near<Variant<COUNTED, IMAGES, true>>(on, job, law)
               : launch_near<Variant<COUNTED, IMAGES, false>>(on, job, law);
}

} // namespace
