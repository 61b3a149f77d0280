#ifndef SVANTE_CORE_CLOCK_H
#define SVANTE_CORE_CLOCK_H

#include <time.h>

/* Seconds on a monotonic clock. */
static inline double wall_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
