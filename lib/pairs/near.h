/* The short-range sum over a sorted cell, for a law 1/u less a polynomial. */
#ifndef SVANTE_PAIRS_NEAR_H
#define SVANTE_PAIRS_NEAR_H

#include "pairs/exclusions.h"
#include "pairs/search_math.h"

#include <string.h>

#define MAX_LAW_TERMS 40
#define MAX_VANISHING_TERMS 10

/* With u the distance over the cutoff, a pair within it has the potential
 * 1/u - potential(x), and a field of 1/u^3 - force(x) times its separation. */
struct pair_law {
    int32_t terms;    /* of force; potential has one more */
    int32_t vanishes; /* at the cutoff, and the terms fit in vanishing */
    double force[MAX_LAW_TERMS], potential[MAX_LAW_TERMS + 1]; /* x = 1-2u^2 */
    double vanishing[MAX_VANISHING_TERMS]; /* force, in powers of 1 - u^2 */
};

/* Rows of the sums: the field, the potential, and the force on a dipole. */
enum {
    POTENTIAL_ROW = 3,
    NEAR_ROWS,
    PULL_ROW = NEAR_ROWS,
    DIPOLE_ROWS = PULL_ROW + 3
};

#define CLUSTER 8

/* Collecting candidates costs the CPU more, so more targets share them. */
#define WIDE_CLUSTER 16

/* Sums that several threads add to are integers, with this many to the unit. */
#define NEAR_COUNTS 0x1p28

/* A sum is safe while the terms that are too large to vouch for, over all
 * sums, add up to less than this. */
#define SAFE_EXCESS (0x1p62 / NEAR_COUNTS)

struct near_job {
    struct sorted sources, targets;
    struct search search;
    double edge[3][3];
    struct partners partners;
    /* For targets that are not the sources: the source that each of them is, or
     * NULL for probes. */
    const int32_t *target_source;
    int32_t own;        /* the targets are the sources */
    int32_t potentials; /* and the virial */
    int32_t counted;    /* the sums are integers, and each pair is met once */
    float ordinary;     /* terms up to this size cannot overflow together */
    /* [NEAR_ROWS][targets], zeros beforehand. A source on top of a target gives
     * just the polynomial, which makes the self term. */
    void *sums;
    double *virials; /* SYMMETRIC for each CLUSTER of targets */
    struct alarms *alarms;
};

struct near_ops {
    bool counts; /* in mixed precision, over the sources themselves */
    svante_status (*sum)(struct backend *backend, const struct near_job *job,
                         const struct pair_law *law);
};

/* For a target and a source that came out at no distance: the code of their
 * clash, or 0 if they may well lie on each other. */
SHARED unsigned long long judge_touch(const struct near_job *job,
                                      int32_t target_slot, int32_t source_slot)
{
    const struct atom64 target = sorted_atom(&job->targets, target_slot),
                        source = sorted_atom(&job->sources, source_slot);
    const int32_t j = job->sources.order[source_slot];
    int32_t i = job->targets.order[target_slot];

    if (!job->own && !job->target_source)
        return source.charge != 0.0 ? clash_code(i, j) : 0;
    if (!job->own)
        i = job->target_source[i];

    const bool same = target.word[0] == source.word[0] &&
                      target.word[1] == source.word[1] &&
                      target.word[2] == source.word[2];
    const bool charged =
        sorted_atom(&job->sources, job->sources.place[i]).charge != 0.0;

    if (i == j || source.charge == 0.0 ||
        (same && (!charged || is_excluded(&job->partners, i, j))))
        return 0;
    return clash_code(smaller(i, j), larger(i, j));
}

SHARED double near_sum(const struct near_job *job, int row, int64_t slot)
{
    const int64_t place = row * (int64_t)job->targets.count + slot;
    const int64_t word = ((const int64_t *)job->sums)[place];
    double sum = 0.0;

    memcpy(&sum, &word, sizeof sum);
    return job->counted ? (double)word / NEAR_COUNTS : sum;
}

/* After the pairs, and by one thread for a slot. */
SHARED void add_to_near_sum(const struct near_job *job, int row, int64_t slot,
                            double term)
{
    const int64_t place = row * (int64_t)job->targets.count + slot;

    if (!job->counted)
        ((double *)job->sums)[place] += term;
    else if (fabs(term) < SAFE_EXCESS / 2)
        ((int64_t *)job->sums)[place] += llrint(term * NEAR_COUNTS);
    else
        job->alarms->excess = SAFE_EXCESS;
}

SHARED void clear_near_sums(const struct near_job *job, int64_t slot)
{
    const int rows = job->sources.moments ? DIPOLE_ROWS
                     : job->potentials    ? NEAR_ROWS
                                          : 3;

    for (int row = 0; row < rows; row++)
        ((int64_t *)job->sums)[row * (int64_t)job->targets.count + slot] = 0;
}

#ifndef __CUDACC__
extern const struct near_ops cpu_near_ops;

/* Hands the targets to the CPU's threads, from multiples of CLUSTER on. */
typedef void near_task(const void *user, int32_t first, int32_t end);
void near_share_out(const struct backend *backend, const struct near_job *job,
                    near_task *task, const void *user);

/* Fills in the geometry of a job whose sorts and flags are set. The lattice is
 * in units of the cutoff. */
void near_lay_out(struct near_job *job, bool counts,
                  const struct lattice *lattice);

/* Whether a cutoff reaches few enough images. */
static inline bool near_can_reach(const struct lattice *lattice, double cutoff)
{
    return cutoff <= (MAX_IMAGES - 5) * least_of(lattice->height);
}
#endif

#endif
