#include "coulomb/measure.h"

#include <stdlib.h>
#include <string.h>

/* A sample in the back end's memory. */
struct sample_arrays {
    double field[MAX_SAMPLE][3], potential[MAX_SAMPLE], force[MAX_SAMPLE][3],
        position[MAX_SAMPLE][3];
    int32_t index[MAX_SAMPLE];
};

/* The force on a charge follows from the field. */
static bool sums_forces(const svante_coulomb *solver)
{
    return solver_sources(solver) != SVANTE_SOURCES_CHARGES;
}

static svante_status sum_sample(svante_coulomb *solver, struct sample *sample,
                                struct sample_arrays *arrays)
{
    struct backend *backend = &solver->context->backend;
    const struct method *method =
        exact_method(solver, sample->count, sample->extent.strays > 0);
    const struct request request = {
        .targets = TARGET_SAMPLE,
        .probe_count = sample->count,
        .probe_position = arrays->position[0],
        .probe_source = arrays->index,
        .tolerance = sample->tolerance,
        .extent = &sample->extent,
        .add_to = {.field = arrays->field[0],
                   .potential = arrays->potential,
                   .force = sums_forces(solver) ? arrays->force[0] : NULL},
        .potentials = true,
        .unconditional = true};
    struct report report;

    TRY(backend->ops->copy(backend, arrays->position, sample->position,
                           sizeof sample->position));
    TRY(backend->ops->copy(backend, arrays->index, sample->index,
                           sizeof sample->index));
    TRY(method->evaluate(solver, NULL, &request, &report));
    TRY(fault_report(&report.fault, backend->message));
    TRY(backend->ops->copy(backend, sample->field, arrays->field,
                           sizeof sample->field));
    TRY(backend->ops->copy(backend, sample->force, arrays->force,
                           sizeof sample->force));
    return backend->ops->copy(backend, sample->potential, arrays->potential,
                              sizeof sample->potential);
}

static svante_status sum_here(svante_coulomb *solver, struct sample *sample)
{
    struct backend *backend = &solver->context->backend;
    struct buffer arrays = {0};
    svante_status status =
        buffer_reserve_zeroed(backend, &arrays, sizeof(struct sample_arrays));

    if (status == SVANTE_OK)
        status = sum_sample(solver, sample, arrays.data);
    buffer_release(backend, &arrays);
    return status;
}

svante_status sum_exactly(svante_coulomb *solver, struct sample *sample)
{
    double force_sq = 0.0;

    if (sample->has_exact)
        return SVANTE_OK;
    TRY(solver->remote && sample->count > 0
            ? solver->remote->sum_sample(solver->remote, sample)
            : sum_here(solver, sample));
    for (int k = 0; k < sample->count; k++) {
        for (int a = 0; a < 3 && !sums_forces(solver); a++)
            sample->force[k][a] = sample->charge[k] * sample->field[k][a];
        force_sq += sample->weight[k] / (double)solver->particles->count *
                    square(vector_length(sample->force[k]));
    }
    sample->rms_force = sqrt(force_sq);
    sample->has_exact = true;
    return SVANTE_OK;
}

/* What a plan gives at a sample. */
struct found {
    double value[MAX_SAMPLE][4]; /* the field and the potential */
    double force[MAX_SAMPLE][3];
};

static void compare(const struct sample *sample, const struct found *found,
                    int64_t particles, bool forces, struct measurement *result)
{
    const struct report *report = &result->report;
    double force_sq = 0.0, field_sq = 0.0, potential_sq = 0.0,
           force_fourth = 0.0;

    for (int k = 0; k < sample->count; k++) {
        const double share = sample->weight[k] / (double)particles;
        double miss_sq = 0.0, force_miss_sq = 0.0;

        for (int a = 0; a < 3; a++) {
            const double miss = found->value[k][a] - sample->field[k][a];

            miss_sq += square(miss);
            force_miss_sq +=
                square(forces ? found->force[k][a] - sample->force[k][a]
                              : sample->charge[k] * miss);
        }
        field_sq += share * miss_sq;
        force_sq += share * force_miss_sq;
        force_fourth +=
            share * square(ratio(force_miss_sq, square(report->force_scale)));
        potential_sq +=
            share * square(found->value[k][3] - sample->potential[k]);
    }
    result->force = sqrt(force_sq);
    result->sharers =
        fmax((double)particles *
                 square(force_sq / square(report->force_scale)) / force_fourth,
             1.0);
    result->field = sqrt(field_sq);
    result->potential = sqrt(potential_sq);
    result->force_error =
        ratio(result->force, fmax(report->rms_force, sample->force_floor));
    result->worst_error =
        fmax(result->force_error,
             ratio(result->potential,
                   SECONDARY_ALLOWANCE * report->potential_scale));
    if (report->fault.kind != FAULT_NONE)
        result->force_error = result->worst_error = HUGE_VAL;
}

