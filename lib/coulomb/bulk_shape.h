/* The cell, the mesh and the waves that a plan's values come to. */
#ifndef SVANTE_COULOMB_BULK_SHAPE_H
#define SVANTE_COULOMB_BULK_SHAPE_H

#include "coulomb/ewald.h"
#include "coulomb/extent.h"
#include "coulomb/plan.h"

static inline bool has_mesh(const svante_coulomb_plan *plan)
{
    return plan->method->id == SVANTE_COULOMB_P3M;
}

static inline bool is_direct(const svante_coulomb_plan *plan)
{
    return plan->method->kind == DIPOLAR_DIRECT;
}

/* Negative for a converged sum. */
static inline int plan_replicas(const svante_coulomb_plan *plan)
{
    return is_direct(plan) ? (int)plan->value[SVANTE_DIRECT_REPLICAS] : -1;
}

/* A direct sum's columns are so many spacings wide, which makes the targets of
 * a GPU's block about a cube. */
#define DIRECT_COLUMN 8.0

/* An enqueued sum cannot be taken again, so its hull moves once particles come
 * within this share of its width from an end. */
#define HULL_BRINK 0.035

/* A plan's cutoff as the pairs use it, and that times alpha. A direct sum has
 * the particles' spacing as its unit of length instead. */
double bulk_cutoff(const svante_coulomb_plan *plan);
double bulk_sharpness(const svante_coulomb_plan *plan);

/* Of bulk.h, in inverse cutoffs; 0 without dipoles. */
double dipole_weight(const svante_coulomb_plan *plan);

/* The parameter that has the points along axis i of the lattice. */
int mesh_side_of_axis(const svante_coulomb_plan *plan, int i);
void plan_mesh(const svante_coulomb_plan *plan, int32_t points[3]);
double mesh_points(const svante_coulomb_plan *plan);

/* These take any lattice of the cell, however long its open axes. */
struct lattice plan_lattice(const svante_coulomb_plan *plan,
                            const struct lattice *lattice);
double plan_spacing(const svante_coulomb_plan *plan,
                    const struct lattice *lattice);

/* Why a plan is beyond the limits in this cell, or NULL. */
const char *bulk_limit(const svante_coulomb_plan *plan,
                       const struct lattice *lattice);

/* For the plan's own lattice, in units of its cutoff. */
struct wave_set plan_waves(const svante_coulomb_plan *plan,
                           const struct lattice *in_cutoffs);

/* Of an open axis that is to hold particles of this width. */
double length_around(const svante_coulomb_plan *plan, double width);

/* Whether all but the extent's strays lie in the plan's hull, clear of a brink,
 * and those are tolerated. */
bool plan_holds(const svante_coulomb_plan *plan, const struct extent *extent,
                double brink);

#endif
