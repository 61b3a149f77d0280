#define REAL_BITS 64
#include "pairs/near_loops.cuh"

svante_status sum_near_double(backend *on, const near_job &job,
                              const pair_law &law)
{
    return launch_any_law<false, true>(on, job, law);
}
