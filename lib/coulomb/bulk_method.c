/* Ewald, P3M and the direct sum of dipoles as methods: which pipeline runs a
 * request, and when a plan has to go. */
#include "coulomb/bulk_method.h"

#include "core/growing.h"
#include "coulomb/bulk_sum.h"

#include <stdlib.h>
#include <string.h>

/* The error of the tightest sum, over the field of a neighbour. */
#define TIGHTEST_ERROR 1e-14

/* A plan follows its cell while the mesh stays this near to its design. */
#define RATIO_TOLERANCE 1.2

/* A hull's margin is a share of the particles' width and of so many spacings.
 * The larger share is for particles that are known to move. */
#define MARGIN_SPACINGS 12.0
#define STEADY_MARGIN 0.01
#define MOVING_MARGIN 0.15

struct bulk_engine {
    bool has_cell, as_given; /* replicas go by the caller's own vectors */
    struct cell cell;
    struct lattice lattice; /* of that cell */
    struct bulk_sum *planned, *tightest;
    svante_coulomb_plan tightest_plan;
    int64_t tightest_count, tightest_targets;
};

static svante_status find_lattice(svante_coulomb *solver,
                                  struct lattice *lattice)
{
    return (solver_replicas(solver) >= 0 ? cell_lattice_as_given
                                         : cell_lattice)(
        &solver->particles->cell, lattice, &solver->context->message);
}

static svante_status start_engine(svante_coulomb *solver)
{
    const struct cell *cell = &solver->particles->cell;
    const bool as_given = solver_replicas(solver) >= 0;
    struct message *message = &solver->context->message;

    if (!solver->bulk)
        solver->bulk = calloc(1, sizeof *solver->bulk);
    if (!solver->bulk)
        return FAIL_HOST_MEMORY(message, sizeof *solver->bulk);

    struct bulk_engine *engine = solver->bulk;

    if (engine->has_cell && engine->as_given == as_given &&
        same_cell(&engine->cell, cell))
        return SVANTE_OK;
    engine->has_cell = false;
    engine->tightest_plan.method = NULL;
    TRY(find_lattice(solver, &engine->lattice));
    engine->as_given = as_given;
    engine->cell = *cell;
    engine->has_cell = true;
    return SVANTE_OK;
}

static struct workload uniform_workload(const svante_coulomb *solver,
                                        const struct extent *extent)
{
    const struct extent nothing = {.spacing =
                                       least_of(solver->bulk->lattice.length)};
    const double share =
        solver->extent_varies || solver->particles->positions_from_device
            ? MOVING_MARGIN
            : STEADY_MARGIN;
    struct workload workload = {
        .extent = extent->spacing > 0.0 ? *extent : nothing,
        .count = (double)larger(solver->particles->count, 1),
        .periodic = solver->bulk->cell.periodic,
        .sources = solver_sources(solver),
        .replicas = solver_replicas(solver),
        .domains = solver->remote ? solver->remote->domains : 0,
        .on_gpu = solver->context->backend.module != NULL};

    workload.lattice = filled_lattice(&solver->bulk->lattice, &workload.extent);
    workload.profile = uniform_profile(&workload.lattice, workload.count);
    for (int i = 0; i < 3; i++)
        workload.margin[i] =
            share * (workload.extent.width[i] +
                     MARGIN_SPACINGS * workload.extent.spacing);
    return workload;
}

svante_status bulk_new_proposer(svante_coulomb *solver,
                                const struct extent *extent,
                                struct proposer **proposer)
{
    TRY(start_engine(solver));

    struct proposer *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(&solver->context->message, sizeof *made);
    made->workload = uniform_workload(solver, extent);
    made->charge_rms = 1.0;
    if (made->workload.sources == SVANTE_SOURCES_CHARGES)
        made->charge_sq = 1.0;
    else
        made->dipole_sq = pow(made->workload.profile.density, -2.0 / 3) / 3;
    made->given = free_choices(SVANTE_PRECISION_DOUBLE);
    *proposer = made;
    return SVANTE_OK;
}

