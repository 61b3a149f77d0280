/* The pairs of a sum with dipoles: those within the cutoff, screened by a
 * Gaussian, or else all of them. Each target meets all its sources, and its
 * sums have DIPOLE_ROWS. Lengths are in units of the cutoff. */
#ifndef SVANTE_DIPOLAR_DIPOLAR_H
#define SVANTE_DIPOLAR_DIPOLAR_H

#include "mesh/mesh.h"
#include "pairs/near.h"

/* The caller's charges and dipoles; either may be NULL. */
struct moments {
    const double *charge, *dipole;
    const double *per_charge; /* a factor for both, in the back end's memory */
    double per_length;        /* and another for the dipoles */
};

struct moments_job {
    struct sorted sorted;
    struct lattice lattice;
    struct moments given;
    const int32_t *source_of; /* the particle that each index is; or NULL */
};

#define SCREENED_TERMS(wide) ((wide) ? 18 : 9)

/* erfc(z) is exp(-z^2) times a polynomial in slope / (1 + rate u) + shift. */
struct screened_law {
    double sharpness, rate, slope, shift;
    double term[SCREENED_TERMS(true)];
};

struct direct_job {
    struct near_job near;
    int32_t range[3]; /* of the replicas, each way */
    int32_t replicas;
    int32_t periodic; /* along some axis */
    int32_t charges;  /* not all of them are 0 */
    int32_t parts;    /* of a target's sum, that are taken apart */
    double *partial;  /* [part][DIRECT_SUMS][target] */
};

#define DIRECT_SUMS (DIPOLE_ROWS + SYMMETRIC)

struct dipolar_ops {
    svante_status (*sort_moments)(struct backend *backend,
                                  const struct moments_job *job);
    svante_status (*sum_near)(struct backend *backend,
                              const struct near_job *job,
                              const struct screened_law *law);
    /* NULL if there are none. */
    int32_t (*direct_parts)(const struct backend *backend,
                            const struct direct_job *job);
    svante_status (*sum_direct)(struct backend *backend,
                                const struct direct_job *job);
};

/* A particle's row of sorted.moments. */
SHARED void moments_of(const struct moments *given,
                       const struct lattice *lattice, int64_t index,
                       double row[MOMENT_ROWS])
{
    UNROLL
    for (int a = 0; a < 3; a++)
        row[a] = given->dipole
                     ? dot3(lattice->axis[a], given->dipole + 3 * index) *
                           *given->per_charge * given->per_length
                     : 0.0;
    row[CHARGE_ROW] =
        given->charge ? given->charge[index] * *given->per_charge : 0.0;
}

SHARED void sort_moment(const struct moments_job *job, int64_t slot)
{
    const int32_t index = job->sorted.order[slot];
    double row[MOMENT_ROWS] = {0.0, 0.0, 0.0, 0.0};

    if (!is_stray(&job->lattice, sorted_atom(&job->sorted, slot)))
        moments_of(&job->given, &job->lattice,
                   job->source_of ? job->source_of[index] : index, row);
    store_rows(job->sorted.moments, job->sorted.wide, slot, row);
}

/* The replicas are numbered as the points of the box that holds them. */
SHARED int64_t replica_box(const struct direct_job *job)
{
    return (2 * (int64_t)job->range[0] + 1) * (2 * job->range[1] + 1) *
           (2 * job->range[2] + 1);
}

/* Returns whether this point is one. */
SHARED bool replica_shift(const struct direct_job *job, int64_t number,
                          double shift[3])
{
    double whole[3];

    UNROLL
    for (int i = 0; i < 3; i++) {
        const int32_t side = 2 * job->range[i] + 1;

        whole[i] = (double)(number % side - job->range[i]);
        number /= side;
    }
    UNROLL
    for (int k = 0; k < 3; k++)
        shift[k] = dot3(job->near.edge[k], whole);
    return dot3(whole, whole) <= square(job->replicas);
}

#ifndef __CUDACC__
extern const struct dipolar_ops cpu_dipolar_ops;

void tabulate_screened_law(double sharpness, bool wide,
                           struct screened_law *law);
#endif

#endif
