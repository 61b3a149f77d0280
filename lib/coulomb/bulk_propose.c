#include "coulomb/bulk_propose.h"

#include "mesh/mesh.h"
#include "particles/cell.h"

#define MESH_GROWTH 1.03
#define CUTOFF_GROWTH 1.12
#define ORDERS_TRIED 6

/* Mesh spacings to a cutoff, as a first guess. */
#define USUAL_RATIO 5

/* Unless it is fixed, a mesh has at most this many points, or so many for each
 * particle. */
#define AMPLE_POINTS 0x1p24
#define POINTS_PER_PARTICLE 8

/* A plan that misses may cost as much as this many points a particle would. */
#define POINTS_FOR_A_FAILURE 2000

/* Plans that are worth timing: so many, of which so many of one order, and
 * within this factor of the cheapest. */
#define CPU_PROPOSALS 4
#define GPU_PROPOSALS_OF_A_KIND 3
#define WORTH_TIMING 1.6

/* With fewer particles, launches take most of any plan's time. */
#define FEW_FOR_A_GPU 10000

/* So few take the direct sum wherever it fits. */
#define FEW_DIPOLES 256

static bool allows(const struct proposer *proposer, int parameter, double value)
{
    return is_free(proposer, parameter) ||
           proposer->given.fixed[parameter] == value;
}

static svante_coulomb_plan first_draft(const struct workload *workload,
                                       const struct method *method,
                                       svante_precision precision)
{
    svante_coulomb_plan plan = blank_plan(method, precision);

    plan.period = cbrt(workload->lattice.volume);
    plan.value[BULK_CROWDING] = plan.value[BULK_FORCE_SCALE] = 1.0;
    plan.value[BULK_SOURCES] = workload->sources - 1;
    plan.value[BULK_OPEN] = ALL_PERIODIC ^ workload->periodic;
    return plan;
}

/* The best offers so far, in order. Those that meet the error go by their cost,
 * and come before the others, which go by their error. */
struct ranking {
    double error;
    const char *limit; /* that ruled a plan out */
    int count;
    struct offer {
        svante_coulomb_plan plan;
        bool meets;
        double rank;
    } offer[MAX_PROPOSALS + 1];
};

static bool same_kind(const svante_coulomb_plan *a,
                      const svante_coulomb_plan *b)
{
    return a->method == b->method && is_gaussian(a) == is_gaussian(b) &&
           a->value[SVANTE_P3M_ORDER] == b->value[SVANTE_P3M_ORDER];
}

/* Along open axes, drafts of unlike meshes may settle on the same one. */
static bool is_entered(const struct ranking *ranking,
                       const svante_coulomb_plan *plan)
{
    for (int n = 0; n < ranking->count; n++) {
        const svante_coulomb_plan *other = &ranking->offer[n].plan;

        if (has_mesh(plan) && ranking->offer[n].meets &&
            same_bytes(other->value + SVANTE_P3M_MESH_A,
                       plan->value + SVANTE_P3M_MESH_A,
                       (SVANTE_P3M_DIFFERENTIATION - SVANTE_P3M_MESH_A + 1) *
                           sizeof *plan->value))
            return true;
    }
    return false;
}

static bool ranks_before(const struct offer *a, const struct offer *b)
{
    return a->meets == b->meets ? a->rank < b->rank : a->meets;
}

static void enter(struct ranking *ranking, const struct offer *offer,
                  int of_a_kind)
{
    int place = ranking->count++, kept = 0;

    for (; place > 0 && ranks_before(offer, &ranking->offer[place - 1]);
         place--)
        ranking->offer[place] = ranking->offer[place - 1];
    ranking->offer[place] = *offer;
    for (int n = 0; n < ranking->count && kept < MAX_PROPOSALS; n++)
        if (!same_kind(&ranking->offer[n].plan, &offer->plan) ||
            of_a_kind-- > 0)
            ranking->offer[kept++] = ranking->offer[n];
    ranking->count = kept;
}

/* A plan that misses only shows what the best is, which is worth little time.
 */