/* Of the sources and any probes together. */
static svante_status find_joint_extent(svante_coulomb *solver,
                                       const struct request *request,
                                       struct extent *extent)
{
    struct backend *backend = &solver->context->backend;
    const svante_particles *particles = solver->particles;
    const int64_t count = particles->count, probes = request->probe_count;
    double *position = NULL;

    ALLOCATE(backend->message, position, 3 * (count + probes));

    svante_status status = backend->ops->copy(
        backend, position, particles->values[SVANTE_POSITION].data,
        3 * (size_t)count * sizeof *position);

    if (status == SVANTE_OK && probes > 0)
        status = backend->ops->copy(backend, position + 3 * count,
                                    request->probe_position,
                                    3 * (size_t)probes * sizeof *position);
    if (status == SVANTE_OK)
        status =
            find_extent(&solver->bulk->lattice, solver_replicas(solver), count,
                        count + probes, position, extent, backend->message);
    free(position);
    return status;
}

/* Ewald for a few targets, and for many whatever is cheapest. */
static svante_status plan_tightest(svante_coulomb *solver,
                                   const struct request *request,
                                   int64_t targets)
{
    struct bulk_engine *engine = solver->bulk;
    svante_coulomb_plan *plan = &engine->tightest_plan;
    struct message *message = &solver->context->message;
    struct proposer *proposer = NULL;
    struct extent extent = {0};

    if (engine->lattice.open)
        TRY(find_joint_extent(solver, request, &extent));
    if (plan->method && plan_sources(plan) == solver_sources(solver) &&
        (!engine->as_given || plan_replicas(plan) == solver_replicas(solver)) &&
        plan_holds(plan, &extent, 0.0) &&
        engine->tightest_count == solver->particles->count &&
        engine->tightest_targets == targets)
        return SVANTE_OK;
    engine->tightest_count = solver->particles->count;
    engine->tightest_targets = targets;
    plan->method = NULL;
    TRY(bulk_new_proposer(solver, &extent, &proposer));

    const struct workload *workload = &proposer->workload;
    const svante_status status =
        targets <= MAX_SAMPLE
            ? propose_yardstick(workload, (double)targets, 0.0, plan, message)
            : propose_reference(proposer, SVANTE_PRECISION_DOUBLE,
                                TIGHTEST_ERROR *
                                    pow(workload->profile.density, 2.0 / 3),
                                0.0, plan, message);

    free(proposer);
    return status;
}

static svante_status run_in(struct bulk_sum **sum, svante_coulomb *solver,
                            const svante_coulomb_plan *plan,
                            const struct request *request,
                            struct report *report)
{
    svante_particles *particles = solver->particles;
    struct bulk_order order;

    if (!*sum)
        TRY(bulk_sum_create(&solver->context->backend, sum));
    memset(&order, 0, sizeof order);
    if (plan_sources(plan) != SVANTE_SOURCES_DIPOLES) {
        TRY(store_require(particles, SVANTE_CHARGE));
        order.charge = particles->values[SVANTE_CHARGE].data;
    }
    if (has_dipoles(plan)) {
        TRY(store_require(particles, SVANTE_DIPOLE));
        order.dipole = particles->values[SVANTE_DIPOLE].data;
    }
    TRY(exclusions_resolve(&solver->exclusions, particles, &order.partners));
    order.plan = *plan;
    memset(order.plan.figure, 0, sizeof order.plan.figure);
    order.request = *request;
    order.request.extent = NULL;
    order.contract = solver->contract;
    order.position = particles->values[SVANTE_POSITION].data;
    order.count = particles->count;
    order.cell = solver->bulk->cell;
    return bulk_sum_run(*sum, particles, &solver->bulk->lattice, &order,
                        report);
}

/* Its memory is given back at once: a tuning has no other use for it. */
static svante_status run_yardstick(svante_coulomb *solver,
                                   const struct request *request,
                                   struct report *report)
{
    const struct workload workload = uniform_workload(solver, request->extent);
    struct bulk_sum *sum = NULL;
    svante_coulomb_plan plan;

    TRY(propose_yardstick(&workload, (double)request->probe_count,
                          request->tolerance, &plan,
                          &solver->context->message));

    const svante_status status = run_in(&sum, solver, &plan, request, report);

    bulk_sum_destroy(&solver->context->backend, sum);
    return status;
}

