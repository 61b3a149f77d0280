/* A reactor's GPU kernels, on an emulated warp. */
#include "ode/solver.h"
#include "support/cells.h"
#include "support/emulation.h"

#include <stdlib.h>

#define SPAN 1e-4

struct variant {
    const char *name, *start, *sources, *end;
    svante_ode_method method;
    int lanes;
    bool mixed;
    svante_reactor_constant constant;
    svante_reactor_state state;
    size_t shared_bytes;
    int64_t count;
};

/* As advance_cells does. Returns the number that failed or were put off. */
static int64_t emulate(const struct kernel *kernel, const struct cells *cells,
                       bool mixed, bool reversed)
{
    const svante_ode *ode = cells->ode;
    struct ode_column *columns =
        must_allocate(ode->column_count, sizeof *columns);
    struct ode_tally tally = {0};
    struct ode_job job = {.columns = columns,
                          .atol = ode->atol,
                          .tally = &tally,
                          .deferred =
                              must_allocate(cells->rows.count, sizeof(int32_t)),
                          .count = cells->rows.count,
                          .earliest = -INFINITY,
                          .latest = INFINITY,
                          .rtol = ode->rtol,
                          .max_step = INFINITY,
                          .max_steps = 1e4,
                          .max_rate_calls = INFINITY,
                          .pass = mixed ? PASS_DEFERRING : PASS_ONLY};

    for (int k = 0; k < ode->column_count; k++)
        set_job_column(&job, columns, k, ode->columns[k].column);
    job.common[COLUMN_END].value = SPAN;
    run_kernel(kernel, job, reversed);
    free(job.deferred);
    free(columns);
    return (int64_t)(tally.failed + tally.deferred);
}

/* The last cell has a NaN. */
static void check(svante_mechanism *mechanism, const struct variant *variant)
{
    const struct rows start =
        forms_rows(mechanism, variant->start, variant->count + 1);
    const struct rows end = forms_rows(mechanism, variant->end, 0);
    const struct code_request request = {.lanes = variant->lanes,
                                         .with_jacobian =
                                             uses_jacobian(variant->method),
                                         .mixed = variant->mixed};
    struct cells cells =
        make_cells(mechanism, variant->constant, variant->state, &start, 0);

    if (variant->sources) {
        const struct rows sources = forms_rows(mechanism, variant->sources, 0);

        feed_cells(&cells, variant->state, &sources);
        free(sources.values);
    }

    struct kernel kernel = emulated_kernel(
        cells.ode->model, &request, variant->method, variant->shared_bytes);

    row_at(&start, variant->count)[AT_SPECIES] = NAN;
    restart_cells(&cells, &start);
    tap_ok(emulate(&kernel, &cells, variant->mixed, false) == 1,
           "%s: only the NaN fails", variant->name);

    const struct rows forward = cycled_rows(&cells.rows, variant->count);

    tap_at_most(worst_row_error(&forward, &end), 20, "%s: error",
                variant->name);
    if (!variant->sources)
        tap_at_most(worst_drift(mechanism, &forward, &start), 1e-13,
                    "%s: the elements' drift", variant->name);
    restart_cells(&cells, &start);
    emulate(&kernel, &cells, variant->mixed, true);
    tap_ok(same_rows(&forward, 0, &cells.rows, 0, forward.count),
           "%s: the same bits with the lanes reversed", variant->name);
    free_kernel(&kernel);
    free_cells(&cells);
    free(forward.values);
    free(start.values);
    free(end.values);
}

static void variants(svante_context *context)
{
    static const struct variant all[] = {
        {"mixed on 8 lanes", "states", NULL, "dt1e-4", SVANTE_ODE_ROSENBROCK, 8,
         true, SVANTE_CONSTANT_PRESSURE, SVANTE_MASS_FRACTIONS, AMPLE_SHARED,
         12},
        {"mixed and fed on 32", "densities-constvol-states",
         "densities-sources", "densities-constvol-fed-dt1e-4",
         SVANTE_ODE_ROSENBROCK, 32, true, SVANTE_CONSTANT_VOLUME,
         SVANTE_PARTIAL_DENSITIES, AMPLE_SHARED, 3},
        {"radau on 4", "states", NULL, "dt1e-4", SVANTE_ODE_RADAU, 4, false,
         SVANTE_CONSTANT_PRESSURE, SVANTE_MASS_FRACTIONS, SCANT_SHARED, 5},
        {"exprb43 on 16", "states", NULL, "constvol-dt1e-4", SVANTE_ODE_EXPRB43,
         16, false, SVANTE_CONSTANT_VOLUME, SVANTE_MASS_FRACTIONS, AMPLE_SHARED,
         1}};
    svante_mechanism *mechanism = load_mechanism(context, NULL, "forms");

    for (int k = 0; k < COUNT_OF(all); k++)
        check(mechanism, &all[k]);
    svante_mechanism_destroy(mechanism);
}

int main(void)
{
    if (can_emulate())
        ON_CPU(variants);
    return tap_done();
}
