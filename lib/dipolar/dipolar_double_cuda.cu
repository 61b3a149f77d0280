#define REAL_BITS 64
#include "dipolar/direct_loops.cuh"
#include "dipolar/screened_loops.cuh"

svante_status sum_screened_double(backend *on, const near_job &job,
                                  const screened_law &law)
{
    return launch_screened(on, job, law);
}

svante_status sum_direct_double(backend *on, const direct_job &job)
{
    return launch_parts(on, job);
}
