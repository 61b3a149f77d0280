/* The CPU's loops over targets. dipolar_loops.h has the text. */
#ifndef SVANTE_DIPOLAR_DIPOLAR_KERNEL_H
#define SVANTE_DIPOLAR_DIPOLAR_KERNEL_H

#include "core/kernels.h"
#include "dipolar/dipolar.h"
#include "pairs/near.h"

struct screened_task {
    const struct near_job *job;
    const struct screened_law *law;
};

/* Their users are a screened_task and a direct_job. */
struct dipolar_kernels {
    near_task *sum_near, *sum_direct;
};

DECLARE_KERNELS(dipolar_kernels, 32);
DECLARE_KERNELS(dipolar_kernels, 64);

#endif