static double rank_of_failure(const struct workload *workload, double error,
                              double cost)
{
    const double affordable = mesh_cost(
        workload, AMPLE_POINTS / 4 + POINTS_FOR_A_FAILURE * workload->count);

    return error * pow(cost, 0.1) * pow(fmax(cost / affordable, 1.0), 8);
}

static void consider(struct proposer *proposer, svante_coulomb_plan plan,
                     struct ranking *ranking)
{
    const struct workload *workload = &proposer->workload;

    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (!is_free(proposer, i))
            plan.value[i] = proposer->given.fixed[i];

    const double error = settle_plan(proposer, &plan, ranking->error);
    const char *limit = bulk_limit(&plan, &workload->lattice);

    if (limit || !isfinite(error) || is_entered(ranking, &plan)) {
        ranking->limit = limit ? limit : ranking->limit;
        return;
    }

    const double cost = plan_cost(workload, &plan);
    const bool meets = error <= 1.01 * ranking->error;
    const bool varied = workload->on_gpu && workload->count > FEW_FOR_A_GPU &&
                        plan.method->id == SVANTE_COULOMB_P3M &&
                        (proposer->given.long_range || has_dipoles(&plan) ||
                         !is_gaussian(&plan));

    enter(
        ranking,
        &(struct offer){plan, meets,
                        meets ? cost : rank_of_failure(workload, error, cost)},
        varied ? GPU_PROPOSALS_OF_A_KIND : 1);
}

/* From well below the spacing of the particles to well beyond the cell. */
static double next_cutoff(const struct workload *workload, double cutoff)
{
    const struct lattice *lattice = &workload->lattice;
    const double next =
        cutoff > 0.0 ? CUTOFF_GROWTH * cutoff
                     : fmin(0.1 * cbrt(lattice->volume / workload->count),
                            least_of(lattice->height));

    return next < 4 * most_of(lattice->length) ? next : 0.0;
}

static void consider_ewald(struct proposer *proposer, struct ranking *ranking)
{
    const struct workload *workload = &proposer->workload;
    svante_coulomb_plan plan =
        first_draft(workload, &ewald_method, proposer->given.precision);
    double *cutoff = &plan.value[SVANTE_COULOMB_CUTOFF];

    if (!is_free(proposer, SVANTE_COULOMB_CUTOFF))
        consider(proposer, plan, ranking);
    else
        while ((*cutoff = next_cutoff(workload, *cutoff)) > 0.0)
            consider(proposer, plan, ranking);
}

static bool can_sum_directly(const struct workload *workload)
{
    return workload->sources != SVANTE_SOURCES_CHARGES &&
           (workload->replicas >= 0 || !workload->periodic);
}

static svante_coulomb_plan direct_draft(const struct workload *workload,
                                        svante_precision precision)
{
    svante_coulomb_plan plan =
        first_draft(workload, &dipolar_direct_method, precision);

    plan.value[SVANTE_DIRECT_REPLICAS] = fmax(workload->replicas, 0);
    plan.value[BULK_COLUMN_WIDTH] =
        DIRECT_COLUMN / cbrt(workload->profile.density);
    return plan;
}

bool propose_direct(const struct proposer *proposer, svante_coulomb_plan *plan)
{
    if (!proposer->given.direct || !can_sum_directly(&proposer->workload))
        return false;
    *plan = direct_draft(&proposer->workload, proposer->given.precision);
    fit_hull(&proposer->workload, &proposer->given, plan);
    finish_plan(&proposer->workload, plan);
    return true;
}

/* Each digit takes about one more order, and so do dipoles. */
static int lowest_order(const struct proposer *proposer, double error)
{
    const double field =
        proposer->charge_rms * pow(proposer->workload.profile.density, 2.0 / 3);

    const bool dipoles = proposer->workload.sources != SVANTE_SOURCES_CHARGES;

    return (int)fmin(fmax(0.8 * log10(field / error) + 0.5, 3) + dipoles,
                     MAX_ORDER - ORDERS_TRIED / 2.0);
}

