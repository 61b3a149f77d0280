/* From a plan, a cell and a request to the jobs of a sum in bulk. */
#include "coulomb/bulk_sum.h"

#include <string.h>

/* This keeps the runs of a search within 32 bits. */
#define MOST_COLUMNS_PER_CUTOFF 8

/* Adding forces ahead of the verdict saves a step, but scatters the writes. */
#define MOST_ADDED_AHEAD 200000

/* Strays meet the sources in about so many parts in all. */
#define STRAY_PARTS 1024
#define FEWEST_IN_A_PART 512

static bool same_scheme(const struct bulk_tables *a,
                        const struct bulk_tables *b)
{
    return a->scheme.splitting.sharpness == b->scheme.splitting.sharpness &&
           a->scheme.splitting.degree == b->scheme.splitting.degree &&
           a->scheme.window.order == b->scheme.window.order &&
           a->scheme.window.beta == b->scheme.window.beta &&
           a->scheme.ik == b->scheme.ik &&
           a->scheme.dipoles == b->scheme.dipoles && a->ratio == b->ratio &&
           a->wide == b->wide && a->has_mesh == b->has_mesh;
}

static void make_tables(struct bulk_sum *sum)
{
    const svante_coulomb_plan *plan = &sum->order.plan;
    const double *value = plan->value;
    const struct bulk_tables wanted = {
        .scheme = {.splitting = {.sharpness = bulk_sharpness(plan),
                                 .degree = (int)value[P3M_DEGREE]},
                   .window = {(int32_t)value[SVANTE_P3M_ORDER],
                              value[P3M_BETA]},
                   .ik = has_mesh(plan) && value[SVANTE_P3M_DIFFERENTIATION] ==
                                               SVANTE_DIFFERENTIATION_IK,
                   .dipoles = has_dipoles(plan)},
        .ratio = value[P3M_RATIO],
        .wide = plan->precision == SVANTE_PRECISION_DOUBLE,
        .has_mesh = has_mesh(plan)};
    struct bulk_tables *tables = &sum->tables;

    if (sum->has_tables && same_scheme(tables, &wanted))
        return;
    *tables = wanted;
    if (!is_gaussian(plan))
        restore_series(&tables->scheme, tables->ratio);
    if (!has_dipoles(plan))
        tabulate_law(&tables->scheme.splitting, tables->wide, &tables->law);
    else if (!is_direct(plan))
        tabulate_screened_law(bulk_sharpness(plan), tables->wide,
                              &tables->screened);
    if (tables->has_mesh) {
        model_scheme(&tables->scheme, &tables->model);
        tabulate_window(tables->scheme.window, &tables->window);
        if (has_dipoles(plan))
            tables->steepness =
                window_steepness(&tables->window, tables->scheme.window.order);
    }
    sum->has_tables = true;
    sum->influence.has_rows = false;
}

static double column_width_of(const svante_coulomb_plan *plan)
{
    return fmax(plan_value(plan, BULK_COLUMN_WIDTH),
                bulk_cutoff(plan) / MOST_COLUMNS_PER_CUTOFF);
}

void bulk_mesh_bins(const svante_coulomb_plan *plan,
                    const struct lattice *lattice, const int32_t points[3],
                    int32_t bins[3])
{
    for (int i = 0; i < 2; i++)
        bins[i] = (int32_t)fmin(
            fmax(round(lattice->height[i] / column_width_of(plan)),
                 mesh_fewest_columns(points[i])),
            points[i]);
    bins[2] = points[2];
}

static void choose_bins(const struct bulk_order *order,
                        const struct lattice *lattice, int32_t bins[3])
{
    int32_t points[3];

    if (!has_mesh(&order->plan)) {
        bins_of_width(lattice, column_width_of(&order->plan), order->count,
                      bins);
        return;
    }
    plan_mesh(&order->plan, points);
    bulk_mesh_bins(&order->plan, lattice, points, bins);
}

static void displace_mesh(const svante_coulomb_plan *plan,
                          struct sort_job *sort)
{
    int32_t points[3];

    plan_mesh(plan, points);
    for (int64_t i = sort->lattice.open; i < 3; i++)
        sort->hull.origin[i] = (uint64_t)(INT32_MAX / points[i]) << 32;
}

