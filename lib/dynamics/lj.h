/* The loops of a Lennard-Jones term. It has a sort of its own members, whose
 * charges are their kinds, and searches that as the Coulomb pairs do theirs.
 * Lengths are in units of the search's reach. */
#ifndef SVANTE_DYNAMICS_LJ_H
#define SVANTE_DYNAMICS_LJ_H

#include "dynamics/books.h"
#include "pairs/near.h"

/* A table has these for each two kinds, in the precision of the kernel. At a
 * distance u, the force is (repulsion / u^14 - attraction / u^8) times the
 * separation. */
enum {
    LJ_REPULSION,
    LJ_ATTRACTION,
    LJ_CUTOFF_SQ,
    LJ_SHIFT,
    LJ_VALUES
};

/* An open axis is searched as a periodic one, while the members keep within
 * half_width of the middle. A periodic axis has a normal of zeros. */
struct fence {
    double normal[3], middle, half_width;
};

struct lj_job {
    /* Its partners are left out. With potentials, virials has PAIR_SUMS for
     * each group. */
    struct near_job near;
    struct stage stage;
    const void *table;
    int32_t kinds;
    double only_entry[LJ_VALUES]; /* if there is one kind */
    double nearest_sq;            /* a closer partner is its nearest image */
    double axis[3][3];
    double energy_unit, force_unit;
    struct fence fences[3];
    const int32_t *members;
    const double *position;
    double *force;        /* or NULL */
    bool adds;            /* to that, or else sets the members' */
    bool fenced, may_ask; /* for what it needs */
};

struct lj_ops {
    bool counts; /* see struct near_ops */
    svante_status (*sum)(struct backend *backend, const struct lj_job *job);
};

/* Passes on a member's force, and clears its sums. */
HOT void deliver_member(const struct lj_job *job, int64_t slot,
                        double totals[PAIR_SUMS])
{
    const struct near_job *near = &job->near;
    const int64_t i = job->members[near->targets.order[slot]];
    double sum[3];

    UNROLL
    for (int a = 0; a < 3; a++)
        sum[a] = near_sum(near, a, slot);
    clear_near_sums(near, slot);
    for (int a = 0; a < 3 && job->force; a++)
        job->force[3 * i + a] = (job->adds ? job->force[3 * i + a] : 0.0) +
                                job->force_unit * from_frame(job->axis, sum, a);

    const double size = fabs(sum[0]) + fabs(sum[1]) + fabs(sum[2]);

    if (!(size <= DBL_MAX) && near->targets.wide)
        fail_run(&job->stage, FAILURE_LEAP, (int32_t)i, (int32_t)i, size);
    else if (job->may_ask &&
             !(size <= DBL_MAX &&
               (slot > 0 || near->alarms->excess < SAFE_EXCESS)))
        ask_host(&job->stage, NEED_DOUBLE);
    if (slot == 0)
        near->alarms->excess = 0.0;
    for (int a = 0; a < 3 && job->fenced && job->may_ask; a++) {
        const struct fence *fence = job->fences + a;

        if (fabs(dot3(fence->normal, job->position + 3 * i) - fence->middle) >
            fence->half_width)
            ask_host(&job->stage, NEED_ROOM);
    }
    UNROLL
    for (int k = 0; k < PAIR_SUMS; k++)
        if (near->potentials && slot % CLUSTER == 0)
            totals[k] += near->virials[slot / CLUSTER * PAIR_SUMS + k];
}

HOT void deliver_totals(const struct lj_job *job,
                        const double totals[PAIR_SUMS])
{
    const int place[SYMMETRIC] = {0, 4, 8, 1, 2, 5};
    double *sums = job->stage.books->term_sums, virial[9];

    tensor_from_frame(job->axis, totals, job->energy_unit, virial);
    UNROLL
    for (int k = 0; k < SYMMETRIC; k++)
        sums[k] += virial[place[k]];
    sums[SYMMETRIC] += job->energy_unit * totals[SYMMETRIC];
}

#ifndef __CUDACC__
#include "core/kernels.h"

extern const struct lj_ops cpu_lj_ops;

struct lj_kernels {
    near_task *sum_targets; /* of a struct lj_job */
};

DECLARE_KERNELS(lj_kernels, 32);
DECLARE_KERNELS(lj_kernels, 64);
#endif

#endif
