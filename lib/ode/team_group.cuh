// The team of a group of lanes, which is a warp or a part of one. Component i
// of a vector is in the registers of member i % TEAM_LANES; the model's memory
// and the matrices are in shared memory if they fit. All of a warp's groups
// keep in step, so every shuffle and barrier takes the whole warp.
#pragma once

#include "ode/team_gpu.cuh"

#if OWNED_COUNT <= 8
#define UNROLL_OWNED UNROLL
#else
#define UNROLL_OWNED NO_UNROLL
#endif
#define UNROLL_SHARE NO_UNROLL
#define UNROLL_COPY _Pragma("unroll 4")
#define UNROLL_STAGES NO_UNROLL
#define UNROLL_PLACES UNROLL_OWNED
#if OWNED_COUNT <= 2
#define UNROLL_MEMBERS _Pragma("unroll 4")
#else
#define UNROLL_MEMBERS NO_UNROLL
#endif

HOT bool any_of(mask where)
{
    return __any_sync(WHOLE_WARP, where);
}

// Every member gets the same bits, so all decide alike.
HOT real team_sum(real share)
{
    UNROLL
    for (int distance = TEAM_LANES / 2; distance > 0; distance /= 2)
        share += __shfl_xor_sync(WHOLE_WARP, share, distance);
    return share;
}

HOT real team_broadcast(real own, int member)
{
    return __shfl_sync(WHOLE_WARP, own, member, TEAM_LANES);
}

HOT real team_place_of_largest(real size, real place)
{
    UNROLL
    for (int distance = TEAM_LANES / 2; distance > 0; distance /= 2) {
        const real other_size = __shfl_xor_sync(WHOLE_WARP, size, distance);
        const real other_place = __shfl_xor_sync(WHOLE_WARP, place, distance);

        if (other_size > size || (other_size == size && other_place < place)) {
            size = other_size;
            place = other_place;
        }
    }
    return place;
}

HOT void team_sync()
{
    __syncwarp();
}

#include "ode/team_math.h"

alignas(16) extern __shared__ real shared_memory[];

HOT void place_group(team *group)
{
    const int in_block =
        BLOCK_THREADS > TEAM_LANES ? int(threadIdx.x / TEAM_LANES) : 0;
    [[maybe_unused]] real *shared = shared_memory + in_block * SHARED_REALS;
    [[maybe_unused]] real *global =
        group->job->workspace +
        (int64_t(blockIdx.x) * (BLOCK_THREADS / TEAM_LANES) + in_block) *
            GLOBAL_REALS;

    group->exchange = EXCHANGE_PLACE;
    group->model_memory = MODEL_PLACE;
    group->algebra = ALGEBRA_PLACE;
    group->jacobian = JACOBIAN_PLACE;
}

#define PLACE_MEMORY(team) place_group(&(team))

// For work on the tables and the common memory alone. The team is made anew: a
// pointer to the caller's would keep that out of registers.
template <auto work, typename... Arguments>
APART void run_apart(const ode_job *job, Arguments... arguments)
{
    team own = {job, SHAPE};

    own.tables = job->tables;
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(own.tables));
#endif
    place_group(&own);
    work(&own, arguments...);
}

template <auto work, typename... Arguments>
HOT void call_apart(const team *group, Arguments... arguments)
{
    run_apart<work>(group->job, arguments...);
}

#define RUN_APART(work, ...) call_apart<work>(__VA_ARGS__)
