/* The type real of the formula headers, on the CPU: a vector of scalars.
 *
 * A file defines REAL_BITS as 32 or 64, and the build defines VECTOR_BYTES (0
 * for plain scalars) along with the instruction set. real.cuh is the GPU's
 * counterpart. */
#ifndef SVANTE_MATH_REAL_H
#define SVANTE_MATH_REAL_H

#include "core/portable.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if REAL_BITS == 32
typedef float scalar;
typedef uint32_t scalar_bits;
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#else
typedef double scalar;
typedef uint64_t scalar_bits;
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#endif

#if VECTOR_BYTES
typedef scalar real __attribute__((vector_size(VECTOR_BYTES)));
typedef scalar_bits real_bits __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef scalar real;
typedef scalar_bits real_bits;
#endif

enum {
    LANES = VECTOR_BYTES ? VECTOR_BYTES * 8 / REAL_BITS : 1
};

/* A sum over all lanes. It stays a vector until it is read. */
typedef real lane_sum;

#define SIGN_BIT ((scalar_bits)1 << (REAL_BITS - 1))

HOT real splat(scalar value)
{
    return value - (real){0};
}

HOT real load_lanes(const scalar *from)
{
    real value;

    memcpy(&value, from, sizeof value);
    return value;
}

HOT real_bits bits_of(real value)
{
    real_bits bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HOT real real_of(real_bits bits)
{
    real value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* a < b ? then : otherwise */
HOT real if_less(real a, real b, real then, real otherwise)
{
#if VECTOR_BYTES
    const real_bits less = (real_bits)(a < b);

    return real_of((less & bits_of(then)) | (~less & bits_of(otherwise)));
#else
    return a < b ? then : otherwise;
#endif
}

HOT real real_min(real a, real b)
{
    return if_less(a, b, a, b);
}

/* A positive size with the sign of each lane. */
HOT real with_sign(scalar size, real sign)
{
    return real_of((bits_of(sign) & SIGN_BIT) | bits_of(splat(size)));
}

HOT lane_sum add_product(lane_sum sum, real a, real b)
{
    return sum + a * b;
}

HOT scalar sum_of(lane_sum sum)
{
    scalar lane[LANES];

    memcpy(lane, &sum, sizeof sum);
    UNROLL
    for (int half = LANES / 2; half > 0; half /= 2)
#pragma omp simd
        for (int i = 0; i < half; i++)
            lane[i] += lane[i + half];
    return lane[0];
}

/* A product that is not fused with a later sum. */
HOT scalar lone_product(scalar a, scalar b)
{
    return a * b + (scalar)0;
}

/* a b + c, fused wherever the instruction set can. */
HOT scalar multiply_add(scalar a, scalar b, scalar c)
{
#if defined __FP_FAST_FMA || defined __FMA__
    return _Generic(a, float : fmaf, default : fma)(a, b, c);
#else
    return a * b + c;
#endif
}

/* max(a - b, 0), but anything above 1 may come out as 1. */
HOT float positive_difference(float a, float b)
{
    return 0.5F * (a - b + fabsf(a - b));
}

/* Newton's step doubles the digits of an estimate of x^(-1/2). */
HOT real refine_rsqrt(real x, real estimate)
{
    return estimate + estimate * (scalar)0.5 * (1 - x * estimate * estimate);
}

HOT real real_rsqrt(real x)
{
#if VECTOR_BYTES == 64 && REAL_BITS == 32
    return refine_rsqrt(x, _mm512_rsqrt14_ps(x));
#elif VECTOR_BYTES == 64
    return refine_rsqrt(x, refine_rsqrt(x, _mm512_rsqrt14_pd(x)));
#elif VECTOR_BYTES == 32 && REAL_BITS == 32
    return refine_rsqrt(x, _mm256_rsqrt_ps(x));
#else
    scalar lane[LANES];

    memcpy(lane, &x, sizeof x);
#pragma omp simd
    for (int i = 0; i < LANES; i++)
        lane[i] = _Generic(lane[i], float : sqrtf, default : sqrt)(lane[i]);
    return 1 / load_lanes(lane);
#endif
}

HOT real real_reciprocal(real x)
{
#if VECTOR_BYTES == 64 && REAL_BITS == 32
    const real estimate = _mm512_rcp14_ps(x);

    return estimate + estimate * (1 - x * estimate);
#else
    return 1 / x;
#endif
}

/* The sum of x^k / (first + step k)! over k < terms. */
HOT real factorial_series(real x, int first, int step, int terms)
{
    static const double factorial[] = {1.0,
                                       1.0,
                                       2.0,
                                       6.0,
                                       24.0,
                                       120.0,
                                       720.0,
                                       5040.0,
                                       40320.0,
                                       362880.0,
                                       3628800.0,
                                       39916800.0,
                                       479001600.0,
                                       6227020800.0,
                                       87178291200.0,
                                       1307674368000.0,
                                       20922789888000.0,
                                       355687428096000.0,
                                       6402373705728000.0,
                                       121645100408832000.0,
                                       2432902008176640000.0,
                                       51090942171709440000.0};
    real sum = splat((scalar)(1 / factorial[first + step * (terms - 1)]));

    UNROLL
    for (int k = terms - 2; k >= 0; k--)
        sum = sum * x + (scalar)(1 / factorial[first + step * k]);
    return sum;
}

/* Adding this leaves a rounded integer in the last bits of a scalar. */
#define ROUNDER ((scalar)((scalar_bits)3 << (FRACTION_BITS - 1)))

/* 2^x for x <= 0. It stops falling at the smallest normal number. */
HOT real real_exp2(real x)
{
    const real lowest = splat(2 - EXPONENT_BIAS);
    const real bounded = if_less(lowest, x, x, lowest);
    const real shifted = bounded + ROUNDER;
    const real fraction = (bounded - (shifted - ROUNDER)) * (scalar)M_LN2;
    const real series =
        factorial_series(fraction, 0, 1, REAL_BITS == 32 ? 8 : 14);

    return real_of(bits_of(series) + (bits_of(shifted) << FRACTION_BITS));
}

/* ln x for a positive, normal x: the exponent, and a series for artanh. */
HOT real real_log(real x)
{
    const int terms = REAL_BITS == 32 ? 5 : 11;
    const real_bits one = bits_of(splat(1));
    const real_bits exponent = bits_of(x * (scalar)M_SQRT2) >> FRACTION_BITS;
    const real reduced =
        real_of(bits_of(x) + one - (exponent << FRACTION_BITS));
    const real ratio = (reduced - 1) / (reduced + 1);
    const real doublings =
        real_of(exponent + bits_of(splat(ROUNDER))) - (ROUNDER + EXPONENT_BIAS);
    real sum = splat((scalar)(2.0 / (2 * terms - 1)));

    UNROLL
    for (int k = terms - 2; k >= 0; k--)
        sum = sum * (ratio * ratio) + (scalar)(2.0 / (2 * k + 1));
    return doublings * (scalar)M_LN2 + ratio * sum;
}

/* sin(pi x) and cos(pi x) for |x| <= 1, from the half angle. */
HOT void real_sincospi(real x, real *sine, real *cosine)
{
    const int terms = REAL_BITS == 32 ? 6 : 11;
    const real angle = x * (scalar)M_PI_2;
    const real variable = -angle * angle;
    const real half_sine = angle * factorial_series(variable, 1, 2, terms);
    const real twice = half_sine + half_sine;

    *sine = twice * factorial_series(variable, 0, 2, terms + (REAL_BITS == 32));
    *cosine = 1 - twice * half_sine;
}

/* Subnormal numbers cost a hundred cycles each on some processors. */
static inline unsigned flush_subnormals(void)
{
#ifdef __x86_64__
    const unsigned before = _mm_getcsr();

    _mm_setcsr(before | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return before;
#else
    return 0;
#endif
}

static inline void restore_subnormals(unsigned before)
{
#ifdef __x86_64__
    _mm_setcsr(before);
#else
    (void)before;
#endif
}

#endif
