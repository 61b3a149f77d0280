#include "coulomb/bulk_shape.h"

#include "coulomb/design.h"
#include "mesh/mesh.h"
#include "particles/cell.h"

/* This keeps the runs of a search within 32 bits. */
#define MOST_SPACINGS_PER_CUTOFF 1000

double bulk_cutoff(const svante_coulomb_plan *plan)
{
    if (is_direct(plan))
        return plan_value(plan, BULK_COLUMN_WIDTH) / DIRECT_COLUMN;
    return fmin(plan_value(plan, SVANTE_COULOMB_CUTOFF),
                MAX_SHARPNESS / plan_value(plan, SVANTE_COULOMB_ALPHA));
}

/* Stretching the cell leaves this product as it is. */
double bulk_sharpness(const svante_coulomb_plan *plan)
{
    return fmin(plan->value[SVANTE_COULOMB_ALPHA] *
                    plan->value[SVANTE_COULOMB_CUTOFF],
                MAX_SHARPNESS);
}

double dipole_weight(const svante_coulomb_plan *plan)
{
    if (!has_dipoles(plan))
        return 0.0;
    return is_direct(plan) ? sqrt(3.0)
                           : gaussian_dipole_weight(bulk_sharpness(plan));
}

static int open_axes(const svante_coulomb_plan *plan)
{
    return __builtin_popcount((unsigned)plan->value[BULK_OPEN]);
}

int mesh_side_of_axis(const svante_coulomb_plan *plan, int i)
{
    return SVANTE_P3M_MESH_A +
           cell_vector_of_axis(ALL_PERIODIC ^ (unsigned)plan->value[BULK_OPEN],
                               i);
}

void plan_mesh(const svante_coulomb_plan *plan, int32_t points[3])
{
    for (int i = 0; i < 3; i++)
        points[i] = (int32_t)plan->value[mesh_side_of_axis(plan, i)];
}

double mesh_points(const svante_coulomb_plan *plan)
{
    return plan->value[SVANTE_P3M_MESH_A] * plan->value[SVANTE_P3M_MESH_B] *
           plan->value[SVANTE_P3M_MESH_C];
}

struct lattice plan_lattice(const svante_coulomb_plan *plan,
                            const struct lattice *lattice)
{
    struct lattice own = *lattice;

    for (int i = 0; i < lattice->open; i++)
        resize_open_axis(&own, i, plan->value[BULK_LENGTH + i]);
    return own;
}

double plan_spacing(const svante_coulomb_plan *plan,
                    const struct lattice *lattice)
{
    const struct lattice own = plan_lattice(plan, lattice);
    int32_t points[3];

    plan_mesh(plan, points);
    return effective_spacing(&own, points);
}

struct wave_set plan_waves(const svante_coulomb_plan *plan,
                           const struct lattice *in_cutoffs)
{
    return wave_set_of(in_cutoffs, bulk_sharpness(plan),
                       plan_value(plan, SVANTE_EWALD_WAVE_CUTOFF) *
                           bulk_cutoff(plan));
}

const char *bulk_limit(const svante_coulomb_plan *plan,
                       const struct lattice *lattice)
{
    const struct lattice in_cutoffs =
        lattice_in_unit(plan_lattice(plan, lattice), bulk_cutoff(plan));

    if (is_direct(plan))
        return NULL;
    if (!near_can_reach(&in_cutoffs, 1.0))
        return "the cutoff reaches more than 250 images of the cell each way";
    if (!(most_of(in_cutoffs.length) < 1e6))
        return "the cell is more than a million cutoffs long";
    if (plan->value[SVANTE_COULOMB_ALPHA] > 0.0 &&
        !(bulk_sharpness(plan) > 1e-3))
        return "alpha is below a thousandth of the inverse cutoff";
    for (int i = 0; i < 3; i++) {
        const double side = plan->value[mesh_side_of_axis(plan, i)];

        if (side > MOST_SPACINGS_PER_CUTOFF * in_cutoffs.length[i])
            return "the cutoff is more than a thousand mesh spacings";
    }
    if (mesh_points(plan) > MAX_MESH_POINTS)
        return "the mesh would have more than two billion points";
    if (!has_mesh(plan) &&
        !(plan_waves(plan, &in_cutoffs).segments <= MAX_SEGMENTS))
        return "the Ewald sum would need more than 64 million waves";
    return NULL;
}

/* The Green function ends at half the length, and a cloud reaches one cutoff.
 */
double length_around(const svante_coulomb_plan *plan, double width)
{
    return 2 * (width + bulk_cutoff(plan));
}

bool plan_holds(const svante_coulomb_plan *plan, const struct extent *extent,
                double brink)
{
    bool holds = extent->strays <= plan->value[BULK_STRAYS];

    for (int i = 0; i < open_axes(plan); i++)
        holds &= length_around(plan, (extent->width[i] +
                                      2 * fabs(extent->middle[i] -
                                               plan->value[BULK_MIDDLE + i])) /
                                         (1 - 2 * brink)) <
                 plan->value[BULK_LENGTH + i];
    return holds;
}
