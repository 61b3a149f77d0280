/* What a header needs to be read by both the C and the CUDA compiler. */
#ifndef SVANTE_CORE_PORTABLE_H
#define SVANTE_CORE_PORTABLE_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* SHARED code runs on the host and the device. HOT code is the body of an inner
 * loop: it is always inlined, so that constant arguments remove its branches.
 * APART code never is, since a kernel's time to compile grows faster than its
 * length. */
#ifdef __CUDACC__
#define SHARED static inline __host__ __device__
#define HOT static __forceinline__ __device__
#define APART static __noinline__ __device__
#define ALIGNED_TO alignas
#define UNROLL_ON_CPU
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#else
#define UNROLL
#define NO_UNROLL
#endif
#define ALL_ZERO \
    {            \
    }
#else
#define SHARED static inline
#define HOT static inline __attribute__((always_inline))
#define ALIGNED_TO _Alignas
#define UNROLL _Pragma("GCC unroll 16")
#define UNROLL_ON_CPU _Pragma("GCC unroll 8")
#define NO_UNROLL
#define ALL_ZERO \
    {            \
        0        \
    }
/* A whole loop that is copied for each of many variants. With a sanitizer's
 * checks in every copy, it would take minutes to compile. */
#ifdef __SANITIZE_ADDRESS__
#define HOT_LOOP static
#else
#define HOT_LOOP HOT
#endif
#endif

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Lets the GPU read neighbouring scalars with one load. */
#define ALIGNED(pointer, bytes) \
    ((const scalar *)__builtin_assume_aligned(pointer, bytes))

/* Return a failed status from the calling function. */
#define TRY(call)                                \
    do {                                         \
        const svante_status tried_status = call; \
        if (tried_status != SVANTE_OK)           \
            return tried_status;                 \
    } while (0)

/* Particles are indexed with 32 bits on the device. */
#define MAX_PARTICLES INT32_MAX

SHARED int64_t divide_up(int64_t dividend, int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

SHARED int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

SHARED int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For qsort. */
SHARED int compare_integers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

SHARED double inverse_root(double x)
{
#ifdef __CUDA_ARCH__
    return rsqrt(x);
#else
    return 1 / sqrt(x);
#endif
}

SHARED double square(double x)
{
    return x * x;
}

#ifndef __CUDACC__
/* Structs that differ only in their padding merely cost some work. */
static inline bool same_bytes(const void *a, const void *b, size_t bytes)
{
    return __builtin_memcmp(a, b, bytes) == 0;
}
#endif

#endif
