// What the GPU's two teams have in common: each has one system at a time. See
// team_math.h. The capitals that are not defined here come from ode/source.c.
#pragma once

#include "ode/job.h"

#define WHOLE_WARP 0xffffffffu
#define SIGN_BIT (1ull << 63)

#define OWNED_COUNT ((VARIABLES + TEAM_LANES - 1) / TEAM_LANES)
#define OWNED(team) OWNED_COUNT
#define VECTORS(team, name, count) real name[(count)*OWNED_COUNT]
#define KRYLOV_VECTORS(team) \
    (VARIABLES < MAX_KRYLOV ? VARIABLES + 1 : MAX_KRYLOV)
#define FOR_SHARE(i, first, end) \
    for (int i = (first) + team_member(); i < (end); i += TEAM_LANES)

typedef double real;
typedef bool mask;

HOT real splat(double value)
{
    return value;
}

HOT mask less(real a, real b)
{
    return a < b;
}

HOT mask at_most(real a, real b)
{
    return a <= b;
}

HOT mask equal(real a, real b)
{
    return a == b;
}

HOT mask all_if(bool truth)
{
    return truth;
}

HOT mask opposite(mask where)
{
    return !where;
}

HOT real choose(mask where, real then, real otherwise)
{
    return where ? then : otherwise;
}

HOT real real_min(real a, real b)
{
    return a < b ? a : b;
}

HOT real real_abs(real value)
{
    return fabs(value);
}

HOT real real_sqrt(real value)
{
    return sqrt(value);
}

HOT uint64_t bits_of(real value)
{
    return uint64_t(__double_as_longlong(value));
}

HOT real real_of(uint64_t bits)
{
    return __longlong_as_double(int64_t(bits));
}

// Without a division's branch for special values: 0 gives NaN.
HOT real real_inverse(real value)
{
#ifdef __CUDA_ARCH__
    real rough;

    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(value));

    const real error = fma(-value, rough, 1.0);

    return fma(rough, fma(error, error, error), rough);
#else
    return value == 0 ? NAN : 1 / value;
#endif
}

// To four digits, for a base from 1e-30 to 1e30.
HOT real rough_power(real base, double exponent)
{
    return __powf(float(base), float(exponent));
}

HOT int team_member()
{
    return int(threadIdx.x % TEAM_LANES);
}

HOT mask is_leader()
{
    return team_member() == 0;
}

HOT int component_of(int owned)
{
    return owned * TEAM_LANES + team_member();
}

// Also brings a warp's threads together again at each step.
HOT bool team_has_work(mask busy)
{
    return __any_sync(WHOLE_WARP, busy);
}

struct seats {
    int32_t system;
    bool dry; // the queue is
};

HOT int32_t draw_system(const ode_job *job)
{
    const bool retaking = job->pass == PASS_RETAKING;
    const unsigned long long ticket =
        atomicAdd(retaking ? &job->tally->retaken : &job->tally->taken, 1ull);

    if (ticket >= (retaking ? job->tally->deferred : uint64_t(job->count)))
        return -1;
    return retaking ? job->deferred[ticket] : int32_t(ticket);
}

// The warp leaves the loop as one. If lanes could leave it apart, the compiler
// would guard every later shuffle.
HOT mask seats_fill(seats *own, const ode_job *job, mask empty)
{
    bool wants = empty && !own->dry;

    while (team_has_work(wants)) {
        int32_t system = wants && is_leader() ? draw_system(job) : -1;

        if (TEAM_LANES > 1)
            system = __shfl_sync(WHOLE_WARP, system, 0, TEAM_LANES);
        if (wants) {
            own->system = system;
            own->dry = system < 0;
            wants = !own->dry && is_skipped(job, system);
        }
    }
    return empty && !own->dry;
}

// A group's steps are long enough to hide the calls.
#if TEAM_LANES > 1
#define COLUMN_ACCESS APART
#else
#define COLUMN_ACCESS HOT
#endif

COLUMN_ACCESS real read_system(const ode_column *column, int32_t system)
{
    return column_read(column, system);
}

COLUMN_ACCESS void write_system(const ode_column *column, int32_t system,
                                real value)
{
    column_write(column, system, value);
}

HOT real seats_read(const seats *own, mask where, const ode_column *column,
                    real otherwise)
{
    return where ? read_system(column, own->system) : otherwise;
}

HOT void seats_write(const seats *own, mask where, const ode_column *column,
                     real value)
{
    if (where)
        write_system(column, own->system, value);
}

HOT void seats_record(const seats *own, mask where, unsigned long long *count,
                      int32_t *list)
{
    if (!where)
        return;

    const unsigned long long place = atomicAdd(count, 1ull);

    if (list)
        list[place] = own->system;
}