/* The tightest sum is asked for only to see whether a fault is the particles'
 * own. */
static svante_status evaluate_remotely(svante_coulomb *solver,
                                       const svante_coulomb_plan *plan,
                                       const struct request *request,
                                       struct report *report)
{
    svante_coulomb_plan wide = solver->plan;

    wide.precision = SVANTE_PRECISION_DOUBLE;
    return solver->remote->evaluate(solver->remote, plan ? plan : &wide,
                                    request, report);
}

static svante_status evaluate(svante_coulomb *solver,
                              const svante_coulomb_plan *plan,
                              const struct request *request,
                              struct report *report)
{
    const int64_t count = solver->particles->count;
    const int64_t targets =
        request->targets == TARGET_PARTICLES ? count : request->probe_count;

    /* A lone particle in empty space feels nothing, and so has no scale. */
    if (count == 0 || targets == 0 ||
        (count == 1 && !solver->particles->cell.periodic &&
         request->targets != TARGET_PROBES && !request->verdict)) {
        *report = empty_report();
        return SVANTE_OK;
    }
    solver->own_sums += !request->verdict;
    TRY(start_engine(solver));
    if (solver->remote)
        return evaluate_remotely(solver, plan, request, report);
    if (plan)
        return run_in(&solver->bulk->planned, solver, plan, request, report);
    if (request->targets == TARGET_SAMPLE)
        return run_yardstick(solver, request, report);
    TRY(plan_tightest(solver, request, targets));
    return run_in(&solver->bulk->tightest, solver, &solver->bulk->tightest_plan,
                  request, report);
}

/* In bulk its lengths stretch with the cell, unless the caller relies on them.
 */
static const char *adapt(svante_coulomb *solver, svante_coulomb_plan *plan)
{
    static const int lengths[] = {SVANTE_COULOMB_CUTOFF, SVANTE_COULOMB_ALPHA,
                                  SVANTE_EWALD_WAVE_CUTOFF};
    const unsigned periodic = solver->particles->cell.periodic;
    bool stretches =
        solver->part == SVANTE_COULOMB_WHOLE && periodic == ALL_PERIODIC;

    if (plan->value[BULK_OPEN] != (ALL_PERIODIC ^ periodic))
        return "it is for other periodic axes";

    /* No engine is made here, where a lack of memory would cost the plan. */
    struct lattice unkept;
    const struct lattice *lattice =
        solver->bulk ? &solver->bulk->lattice : &unkept;

    if (solver->bulk ? start_engine(solver) : find_lattice(solver, &unkept))
        return "the cell is out of range";
    for (int n = 0; n < COUNT_OF(lengths); n++)
        stretches &= !is_fixed(solver, lengths[n]);
    if (stretches)
        plan->stretch = cbrt(lattice->volume) / plan->period;
    if (!has_mesh(plan))
        return bulk_limit(plan, lattice)
                   ? "the cell is too unlike the one that it was tuned on"
                   : NULL;
    if (solver->part != SVANTE_COULOMB_WHOLE &&
        plan->value[SVANTE_COULOMB_ALPHA] == 0.0)
        return "its splitting is not a Gaussian";

    const double drift = bulk_cutoff(plan) / plan_spacing(plan, lattice) /
                         plan->value[P3M_RATIO];

    return drift < RATIO_TOLERANCE && drift * RATIO_TOLERANCE > 1.0
               ? NULL
               : "the cell is too unlike the one that it was tuned on";
}

static svante_status check_hull(const svante_coulomb_plan *plan,
                                struct message *message)
{
    const int open = __builtin_popcount((unsigned)plan->value[BULK_OPEN]);

    for (int i = 0; i < 3; i++) {
        const double length = plan->value[BULK_LENGTH + i];

        if (i < open
                ? !(length > length_around(plan, 0.0) && length <= LONGEST_EDGE)
                : length != 0.0)
            return FAIL(message, SVANTE_ERROR_ARGUMENT,
                        "%s does not suit the open axes and the cutoff",
                        parameter_infos[BULK_LENGTH + i].key);
    }
    return SVANTE_OK;
}

