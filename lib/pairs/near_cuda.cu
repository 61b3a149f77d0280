// The short-range sum in mixed precision, and the choice of a kernel.
#define REAL_BITS 32
#include "pairs/near_loops.cuh"

namespace
{

constexpr int FEWEST_TERMS = 5;

template <int TERMS>
svante_status launch_vanishing(backend *on, const near_job &job,
                               const pair_law &law)
{
    if constexpr (TERMS < MAX_VANISHING_TERMS)
        if (law.terms > TERMS)
            return launch_vanishing<TERMS + 1>(on, job, law);
    return launch_near<Variant<true, false, false, TERMS>>(on, job, law);
}

svante_status sum(backend *on, const near_job *job, const pair_law *law)
{
    const DeviceScope scope(on);

    if (job->sources.wide)
        return sum_near_double(on, *job, *law);
    if (!job->counted)
        return launch_any_law<false, true>(on, *job, *law);
    if (job->search.images)
        return launch_any_law<true, true>(on, *job, *law);
    if (job->potentials || !law->vanishes)
        return launch_any_law<true, false>(on, *job, *law);
    return launch_vanishing<FEWEST_TERMS>(on, *job, *law);
}

} // namespace

extern "C" const near_ops svante_cuda_near = {true, sum};
