#include "core/parallel.h"

#include <string.h>

#define MAX_PARTS 256

void parallel_sum(const struct backend *backend, range_sum *add,
                  const void *job, int64_t count, int64_t grain, int width,
                  double *sums)
{
    const int64_t parts = larger(1, smaller(4 * count / grain, MAX_PARTS));
    const size_t bytes = (size_t)width * sizeof *sums;
    double of_part[MAX_PARTS][MAX_SUMS];

#pragma omp parallel for schedule(dynamic) \
    num_threads(threads_for(backend, count, grain))
    for (int64_t part = 0; part < parts; part++) {
        double own[MAX_SUMS] = {0};

        add(job, count * part / parts, count * (part + 1) / parts, own);
        memcpy(of_part[part], own, bytes);
    }
    memset(sums, 0, bytes);
    for (int64_t part = 0; part < parts; part++)
        for (int k = 0; k < width; k++)
            sums[k] += of_part[part][k];
}
