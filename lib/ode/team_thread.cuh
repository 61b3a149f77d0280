// The team of one GPU thread. Loops over a small system are unrolled, so that
// all its vectors and matrices are in registers.
#pragma once

#include "ode/team_gpu.cuh"

#if VARIABLES <= 24
#define UNROLL_OWNED UNROLL
#else
#define UNROLL_OWNED _Pragma("unroll 4")
#endif
#if VARIABLES <= 12
#define UNROLL_SHARE UNROLL
#else
#define UNROLL_SHARE NO_UNROLL
#endif
#define UNROLL_PLACES UNROLL_SHARE
#define UNROLL_MEMBERS UNROLL
#define UNROLL_COPY UNROLL_OWNED
#define UNROLL_STAGES UNROLL_SHARE

HOT bool any_of(mask where)
{
    return where;
}

HOT real team_sum(real share)
{
    return share;
}

HOT real team_broadcast(real own, int)
{
    return own;
}

HOT real team_place_of_largest(real, real place)
{
    return place;
}

HOT void team_sync() {}

#include "ode/team_math.h"

// Apart, so that an index into one does not keep the rest out of registers.
#define PLACE_MEMORY(team)                                                    \
    alignas(16) real model_memory[MODEL_REALS], jacobian[JACOBIAN_REALS + 1], \
        algebra[ALGEBRA_REALS + 1];                                           \
    (team).model_memory = model_memory;                                       \
    (team).jacobian = jacobian;                                               \
    (team).algebra = algebra