static svante_status check(const svante_coulomb_plan *plan,
                           struct message *message)
{
    const double *value = plan->value;
    const bool gaussian = is_gaussian(plan);

    if (!(plan->period >= SHORTEST_EDGE && plan->period <= LONGEST_EDGE))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the period is out of range");
    TRY(check_hull(plan, message));
    if (is_direct(plan))
        return has_dipoles(plan)
                   ? SVANTE_OK
                   : FAIL(message, SVANTE_ERROR_ARGUMENT,
                          "the sources of this method have to include dipoles");
    if (gaussian != (value[SVANTE_COULOMB_ALPHA] > 0.0) ||
        gaussian != (value[P3M_DEGREE] == 0.0))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "a Gaussian splitting has an alpha and a polynomial one a "
                    "degree; the other is 0");
    if (plan->method->id == SVANTE_COULOMB_EWALD)
        return SVANTE_OK;
    if (value[P3M_BETA] > 2 * M_PI * (value[SVANTE_P3M_ORDER] - 1) ||
        (value[P3M_BETA] > 0.0 &&
         value[SVANTE_P3M_WINDOW] != SVANTE_WINDOW_KAISER))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "beta does not suit the window and its order");
    if (has_dipoles(plan))
        TRY(check_dipolar_values(value, message));
    return check_p3m_values(value, message);
}

static void fetch_report(svante_coulomb *solver, struct report *report)
{
    *report = solver->bulk->planned->reports->enqueued;
}

svante_status bulk_read_sketch(svante_coulomb *solver,
                               struct charge_sketch *sketch)
{
    struct backend *backend = &solver->context->backend;

    *sketch =
        solver->remote ? solver->remote->sketch : (struct charge_sketch){{0}};
    if (solver->particles->count == 0 || !solver->bulk->planned)
        return SVANTE_OK;
    return backend->ops->copy(backend, sketch,
                              &solver->bulk->planned->job.control->sketch,
                              sizeof *sketch);
}

static struct bulk_sum *planned_sum(const svante_coulomb *solver)
{
    return solver->bulk ? solver->bulk->planned : NULL;
}

void bulk_heed_hull(svante_coulomb *solver)
{
    struct bulk_sum *sum = planned_sum(solver);

    if (!sum || !sum->reports->left_hull)
        return;
    sum->reports->left_hull = 0;
    solver->extent_varies = true;
    solver->measured_revision = -1;
}

static bool was_outgrown(svante_coulomb *solver)
{
    struct bulk_sum *sum = planned_sum(solver);

    bulk_heed_hull(solver);

    if (!sum || !sum->reports->outgrown)
        return false;
    sum->reports->outgrown = 0;
    return true;
}

static void release(svante_coulomb *solver)
{
    if (!solver->bulk)
        return;
    bulk_sum_destroy(&solver->context->backend, solver->bulk->planned);
    bulk_sum_destroy(&solver->context->backend, solver->bulk->tightest);
    free(solver->bulk);
    solver->bulk = NULL;
}

#define BULK_METHOD                                                  \
    .for_dipoles = true, .search = bulk_search,                      \
    .recalibrate = bulk_recalibrate, .adapt = adapt, .check = check, \
    .evaluate = evaluate, .fetch_report = fetch_report,              \
    .was_outgrown = was_outgrown, .release = release

const struct method ewald_method = {.id = SVANTE_COULOMB_EWALD,
                                    .kind = SVANTE_COULOMB_EWALD,
                                    .key = "ewald",
                                    .name = "the Ewald sum",
                                    .periodic_axes = ANY_AXES,
                                    .for_charges = true,
                                    BULK_METHOD};

const struct method p3m_method = {.id = SVANTE_COULOMB_P3M,
                                  .kind = SVANTE_COULOMB_P3M,
                                  .key = "p3m",
                                  .name = "P3M",
                                  .periodic_axes = ANY_AXES,
                                  .for_charges = true,
                                  BULK_METHOD};

const struct method dipolar_direct_method = {.id = SVANTE_COULOMB_DIRECT,
                                             .kind = DIPOLAR_DIRECT,
                                             .key = "dipolar-direct",
                                             .name = "the direct sum",
                                             .periodic_axes = 0,
                                             BULK_METHOD};
