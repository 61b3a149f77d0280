/* The order of the steps of a sum in bulk. */
#include "coulomb/bulk_sum.h"

#include <stdlib.h>

/* An order that comes this often is worth recording. */
#define RUNS_BEFORE_RECORDING 2

static svante_status start(struct backend *backend, struct bulk_sum *sum)
{
    void *reports = &sum->host_reports;

    FIND_TABLE(backend, sum->bins_ops, &cpu_bins_ops, "svante_cuda_bins");
    FIND_TABLE(backend, sum->near_ops, &cpu_near_ops, "svante_cuda_near");
    FIND_TABLE(backend, sum->mesh.ops, &cpu_mesh_ops, "svante_cuda_mesh");
    FIND_TABLE(backend, sum->influence.ops, &cpu_modes_ops,
               "svante_cuda_modes");
    FIND_TABLE(backend, sum->ewald_ops, &cpu_ewald_ops, "svante_cuda_ewald");
    FIND_TABLE(backend, sum->dipolar_ops, &cpu_dipolar_ops,
               "svante_cuda_dipolar");
    FIND_TABLE(backend, sum->strays_ops, &cpu_strays_ops, "svante_cuda_strays");
    FIND_TABLE(backend, sum->bulk_ops, &cpu_bulk_ops, "svante_cuda_bulk");
    FIND_TABLE(backend, sum->queue_ops, NULL, "svante_cuda_queue");
    if (sum->queue_ops) {
        TRY(sum->queue_ops->create(backend, &sum->queue));
        TRY(sum->queue_ops->map(backend, sum->queue, sizeof *sum->reports,
                                &reports));
    }
    sum->reports = reports;
    sum->charge_revision = -1;
    TRY(buffer_reserve_zeroed(backend, &sum->memory[BULK_SCRATCH],
                              backend->module ? SUM_SCRATCH_BYTES : 0));
    sum->influence.scratch = sum->memory[BULK_SCRATCH].data;
    return buffer_reserve_zeroed(backend, &sum->memory[BULK_CONTROL],
                                 sizeof(struct bulk_control));
}

svante_status bulk_sum_create(struct backend *backend, struct bulk_sum **sum)
{
    struct bulk_sum *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(backend->message, sizeof *made);

    const svante_status status = start(backend, made);

    if (status == SVANTE_OK)
        *sum = made;
    else
        bulk_sum_destroy(backend, made);
    return status;
}

void bulk_sum_destroy(struct backend *backend, struct bulk_sum *sum)
{
    if (!sum)
        return;
    mesh_release(backend, &sum->mesh);
    influence_release(backend, &sum->influence);
    sort_release(backend, &sum->source_memory);
    sort_release(backend, &sum->probe_memory);
    for (int i = 0; i < BULK_BUFFERS; i++)
        buffer_release(backend, &sum->memory[i]);
    if (sum->queue)
        sum->queue_ops->destroy(backend, sum->queue);
    free(sum);
}

static svante_status sum_on_mesh(struct backend *backend, struct bulk_sum *sum)
{
    const struct mesh *mesh = &sum->mesh;
    const struct bulk_job *job = &sum->job;
    const struct window_table *window = &sum->tables.window;
    const struct influence *influence = &sum->influence;
    void *spare = influence->spare_waves.data;

    TRY(mesh->ops->spread(backend, &mesh->job, window, &job->near.sources));
    TRY(mesh->ops->forward(backend, mesh->transforms, &mesh->job));
    TRY(influence->ops->convolve(backend, &influence->modes, mesh->job.waves,
                                 job->request.potentials &&
                                         job->lattice.open < 2
                                     ? job->control->wave_virial
                                     : NULL));
    for (int axis = 0; axis < 3 && influence->modes.ik; axis++) {
        TRY(influence->ops->differentiate(backend, &influence->modes,
                                          mesh->job.waves, axis, spare));
        TRY(mesh->ops->backward(backend, mesh->transforms, &mesh->job, spare));
        TRY(mesh->ops->gather(backend, &mesh->job, window, &job->near.targets,
                              axis, job->far));
    }
    TRY(mesh->ops->backward(backend, mesh->transforms, &mesh->job,
                            mesh->job.waves));
    return mesh->ops->gather(backend, &mesh->job, window, &job->near.targets,
                             influence->modes.ik ? MESH_VALUE : MESH_ALL_ROWS,
                             job->far);
}