static svante_status prepare_sorts(struct backend *backend,
                                   struct bulk_sum *sum,
                                   const struct lattice *lattice)
{
    const struct bulk_order *order = &sum->order;
    struct bulk_control *control = sum->memory[BULK_CONTROL].data;
    const bool watched = order->request.enqueue_only &&
                         !order->request.verdict &&
                         order->request.targets == TARGET_PARTICLES;

    sum->sources = (struct sort_job){
        .to = {.count = (int32_t)order->count, .wide = sum->tables.wide},
        .lattice = *lattice,
        .hull = hull_around(lattice, order->plan.value + BULK_MIDDLE,
                            length_around(&order->plan, 0.0) / 2,
                            watched ? HULL_BRINK : 0.0),
        .strays = {.count = &control->strays.arrived[STRAY_SOURCES],
                   .capacity = sum->job.stray_capacity},
        .position = order->position,
        .charge = order->dipole ? sum->memory[BULK_SIZES].data : order->charge,
        .per_charge = &control->per_charge,
        .per_length = order->request.per_length,
        .alarms = &control->alarms};
    if (order->request.displaced)
        displace_mesh(&order->plan, &sum->sources);
    choose_bins(order, lattice, sum->sources.to.bins);
    TRY(sort_reserve(backend, sum->bins_ops, &sum->source_memory,
                     &sum->sources));
    if (order->request.targets == TARGET_PARTICLES)
        return SVANTE_OK;
    sum->probes = sum->sources;
    sum->probes.to.count = (int32_t)order->request.probe_count;
    sum->probes.position = order->request.probe_position;
    sum->probes.charge = NULL;
    sum->probes.strays.count = &control->strays.arrived[STRAY_TARGETS];
    return sort_reserve(backend, sum->bins_ops, &sum->probe_memory,
                        &sum->probes);
}

static svante_status prepare_moments(struct backend *backend,
                                     struct bulk_sum *sum)
{
    const struct request *request = &sum->order.request;
    const bool own = request->targets == TARGET_PARTICLES;
    const size_t bytes = MOMENT_ROWS * value_bytes(sum->tables.wide);
    const size_t sources = (size_t)sum->order.count,
                 probes = own ? 0 : (size_t)request->probe_count;
    struct buffer *memory = sum->memory;

    TRY(buffer_reserve(backend, &memory[BULK_SOURCE_MOMENTS], sources * bytes));
    TRY(buffer_reserve(backend, &memory[BULK_PROBE_MOMENTS], probes * bytes));
    TRY(buffer_reserve_zeroed(backend, &memory[BULK_PULL],
                              (own ? sources : probes) * bytes));
    sum->job.pull = memory[BULK_PULL].data;
    sum->sources.to.moments = memory[BULK_SOURCE_MOMENTS].data;
    sum->probes.to.moments = memory[BULK_PROBE_MOMENTS].data;
    sum->source_moments = (struct moments_job){
        sum->sources.to, sum->job.lattice, sum->job.given, NULL};
    sum->probe_moments = (struct moments_job){
        sum->probes.to, sum->job.lattice,
        request->probe_source ? sum->job.given : (struct moments){0},
        request->probe_source};
    return SVANTE_OK;
}

svante_status bulk_prepare_pairs(struct backend *backend, struct bulk_sum *sum)
{
    const struct request *request = &sum->order.request;
    const bool own = request->targets == TARGET_PARTICLES;
    struct near_job *near = &sum->job.near;
    struct buffer *memory = sum->memory;

    *near = (struct near_job){.sources = sum->sources.to,
                              .targets = own ? sum->sources.to : sum->probes.to,
                              .partners = sum->order.partners,
                              .target_source = request->probe_source,
                              .own = own,
                              .potentials = request->potentials,
                              .alarms = sum->sources.alarms};
    near_lay_out(near, sum->near_ops->counts, &sum->job.lattice);

    const size_t targets = (size_t)near->targets.count;

    TRY(buffer_reserve(backend, &memory[BULK_FAR],
                       targets * MESH_ROWS * value_bytes(sum->tables.wide)));
    sum->job.far = memory[BULK_FAR].data;
    /* A result is as large as an atom, and the sort is done with these. */
    sum->job.result = own ? sum->sources.unsorted : sum->probes.unsorted;
    if (sum->bulk_ops->await && own && targets <= MOST_ADDED_AHEAD &&
        !request->enqueue_only && !request->potentials &&
        !request->add_to.field && !sum->order.dipole && !sum->job.is_share) {
        TRY(buffer_reserve(backend, &memory[BULK_SAVED_FORCE],
                           3 * targets * sizeof(double)));
        sum->job.saved_force = memory[BULK_SAVED_FORCE].data;
    }
    if (request->long_range)
        return SVANTE_OK;
    TRY(buffer_reserve_zeroed(
        backend, &memory[BULK_NEAR_SUMS],
        targets * (sum->order.dipole ? DIPOLE_ROWS : NEAR_ROWS) *
            sizeof(double)));
    TRY(buffer_reserve(backend, &memory[BULK_VIRIALS],
                       (targets / CLUSTER + 1) * SYMMETRIC * sizeof(double)));
    near->sums = memory[BULK_NEAR_SUMS].data;
    near->virials = memory[BULK_VIRIALS].data;
    return SVANTE_OK;
}

