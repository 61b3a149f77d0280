// Enough of CUDA to run one warp of a generated kernel on a CPU. Each lane is a
// fibre that runs alone up to its next barrier, so a missing barrier gives a
// wrong answer that repeats, in one of the two orders of the lanes.
#pragma once

#include <dlfcn.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __CUDACC__
#define __host__
#define __device__
#define __global__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __powf powf
#define __trap abort

#include "ode/job.h"

extern "C" void integrate(ode_job job);

alignas(16) double shared_memory[1 << 15];
struct {
    unsigned x;
} threadIdx, blockIdx;

namespace warp
{

constexpr unsigned LANES = 32;

// A context only starts a fibre: switching by one costs a system call.
struct {
    ucontext_t entry;
    jmp_buf resume;
    bool started;
    unsigned barriers;
    char stack[1 << 19];
} fibres[LANES];

jmp_buf all_returned;
const ode_job *job;
unsigned stride, returned;

// The C library's own: ASan's makes a system call too.
const auto jump =
    reinterpret_cast<void (*)(jmp_buf, int)>(dlsym(RTLD_NEXT, "_longjmp"));

[[noreturn]] void run_next_lane()
{
    auto &next = fibres[threadIdx.x = (threadIdx.x + stride) % LANES];

    if (next.started)
        jump(next.resume, 1);
    next.started = true;
    setcontext(&next.entry);
    abort();
}

void barrier()
{
    // This lane would wait for ever.
    if (returned > 0)
        abort();
    fibres[threadIdx.x].barriers++;
    if (!_setjmp(fibres[threadIdx.x].resume))
        run_next_lane();
}

void run_lane()
{
    integrate(*job);
    if (++returned == LANES)
        jump(all_returned, 1);
    run_next_lane();
}

// No lane gets more than one barrier ahead, so two rows in turn are enough.
const double *exchange(double value)
{
    static double rows[2][LANES];
    double *row = rows[fibres[threadIdx.x].barriers % 2];

    row[threadIdx.x] = value;
    barrier();
    return row;
}

} // namespace warp

extern "C" void run_warp(const ode_job *job, bool reversed)
{
    for (auto &fibre : warp::fibres) {
        getcontext(&fibre.entry);
        fibre.entry.uc_stack.ss_sp = fibre.stack;
        fibre.entry.uc_stack.ss_size = sizeof fibre.stack;
        makecontext(&fibre.entry, warp::run_lane, 0);
        fibre.started = false;
        fibre.barriers = 0;
    }
    // What is read before it is set is then NaN.
    memset(shared_memory, 0xff, sizeof shared_memory);
    warp::job = job;
    warp::stride = reversed ? warp::LANES - 1 : 1;
    warp::returned = 0;
    threadIdx.x = reversed ? 0 : warp::LANES - 1;
    if (!_setjmp(warp::all_returned))
        warp::run_next_lane();
}

inline void __syncwarp()
{
    warp::barrier();
}

template <class T> T __shfl_xor_sync(unsigned, T value, int distance)
{
    const double *row = warp::exchange(value);

    return T(row[threadIdx.x ^ distance]);
}

template <class T> T __shfl_sync(unsigned, T value, int from, int width)
{
    const double *row = warp::exchange(value);

    return T(row[threadIdx.x / width * width + from]);
}

inline bool __any_sync(unsigned, bool vote)
{
    const double *row = warp::exchange(vote);
    double votes = 0;

    for (unsigned lane = 0; lane < warp::LANES; lane++)
        votes += row[lane];
    return votes > 0;
}

inline unsigned long long atomicAdd(unsigned long long *to,
                                    unsigned long long amount)
{
    return (*to += amount) - amount;
}

#define __longlong_as_double(bits) __builtin_bit_cast(double, int64_t(bits))
#define __double_as_longlong(value) __builtin_bit_cast(int64_t, value)
#define __uint_as_float(bits) __builtin_bit_cast(float, uint32_t(bits))
#define __float_as_uint(value) __builtin_bit_cast(uint32_t, value)
