/* Refuses each allocation of a job in turn. A program that uses this has its
 * own malloc, and links tests/liballocations.la. */
#ifndef SVANTE_TESTS_ALLOCATIONS_H
#define SVANTE_TESTS_ALLOCATIONS_H

#include "support/tap.h"

/* Makes handles, uses and destroys them, with SURVIVE about each call of the
 * library. It allocates nothing itself, and returns a figure of its results. */
typedef double scarce_job(svante_context *context);

/* Whether to make the call again, since it met the refusal. */
bool met_refusal(svante_status status, const char *call, const char *file,
                 int line);
#define SURVIVE(call)                                    \
    while (met_refusal(call, #call, __FILE__, __LINE__)) \
    continue

/* Runs the job once for each of its allocations on one thread of the CPU, and
 * once for each of its buffers on a GPU. The call that meets the refusal has to
 * do without or to say that memory ran out, and then to work. The job has to
 * leak nothing, and to end within a relative tolerance of its figure with
 * plenty. */
void sweep_allocations(const char *name, scarce_job *job, double tolerance);
#define SWEEP_ALLOCATIONS(job, tolerance) \
    sweep_allocations(#job, job, tolerance)

#endif
