// What the two precisions of dipolar.h share on the GPU. A file defines
// REAL_BITS first.
#pragma once

#include "dipolar/dipolar.h"
#include "pairs/near_cluster.cuh"

svante_status sum_screened_double(backend *on, const near_job &job,
                                  const screened_law &law);
svante_status sum_direct_double(backend *on, const direct_job &job);

namespace
{

#include "dipolar/pair_math.h"

struct alignas(16) Moments {
    scalar row[MOMENT_ROWS];
};

HOT Moments moments_at(const sorted &atoms, int slot)
{
    return static_cast<const Moments *>(atoms.moments)[slot];
}

HOT void set_lane(multipole &pack, int i, const Moments &moments)
{
    UNROLL
    for (int a = 0; a < 3; a++)
        pack.dipole[a].lane[i] = moments.row[a];
    pack.charge.lane[i] = moments.row[CHARGE_ROW];
}

HOT bool has_touch(real u_sq)
{
    return fmin(fmin(u_sq.lane[0], u_sq.lane[1]),
                fmin(u_sq.lane[2], u_sq.lane[3])) == 0;
}

// A target may well touch itself.
HOT void judge_pair(const near_job &job, int target, int source)
{
    if (!job.own || target != source)
        raise_clash(job, target, source);
}

} // namespace
