/* Moving the chosen ones of eight 32-bit words to the front, with AVX2. */
#ifndef SVANTE_MATH_PACK_AVX2_H
#define SVANTE_MATH_PACK_AVX2_H

#include "core/portable.h"

#ifdef __AVX2__
#include <immintrin.h>

struct packing {
    __m256i order;
    int count;
};

/* Each flag is 0 or 1. */
HOT struct packing packing_of(const int32_t flags[8])
{
    /* For each choice among four, their places as bytes. */
    static const uint32_t places[16] = {
        0x0, 0x0,   0x1,   0x100,   0x2,   0x200,   0x201,   0x20100,
        0x3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100};
    const unsigned mask = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(
        _mm256_slli_epi32(_mm256_loadu_si256((const __m256i *)flags), 31)));
    const uint64_t bytes =
        places[mask % 16] | (uint64_t)(places[mask / 16] + 0x04040404U)
                                << 8 * __builtin_popcount(mask % 16);

    return (struct packing){
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)bytes)),
        __builtin_popcount(mask)};
}

/* Writes all eight words. */
HOT void pack_eight(struct packing packing, const void *from, void *to)
{
    _mm256_storeu_si256(to, _mm256_permutevar8x32_epi32(
                                _mm256_loadu_si256(from), packing.order));
}
#endif

#endif
