#include "coulomb/bulk_cost.h"

#include "coulomb/green.h"

/* Seconds, for mixed and then double precision. */
struct prices {
    double cluster;       /* the atoms of a cube as wide as a column */
    double candidate[2];  /* a source near a cluster, for each target */
    double term[2];       /* and each term of its polynomial */
    double run;           /* of candidates, for each target */
    double atom[2];       /* sorting and concluding */
    double stencil[2][2]; /* for each row of an atom's points, and each point */
    double mesh_point[2], mesh;
    double wave, ewald;    /* a wave against an atom; and a sum's fixed cost */
    double lone_candidate; /* of a scattered target */
    double stray_pair;
    double dipole_candidate[2], direct_pair[2];
};

static const struct prices cpu_prices = {
    .cluster = 12,
    .candidate = {6e-10, 1.4e-9},
    .term = {2.5e-11, 7e-11},
    .run = 2e-9,
    .atom = {1.2e-7, 2e-7},
    .stencil = {{2.5e-9, 0}, {1e-9, 7e-10}},
    .mesh_point = {7e-9, 1.1e-8},
    .mesh = 2e-5,
    .wave = 1.2e-9,
    .ewald = 5e-6,
    .lone_candidate = 1.2e-8,
    .stray_pair = 1.5e-8,
    .dipole_candidate = {2.5e-9, 7e-9},
    .direct_pair = {1.7e-9, 4.5e-9}};

static const struct prices gpu_prices = {
    .cluster = 16,
    .candidate = {8e-13, 5e-12},
    .term = {4e-14, 2.5e-13},
    .run = 1e-12,
    .atom = {1.6e-10, 4e-10},
    .stencil = {{1e-12, 8e-13}, {4e-12, 5e-12}},
    .mesh_point = {3e-11, 8e-11},
    .mesh = 5e-5,
    .wave = 3e-12,
    .ewald = 5e-5,
    .lone_candidate = 1e-10,
    .stray_pair = 3e-11,
    .dipole_candidate = {3.5e-12, 1.5e-11},
    .direct_pair = {1.5e-12, 5e-12}};

/* Seconds to send a particle to a halo, and to sort it there. */
#define HALO_ATOM 5e-8

/* What four exchanges add to a mesh point, with all cores sharing the memory.
 */
#define SHARED_MESH_FACTOR 2.0

/* What dipoles add to the work of a wave or a stencil. */
#define DIPOLE_FACTOR 1.5

/* So few targets leave most of a GPU idle. */
#define TARGETS_TO_FILL_GPU 2048

static const struct prices *prices_of(const struct workload *workload)
{
    return workload->on_gpu ? &gpu_prices : &cpu_prices;
}

/* A distributed mesh is transformed by the host. */
static double point_price(const struct workload *workload, int wide)
{
    if (workload->domains == 0)
        return prices_of(workload)->mesh_point[wide];
    return cpu_prices.mesh_point[wide] *
           (workload->domains > 1 ? SHARED_MESH_FACTOR : 1.0);
}

/* For each of the particles, in domains that are about cubes. */
static double halo_cost(const struct workload *workload, double cutoff)
{
    if (workload->domains < 2)
        return 0.0;

    const double side = cbrt(workload->lattice.volume / workload->domains);

    return HALO_ATOM *
           (fmin(pow(1 + 2 * cutoff / side, 3), workload->domains) - 1);
}

double column_width(const struct workload *workload, double cutoff)
{
    return fmax(cbrt(prices_of(workload)->cluster /
                     local_density(&workload->profile, cutoff)),
                cutoff / 3);
}

/* Those within the cutoff of a box of this side. */
static double candidates(const struct workload *workload, double cutoff,
                         double side)
{
    return local_density(&workload->profile, cutoff + side / 2) *
           (cutoff * (cutoff * (4 * M_PI / 3 * cutoff + 3 * M_PI * side) +
                      6 * square(side)) +
            side * square(side));
}