/* The results are all fields, all potentials, and then perhaps all forces. */
static svante_status sum_planned(svante_coulomb *solver,
                                 const svante_coulomb_plan *plan,
                                 bool displaced, size_t bytes,
                                 struct buffer *on_device, double *on_host,
                                 struct report *report)
{
    struct backend *backend = &solver->context->backend;

    TRY(buffer_reserve_zeroed(backend, on_device, bytes));

    double *results = on_device->data;
    const struct request request = {
        .targets = TARGET_PARTICLES,
        .add_to = {.field = results,
                   .potential = results + 3 * solver->particles->count,
                   .force = sums_forces(solver)
                                ? results + 4 * solver->particles->count
                                : NULL},
        .potentials = true,
        .unconditional = true,
        .displaced = displaced};

    TRY(plan->method->evaluate(solver, plan, &request, report));
    return backend->ops->copy(backend, on_host, results, bytes);
}

static svante_status find_here(svante_coulomb *solver,
                               const svante_coulomb_plan *plan, bool displaced,
                               const struct sample *sample, struct found *found,
                               struct report *report)
{
    struct backend *backend = &solver->context->backend;
    const int64_t count = solver->particles->count;
    const size_t bytes =
        (size_t)((sums_forces(solver) ? 7 : 4) * count + 1) * sizeof(double);
    struct buffer on_device = {0};
    double *on_host = malloc(bytes);

    if (!on_host)
        return FAIL_HOST_MEMORY(backend->message, bytes);

    const svante_status status = sum_planned(solver, plan, displaced, bytes,
                                             &on_device, on_host, report);

    for (int k = 0; k < sample->count && status == SVANTE_OK; k++) {
        const int64_t i = sample->index[k];

        memcpy(found->value[k], on_host + 3 * i, 3 * sizeof(double));
        found->value[k][3] = on_host[3 * count + i];
        if (sums_forces(solver))
            memcpy(found->force[k], on_host + 4 * count + 3 * i,
                   sizeof found->force[k]);
    }
    buffer_release(backend, &on_device);
    free(on_host);
    return status;
}

static svante_status find_remotely(svante_coulomb *solver,
                                   const svante_coulomb_plan *plan,
                                   const struct sample *sample,
                                   struct found *found, struct report *report)
{
    const struct request request = {
        .targets = TARGET_PARTICLES, .potentials = true, .unconditional = true};

    TRY(plan->method->evaluate(solver, plan, &request, report));
    return sample->count > 0 ? solver->remote->read_sample(solver->remote,
                                                           sample, found->value)
                             : SVANTE_OK;
}

static svante_status measure(svante_coulomb *solver,
                             const svante_coulomb_plan *plan, bool displaced,
                             struct sample *sample, struct measurement *result)
{
    struct backend *backend = &solver->context->backend;
    const struct progress step = *backend->progress;
    const double middle = (step.from + step.to) / 2;

    backend_begin_step(backend, step.task, step.from, middle);
    TRY(sum_exactly(solver, sample));
    backend_begin_step(backend, step.task, middle, step.to);

    struct found *found = calloc(1, sizeof *found);

    if (!found)
        return FAIL_HOST_MEMORY(backend->message, sizeof *found);

    const svante_status status =
        solver->remote
            ? find_remotely(solver, plan, sample, found, &result->report)
            : find_here(solver, plan, displaced, sample, found,
                        &result->report);

    if (status == SVANTE_OK)
        compare(sample, found, solver->particles->count, sums_forces(solver),
                result);
    free(found);
    return status;
}

svante_status measure_plan(svante_coulomb *solver,
                           const svante_coulomb_plan *plan,
                           struct sample *sample, struct measurement *result)
{
    return measure(solver, plan, false, sample, result);
}

svante_status measure_displaced(svante_coulomb *solver,
                                const svante_coulomb_plan *plan,
                                struct sample *sample,
                                struct measurement *result)
{
    return measure(solver, plan, true, sample, result);
}

svante_status measure_afresh(svante_coulomb *solver, struct measurement *result)
{
    struct sample *sample = NULL;

    backend_begin_step(&solver->context->backend, "measuring", 0.0, 1.0);

    svante_status status = draw_sample(solver, solver->plan.method, &sample);

    if (status == SVANTE_OK)
        status = measure_plan(solver, &solver->plan, sample, result);
    free(sample);
    if (status != SVANTE_OK || result->report.fault.kind == FAULT_NONE ||
        result->report.fault.kind == FAULT_OUTGROWN)
        return status;

    /* The tightest sum tells a fault of the particles from one of the plan. */
    const struct request request = {.targets = TARGET_PARTICLES};
    struct report tightest;

    TRY(solver->plan.method->evaluate(solver, NULL, &request, &tightest));
    return fault_report(&tightest.fault, &solver->context->message);
}
