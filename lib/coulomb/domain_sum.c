#include "coulomb/domain_sum.h"

#include "core/growing.h"
#include "coulomb/bulk_verdict_math.h"

svante_status domain_begin(struct domain_sum *domain,
                           const struct bulk_order *order,
                           const struct lattice *lattice)
{
    if (!domain->sum)
        TRY(bulk_sum_create(domain->backend, &domain->sum));

    struct bulk_sum *sum = domain->sum;
    struct bulk_job *job = &sum->job;
    struct sorted *all = &job->near.sources;

    sum->order = *order;
    sum->mesh.is_bare = true;
    TRY(bulk_begin_job(domain->backend, sum, lattice));
    domain->slice.ops = &cpu_modes_ops;
    /* New tables clear the flag of the sum's own influence, which is not used.
     */
    domain->slice.has_rows &= sum->influence.has_rows;
    sum->influence.has_rows = true;

    plan_mesh(&order->plan, job->points);
    *all = (struct sorted){.count = (int32_t)order->count,
                           .wide = sum->tables.wide};
    bulk_mesh_bins(&order->plan, lattice, job->points, all->bins);
    memcpy(all->used, all->bins, sizeof all->used);
    all->bin_count = all->bins[0] * all->bins[1] * all->bins[2];
    job->near.targets = *all;
    bulk_finish_job(sum, &(struct hull){0});

    domain->whole = *job;
    domain->whole.near.own = true;
    domain->whole.control = &domain->control;
    domain->whole.reports = &domain->reports;
    return SVANTE_OK;
}

svante_status domain_weigh(struct domain_sum *domain,
                           const struct mesh_shape *shape, struct span slice)
{
    const struct bulk_tables *tables = &domain->sum->tables;

    return influence_prepare(
        domain->host, &domain->slice,
        &(struct influence_order){&tables->scheme, tables->ratio,
                                  &domain->whole.lattice, *shape, slice},
        domain->slice_self);
}

static struct lattice small_cell(const struct bulk_job *whole,
                                 const int32_t points[3])
{
    struct lattice lattice = whole->lattice;

    for (int i = 0; i < 3; i++) {
        const double share = (double)points[i] / whole->points[i];

        for (int k = 0; k < 3; k++) {
            lattice.edge[k][i] *= share;
            lattice.inverse[i][k] /= share;
        }
        lattice.length[i] *= share;
        lattice.height[i] *= share;
        lattice.volume *= share;
    }
    return lattice;
}

/* Says that each target is the source of the same index. */
static svante_status provide_identity(struct domain_sum *domain, int32_t count)
{
    const int32_t length =
        (int32_t)smaller(count + (int64_t)count / 8, INT32_MAX);
    int32_t *identity = NULL;

    if (count <= domain->identity_count)
        return SVANTE_OK;
    ALLOCATE(domain->backend->message, identity, length);
    for (int32_t i = 0; i < length; i++)
        identity[i] = i;

    const svante_status status =
        buffer_upload(domain->backend, &domain->identity, identity,
                      (size_t)length * sizeof *identity);

    free(identity);
    domain->identity_count = status == SVANTE_OK ? length : 0;
    return status;
}

/* Replaces a pointer to the host's memory by one to the back end's. */
static svante_status bring_over(struct backend *backend, struct buffer *buffer,
                                const void **data, size_t bytes)
{
    if (!backend->module || bytes == 0)
        return SVANTE_OK;
    TRY(buffer_upload(backend, buffer, *data, bytes));
    *data = buffer->data;
    return SVANTE_OK;
}

static svante_status take_partners(struct domain_sum *domain,
                                   const struct domain_order *order)
{
    const void *first = order->partners.first,
               *partner = order->partners.partner;

    if (first) {
        TRY(bring_over(domain->backend, &domain->partners.first, &first,
                       (size_t)(order->owned + 1) * sizeof(int64_t)));
        TRY(bring_over(domain->backend, &domain->partners.partner, &partner,
                       (size_t)order->partners.first[order->owned] *
                           sizeof(struct partner)));
    }
    domain->sum->order.partners = (struct partners){first, partner};
    return SVANTE_OK;
}

/* With a halo, the atoms that are owned have a second sort to themselves. */
static svante_status prepare_sorts(struct domain_sum *domain,
                                   const struct domain_order *order)
{
    struct bulk_sum *sum = domain->sum;
    const bool has_halo = order->count > order->owned;
    const struct lattice lattice =
        lattice_in_unit(sum->job.lattice, sum->job.per_cutoff);
    struct sorted *owned = has_halo ? &sum->probes.to : &sum->sources.to;

    sum->sources = (struct sort_job){
        .to = {.count = order->count, .wide = sum->tables.wide},
        .atoms = order->atoms,
        .alarms = &sum->job.control->alarms};
    TRY(bring_over(domain->backend, &domain->atoms, &sum->sources.atoms,
                   (size_t)order->count * atom_bytes(sum->tables.wide)));
    bulk_mesh_bins(&sum->order.plan, &lattice, order->points,
                   sum->sources.to.bins);
    TRY(sort_reserve(domain->backend, sum->bins_ops, &sum->source_memory,
                     &sum->sources));
    if (has_halo) {
        sum->probes = sum->sources;
        sum->probes.to.count = order->owned;
        TRY(sort_reserve(domain->backend, sum->bins_ops, &sum->probe_memory,
                         &sum->probes));
        TRY(provide_identity(domain, order->owned));
    }
    for (int i = 0; i < 3; i++)
        owned->used[i] = (int32_t)divide_up(
            (int64_t)order->filled[i] * owned->bins[i], order->points[i]);
    sum->order.request.targets = has_halo ? TARGET_SAMPLE : TARGET_PARTICLES;
    sum->order.request.probe_source = has_halo ? domain->identity.data : NULL;
    return SVANTE_OK;
}

