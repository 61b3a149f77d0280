#include "coulomb/drive.h"

#include "coulomb/tuning.h"

#include <string.h>

bool drive_has_plan(svante_coulomb *solver, const struct cell *cell)
{
    const struct cell own = solver->particles->cell;

    solver->particles->cell = *cell;

    const bool serves = !adapt_plan(solver) && !has_dipoles(&solver->plan) &&
                        !needs_measuring(solver);

    solver->particles->cell = own;
    return serves;
}

svante_status drive_make_plan(svante_coulomb *solver)
{
    if (solver_sources(solver) != SVANTE_SOURCES_CHARGES)
        return FAIL(&solver->context->message, SVANTE_ERROR_UNSUPPORTED,
                    "the dynamics does not turn dipoles, so its solver has to "
                    "sum the charges alone");
    solver->untimed = solver->plan.method != NULL;

    const svante_status status = ensure_plan(solver);

    solver->untimed = false;
    return status;
}

/* The mesh and the order have won by time, so a longer cutoff is tried first.
 */
static svante_status retune_on_same_mesh(svante_coulomb *solver)
{
    double fixed[PUBLIC_PARAMETERS];

    memcpy(fixed, solver->fixed, sizeof fixed);
    solver->fixed[SVANTE_P3M_ORDER] = solver->plan.value[SVANTE_P3M_ORDER];
    for (int i = 0; i < 3; i++)
        if (solver->particles->cell.periodic >> i & 1)
            solver->fixed[SVANTE_P3M_MESH_A + i] =
                solver->plan.value[SVANTE_P3M_MESH_A + i];

    const svante_status status = retune(solver, false);

    memcpy(solver->fixed, fixed, sizeof fixed);
    return status;
}

static svante_status replace_plan(svante_coulomb *solver,
                                  const struct report *verdict)
{
    svante_status status = SVANTE_ERROR_ACCURACY;

    solver->extent_varies |= verdict->left_hull;
    if (verdict->left_hull)
        return mend_plan(solver, verdict);
    if (solver->plan.method == &p3m_method)
        status = retune_on_same_mesh(solver);
    if (status == SVANTE_ERROR_ACCURACY || status == SVANTE_ERROR_UNSUPPORTED)
        status = retune(solver, false);
    return status;
}

svante_status drive_replace_plan(svante_coulomb *solver,
                                 const struct report *verdict)
{
    solver->untimed = true;

    const svante_status status = replace_plan(solver, verdict);

    solver->untimed = false;
    return status;
}

/* A GPU has the tightest sum stand in by itself. */
static svante_status sum_all_pairs(svante_coulomb *solver,
                                   struct request request)
{
    struct backend *backend = &solver->context->backend;
    const struct method *method = solver->plan.method;
    struct report report = {0};

    if (request.add_to.force)
        TRY(backend->ops->zero(backend, request.add_to.force,
                               3 * (size_t)solver->particles->count *
                                   sizeof(double)));
    request.unconditional = request.enqueue_only;
    TRY(method->evaluate(solver, &solver->plan, &request, &report));
    if (request.enqueue_only)
        return SVANTE_OK;
    if (!report.accepted) {
        request.unconditional = true;
        TRY(method->evaluate(solver, NULL, &request, &report));
        report.stood_in = true;
    }
    if (request.potentials)
        *request.verdict = report;
    return SVANTE_OK;
}

static svante_status sum(svante_coulomb *solver, const struct drive *drive)
{
    struct backend *backend = &solver->context->backend;
    const struct request request = {.targets = TARGET_PARTICLES,
                                    .add_to = {.force = drive->force},
                                    .potentials = drive->judged,
                                    .unconditional = true,
                                    .enqueue_only = backend->module != NULL,
                                    .long_range = solver->part ==
                                                  SVANTE_COULOMB_LONG_RANGE,
                                    .verdict = drive->verdict,
                                    .per_length = drive->per_length};
    struct report unused;

    if (!is_bulk(solver->plan.method))
        return sum_all_pairs(solver, request);
    if (drive->judged && drive->force)
        TRY(backend->ops->zero(backend, drive->force,
                               3 * (size_t)solver->particles->count *
                                   sizeof(double)));
    return solver->plan.method->evaluate(solver, &solver->plan, &request,
                                         &unused);
}

/* A step cannot be given up half way, so the sum reports no progress. */
svante_status drive_sum(svante_coulomb *solver, const struct drive *drive)
{
    struct progress *progress = &solver->context->progress;
    const svante_progress_callback callback = progress->callback;
    const struct cell own = solver->particles->cell;

    solver->particles->cell = drive->cell;
    progress->callback = NULL;

    const svante_status status = sum(solver, drive);

    progress->callback = callback;
    solver->particles->cell = own;
    return status;
}
