/* About how long a plan takes. It only has to rank the plans that are worth
 * timing. */
#ifndef SVANTE_COULOMB_BULK_COST_H
#define SVANTE_COULOMB_BULK_COST_H

#include "coulomb/bulk_shape.h"
#include "pairs/profile.h"

struct workload {
    struct lattice lattice; /* its open axes as the particles fill them */
    struct profile profile;
    struct extent extent;
    double margin[3]; /* that a hull adds to the extent's widths */
    double count;
    unsigned periodic;
    svante_sources sources;
    int replicas;
    int domains; /* of a distributed sum, or 0 */
    bool on_gpu;
};

/* Of the sort's columns, so that a cluster of targets is about a cube. */
double column_width(const struct workload *workload, double cutoff);

/* Seconds, on one core or an H100, for the forces on all particles. */
double plan_cost(const struct workload *workload,
                 const svante_coulomb_plan *plan);

/* What any plan with so many mesh points costs at least. */
double mesh_cost(const struct workload *workload, double points);

/* The same for an Ewald sum in double precision at a few scattered targets. */
double sample_cost(const struct workload *workload,
                   const svante_coulomb_plan *plan, double targets);

#endif