static size_t mesh_bytes(const struct mesh_job *mesh)
{
    return (size_t)(mesh->planes * mesh->shape.plane) *
           value_bytes(mesh->shape.wide);
}

static size_t result_bytes(const struct bulk_job *job)
{
    return (size_t)job->near.targets.count * MESH_ROWS *
           value_bytes(job->near.targets.wide);
}

static svante_status prepare_share(struct domain_sum *domain,
                                   const struct domain_order *order)
{
    struct backend *backend = domain->backend;
    struct bulk_sum *sum = domain->sum;
    struct bulk_job *job = &sum->job;

    job->lattice = small_cell(&domain->whole, order->points);
    job->is_share = true;
    memcpy(job->points, order->points, sizeof job->points);
    TRY(prepare_sorts(domain, order));
    TRY(take_partners(domain, order));
    TRY(bulk_prepare_pairs(backend, sum));
    TRY(mesh_prepare(backend, &sum->mesh, order->points,
                     sum->tables.scheme.window.order, &job->near.targets));
    domain->values = sum->mesh.job.values;
    domain->results = job->far;
    if (backend->module) {
        TRY(buffer_reserve(domain->host, &domain->mirror,
                           (size_t)larger((int64_t)mesh_bytes(&sum->mesh.job),
                                          (int64_t)result_bytes(job))));
        domain->values = domain->results = domain->mirror.data;
    }
    return backend->ops->copy(backend, job->control, &domain->control,
                              sizeof domain->control);
}

/* Between the back end's memory and the host's, unless they are the same. */
static svante_status mirror(struct backend *backend, void *to, const void *from,
                            size_t bytes)
{
    return to == from ? SVANTE_OK
                      : backend->ops->copy(backend, to, from, bytes);
}

svante_status domain_spread(struct domain_sum *domain,
                            const struct domain_order *order)
{
    struct backend *backend = domain->backend;
    struct bulk_sum *sum = domain->sum;
    const struct near_job *near = &sum->job.near;
    const struct mesh_job *mesh = &sum->mesh.job;

    TRY(prepare_share(domain, order));
    TRY(sum->bins_ops->sort(backend, &sum->sources));
    if (!near->own && sum->bins_ops->sift)
        sum->bins_ops->sift(&sum->sources.to, &sum->probes.to);
    else if (!near->own)
        TRY(sum->bins_ops->sort(backend, &sum->probes));
    TRY(sum->mesh.ops->spread(backend, mesh, &sum->tables.window,
                              &near->targets));
    TRY(mirror(backend, domain->values, mesh->values, mesh_bytes(mesh)));
    return sum->job.long_range
               ? SVANTE_OK
               : sum->near_ops->sum(backend, near, &sum->tables.law);
}

svante_status domain_gather(struct domain_sum *domain, int row)
{
    const struct bulk_sum *sum = domain->sum;
    const struct mesh_job *mesh = &sum->mesh.job;

    TRY(mirror(domain->backend, mesh->values, domain->values,
               mesh_bytes(mesh)));
    return sum->mesh.ops->gather(domain->backend, mesh, &sum->tables.window,
                                 &sum->job.near.targets, row, sum->job.far);
}

/* The neighbours that a target would count among uniform particles. */
static double uniform_crowd(const struct bulk_job *job)
{
    const struct sorted *sources = &job->near.sources;

    return job->density * job->lattice.volume / sources->bin_count *
           fmin(2 * job->crowd_layers + 1, sources->bins[2]);
}

svante_status domain_conclude(struct domain_sum *domain)
{
    struct backend *backend = domain->backend;
    const struct bulk_sum *sum = domain->sum;
    const struct bulk_job *job = &sum->job;

    TRY(sum->bulk_ops->conclude(backend, job));
    TRY(mirror(backend, domain->results, job->far, result_bytes(job)));
    TRY(backend->ops->wait(backend));
    memcpy(domain->totals, sum->reports->share, sizeof domain->totals);
    domain->alarms = sum->reports->control.alarms;
    domain->whole.near.counted = job->near.counted;
    /* The small cell's bins are not quite those of the whole. */
    domain->totals[TOTAL_CROWD] *=
        (1 + domain->whole.crowd_expected) / (1 + uniform_crowd(job));
    return SVANTE_OK;
}

struct report domain_judge(struct domain_sum *domain, const double *totals)
{
    publish_verdict(&domain->whole, totals, domain->whole.request.potentials);
    return domain->reports.awaited;
}

void domain_release(struct domain_sum *domain)
{
    struct backend *backend = domain->backend, *host = domain->host;

    bulk_sum_destroy(backend, domain->sum);
    influence_release(host, &domain->slice);
    buffer_release(host, &domain->mirror);
    buffer_release(backend, &domain->atoms);
    buffer_release(backend, &domain->identity);
    partners_release(backend, &domain->partners);
    *domain = (struct domain_sum){.backend = backend, .host = host};
}
