#include "coulomb/bulk_settle.h"

#include "coulomb/design.h"
#include "mesh/mesh.h"

/* Q is known on a geometric grid of ratios. */
#define LEAST_RATIO 0.25
#define RATIO_GROWTH 1.15
#define LEAST_POLYNOMIAL_RATIO 1.5
#define LEAST_SHARPNESS 1.5
#define BISECTIONS 16

/* The part of the error that each half of a Gaussian's sum may have. */
#define HALF_SHARE 0.7

/* A cutoff sets the open lengths, which set the spacing, and that the cutoff.
 * They have settled once a length has no more than this to spare. */
#define LENGTH_SLACK 1.006
#define MOST_PASSES 6

/* A wider hull costs a direct sum nothing but a bit of its words. */
#define DIRECT_ROOM 1.5

/* The range in which a spacing follows its length, with no change of the side.
 */
#define FINEST_SPACING 0.9
#define COARSEST_SPACING 1.03

/* Designs a plan's scheme for this sharpness, if a Gaussian, and ratio. */
static double design_for(const svante_coulomb_plan *plan, double sharpness,
                         double ratio, struct scheme *scheme)
{
    *scheme = (struct scheme){
        .splitting.sharpness = is_gaussian(plan) ? sharpness : 0.0,
        .window.order = (int32_t)plan->value[SVANTE_P3M_ORDER],
        .ik = plan->value[SVANTE_P3M_DIFFERENTIATION] ==
              SVANTE_DIFFERENTIATION_IK,
        .dipoles = has_dipoles(plan)};
    return design_scheme(
        scheme, plan->value[SVANTE_P3M_WINDOW] == SVANTE_WINDOW_KAISER, ratio);
}

/* A Gaussian's is for a sharpness of 1. */
static double least_integral(struct proposer *proposer,
                             const svante_coulomb_plan *plan, double ratio)
{
    const double *value = plan->value;
    double *known = proposer->known[(int)value[SVANTE_P3M_SPLITTING]][(
        int)value[SVANTE_P3M_WINDOW]][(int)value[SVANTE_P3M_DIFFERENTIATION]]
                                   [(int)value[SVANTE_P3M_ORDER]];
    const double place =
        fmin(fmax(log(ratio / LEAST_RATIO) / log(RATIO_GROWTH), 0.0),
             RATIO_POINTS - 1);
    const int below = (int)fmin(place, RATIO_POINTS - 2);
    struct scheme unused;

    for (int n = below; n <= below + 1; n++)
        if (known[n] == 0.0)
            known[n] = log(design_for(
                plan, 1.0, LEAST_RATIO * pow(RATIO_GROWTH, n), &unused));
    return exp(known[below] +
               (place - below) * (known[below + 1] - known[below]));
}

/* A plan while its lengths are sought. */
struct draft {
    struct proposer *proposer;
    svante_coulomb_plan *plan;
    double spacing;
};

enum half {
    PAIRS = 1,
    WAVES = 2,
    BOTH = PAIRS | WAVES
};

static double error_of(const struct draft *draft, enum half half)
{
    struct proposer *proposer = draft->proposer;
    const double *value = draft->plan->value;
    const double alpha = value[SVANTE_COULOMB_ALPHA];
    const double cutoff =
        fmin(value[SVANTE_COULOMB_CUTOFF], MAX_SHARPNESS / alpha);
    const double sharpness = alpha * cutoff;
    const bool dipoles = has_dipoles(draft->plan);
    const double size_sq =
        proposer->charge_sq +
        proposer->dipole_sq *
            square(gaussian_dipole_weight(sharpness) / cutoff);
    double integral = half & PAIRS ? cutoff_integral(sharpness) : 0.0;

    if (half & WAVES && draft->plan->method->id == SVANTE_COULOMB_EWALD)
        integral += tail_integral(&(struct splitting){.sharpness = sharpness},
                                  value[SVANTE_EWALD_WAVE_CUTOFF] * cutoff);
    else if (half & WAVES && sharpness > 0.0)
        integral +=
            pow(sharpness, dipoles ? -3 : 1) *
            least_integral(proposer, draft->plan, 1 / (alpha * draft->spacing));
    else if (half & WAVES)
        integral +=
            least_integral(proposer, draft->plan, cutoff / draft->spacing);
    return (dipoles ? ratio(size_sq, proposer->charge_rms)
                    : proposer->charge_rms) *
           sqrt(integral * local_density(&proposer->workload.profile, cutoff) /
                cutoff);
}

