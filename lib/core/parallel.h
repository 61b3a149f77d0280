/* Sums on the CPU's threads that do not depend on the number of threads. */
#ifndef SVANTE_CORE_PARALLEL_H
#define SVANTE_CORE_PARALLEL_H

#include "core/cpu.h"

/* Keeps the largest value, from any thread. */
static inline void raise_to(unsigned long long *largest,
                            unsigned long long value)
{
    unsigned long long seen = 0;

    while (value > seen &&
           !__atomic_compare_exchange_n(largest, &seen, value, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
}

/* Adds the terms of items first to end - 1 to the sums. */
typedef void range_sum(const void *job, int64_t first, int64_t end,
                       double *sums);

/* Sets width sums over count items. A grain of them pays for a thread. */
void parallel_sum(const struct backend *backend, range_sum *add,
                  const void *job, int64_t count, int64_t grain, int width,
                  double *sums);

#endif
