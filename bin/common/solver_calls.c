#include "common/solver_calls.h"

#include "math/median.h"

#include <stdlib.h>

svante_status start_solver(struct tool *tool,
                           const struct solver_options *options,
                           struct charges *charges, svante_coulomb **solver)
{
    if (!charges->particles) {
        TRY(tool_open_device(tool));
        TRY(charges_store(tool, charges));
    }
    CALL(tool, svante_coulomb_create(charges->particles, solver));
    TRY(charges_scale_pairs(tool, charges, *solver));
    return configure_solver(tool, options, charges->units.prefactor, *solver);
}

svante_status compute_with(svante_coulomb *solver, int index, unsigned outputs)
{
    crew_announce((struct step){
        .kind = STEP_COMPUTE, .index = index, .outputs = outputs});
    return svante_coulomb_compute(solver, outputs);
}

svante_status time_forces(struct tool *tool, const struct charges *charges,
                          svante_coulomb *solver, int index, int64_t repeat,
                          double *seconds)
{
    if (repeat == 0)
        return SVANTE_OK;

    double *times = malloc((size_t)repeat * sizeof *times);
    svante_status status = SVANTE_OK;

    if (!times)
        return FAIL_HOST_MEMORY(&tool->message, (size_t)repeat * sizeof *times);
    /* A compute keeps nothing from the last one's positions. */
    for (int64_t i = 0; i < repeat && status == SVANTE_OK; i++) {
        const double start = wall_seconds();

        status = compute_with(solver, index, SVANTE_OUTPUT_FORCE);
        if (status == SVANTE_OK)
            status = svante_context_wait(tool->context);
        times[i] = wall_seconds() - start;
    }
    if (status == SVANTE_OK)
        *seconds = median(times, (size_t)repeat);
    free(times);
    return charges_check(tool, charges, NULL, status);
}
