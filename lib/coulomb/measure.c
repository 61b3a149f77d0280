#include "coulomb/measure.h"

#include <stdlib.h>

/* Fields, then potentials, for all particles and then for the sample. After
 * them come the sample's positions. */
struct results {
    struct accumulators planned, exact;
    double *sample_position;
};

static size_t results_bytes(int64_t particles)
{
    return (size_t)(4 * particles + 7 * (int64_t)SAMPLE_SIZE) * sizeof(double);
}

static struct results results_in(double *memory, int64_t particles)
{
    double *exact = memory + 4 * particles;

    return (struct results){
        .planned = {.field = memory, .potential = memory + 3 * particles},
        .exact = {.field = exact,
                  .potential = exact + 3 * (ptrdiff_t)SAMPLE_SIZE},
        .sample_position = exact + 4 * (ptrdiff_t)SAMPLE_SIZE};
}

static svante_status sum_both(svante_coulomb *solver,
                              const svante_coulomb_plan *plan,
                              const struct sample *sample, struct results to,
                              struct report *report)
{
    struct backend *backend = &solver->context->backend;
    const struct request planned = {.targets = TARGET_PARTICLES,
                                    .add_to = to.planned,
                                    .potentials = true,
                                    .unconditional = true};
    const struct request exact = {.targets = TARGET_SAMPLE,
                                  .probe_count = sample->count,
                                  .probe_position = to.sample_position,
                                  .add_to = to.exact,
                                  .potentials = true,
                                  .unconditional = true};
    const double middle = (backend->progress->from + backend->progress->to) / 2;
    const double end = backend->progress->to;
    struct report exact_report;

    TRY(backend->ops->copy(backend, to.sample_position, sample->position,
                           sizeof sample->position));
    backend->progress->to = middle;
    TRY(plan->method->evaluate(solver, plan, &planned, report));
    backend_begin_step(backend, backend->progress->task, middle, end);
    TRY(plan->method->evaluate(solver, NULL, &exact, &exact_report));
    return fault_report(&exact_report.fault, backend->message);
}

static void compare(const struct sample *sample, struct results from,
                    int64_t particles, struct measurement *result)
{
    const struct report *report = &result->report;
    double force_sq = 0.0, potential_sq = 0.0;

    for (int k = 0; k < sample->count; k++) {
        const int64_t i = sample->index[k];
        const double share = sample->weight[k] / (double)particles;

        for (int a = 0; a < 3; a++)
            force_sq += share * square(sample->charge[k] *
                                       (from.planned.field[3 * i + a] -
                                        from.exact.field[3 * k + a]));
        potential_sq +=
            share * square(from.planned.potential[i] - from.exact.potential[k]);
    }
    result->force_error =
        ratio(sqrt(force_sq), fmax(report->rms_force, sample->force_floor));
    result->worst_error =
        fmax(result->force_error,
             ratio(sqrt(potential_sq),
                   SECONDARY_ALLOWANCE * report->potential_scale));
    if (report->fault.kind != FAULT_NONE)
        result->force_error = result->worst_error = HUGE_VAL;
}

static svante_status measure_in(svante_coulomb *solver,
                                const svante_coulomb_plan *plan,
                                const struct sample *sample,
                                struct buffer *on_device, double *on_host,
                                struct measurement *result)
{
    struct backend *backend = &solver->context->backend;
    const int64_t count = solver->particles->count;
    const size_t bytes = results_bytes(count);

    TRY(buffer_reserve(backend, on_device, bytes));
    TRY(backend->ops->zero(backend, on_device->data, bytes));
    TRY(sum_both(solver, plan, sample, results_in(on_device->data, count),
                 &result->report));
    TRY(backend->ops->copy(backend, on_host, on_device->data, bytes));
    compare(sample, results_in(on_host, count), count, result);
    return SVANTE_OK;
}

svante_status measure_plan(svante_coulomb *solver,
                           const svante_coulomb_plan *plan,
                           const struct sample *sample,
                           struct measurement *result)
{
    const size_t bytes = results_bytes(solver->particles->count);
    struct buffer on_device = {0};
    double *on_host = malloc(bytes);

    if (!on_host)
        return FAIL_HOST_MEMORY(&solver->context->message, bytes);

    const svante_status status =
        measure_in(solver, plan, sample, &on_device, on_host, result);

    buffer_release(&solver->context->backend, &on_device);
    free(on_host);
    return status;
}

svante_status measure_afresh(svante_coulomb *solver, struct measurement *result)
{
    struct sample sample;

    backend_begin_step(&solver->context->backend, "measuring", 0.0, 1.0);
    TRY(draw_sample(solver, &sample));
    TRY(measure_plan(solver, &solver->plan, &sample, result));
    if (result->report.fault.kind == FAULT_NONE)
        return SVANTE_OK;

    /* The tightest sum tells a fault of the particles from one of the plan. */
    const struct request request = {.targets = TARGET_PARTICLES};
    struct report tightest;

    TRY(solver->plan.method->evaluate(solver, NULL, &request, &tightest));
    return fault_report(&tightest.fault, &solver->context->message);
}