static struct draft draft_of(struct proposer *proposer,
                             svante_coulomb_plan *plan)
{
    return (struct draft){proposer, plan,
                          plan->method->id == SVANTE_COULOMB_P3M
                              ? plan_spacing(plan, &proposer->workload.lattice)
                              : 0.0};
}

double modelled_error(struct proposer *proposer,
                      const svante_coulomb_plan *plan)
{
    svante_coulomb_plan copy = *plan;

    if (is_direct(plan))
        return 0.0;

    for (int i = 0; i < PLAN_VALUES; i++)
        copy.value[i] = plan_value(plan, i);

    const struct draft draft = draft_of(proposer, &copy);

    return error_of(&draft, BOTH);
}

/* Leaves a parameter as near to cheap as the error allows, or else at safe. */
static void bisect(const struct draft *draft, int parameter, double cheap,
                   double safe, enum half half, double error)
{
    double *value = &draft->plan->value[parameter];

    for (int n = 0; n < BISECTIONS; n++) {
        *value = sqrt(cheap) * sqrt(safe);
        *(error_of(draft, half) <= error ? &safe : &cheap) = *value;
    }
    *value = safe;
}

/* What one half may have once the other has taken its part. */
static double remainder_of(double error, double taken)
{
    return sqrt(
        fmax(square(error) - square(taken), square(0.2 * fmax(error, taken))));
}

static void settle_gaussian(const struct draft *draft, double error)
{
    const struct proposer *proposer = draft->proposer;
    double *value = draft->plan->value;
    const bool meshed = draft->plan->method->id == SVANTE_COULOMB_P3M;
    const bool cutoff_free = meshed && is_free(proposer, SVANTE_COULOMB_CUTOFF);

    if (is_free(proposer, SVANTE_COULOMB_ALPHA) && cutoff_free) {
        value[SVANTE_COULOMB_CUTOFF] = 6 * draft->spacing;
        bisect(draft, SVANTE_COULOMB_ALPHA, 2 / draft->spacing,
               0.05 / draft->spacing, WAVES, HALF_SHARE * error);
    } else if (is_free(proposer, SVANTE_COULOMB_ALPHA)) {
        const double cutoff = value[SVANTE_COULOMB_CUTOFF];

        bisect(draft, SVANTE_COULOMB_ALPHA, LEAST_SHARPNESS / cutoff,
               MAX_SHARPNESS / cutoff, PAIRS,
               (meshed ? 0.5 : HALF_SHARE) * error);
        /* If the mesh is too coarse for that, the least error is a balance. */
        for (int n = 0;
             n < 4 * BISECTIONS && meshed && error_of(draft, BOTH) > error &&
             error_of(draft, PAIRS) < 0.5 * error_of(draft, WAVES) &&
             value[SVANTE_COULOMB_ALPHA] * cutoff > LEAST_SHARPNESS;
             n++)
            value[SVANTE_COULOMB_ALPHA] /= 1.02;
    }

    const double alpha = value[SVANTE_COULOMB_ALPHA];

    if (cutoff_free) {
        value[SVANTE_COULOMB_CUTOFF] = 3 / alpha;
        bisect(draft, SVANTE_COULOMB_CUTOFF, LEAST_SHARPNESS / alpha,
               MAX_SHARPNESS / alpha, PAIRS,
               0.97 * remainder_of(error, error_of(draft, WAVES)));
    }
    if (!meshed && is_free(proposer, SVANTE_EWALD_WAVE_CUTOFF))
        bisect(draft, SVANTE_EWALD_WAVE_CUTOFF, 2 * LEAST_SHARPNESS * alpha,
               2 * MAX_SHARPNESS * alpha, WAVES,
               remainder_of(error, error_of(draft, PAIRS)));
}