static double runs(const struct workload *workload, double cutoff)
{
    const double width = column_width(workload, cutoff);
    double height[3];

    for (int i = 0; i < 3; i++)
        height[i] = workload->lattice.height[i] +
                    (i < workload->lattice.open ? 2 * cutoff : 0.0);
    return (2 * cutoff / fmin(width, height[0]) + 2) *
           (2 * cutoff / fmin(width, height[1]) + 2) *
           (2 * cutoff / height[2] + 1);
}

static double waves(const struct workload *workload,
                    const svante_coulomb_plan *plan)
{
    const struct lattice lattice = plan_lattice(plan, &workload->lattice);

    return waves_visited(&lattice, plan->value[SVANTE_EWALD_WAVE_CUTOFF], 0.5);
}

/* For each of the particles. */
static double stray_cost(const struct workload *workload)
{
    return workload->extent.strays > 0
               ? 2 * workload->extent.strays * prices_of(workload)->stray_pair *
                     green_price(&workload->lattice, workload->replicas)
               : 0.0;
}

static double direct_cost(const struct workload *workload,
                          const svante_coulomb_plan *plan)
{
    const struct prices *prices = prices_of(workload);
    const int wide = plan->precision == SVANTE_PRECISION_DOUBLE;

    return prices->ewald +
           workload->count *
               (prices->atom[wide] + stray_cost(workload) +
                workload->count * prices->direct_pair[wide] *
                    green_price(&workload->lattice, workload->replicas));
}

double plan_cost(const struct workload *workload,
                 const svante_coulomb_plan *plan)
{
    if (is_direct(plan))
        return direct_cost(workload, plan);

    const struct prices *prices = prices_of(workload);
    const double *value = plan->value;
    const int wide = plan->precision == SVANTE_PRECISION_DOUBLE;
    const double cutoff = bulk_cutoff(plan),
                 sharpness = value[SVANTE_COULOMB_ALPHA] * cutoff;
    /* A Gaussian's polynomial also needs a mask at the cutoff. */
    const double terms =
        sharpness > 0.0 ? square(sharpness) + 8 : 1.2 * value[P3M_RATIO] + 1;
    const double side = 0.75 * fmin(column_width(workload, cutoff),
                                    least_of(workload->lattice.length));
    const double kind = has_dipoles(plan) ? DIPOLE_FACTOR : 1.0;
    const double pairs =
        candidates(workload, cutoff, side) *
            (has_dipoles(plan)
                 ? prices->dipole_candidate[wide]
                 : prices->candidate[wide] + terms * prices->term[wide]) +
        runs(workload, cutoff) * prices->run + prices->atom[wide] +
        stray_cost(workload) + halo_cost(workload, cutoff);

    if (plan->method->id == SVANTE_COULOMB_EWALD)
        return prices->ewald + workload->count * pairs +
               (workload->count + (workload->on_gpu ? 2000 : 16)) *
                   waves(workload, plan) * kind * prices->wave;

    const double order = value[SVANTE_P3M_ORDER];
    const double passes =
        value[SVANTE_P3M_DIFFERENTIATION] == SVANTE_DIFFERENTIATION_IK ? 2.5
                                                                       : 1;
    const double stencil =
        kind * square(order) *
        (prices->stencil[wide][0] + order * prices->stencil[wide][1]) *
        (order > 8 && !wide ? 2 : 1);
    const double points = mesh_points(plan);

    return prices->mesh + workload->count * pairs +
           passes * (workload->count * stencil +
                     points * point_price(workload, wide) *
                         (0.7 + 0.01 * square(order)));
}

double sample_cost(const struct workload *workload,
                   const svante_coulomb_plan *plan, double targets)
{
    const struct prices *prices = prices_of(workload);
    const double cutoff = bulk_cutoff(plan);

    return fmax(targets, workload->on_gpu ? TARGETS_TO_FILL_GPU : 0) *
               prices->lone_candidate *
               (candidates(workload, cutoff, 0.0) +
                4 * runs(workload, cutoff)) +
           (workload->count + targets + 32) * waves(workload, plan) *
               prices->wave / 2;
}

double mesh_cost(const struct workload *workload, double points)
{
    return prices_of(workload)->mesh + points * point_price(workload, 0);
}