static svante_status prepare_direct(struct backend *backend,
                                    struct bulk_sum *sum)
{
    const struct lattice *lattice = &sum->job.lattice;
    struct direct_job *direct = &sum->direct;

    mesh_release(backend, &sum->mesh);
    *direct = (struct direct_job){.near = sum->job.near,
                                  .replicas = plan_replicas(&sum->order.plan),
                                  .periodic = lattice->open < 3,
                                  .charges = sum->order.charge != NULL};
    for (int64_t i = lattice->open; i < 3; i++)
        direct->range[i] = direct->replicas;
    if (sum->dipolar_ops->direct_parts)
        direct->parts = sum->dipolar_ops->direct_parts(backend, direct);
    TRY(buffer_reserve(backend, &sum->memory[BULK_PARTIAL],
                       (size_t)direct->parts * DIRECT_SUMS *
                           (size_t)direct->near.targets.count *
                           sizeof(double)));
    direct->partial = sum->memory[BULK_PARTIAL].data;
    return SVANTE_OK;
}

static svante_status prepare_ewald(struct backend *backend,
                                   struct bulk_sum *sum)
{
    const struct lattice *lattice = &sum->job.lattice;
    struct ewald_job *ewald = &sum->ewald;
    int32_t highest[3];

    mesh_release(backend, &sum->mesh);
    *ewald = (struct ewald_job){
        .waves = plan_waves(&sum->order.plan, &sum->job.lattice),
        .sources = sum->job.near.sources,
        .targets = sum->job.near.targets,
        .source_parts = 1,
        .to = sum->job.far,
        .pull = sum->job.pull,
        .virial = sum->job.control->wave_virial,
        .scratch = sum->job.scratch};
    for (int i = 0; i < 3; i++)
        highest[i] = (int32_t)(sqrt(ewald->waves.limit_sq) *
                               lattice->length[i] / (2 * M_PI)) +
                     1;
    TRY(truncation_upload(backend, lattice, highest, true,
                          &sum->memory[BULK_TRUNCATION],
                          &ewald->waves.truncation));
    if (sum->ewald_ops->source_parts)
        ewald->source_parts = sum->ewald_ops->source_parts(backend, ewald);
    TRY(buffer_reserve(backend, &sum->memory[BULK_BLOCKS],
                       (size_t)ewald->waves.segments *
                           (size_t)ewald->source_parts *
                           sizeof *ewald->blocks));
    ewald->blocks = sum->memory[BULK_BLOCKS].data;
    sum->job.expected.integral = tail_integral(&sum->tables.scheme.splitting,
                                               sqrt(ewald->waves.limit_sq));
    return SVANTE_OK;
}

static svante_status prepare_mesh(struct backend *backend, struct bulk_sum *sum)
{
    const struct bulk_tables *tables = &sum->tables;
    struct bulk_job *job = &sum->job;

    plan_mesh(&sum->order.plan, job->points);
    TRY(mesh_prepare(backend, &sum->mesh, job->points,
                     tables->scheme.window.order, &sum->sources.to));
    TRY(influence_prepare(
        backend, &sum->influence,
        &(struct influence_order){.scheme = &tables->scheme,
                                  .ratio = tables->ratio,
                                  .lattice = &job->lattice,
                                  .shape = sum->mesh.job.shape},
        job->control->self));
    sum->mesh.job.pull = job->pull;
    if (sum->order.dipole)
        mesh_expect_dipoles(&sum->mesh.job, &job->lattice,
                            1 / job->dipole_weight, sum->order.charge != NULL,
                            tables->steepness);
    return SVANTE_OK;
}

static svante_status prepare_strays(struct backend *backend,
                                    struct bulk_sum *sum)
{
    const struct bulk_order *order = &sum->order;
    const struct bulk_job *job = &sum->job;
    struct buffer *memory = sum->memory;
    const size_t capacity = (size_t)job->stray_capacity;
    const int64_t parts =
        smaller(divide_up(STRAY_PARTS, larger(job->strays_tolerated, 4)),
                divide_up(order->count, FEWEST_IN_A_PART));
    struct green green;

