// Sums that any thread may add to in any order, with the same result: each is a
// few integers at fixed, widely spaced binary places.
#pragma once

#include "core/portable.h"

struct FixedSums {
    // A limb takes 40 bits of each value, which leaves room for 2^24 of them.
    static constexpr int LIMBS = 4;
    static constexpr double LOWEST_UNIT = 0x1p-64, LIMB_RATIO = 0x1p40;
    static constexpr double HIGHEST_UNIT =
        LOWEST_UNIT * LIMB_RATIO * LIMB_RATIO * LIMB_RATIO;

    unsigned long long *limbs; // all of the highest limbs come first
    int64_t count;

    // Returns false, and adds nothing, if the value is NaN or beyond 2^96.
    template <class T> __device__ bool add(int64_t index, T value) const
    {
        double unit = HIGHEST_UNIT;

        if (!(fabs(value) < T(HIGHEST_UNIT * LIMB_RATIO)))
            return false;
        UNROLL
        for (int limb = 0; limb < LIMBS; limb++, unit /= LIMB_RATIO) {
            const T part = rint(value * T(1 / unit));

            value = fma(part, T(-unit), value);
            if (part != 0)
                atomicAdd(&limbs[limb * count + index],
                          static_cast<unsigned long long>(
                              static_cast<long long>(part)));
        }
        return true;
    }

    // Reads a sum and leaves zero.
    __device__ double take(int64_t index) const
    {
        double sum = 0.0, unit = HIGHEST_UNIT;

        UNROLL
        for (int limb = 0; limb < LIMBS; limb++, unit /= LIMB_RATIO)
            sum += unit *
                   double(static_cast<long long>(limbs[limb * count + index]));
        UNROLL
        for (int limb = 0; limb < LIMBS; limb++)
            limbs[limb * count + index] = 0;
        return sum;
    }
};
