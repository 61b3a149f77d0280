/* What the verdict of a sum needs to know of its geometry. */
#include "coulomb/bulk_sum.h"

/* Rounding, in machine epsilons: one to two times what the tests' systems show.
 */
#define POSITION_ROUNDING 0.25
#define MESH_ROUNDING 0.7

/* No less than the median distance to a neighbour, while the strays are few.
 * The densest packing bounds the distance that half the particles can keep from
 * all others. */
static double widest_spacing(const struct bulk_job *job,
                             const struct hull *hull)
{
    const struct lattice *lattice = &job->lattice;
    const double apart =
        job->near.sources.count / 2.0 -
        fmin(job->stray_capacity, floor(FEW_STRAYS * job->near.sources.count));
    double width[3];

    for (int i = 0; i < 3; i++)
        width[i] = fraction_of(hull->span[i]) * lattice->length[i];
    return spacing_within(lattice, width, apart / M_SQRT2);
}

void describe_errors(struct bulk_job *job, const struct hull *hull,
                     double mesh_spacing)
{
    const struct lattice *lattice = &job->lattice;
    const struct sorted *sources = &job->near.sources;
    const int32_t *bins = sources->bins, *used = sources->used;
    const double used_bins = (double)used[0] * used[1] * used[2];
    const double volume = lattice->volume * (used_bins / sources->bin_count);
    const double epsilon = sources->wide ? DBL_EPSILON : FLT_EPSILON;
    const double widest =
        fmax(lattice->length[0] / bins[0], lattice->length[1] / bins[1]);

    for (int i = 0; i < 3; i++)
        job->hull_middle[i] = fraction_of(hull->span[i]) / 2;
    job->expected.integral =
        (job->expected.integral + cutoff_integral(job->sharpness)) / volume;
    job->density = sources->count / volume;
    job->potential_floor = POTENTIAL_FLOOR / cbrt(volume);
    job->per_neighbour = 1 / widest_spacing(job, hull);
    job->per_period = 1 / shortest_period(lattice);
    job->per_spacing = 1 / mesh_spacing;
    job->mesh_noise = MESH_ROUNDING * epsilon / mesh_spacing;
    job->position_error = hypot(
        job->direct ? 0.0 : POSITION_ROUNDING * epsilon * fmin(widest, 2.0),
        0.4 * most_of(lattice->length) * (sources->wide ? 0x1p-62 : 0x1p-32));
    job->crowd_layers =
        (int32_t)fmin(round(0.5 * bins[2] / lattice->height[2]), bins[2]);
    job->crowd_expected =
        sources->count / used_bins * fmin(2 * job->crowd_layers + 1, used[2]);
}