static svante_status sum_waves(struct backend *backend, struct bulk_sum *sum)
{
    return sum->tables.has_mesh ? sum_on_mesh(backend, sum)
                                : sum->ewald_ops->sum(backend, &sum->ewald);
}

static svante_status sum_both_halves(struct backend *backend,
                                     struct bulk_sum *sum)
{
    const struct queue_ops *queue = sum->queue_ops;

    if (queue)
        TRY(queue->fork(backend, sum->queue));

    svante_status status = sum_waves(backend, sum);

    if (queue)
        queue->resume(backend, sum->queue);
    if (status == SVANTE_OK)
        status =
            sum->order.dipole
                ? sum->dipolar_ops->sum_near(backend, &sum->job.near,
                                             &sum->tables.screened)
                : sum->near_ops->sum(backend, &sum->job.near, &sum->tables.law);
    if (queue)
        TRY(queue->join(backend, sum->queue));
    return status;
}

static svante_status sort(struct backend *backend, struct bulk_sum *sum,
                          const struct sort_job *atoms,
                          const struct moments_job *moments)
{
    TRY(sum->bins_ops->sort(backend, atoms));
    return sum->order.dipole ? sum->dipolar_ops->sort_moments(backend, moments)
                             : SVANTE_OK;
}

static svante_status take_steps(struct backend *backend, struct bulk_sum *sum)
{
    TRY(sort(backend, sum, &sum->sources, &sum->source_moments));
    if (!sum->job.near.own)
        TRY(sort(backend, sum, &sum->probes, &sum->probe_moments));
    if (sum->job.direct)
        TRY(sum->dipolar_ops->sum_direct(backend, &sum->direct));
    else
        TRY(sum->job.long_range ? sum_waves(backend, sum)
                                : sum_both_halves(backend, sum));
    if (sum->job.lattice.open)
        TRY(sum->strays_ops->sum(backend, &sum->strays));
    return sum->bulk_ops->conclude(backend, &sum->job);
}

static svante_status enqueue(struct backend *backend, struct bulk_sum *sum)
{
    const struct queue_ops *queue = sum->queue_ops;

    /* A driver makes recordings of its own. */
    if (sum->order.request.verdict)
        return take_steps(backend, sum);
    if (!queue || sum->runs < RUNS_BEFORE_RECORDING) {
        sum->runs += queue != NULL;
        return take_steps(backend, sum);
    }
    if (sum->runs == RUNS_BEFORE_RECORDING) {
        TRY(queue->start_recording(backend, sum->queue));
        TRY(queue->stop_recording(backend, sum->queue,
                                  take_steps(backend, sum)));
        sum->runs++;
    }
    return queue->replay(backend, sum->queue);
}

static svante_status renew_survey(struct bulk_sum *sum,
                                  svante_particles *particles)
{
    const struct bulk_order *order = &sum->order;
    const struct survey_job survey = {
        order->count,
        order->charge,
        order->dipole,
        sum->job.dipole_weight * sum->job.per_cutoff,
        order->dipole ? sum->memory[BULK_SIZES].data : NULL,
        particles->values[SVANTE_ID].data,
        order->plan.charges,
        sum->job.control,
        sum->job.scratch};

    if (sum->charge_revision == particles->charge_revision &&
        same_bytes(&sum->survey, &survey, sizeof survey))
        return SVANTE_OK;
    TRY(sum->bulk_ops->survey(&particles->context->backend, &survey));
    sum->charge_revision = particles->charge_revision;
    sum->survey = survey;
    return SVANTE_OK;
}

svante_status bulk_sum_run(struct bulk_sum *sum, svante_particles *particles,
                           const struct lattice *lattice,
                           const struct bulk_order *order,
                           struct report *report)
{
    struct backend *backend = &particles->context->backend;

    if (!sum->prepared || !same_bytes(order, &sum->order, sizeof *order)) {
        sum->prepared = false;
        sum->runs = 0;
        __builtin_memcpy(&sum->order, order, sizeof *order);
        TRY(bulk_sum_prepare(backend, sum, lattice));
        sum->prepared = true;
    }
    TRY(renew_survey(sum, particles));
    TRY(enqueue(backend, sum));
    if (order->request.enqueue_only)
        return SVANTE_OK;
    if (sum->bulk_ops->await)
        TRY(sum->bulk_ops->await(backend, &sum->job));
    *report = sum->reports->awaited;
    return SVANTE_OK;
}
