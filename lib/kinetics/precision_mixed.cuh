// Mixed precision: float for all that only steers a step or scales both
// directions of a reaction. States, equilibria and net rates stay double.
#pragma once

typedef float slope;
typedef float slope_scalar;

#define UNROLL_PLANNED UNROLL
#define to_slope(value) float(value)

#ifdef __CUDA_ARCH__
#define APPROXIMATE(instruction, exact)                            \
    asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x)); \
    return x
#else
#define APPROXIMATE(instruction, exact) return exact
#endif

HOT float slope_power_of_two(float x)
{
    APPROXIMATE("ex2", exp2f(x));
}

HOT float slope_inverse(float x)
{
    APPROXIMATE("rcp", 1 / x);
}

HOT float slope_log2(float x)
{
    x = fmaxf(x, 1e-30f);
    APPROXIMATE("lg2", log2f(x));
}

HOT float slope_sum(float share)
{
    UNROLL
    for (int distance = TEAM_LANES / 2; distance > 0; distance /= 2)
        share += __shfl_xor_sync(WHOLE_WARP, share, distance);
    return share;
}

// The range of a double with the digits of a float. Bits are moved by hand,
// since a conversion costs several multiplications.
HOT real rate_power_of_two(real x)
{
    const uint64_t fixed_point = bits_of(x + 0x1.8p29);
    const float one_plus_fraction =
        __uint_as_float(0x3f800000u | (uint32_t(fixed_point) & 0x7fffffu));
    const uint32_t power =
        __float_as_uint(slope_power_of_two(one_plus_fraction));
    const uint32_t exponent = uint32_t(fixed_point >> 23) + (1023 - 127 - 1);

    return real_of(uint64_t((power >> 3) + (exponent << 20)) << 32 | power
                                                                         << 29);
}
