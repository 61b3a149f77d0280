/* Timing that the benchmarks share. */
#ifndef SVANTE_BENCH_TIMING_H
#define SVANTE_BENCH_TIMING_H

#include "common/tool.h"
#include "support/system.h"

#define BENCHMARK_MANUAL "doc/performance.md"

/* The median of the runs that fit in a budget of seconds; at least three. */
double median_seconds(void (*run)(const void *user), const void *user,
                      double budget);

struct compute_times {
    double compute; /* with the particles in the store */
    double step; /* a GPU code's: device positions in, forces out; else NaN */
};

struct compute_times time_compute(svante_context *context,
                                  const struct setup *setup,
                                  const struct system *system, unsigned outputs,
                                  double budget);

/* Opens the device, and prints what it is. */
svante_status start_benchmark(struct tool *tool);

#endif