static void consider_schemes(struct proposer *proposer,
                             svante_coulomb_plan plan, struct ranking *ranking)
{
    const bool free_order = is_free(proposer, SVANTE_P3M_ORDER);
    const int first = free_order ? lowest_order(proposer, ranking->error)
                                 : (int)proposer->given.fixed[SVANTE_P3M_ORDER];
    const int end = free_order
                        ? (int)smaller(first + ORDERS_TRIED, MAX_ORDER + 1)
                        : first + 1;
    const bool gaussian_only = proposer->given.long_range ||
                               !is_free(proposer, SVANTE_COULOMB_ALPHA) ||
                               has_dipoles(&plan);

    for (int order = first; order < end; order++)
        for (int splitting = 0; splitting < (gaussian_only ? 1 : 2);
             splitting++)
            for (int window = 0; window < 2; window++) {
                plan.value[SVANTE_P3M_ORDER] = order;
                plan.value[SVANTE_P3M_SPLITTING] = splitting;
                plan.value[SVANTE_P3M_WINDOW] = window;
                plan.value[SVANTE_P3M_DIFFERENTIATION] =
                    order > 1 ? SVANTE_DIFFERENTIATION_ANALYTIC
                              : SVANTE_DIFFERENTIATION_IK;
                if (allows(proposer, SVANTE_P3M_SPLITTING, splitting) &&
                    allows(proposer, SVANTE_P3M_WINDOW, window))
                    consider(proposer, plan, ranking);
            }
}

/* Returns the number of points. */
static double set_mesh(const struct proposer *proposer, double spacing,
                       svante_coulomb_plan *plan)
{
    const struct workload *workload = &proposer->workload;
    struct lattice lattice = workload->lattice;

    plan->value[SVANTE_COULOMB_CUTOFF] =
        is_free(proposer, SVANTE_COULOMB_CUTOFF)
            ? USUAL_RATIO * spacing
            : proposer->given.fixed[SVANTE_COULOMB_CUTOFF];
    for (int i = 0; i < 3; i++) {
        const int side = mesh_side_of_axis(plan, i);

        if (i < lattice.open)
            plan->value[BULK_LENGTH + i] = lattice.length[i] = length_around(
                plan, workload->extent.width[i] + workload->margin[i]);
        plan->value[side] = is_free(proposer, side)
                                ? mesh_good_side(lattice.length[i] / spacing)
                                : proposer->given.fixed[side];
    }
    return mesh_points(plan);
}

/* Once a mesh alone costs more than a whole plan, finer ones cannot win. */
static bool is_outpriced(const struct proposer *proposer, double points,
                         const struct ranking *ranking)
{
    return ranking->count > 0 && ranking->offer[0].meets &&
           mesh_cost(&proposer->workload, points) >
               WORTH_TIMING * ranking->offer[0].rank;
}

static void consider_meshes(struct proposer *proposer, struct ranking *ranking)
{
    const struct workload *workload = &proposer->workload;
    const double longest = most_of(workload->lattice.length);
    const double most =
        fmin(fmax(AMPLE_POINTS, POINTS_PER_PARTICLE * workload->count) *
                 (double)(1 + workload->lattice.open),
             MAX_MESH_POINTS);
    /* A coarser one has hundreds of particles to a point. */
    const double coarsest =
        fmin(longest / 4, 6 * cbrt(workload->lattice.volume / workload->count));
    svante_coulomb_plan plan =
        first_draft(workload, &p3m_method, proposer->given.precision);
    double before = 0.0;

    for (int n = 0;
         coarsest * MAX_MESH_SIDE > longest * pow(MESH_GROWTH, n - 1) || n == 0;
         n++) {
        const double points =
            set_mesh(proposer, coarsest * pow(MESH_GROWTH, -n), &plan);

        if (n > 0 && (points > most || is_outpriced(proposer, points, ranking)))
            break;
        if (points > before && points <= MAX_MESH_POINTS)
            consider_schemes(proposer, plan, ranking);
        before = points;
    }
}

static svante_status refuse_all(const char *limit, struct message *message)
{
    return FAIL(message, SVANTE_ERROR_UNSUPPORTED, "no plan fits this cell: %s",
                limit ? limit : "no estimate of the error is finite");
}

