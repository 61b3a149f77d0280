/* The batch call: its checks, its memory and its messages. */
#include "coulomb/batch.h"

#include "coulomb/choice.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LAWS,
    FIRSTS,
    CELLS,
    PLANS,
    ATOMS,
    SUMS,
    WAVES,
    RESULTS,
    ALARMS,
    BATCH_BUFFERS
};

struct batch_engine {
    const struct batch_ops *ops;
    struct buffer memory[BATCH_BUFFERS];
};

struct call {
    int64_t structures;
    const int64_t *counts;
    const double *cells;
    int64_t *first; /* these two on the host */
    struct structure_result *results;
};

void batch_release(svante_coulomb *solver)
{
    for (int i = 0; solver->batch && i < BATCH_BUFFERS; i++)
        buffer_release(&solver->context->backend, &solver->batch->memory[i]);
    free(solver->batch);
    solver->batch = NULL;
}

static svante_status start_engine(svante_coulomb *solver)
{
    struct backend *backend = &solver->context->backend;
    struct pair_law laws[RUNGS];
    const void *ops = NULL;

    if (!solver->batch)
        solver->batch = calloc(1, sizeof *solver->batch);
    if (!solver->batch)
        return FAIL_HOST_MEMORY(backend->message, sizeof *solver->batch);
    if (solver->batch->ops)
        return SVANTE_OK;
    TRY(backend_find(backend, &cpu_batch_ops, "svante_cuda_batch", &ops));
    for (int n = 0; n < RUNGS; n++)
        tabulate_law(&(struct splitting){.sharpness = sqrt(FIRST_RUNG + n)},
                     true, &laws[n]);
    TRY(buffer_upload(backend, &solver->batch->memory[LAWS], laws,
                      sizeof laws));
    solver->batch->ops = ops;
    return SVANTE_OK;
}

static svante_status check_settings(svante_coulomb *solver)
{
    struct message *message = &solver->context->message;

    TRY(store_check_positions(solver->particles, "particles"));
    if (solver_sources(solver) != SVANTE_SOURCES_CHARGES)
        return FAIL(
            message, SVANTE_ERROR_UNSUPPORTED,
            "a batch sums charges alone, but the particles have dipoles");
    if (solver->exclusions.count > 0 || solver->part != SVANTE_COULOMB_WHOLE)
        return FAIL(
            message, SVANTE_ERROR_UNSUPPORTED,
            "a batch has neither excluded pairs nor a long-range part alone");
    if (has_fixed(solver) || (solver->method != SVANTE_COULOMB_AUTO &&
                              solver->method != SVANTE_COULOMB_EWALD))
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "a batch plans an Ewald sum for each structure, so no "
                    "other method and no parameter can be fixed");
    return SVANTE_OK;
}

static svante_status count_off(svante_coulomb *solver, const struct call *call)
{
    struct message *message = &solver->context->message;

    call->first[0] = 0;
    for (int64_t n = 0; n < call->structures; n++) {
        if (call->counts[n] < 0 || call->counts[n] > MAX_STRUCTURE)
            return FAIL(message, SVANTE_ERROR_ARGUMENT,
                        "structure %" PRId64 " has %" PRId64
                        " particles, but those of a batch have 0 to %d",
                        n, call->counts[n], MAX_STRUCTURE);
        call->first[n + 1] = call->first[n] + call->counts[n];
    }
    if (call->first[call->structures] != solver->particles->count)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the structures have %" PRId64
                    " particles, but the store has %" PRId64,
                    call->first[call->structures], solver->particles->count);
    return SVANTE_OK;
}

static svante_status make_job(svante_coulomb *solver, const struct call *call,
                              struct batch_job *job)
{
    struct backend *backend = &solver->context->backend;
    svante_particles *store = solver->particles;
    struct buffer *memory = solver->batch->memory;
    const size_t structures = (size_t)call->structures,
                 particles = (size_t)store->count;
    const size_t alarm_bytes = (NO_ALARM + 1) * sizeof *job->alarms;

    TRY(store_require(store, SVANTE_CHARGE));
    TRY(buffer_upload(backend, &memory[FIRSTS], call->first,
                      (structures + 1) * sizeof *call->first));
    TRY(buffer_upload(backend, &memory[CELLS], call->cells,
                      9 * structures * sizeof *call->cells));
    TRY(buffer_reserve(backend, &memory[PLANS],
                       structures * sizeof *job->plans));
    TRY(buffer_reserve(backend, &memory[ATOMS],
                       particles * sizeof *job->atoms));
    TRY(buffer_reserve(backend, &memory[SUMS], particles * sizeof *job->sums));
    TRY(buffer_reserve(backend, &memory[WAVES],
                       particles * sizeof *job->waves));
    TRY(buffer_reserve(backend, &memory[RESULTS],
                       structures * sizeof *job->results));
    TRY(buffer_reserve(backend, &memory[ALARMS], alarm_bytes));
    *job = (struct batch_job){.structures = call->structures,
                              .particles = store->count,
                              .first = memory[FIRSTS].data,
                              .cells = memory[CELLS].data,
                              .position = store->values[SVANTE_POSITION].data,
                              .charge = store->values[SVANTE_CHARGE].data,
                              .contract = solver->contract,
                              .laws = memory[LAWS].data,
                              .plans = memory[PLANS].data,
                              .atoms = memory[ATOMS].data,
                              .sums = memory[SUMS].data,
                              .waves = memory[WAVES].data,
                              .results = memory[RESULTS].data,
                              .alarms = memory[ALARMS].data};
    return backend->ops->zero(backend, job->alarms, alarm_bytes);
}

