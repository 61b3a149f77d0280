// The wave formulas for the GPU, where a thread has one atom or one segment.
#pragma once

#include "core/reduce.cuh"
#include "coulomb/ewald.h"

namespace one_lane
{

using real = double;

HOT double splat(double value)
{
    return value;
}

HOT void real_sincospi(double x, double *sine, double *cosine)
{
    sincospi(x, sine, cosine);
}

#include "coulomb/ewald_math.h"

constexpr int WAVE_THREADS = 128;

HOT wave_atom wave_atom_of(const wave_set &set, const atom64 &atom)
{
    wave_atom made;

    UNROLL
    for (int n = 0; n < 3; n++)
        made.fraction[n] = fraction_of(set.axis[n] == 0   ? atom.word[0]
                                       : set.axis[n] == 1 ? atom.word[1]
                                                          : atom.word[2]);
    made.charge = atom.charge;
    finish_wave_atom(&made);
    return made;
}

// For all WAVE_THREADS of a block, each with a segment.
template <bool DIPOLES = false>
HOT void sum_factors(const wave_set &set, const segment &own, const void *atoms,
                     bool wide, int64_t first, int64_t end,
                     double factor[SEGMENT][2], const void *moments = nullptr)
{
    __shared__ wave_atom staged[WAVE_THREADS];
    __shared__ double moment[DIPOLES ? WAVE_THREADS : 1][MOMENT_ROWS];

    for (; first < end; first += WAVE_THREADS) {
        const int count = int(smaller(end - first, WAVE_THREADS));

        __syncthreads();
        if (int(threadIdx.x) < count)
            staged[threadIdx.x] =
                wave_atom_of(set, atom_at(atoms, wide, first + threadIdx.x));
        if (DIPOLES && int(threadIdx.x) < count)
            wave_moments(&set, moments, wide, first + threadIdx.x,
                         moment[threadIdx.x]);
        __syncthreads();
        for (int n = 0; n < count && own.length > 0; n++)
            if (DIPOLES)
                add_moments_to_factors(&staged[n], moment[n], &own, factor);
            else
                add_to_factors(&staged[n], &own, factor);
    }
}

} // namespace one_lane