svante_status propose_bulk(struct proposer *proposer, double error,
                           struct proposals *proposals, struct message *message)
{
    const struct workload *workload = &proposer->workload;
    struct ranking ranking = {.error = error};
    const struct offer *best = ranking.offer;
    svante_coulomb_plan direct;

    if (propose_direct(proposer, &direct))
        consider(proposer, direct, &ranking);

    const bool contested =
        workload->replicas < 0 &&
        (ranking.count == 0 || workload->count > FEW_DIPOLES);

    if (proposer->given.ewald && contested)
        consider_ewald(proposer, &ranking);
    if (proposer->given.p3m && contested &&
        !(ranking.count > 0 && best->meets &&
          (best->rank < proposer->given.negligible ||
           WORTH_TIMING * best->rank < mesh_cost(workload, workload->count))))
        consider_meshes(proposer, &ranking);
    if (ranking.count == 0)
        return refuse_all(ranking.limit, message);
    proposals->count = 0;
    for (int n = 0;
         n < smaller(ranking.count,
                     workload->on_gpu && workload->count > FEW_FOR_A_GPU
                         ? MAX_PROPOSALS
                         : CPU_PROPOSALS);
         n++)
        if (n == 0 ||
            (best[n].meets && best[n].rank < WORTH_TIMING * best->rank)) {
            proposals->plan[proposals->count] = best[n].plan;
            finish_plan(workload, &proposals->plan[proposals->count++]);
        }
    return SVANTE_OK;
}

struct choices free_choices(svante_precision precision)
{
    struct choices choices = {
        .ewald = true, .p3m = true, .direct = true, .precision = precision};

    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        choices.fixed[i] = NAN;
    return choices;
}

svante_status propose_reference(struct proposer *proposer,
                                svante_precision precision, double error,
                                double negligible, svante_coulomb_plan *plan,
                                struct message *message)
{
    const struct choices given = proposer->given;
    struct proposals proposals;

    proposer->given = free_choices(precision);
    proposer->given.ewald = proposer->workload.domains == 0;
    proposer->given.negligible = negligible;

    const svante_status status =
        propose_bulk(proposer, error, &proposals, message);

    proposer->given = given;
    TRY(status);
    *plan = proposals.plan[0];
    return SVANTE_OK;
}

svante_status propose_yardstick(const struct workload *workload, double targets,
                                double tolerance, svante_coulomb_plan *plan,
                                struct message *message)
{
    svante_coulomb_plan draft =
        first_draft(workload, &ewald_method, SVANTE_PRECISION_DOUBLE);
    double *value = draft.value, least = HUGE_VAL, cutoff = 0.0;
    const struct choices given = free_choices(SVANTE_PRECISION_DOUBLE);
    const char *limit = NULL;

    if (can_sum_directly(workload)) {
        *plan = direct_draft(workload, SVANTE_PRECISION_DOUBLE);
        fit_hull(workload, &given, plan);
        return SVANTE_OK;
    }
    while ((cutoff = next_cutoff(workload, cutoff)) > 0.0) {
        const double sharpness_sq =
            sure_sharpness_sq(1.0, tolerance, cutoff, workload->lattice.volume);

        value[SVANTE_COULOMB_CUTOFF] = cutoff;
        value[SVANTE_COULOMB_ALPHA] = sqrt(sharpness_sq) / cutoff;
        value[SVANTE_EWALD_WAVE_CUTOFF] = 2 * sharpness_sq / cutoff;
        fit_hull(workload, &given, &draft);
        limit = bulk_limit(&draft, &workload->lattice);
        if (!limit && sample_cost(workload, &draft, targets) < least) {
            least = sample_cost(workload, &draft, targets);
            *plan = draft;
        }
    }
    if (least == HUGE_VAL)
        return refuse_all(limit, message);
    plan->value[BULK_COLUMN_WIDTH] =
        fmax(cbrt(workload->lattice.volume / workload->count),
             plan->value[SVANTE_COULOMB_CUTOFF] / 6);
    return SVANTE_OK;
}
