/* The CPU as a back end, and what the processor can do. */
#ifndef SVANTE_CORE_CPU_H
#define SVANTE_CORE_CPU_H

#include "core/module.h"

extern const struct backend_ops cpu_backend_ops;
extern const char *const vector_level_names[VECTOR_LEVELS];

enum vector_level cpu_best_vector_level(void);
int cpu_default_threads(void);
void cpu_describe(struct device_info *info);

/* The threads worth waking for some work, given the least that pays for one. */
static inline int threads_for(const struct backend *backend, int64_t work,
                              int64_t grain)
{
    return (int)larger(1, smaller(backend->threads, work / grain));
}

#endif
