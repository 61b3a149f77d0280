/* CPU kernels are compiled once for each precision and instruction set. Each
 * copy defines a table of its own name, and the caller picks among them. */
#ifndef SVANTE_CORE_KERNELS_H
#define SVANTE_CORE_KERNELS_H

#include "core/backend.h"

#define PASTE_KERNELS(name, bits, level) name##_##bits##_##level
#define NAME_KERNELS(name, bits, level) PASTE_KERNELS(name, bits, level)

/* The name of the table in the copy that is being compiled. */
#define OWN_KERNELS(name) NAME_KERNELS(name, REAL_BITS, VECTOR_LEVEL)

#define DECLARE_KERNELS_OF(type, name, bits)                                   \
    extern const struct type name##_##bits##_scalar, name##_##bits##_baseline, \
        name##_##bits##_avx2, name##_##bits##_avx512
#define DECLARE_KERNELS(name, bits) DECLARE_KERNELS_OF(name, name, bits)

/* An initialiser for an array with an entry for each vector level. */
#ifdef __x86_64__
#define KERNELS_BY_LEVEL(name, bits)                        \
    {                                                       \
        &name##_##bits##_scalar, &name##_##bits##_baseline, \
            &name##_##bits##_avx2, &name##_##bits##_avx512  \
    }
#else
#define KERNELS_BY_LEVEL(name, bits)                       \
    {                                                      \
        &name##_##bits##_scalar, &name##_##bits##_baseline \
    }
#endif

#endif