bool fit_hull(const struct workload *workload, const struct choices *given,
              svante_coulomb_plan *plan)
{
    const struct extent *extent = &workload->extent;
    bool changed = false;

    if (workload->lattice.open)
        plan->value[BULK_STRAYS] =
            strays_tolerated(&workload->lattice, workload->replicas, extent);
    for (int i = 0; i < workload->lattice.open; i++) {
        const int side = mesh_side_of_axis(plan, i);
        const double needed = length_around(
            plan, extent->width[i] * (is_direct(plan) ? DIRECT_ROOM : 1.0) +
                      workload->margin[i]);
        double *length = &plan->value[BULK_LENGTH + i];
        const double growth = sqrt(LENGTH_SLACK) * needed / *length;

        plan->value[BULK_MIDDLE + i] = extent->middle[i];
        if (needed <= *length && LENGTH_SLACK * needed >= *length)
            continue;
        if (has_mesh(plan) && isnan(given->fixed[side]) &&
            (growth < FINEST_SPACING || growth > COARSEST_SPACING))
            plan->value[side] =
                mesh_good_side(fmin(growth * plan->value[side], MAX_MESH_SIDE));
        *length = sqrt(LENGTH_SLACK) * needed;
        changed = true;
    }
    return changed;
}

static void settle_lengths(struct proposer *proposer, svante_coulomb_plan *plan,
                           double error)
{
    const struct draft draft = draft_of(proposer, plan);

    if (is_gaussian(plan))
        settle_gaussian(&draft, error);
    else if (is_free(proposer, SVANTE_COULOMB_CUTOFF))
        bisect(&draft, SVANTE_COULOMB_CUTOFF,
               LEAST_POLYNOMIAL_RATIO * draft.spacing,
               MAX_DESIGN_RATIO * draft.spacing, BOTH, error);
}

double settle_plan(struct proposer *proposer, svante_coulomb_plan *plan,
                   double error)
{
    if (is_direct(plan)) {
        fit_hull(&proposer->workload, &proposer->given, plan);
        return 0.0;
    }
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        settle_lengths(proposer, plan, error);
        if (!fit_hull(&proposer->workload, &proposer->given, plan) ||
            !has_mesh(plan))
            break;
    }

    const struct draft draft = draft_of(proposer, plan);

    if (has_mesh(plan))
        plan->value[P3M_RATIO] = bulk_cutoff(plan) / draft.spacing;
    return error_of(&draft, BOTH);
}

void finish_plan(const struct workload *workload, svante_coulomb_plan *plan)
{
    const double cutoff = bulk_cutoff(plan);
    struct scheme scheme;

    if (!is_direct(plan))
        plan->value[BULK_COLUMN_WIDTH] = column_width(workload, cutoff);
    if (workload->lattice.open)
        plan->period = cbrt(plan_lattice(plan, &workload->lattice).volume);
    if (plan->method->id != SVANTE_COULOMB_P3M)
        return;
    design_for(plan, plan->value[SVANTE_COULOMB_ALPHA] * cutoff,
               plan->value[P3M_RATIO], &scheme);
    plan->value[P3M_BETA] = scheme.window.beta;
    plan->value[P3M_DEGREE] = scheme.splitting.degree;
}

bool retarget_plan(struct proposer *proposer, svante_coulomb_plan *plan,
                   double error)
{
    svante_coulomb_plan moved = *plan;

    settle_plan(proposer, &moved, error);
    if (same_bytes(moved.value, plan->value, sizeof moved.value) ||
        bulk_limit(&moved, &proposer->workload.lattice))
        return false;
    finish_plan(&proposer->workload, &moved);
    *plan = moved;
    return true;
}