static svante_status explain(const struct call *call, int alarm,
                             struct fault fault, struct message *message)
{
    struct cell cell = {.periodic = ALL_PERIODIC};
    struct lattice lattice;

    switch (alarm) {
    case ALARM_CELL:
        memcpy(cell.vector, call->cells + 9 * fault.first, sizeof cell.vector);
        TRY(cell_check(&cell, message));
        TRY(cell_lattice(&cell, &lattice, message));
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the cell is too flat or too long for a batch");
    case ALARM_ACCURACY:
        return FAIL(message, SVANTE_ERROR_ACCURACY,
                    "the absolute accuracy is out of reach: the best is a "
                    "relative error of %.0e",
                    BEST_ACCURACY);
    case ALARM_TOO_CLOSE:
        return FAIL(
            message, SVANTE_ERROR_ACCURACY,
            "the accuracy is out of reach: the particles at indices %" PRId64
            " and %" PRId64 " are too close for double precision",
            fault.first, fault.second);
    default:
        fault = alarm == ALARM_COINCIDENT ? fault
                                          : make_fault(FAULT_OVERFLOW, -1, -1);
        return fault_report(&fault, message);
    }
}

static svante_status report_alarm(const struct call *call, int alarm,
                                  unsigned long long code,
                                  struct message *message)
{
    const struct fault fault = clash_fault(code, FAULT_COINCIDENT);
    const bool of_pair = alarm == ALARM_COINCIDENT || alarm == ALARM_TOO_CLOSE;
    int64_t structure = of_pair ? 0 : fault.first;
    struct message why;
    const svante_status status = explain(call, alarm, fault, &why);

    while (of_pair && call->first[structure + 1] <= fault.first)
        structure++;
    message_set(message, "structure %" PRId64 ": %.900s", structure, why.text);
    message->culprit[0] = of_pair ? fault.first : -1;
    message->culprit[1] = of_pair ? fault.second : -1;
    return status;
}

/* Leaves the job marked if some structures have to be summed again. */
static svante_status sum_structures(svante_coulomb *solver,
                                    const struct call *call,
                                    struct batch_job *job)
{
    struct backend *backend = &solver->context->backend;
    unsigned long long alarms[NO_ALARM];

    TRY(solver->batch->ops->sum(backend, job));
    TRY(backend->ops->copy(backend, alarms, job->alarms, sizeof alarms));
    TRY(backend_wait(backend));
    for (int alarm = 0; alarm < ALARM_AGAIN; alarm++)
        if (alarms[alarm])
            return report_alarm(call, alarm, alarms[alarm], backend->message);
    job->again = alarms[ALARM_AGAIN] != 0;
    return SVANTE_OK;
}

static svante_status run(svante_coulomb *solver, const struct call *call,
                         unsigned outputs)
{
    struct backend *backend = &solver->context->backend;

    struct structure_result total = {0};
    struct accumulators add_to = {0};
    struct batch_job job;

    TRY(count_off(solver, call));
    if (call->structures == 0)
        return SVANTE_OK;
    TRY(start_engine(solver));
    TRY(gather_accumulators(solver->particles, outputs, &add_to));
    TRY(make_job(solver, call, &job));
    backend_begin_step(backend, "summing", 0.0, 1.0);
    TRY(sum_structures(solver, call, &job));
    if (job.again)
        TRY(sum_structures(solver, call, &job));
    TRY(backend->ops->copy(backend, call->results, job.results,
                           (size_t)call->structures * sizeof total));
    for (int64_t n = 0; n < call->structures; n++)
        add_system_results(&(struct accumulators){.energy = &total.energy,
                                                  .virial = total.virial},
                           call->results[n].energy, call->results[n].virial);
    return outputs && job.particles > 0
               ? solver->batch->ops->deliver(backend, &job, &add_to, &total)
               : SVANTE_OK;
}

svante_status svante_coulomb_compute_batch(
    svante_coulomb *solver, int64_t structures, const int64_t *counts,
    const double *cells, unsigned outputs, double *energies, double *virials)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;

    struct message *message = &solver->context->message;
    struct call call = {
        .structures = structures, .counts = counts, .cells = cells};

    if (structures < 0 || structures > MAX_PARTICLES)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the number of structures, %" PRId64 ", is outside 0..%d",
                    structures, MAX_PARTICLES);
    if (structures > 0 && (!counts || !cells))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "%s: counts or cells is NULL", __func__);
    TRY(store_check_outputs(solver->particles, outputs));
    TRY(check_settings(solver));

    const size_t bytes =
        (size_t)(structures + 1) * (sizeof *call.first + sizeof *call.results);

    call.first = malloc(bytes);
    if (!call.first)
        return FAIL_HOST_MEMORY(message, bytes);
    call.results = (struct structure_result *)(call.first + structures + 1);

    const svante_status status = run(solver, &call, outputs);

    for (int64_t n = 0; n < structures && status == SVANTE_OK; n++) {
        if (energies)
            energies[n] = call.results[n].energy;
        if (virials)
            memcpy(virials + 9 * n, call.results[n].virial,
                   sizeof call.results[n].virial);
    }
    free(call.first);
    return status;
}
