/* The sum over all pairs, which serves both MMM1D and the direct sum: sort into
 * tiles, sum each tile against each strip, judge the result, and add it. */
#ifndef SVANTE_COULOMB_ALLPAIRS_H
#define SVANTE_COULOMB_ALLPAIRS_H

#include "coulomb/evaluation.h"
#include "coulomb/mmm1d_tables.h"
#include "math/random.h"
#include "math/special.h"
#include "pairs/exclusions.h"
#include "pairs/tiles_math.h"

/* Scaled distances below this count as none. It also bounds every field. */
#define TOUCHING 0x1p-40

/* One way to sum. */
struct allpairs_pass {
    bool wide; /* double, not float */
    double calibration;
    struct mmm1d_tables tables; /* unused in an open system */
};

struct allpairs_job {
    struct tiling_job tiling;
    struct request request;
    struct contract contract;
    struct partners partners;
    double spacing; /* see struct svante_coulomb_plan */
};

/* A back end's memory for it. All zeros to begin with. */
struct allpairs_work {
    struct tiling tiling;
    struct buffer sums;    /* SUM_ROWS rows for each target tile */
    struct buffer partial; /* the CPU's patches, or the GPU's fixed point */
    struct buffer tallies, control;
    void *reports; /* the GPU's, in host memory */
};

struct allpairs_ops {
    /* Sums and fills the report or, given a stand-in, only enqueues. */
    svante_status (*run)(struct backend *backend, struct allpairs_work *work,
                         const struct allpairs_job *job,
                         const struct allpairs_pass *pass,
                         const struct allpairs_pass *stand_in,
                         struct report *report);
    /* The rest is NULL on the CPU. After a wait: the report of the last
     * enqueued sum over particles. */
    void (*fetch_report)(struct allpairs_work *work, struct report *report);
    /* Whether a stand-in has run since the last call. It does not wait. */
    bool (*needed_stand_in)(struct allpairs_work *work);
    void (*release)(struct backend *backend, struct allpairs_work *work);
};

extern const struct allpairs_ops cpu_allpairs_ops;

enum {
    SUM_X,
    SUM_Y,
    SUM_Z,
    SUM_POTENTIAL,
    SUM_ROWS
};

/* The virial's zz follows from these and the energy, which is its trace. */
enum {
    VIRIAL_XX,
    VIRIAL_XY,
    VIRIAL_YY,
    VIRIAL_XZ,
    VIRIAL_YZ,
    VIRIAL_PARTS
};

/* Sums over pairs that belong to no particle. */
struct tally {
    double noise; /* the sum of squared rounding errors, over epsilon^2 */
    double virial[VIRIAL_PARTS];
};

/* The near fit's largest errors among the audited targets. */
struct audit {
    double field, potential;
};

#define AUDITED_TARGETS 128

/* The tiles as the pair loops see them. */
struct pair_input {
    const struct layout *layout;
    const void *target_rows, *source_rows;
    const struct box *target_boxes, *source_boxes;
    const int32_t *target_order, *source_order;
    int64_t target_count, source_count;
    int targets; /* enum targets */
    bool periodic, wide;
};

static inline struct pair_input pair_input_of(const struct allpairs_work *work,
                                              const struct allpairs_job *job,
                                              bool wide)
{
    const bool own = job->request.targets == TARGET_PARTICLES;
    const struct tiles *sources = &work->tiling.sources;
    const struct tiles *targets = own ? sources : &work->tiling.probes;
    const struct pair_input input = {
        (const struct layout *)work->tiling.layout.data,
        targets->rows.data,
        sources->rows.data,
        (const struct box *)targets->boxes.data,
        (const struct box *)sources->boxes.data,
        (const int32_t *)targets->order.data,
        (const int32_t *)sources->order.data,
        own ? job->tiling.sources.count : job->tiling.probes.count,
        job->tiling.sources.count,
        job->request.targets,
        job->tiling.frame.period > 0.0,
        wide};

    return input;
}

SHARED int audited_count(const struct pair_input *input,
                         const struct mmm1d_tables *tables)
{
    return tables->audit_rows
               ? (int)smaller(input->target_count, AUDITED_TARGETS)
               : 0;
}

/* One slot from each stretch of the sorted order, which spreads them in space.
 */
SHARED int64_t audited_slot(const struct pair_input *input, int n)
{
    const int64_t count = input->target_count,
                  parts = smaller(count, AUDITED_TARGETS);
    const int64_t first = count * n / parts;
    uint64_t seed = (uint64_t)n;

    return first + random_below(&seed, count * (n + 1) / parts - first);
}

SHARED void merge_audits(struct audit *into, const struct audit *other)
{
    into->field = fmax(into->field, other->field);
    into->potential = fmax(into->potential, other->potential);
}

SHARED int64_t sum_index(int64_t slot, int row)
{
    return (slot / TILE * SUM_ROWS + row) * TILE + slot % TILE;
}

SHARED void merge_tallies(struct tally *into, const struct tally *other)
{
    into->noise += other->noise;
    for (int part = 0; part < VIRIAL_PARTS; part++)
        into->virial[part] += other->virial[part];
}

#endif
