/* One pipeline for a sum in any cell: sort, then pairs and waves side by side,
 * strays, and the verdict. It keeps its tables and memory from one sum to the
 * next. */
#ifndef SVANTE_COULOMB_BULK_SUM_H
#define SVANTE_COULOMB_BULK_SUM_H

#include "core/queue.h"
#include "coulomb/bulk.h"
#include "coulomb/bulk_shape.h"
#include "coulomb/influence.h"

/* All that a sum depends on, but for the values in the arrays. */
struct bulk_order {
    svante_coulomb_plan plan;
    struct request request;
    struct contract contract;
    struct partners partners;
    const double *position, *charge, *dipole; /* NULL if not summed */
    int64_t count;
    struct cell cell;
};

/* What a plan's values come to, whatever the cell. */
struct bulk_tables {
    struct scheme scheme;
    double ratio; /* that the polynomial was designed for */
    bool wide, has_mesh;
    struct error_model model;
    struct pair_law law;
    struct screened_law screened; /* in its place, for dipoles */
    struct window_table window;
    double steepness; /* of that, for dipoles */
};

enum bulk_buffer {
    BULK_CONTROL,
    BULK_SCRATCH,
    BULK_NEAR_SUMS,
    BULK_VIRIALS,
    BULK_FAR,
    BULK_SAVED_FORCE,
    BULK_BLOCKS,
    BULK_TRUNCATION,
    BULK_GREEN,
    BULK_RANKED_STRAYS,
    BULK_STRAY_SUMS,
    BULK_SIZES,
    BULK_SOURCE_MOMENTS,
    BULK_PROBE_MOMENTS,
    BULK_PULL,
    BULK_PARTIAL,
    BULK_BUFFERS
};

struct bulk_sum {
    const struct bins_ops *bins_ops;
    const struct near_ops *near_ops;
    const struct ewald_ops *ewald_ops;
    const struct dipolar_ops *dipolar_ops;
    const struct strays_ops *strays_ops;
    const struct bulk_ops *bulk_ops;
    const struct queue_ops *queue_ops; /* NULL on the CPU */
    struct queue *queue;

    struct bulk_order order;
    bool prepared; /* for that order */
    int runs;      /* since then, up to the one that was recorded */
    int64_t charge_revision;
    struct survey_job survey; /* the last that was made */
    struct bulk_tables tables;
    bool has_tables;

    struct sort_job sources, probes;
    struct influence influence;
    struct ewald_job ewald;
    struct moments_job source_moments, probe_moments;
    struct direct_job direct;
    struct strays_job strays;
    struct bulk_job job;

    struct sort_memory source_memory, probe_memory;
    struct mesh mesh;
    struct buffer memory[BULK_BUFFERS];
    struct bulk_reports *reports, host_reports;
};

svante_status bulk_sum_create(struct backend *backend, struct bulk_sum **sum);
void bulk_sum_destroy(struct backend *backend, struct bulk_sum *sum);

/* Makes the tables, the memory and the jobs for the sum's order. */
svante_status bulk_sum_prepare(struct backend *backend, struct bulk_sum *sum,
                               const struct lattice *of_cell);

/* The steps of that which a domain's share (domain_sum.h) takes too. The last
 * needs the sorts and, for a mesh, the job's points. */
svante_status bulk_begin_job(struct backend *backend, struct bulk_sum *sum,
                             const struct lattice *of_cell);
void bulk_mesh_bins(const svante_coulomb_plan *plan,
                    const struct lattice *lattice, const int32_t points[3],
                    int32_t bins[3]);
svante_status bulk_prepare_pairs(struct backend *backend, struct bulk_sum *sum);
void bulk_finish_job(struct bulk_sum *sum, const struct hull *hull);

/* An enqueued sum leaves the report alone. */
svante_status bulk_sum_run(struct bulk_sum *sum, svante_particles *particles,
                           const struct lattice *lattice,
                           const struct bulk_order *order,
                           struct report *report);

/* Fills in what the verdict needs, once the rest of a job is set. */
void describe_errors(struct bulk_job *job, const struct hull *hull,
                     double mesh_spacing);

#endif