    tabulate_green(&job->lattice, plan_replicas(&order->plan), &green);
    TRY(buffer_upload(backend, &memory[BULK_GREEN], &green, sizeof green));
    TRY(buffer_reserve(backend, &memory[BULK_RANKED_STRAYS],
                       capacity * sizeof(int32_t)));
    TRY(buffer_reserve(backend, &memory[BULK_STRAY_SUMS],
                       capacity * (size_t)parts * STRAY_SUMS * sizeof(double)));
    sum->strays = (struct strays_job){
        .near = job->near,
        .lattice = job->lattice,
        .green = memory[BULK_GREEN].data,
        .source_position = order->position,
        .target_position =
            job->near.own ? order->position : order->request.probe_position,
        .given = job->given,
        .spread = job->spread,
        .list = {sum->sources.strays.index, sum->probes.strays.index},
        .capacity = job->stray_capacity,
        .tolerated = job->strays_tolerated,
        .parts = (int32_t)parts,
        .replicated = job->direct,
        .ranked = memory[BULK_RANKED_STRAYS].data,
        .partial = memory[BULK_STRAY_SUMS].data,
        .far = job->far,
        .far_pull = job->pull,
        .control = &job->control->strays,
        .verdict = order->request.verdict,
        .scratch = job->scratch};
    return SVANTE_OK;
}

svante_status bulk_begin_job(struct backend *backend, struct bulk_sum *sum,
                             const struct lattice *of_cell)
{
    const struct bulk_order *order = &sum->order;
    const svante_coulomb_plan *plan = &order->plan;
    const struct lattice lattice = plan_lattice(plan, of_cell);
    const char *limit = bulk_limit(plan, of_cell);
    struct bulk_control *control = sum->memory[BULK_CONTROL].data;
    struct bulk_job *job = &sum->job;

    if (limit)
        return FAIL(backend->message, SVANTE_ERROR_UNSUPPORTED, "%s", limit);
    TRY(check_lattice_range(&lattice, backend->message));
    make_tables(sum);
    *job = (struct bulk_job){
        .lattice = lattice_in_unit(lattice, bulk_cutoff(plan)),
        .request = order->request,
        .contract = order->contract,
        .expected = {0.0, plan->calibration, plan->value[BULK_CROWDING],
                     plan->value[BULK_POTENTIAL_SHARE],
                     plan->value[BULK_FORCE_SCALE], plan->warning,
                     field_calibration(plan)},
        .per_cutoff = 1 / bulk_cutoff(plan),
        .sharpness = bulk_sharpness(plan),
        .points = {1, 1, 1},
        .long_range = order->request.long_range,
        .direct = is_direct(plan),
        .dipole_weight = dipole_weight(plan),
        .given = {order->charge, order->dipole, &control->per_charge,
                  1 / bulk_cutoff(plan)},
        .control = control,
        .reports = sum->reports,
        .first_fault = backend->fault,
        .scratch = sum->memory[BULK_SCRATCH].data};
    if (!job->direct)
        job->spread =
            lattice.open
                ? -truncated_mean(&job->lattice)
                : 4 * M_PI * screening_spread(&sum->tables.scheme.splitting) /
                      job->lattice.volume;
    if (lattice.open) {
        job->strays_tolerated = (int32_t)plan->value[BULK_STRAYS];
        job->stray_capacity = (int32_t)fmin(
            stray_capacity(&lattice, plan_replicas(plan),
                           job->strays_tolerated),
            (double)larger(order->count, order->request.probe_count));
    }
    return SVANTE_OK;
}

void bulk_finish_job(struct bulk_sum *sum, const struct hull *hull)
{
    const struct bulk_tables *tables = &sum->tables;
    struct bulk_job *job = &sum->job;
    double spacing = HUGE_VAL;

    if (tables->has_mesh) {
        spacing = effective_spacing(&job->lattice, job->points);
        job->expected.integral = mesh_integral(&tables->model, 1 / spacing);
        job->order = tables->scheme.ik ? 0 : tables->scheme.window.order;
    }
    for (int a = 0; a < 3; a++)
        for (int i = 0; i < 3; i++)
            job->gradient[a][i] = -job->points[i] * job->lattice.inverse[i][a];
    describe_errors(job, hull, spacing);
}

svante_status bulk_sum_prepare(struct backend *backend, struct bulk_sum *sum,
                               const struct lattice *of_cell)
{
    const struct bulk_order *order = &sum->order;
    const struct lattice lattice = plan_lattice(&order->plan, of_cell);

    TRY(bulk_begin_job(backend, sum, of_cell));
    if (order->dipole)
        TRY(buffer_reserve(backend, &sum->memory[BULK_SIZES],
                           (size_t)order->count * sizeof(double)));
    TRY(prepare_sorts(backend, sum, &lattice));
    if (order->dipole)
        TRY(prepare_moments(backend, sum));
    TRY(bulk_prepare_pairs(backend, sum));
    TRY(sum->job.direct          ? prepare_direct(backend, sum)
        : has_mesh(&order->plan) ? prepare_mesh(backend, sum)
                                 : prepare_ewald(backend, sum));
    bulk_finish_job(sum, &sum->sources.hull);
    return lattice.open ? prepare_strays(backend, sum) : SVANTE_OK;
}
