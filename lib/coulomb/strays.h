/* The particles that lie beyond the hull (pairs/bins.h). Each meets all others
 * pair by pair, exactly, so that a far outlier costs time and no memory.
 * Lengths are in units of the cutoff, and charges in those of the survey. */
#ifndef SVANTE_COULOMB_STRAYS_H
#define SVANTE_COULOMB_STRAYS_H

#include "coulomb/evaluation.h"
#include "coulomb/green.h"
#include "dipolar/dipolar.h"

enum {
    STRAY_SOURCES,
    STRAY_TARGETS,
    STRAY_LISTS
};

/* In the back end's memory. */
struct stray_control {
    int32_t arrived[STRAY_LISTS]; /* as the sorts count them */
    int32_t counted[STRAY_LISTS]; /* the same, once those are cleared */
    double virial[SYMMETRIC];
};

#define STRAY_SUMS (DIPOLE_ROWS + SYMMETRIC)

struct strays_job {
    struct near_job near; /* the hull's targets get their share in its sums */
    struct lattice lattice;
    const struct green *green;
    const double *source_position, *target_position;
    struct moments given;
    double spread; /* as in struct bulk_job */
    const int32_t *list[STRAY_LISTS];
    int32_t capacity;  /* of each list */
    int32_t tolerated; /* before the hull has to follow them */
    int32_t parts;     /* of the sources, that are summed apart */
    int32_t replicated;
    int32_t *ranked; /* the stray sources, in order */
    double *partial; /* [stray target][part][STRAY_SUMS] */
    /* A stray target's own rows take the place of what the waves give. */
    void *far, *far_pull;
    struct stray_control *control;
    struct report *verdict; /* a driver's, or NULL */
    void *scratch;
};

struct strays_ops {
    /* After the pairs and the waves. */
    svante_status (*sum)(struct backend *backend, const struct strays_job *job);
};

#ifndef __CUDACC__
extern const struct strays_ops cpu_strays_ops;
#endif

#endif
