// The GPU's loop for Lennard-Jones. A file defines REAL_BITS first.
#pragma once

#include "dynamics/lj.h"
#include "pairs/near_cluster.cuh"

svante_status meet_lj_double(backend *on, const lj_job &job);

namespace
{

#include "dynamics/lj_math.h"

// In mixed precision each pair is met once. A PLAIN term has one kind and no
// partners.
constexpr bool COUNTED = REAL_BITS == 32;

template <bool IS_PLAIN, bool HAS_IMAGES, bool HAS_ENERGIES> struct Variant {
    static constexpr bool PLAIN = IS_PLAIN, IMAGES = HAS_IMAGES,
                          ENERGIES = HAS_ENERGIES;
    static constexpr int BLOCKS = !COUNTED ? 8 : PLAIN && !ENERGIES ? 24 : 16;
};

struct alignas(16) Entry {
    scalar value[LJ_VALUES];
};

// For each neighbour, and then each of the cluster: a bit for each target that
// must not meet it.
struct Marks {
    unsigned of[BATCH + CLUSTER];
};

// The lanes of a target share its partners. Unless each pair is met once, the
// batch has the target itself, which comes first.
HOT void mark_partners(const near_job &job, const Workspace &work,
                       Range cluster, int count, Marks &marks)
{
    const int target = target_at(0), slot = cluster.first + target;
    const bool listed = job.partners.first && slot < cluster.end;
    const int64_t *first =
        job.partners.first + (listed ? job.targets.order[slot] : 0);
    const int64_t start = listed ? first[0] : 0, end = listed ? first[1] : 0;

    for (int place = int(threadIdx.x); place < BATCH + CLUSTER; place += WARP)
        marks.of[place] = 0;
    __syncwarp();
    NO_UNROLL
    for (int64_t k = start - !COUNTED + threadIdx.x % LANES_PER_TARGET; k < end;
         k += LANES_PER_TARGET) {
        const int other =
            k < start ? slot : job.targets.place[job.partners.partner[k].index];

        if (other >= cluster.first && other < cluster.end)
            atomicOr(&marks.of[BATCH + other - cluster.first], 1u << target);
#pragma unroll 4
        for (int place = 0; place < count; place++)
            if (work.neighbour_slot[place] == other)
                atomicOr(&marks.of[place], 1u << target);
    }
    __syncwarp();
}

template <class V> struct Meeting {
    const lj_job &job;
    const Entry &only;
    const Workspace &work;
    const Marks &marks;
    const Range cluster;
    const scalar scale;
    real own[3][PACKS];
    int own_row[CLUSTER];
    real sum[3][PACKS] = {};
    scalar totals[PAIR_SUMS] = {};
    float reactions = 0; // their sizes, added up

    // Targets that the cluster lacks are put out of reach.
    __device__ Meeting(const lj_job &of, const Entry &entry,
                       const Workspace &in, const Marks &marked, Range targets)
        : job(of), only(entry), work(in), marks(marked), cluster(targets),
          scale(scalar(of.stage.books->scale))
    {
        UNROLL
        for (int n = 0; n < CLUSTER; n++) {
            const point target = work.cluster[target_at(n)];

            own[0][n / PACK].lane[n % PACK] =
                cluster.first + target_at(n) < cluster.end ? target.x * scale
                                                           : 1000;
            own[1][n / PACK].lane[n % PACK] = target.y * scale;
            own[2][n / PACK].lane[n % PACK] = target.z * scale;
            own_row[n] = int(target.charge) * job.kinds;
        }
    }

    // Readies lane i for the target at place n, and a source.
    __device__ void pair_up(int i, int n, point other, unsigned marked,
                            real d[3], real &u_sq, real value[LJ_VALUES]) const
    {
        const scalar x = own[0][n / PACK].lane[n % PACK] -
                         lone_product(other.x, scale),
                     y = own[1][n / PACK].lane[n % PACK] -
                         lone_product(other.y, scale),
                     z = own[2][n / PACK].lane[n % PACK] -
                         lone_product(other.z, scale);
        const scalar distance_sq = x * x + y * y + z * z;
        const bool left_out =
            !V::PLAIN && marked >> target_at(n) & 1 &&
            (!V::IMAGES || distance_sq < scalar(job.nearest_sq));
        const Entry entry =
            V::PLAIN ? only
                     : static_cast<const Entry *>(
                           job.table)[own_row[n] + int(other.charge)];

        d[0].lane[i] = x;
        d[1].lane[i] = y;
        d[2].lane[i] = z;
        u_sq.lane[i] = left_out ? OUT_OF_REACH : distance_sq;
        UNROLL
        for (int v = 0; v < LJ_VALUES; v++)
            value[v].lane[i] = entry.value[v];
    }

    __device__ void add_totals(const lj_terms &terms, const real d[3],
                               scalar share)
    {
        if (V::ENERGIES) {
            add_pair_virial(totals, terms.strength * share, d);
            totals[SYMMETRIC] =
                add_product(totals[SYMMETRIC], terms.energy, splat(share));
        }
    }

    // The four lanes of a target take two sources each.
    __device__ void meet_own_cluster()
    {
        constexpr int EACH = CLUSTER / LANES_PER_TARGET;
        real d[3] = {}, u_sq = splat(OUT_OF_REACH), value[LJ_VALUES] = {};

        UNROLL
        for (int i = 0; i < EACH; i++) {
            const int source = int(threadIdx.x % LANES_PER_TARGET) * EACH + i;

            pair_up(i, 0, work.cluster[source],
                    V::PLAIN ? 0 : marks.of[BATCH + source], d, u_sq, value);
            if (source == target_at(0) || cluster.first + source >= cluster.end)
                u_sq.lane[i] = OUT_OF_REACH;
        }

        const lj_terms terms = lj_terms_at(value, u_sq);

        UNROLL
        for (int i = 0; i < EACH; i++) {
            UNROLL
            for (int a = 0; a < 3; a++)
                sum[a][0].lane[0] += terms.strength.lane[i] * d[a].lane[i];
        }
        add_totals(terms, d, 0.5);
    }

    __device__ void meet(const Rows &rows, int place, bool is_padding)
    {
        const point other = work.neighbour[place];
        const unsigned marked = V::PLAIN ? 0 : marks.of[place];
        scalar reaction[3] = {};

        UNROLL
        for (int pack = 0; pack < PACKS; pack++) {
            real d[3], u_sq, value[LJ_VALUES];

            FOR_EACH_LANE (i)
                pair_up(i, PACK * pack + i, other, marked, d, u_sq, value);

            const lj_terms terms = lj_terms_at(value, u_sq);

            UNROLL
            for (int a = 0; a < 3; a++) {
                sum[a][pack] = sum[a][pack] + terms.strength * d[a];
                reaction[a] = add_product(reaction[a], terms.strength, d[a]);
            }
            add_totals(terms, d, COUNTED ? 1 : 0.5);
        }
        UNROLL
        for (int a = 0; a < 3 && COUNTED; a++) {
            const float counts = float(reaction[a]) * -float(NEAR_COUNTS);

            reactions += fabsf(counts);
            add_counts(rows.of[a] + work.neighbour_slot[place], counts,
                       !is_padding && counts != 0);
        }
    }
};

template <class V>
HOT void sum_group(const lj_job &job, const word_edges &edges,
                   const Entry &only, const Rows &rows, int group,
                   Workspace &work, Marks &marks)
{
    const near_job &near = job.near;
    double total = 0.0; // lane k has sum k

    for_each_cluster<COUNTED, V::IMAGES>(
        near, edges, group, work, [&](Range cluster, int count, bool first) {
            if (!V::PLAIN)
                mark_partners(near, work, cluster, count, marks);

            Meeting<V> meeting(job, only, work, marks, cluster);

            if (COUNTED && first)
                meeting.meet_own_cluster();
            NO_UNROLL
            for (int start = 0; start < count; start += WARP)
                meeting.meet(rows, start + int(threadIdx.x),
                             start + int(threadIdx.x) >= count);
            add_to_sums<COUNTED, 3>(near, rows, cluster, meeting.sum,
                                    meeting.reactions);
            UNROLL
            for (unsigned k = 0; k < PAIR_SUMS && V::ENERGIES; k++) {
                const double sum = warp_sum(double(meeting.totals[k]));

                total += k == threadIdx.x ? sum : 0;
            }
        });
    if (V::ENERGIES && threadIdx.x < PAIR_SUMS)
        near.virials[int64_t(group) * PAIR_SUMS + threadIdx.x] = total;
}

template <class V>
__global__ void __launch_bounds__(WARP, V::BLOCKS < MOST_BLOCKS ? V::BLOCKS
                                                                : MOST_BLOCKS)
    meet_members(const __grid_constant__ lj_job job,
                 const __grid_constant__ word_edges edges,
                 const __grid_constant__ Entry only,
                 const __grid_constant__ Rows rows)
{
    __shared__ Workspace work;
    __shared__ Marks marks;

    NO_UNROLL
    for (int group = int(blockIdx.x);
         group <= (job.near.targets.count - 1) / CLUSTER;
         group += int(gridDim.x))
        sum_group<V>(job, edges, only, rows, group, work, marks);
}

template <bool PLAIN, bool IMAGES>
svante_status launch_lj(backend *on, const lj_job &job)
{
    Entry only;

    for (int v = 0; v < LJ_VALUES; v++)
        only.value[v] = scalar(job.only_entry[v]);
    return launch(on,
                  job.near.potentials
                      ? meet_members<Variant<PLAIN, IMAGES, true>>
                      : meet_members<Variant<PLAIN, IMAGES, false>>,
                  near_blocks(on, job.near), WARP, job,
                  word_edges_of(job.near.edge), only, rows_of(job.near));
}

} // namespace
