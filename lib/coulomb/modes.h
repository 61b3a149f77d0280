/* P3M's work on the modes of a mesh: the influence function, what follows from
 * it, and the error estimate. Lengths are in units of the cutoff. */
#ifndef SVANTE_COULOMB_MODES_H
#define SVANTE_COULOMB_MODES_H

#include "coulomb/splitting.h"
#include "coulomb/truncation.h"
#include "mesh/mesh.h"

/* Aliases each way that are weighed one by one. */
#define MAX_ALIAS 16

/* Harmonics of a charge's potential on itself, along each axis. */
#define ECHOES 2
#define SELF_TERMS (3 * ECHOES)

/* One mode of one axis, from 0 to half the points. Weights are U^2 over its sum
 * across all aliases. */
struct alias_row {
    double power;          /* that sum */
    double lost;           /* the weight of all aliases but the mode itself */
    double mean, variance; /* of the alias's number */
    double echo[ECHOES];   /* the sum of U(m) U(m + n + 1), over power */
    double weight[2 * MAX_ALIAS]; /* of alias m, at MAX_ALIAS + m */
};

struct modes_job {
    struct lattice lattice; /* only its inverse and its volume are read */
    struct mesh_shape shape;
    /* The modes along b that are here, which then vary slowest; or zeros. */
    struct span slice;
    struct window window;
    struct screening screening;
    struct truncation truncation;
    int32_t ik;
    int32_t mirrored; /* one octant stands for all */
    int32_t reach[3]; /* aliases -reach to reach - 1 may count, */
    double limit_sq;  /* if they lie within this wave number */
    struct alias_row *rows;
    void *influence; /* laid out as the waves are */
    void *scratch;   /* SUM_SCRATCH_BYTES */
};

/* Results are in the back end's memory. */
struct modes_ops {
    svante_status (*tabulate)(struct backend *backend,
                              const struct modes_job *job);
    /* The sum S of the Hockney and Eastwood estimate. */
    svante_status (*estimate)(struct backend *backend,
                              const struct modes_job *job, double *sum);
    svante_status (*influence)(struct backend *backend,
                               const struct modes_job *job, double *self);
    /* Turns waves of charge into waves of potential. virial may be NULL. */
    svante_status (*convolve)(struct backend *backend,
                              const struct modes_job *job, void *waves,
                              double *virial);
    svante_status (*differentiate)(struct backend *backend,
                                   const struct modes_job *job,
                                   const void *waves, int axis, void *to);
};

SHARED int64_t alias_row_count(const int32_t points[3], int axes)
{
    int64_t count = 0;

    for (int i = 0; i < axes; i++)
        count += points[i] / 2 + 1;
    return count;
}

SHARED bool is_sliced(const struct modes_job *job)
{
    return job->slice.length > 0;
}

/* With any padding. */
SHARED int64_t wave_count(const struct modes_job *job)
{
    return is_sliced(job) ? job->slice.length * job->shape.wave_row
                          : job->shape.points[0] * job->shape.wave_plane;
}

#ifndef __CUDACC__
extern const struct modes_ops cpu_modes_ops;
#endif

#endif
