#include "coulomb/allpairs_engine.h"

#include "coulomb/allpairs.h"

#include <stdlib.h>

struct allpairs_engine {
    const struct allpairs_ops *ops;
    struct allpairs_work work;
    struct fitted_tables planned, tightest;
};

/* Truncation well below the rounding of double precision. */
static const struct mmm1d_recipe tightest_recipe = {
    .switch_radius = 0.6, .error = 2e-17, .bessel_cutoff = 11, .wide = true};

static svante_status start_engine(svante_coulomb *solver)
{
    const void *ops = NULL;

    if (solver->allpairs)
        return SVANTE_OK;
    TRY(backend_find(&solver->context->backend, &cpu_allpairs_ops,
                     "svante_cuda_allpairs", &ops));
    solver->allpairs = calloc(1, sizeof *solver->allpairs);
    if (!solver->allpairs)
        return FAIL_HOST_MEMORY(&solver->context->message,
                                sizeof *solver->allpairs);
    solver->allpairs->ops = ops;
    return SVANTE_OK;
}

static svante_status make_pass(svante_coulomb *solver,
                               const svante_coulomb_plan *plan,
                               const struct mmm1d_recipe *recipe,
                               struct allpairs_pass *pass)
{
    struct fitted_tables *fitted =
        plan ? &solver->allpairs->planned : &solver->allpairs->tightest;

    *pass = (struct allpairs_pass){
        .wide = !plan || plan->precision == SVANTE_PRECISION_DOUBLE,
        .calibration = plan ? plan->calibration : 1.0};
    if (!solver->particles->cell.periodic)
        return SVANTE_OK;
    TRY(refit_tables(&solver->context->backend, fitted,
                     plan ? recipe : &tightest_recipe));
    pass->tables = fitted->tables;
    return SVANTE_OK;
}

svante_status allpairs_evaluate(svante_coulomb *solver,
                                const svante_coulomb_plan *plan,
                                const struct mmm1d_recipe *recipe,
                                const struct request *request,
                                struct report *report)
{
    svante_particles *particles = solver->particles;
    struct allpairs_pass pass, stand_in;
    struct partners partners;

    if (particles->count == 0 ||
        (request->targets != TARGET_PARTICLES && request->probe_count == 0)) {
        *report = empty_report();
        return SVANTE_OK;
    }
    solver->own_sums += !request->verdict;
    TRY(start_engine(solver));
    TRY(exclusions_resolve(&solver->exclusions, particles, &partners));
    TRY(make_pass(solver, plan, recipe, &pass));
    if (request->enqueue_only)
        TRY(make_pass(solver, NULL, NULL, &stand_in));

    const struct allpairs_job job = {
        .tiling = {.frame = frame_along(cell_periodic_vector(&particles->cell)),
                   .sources = {particles->count,
                               particles->values[SVANTE_POSITION].data,
                               particles->values[SVANTE_CHARGE].data},
                   .probes = {request->probe_count, request->probe_position,
                              NULL},
                   .column_width = pass.tables.switch_radius},
        .request = *request,
        .contract = solver->contract,
        .partners = partners,
        .spacing = plan ? plan->spacing : 0.0};

    return solver->allpairs->ops->run(
        &solver->context->backend, &solver->allpairs->work, &job, &pass,
        request->enqueue_only ? &stand_in : NULL, report);
}

const char *allpairs_adapt(svante_coulomb *solver, svante_coulomb_plan *plan)
{
    if (plan->period > 0.0)
        plan->stretch = solver_period(solver) / plan->period;
    return NULL;
}

void allpairs_fetch_report(svante_coulomb *solver, struct report *report)
{
    solver->allpairs->ops->fetch_report(&solver->allpairs->work, report);
}

bool allpairs_needed_stand_in(svante_coulomb *solver)
{
    struct allpairs_engine *engine = solver->allpairs;

    return engine && engine->ops->needed_stand_in &&
           engine->ops->needed_stand_in(&engine->work);
}

void allpairs_release(svante_coulomb *solver)
{
    struct backend *backend = &solver->context->backend;
    struct allpairs_engine *engine = solver->allpairs;

    if (!engine)
        return;

    struct buffer *const buffers[] = {
        &engine->work.sums,      &engine->work.partial,
        &engine->work.tallies,   &engine->work.control,
        &engine->planned.memory, &engine->tightest.memory};

    tiling_release(backend, &engine->work.tiling);
    for (int i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(backend, buffers[i]);
    if (engine->ops->release)
        engine->ops->release(backend, &engine->work);
    free(engine);
    solver->allpairs = NULL;
}
