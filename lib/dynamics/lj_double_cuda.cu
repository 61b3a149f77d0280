#define REAL_BITS 64
#include "dynamics/lj_loops.cuh"

svante_status meet_lj_double(backend *on, const lj_job &job)
{
    return launch_lj<false, true>(on, job);
}
