#include "common/solve.h"

#include "common/crew.h"

#include <stdlib.h>

#define LEAST_SHARE 1e-14

struct progress {
    struct tool *tool;
    const struct solver *solver;
    const struct systems *systems;
    struct solve *solve;
    double watching_seconds;
    svante_status watcher_status;
};

svante_status column_arrays(struct tool *tool, const struct column *first,
                            int count, void ***arrays)
{
    const size_t bytes = (size_t)(count + 1) * sizeof(void *);

    *arrays = malloc(bytes);
    if (!*arrays)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    for (int k = 0; k < count; k++)
        (*arrays)[k] = first[k].data;
    return SVANTE_OK;
}

static svante_status bind_one(struct tool *tool, svante_ode *ode,
                              const struct column *column, int array)
{
    return tool_check(
        tool,
        svante_ode_bind(ode, (svante_ode_array)array, column->data,
                        holds_integers(column) ? SVANTE_INT32 : SVANTE_DOUBLE,
                        SVANTE_HOST, 0, 0));
}

static svante_status bind_own_columns(struct tool *tool, svante_ode *ode,
                                      const struct columns *columns)
{
    for (int k = 0; k < count_columns(columns, KIND_COUNTER); k++)
        TRY(bind_one(tool, ode, first_column(columns, KIND_COUNTER) + k,
                     SVANTE_ODE_ACCEPTED + k));
    TRY(bind_one(tool, ode, first_column(columns, KIND_END_TIME),
                 SVANTE_ODE_END_TIME));
    TRY(bind_one(tool, ode, first_column(columns, KIND_TIME), SVANTE_ODE_TIME));
    return bind_one(tool, ode, first_column(columns, KIND_OUTCOME),
                    SVANTE_ODE_OUTCOME);
}

static int call_watcher(void *user, double time)
{
    struct progress *progress = user;
    const double started = wall_seconds();

    (void)time;
    progress->watcher_status = progress->solve->watch(
        progress->tool, progress->solve->user, progress->systems);
    progress->watching_seconds += wall_seconds() - started;
    return progress->watcher_status != SVANTE_OK;
}

/* A step of no length has the solver check the inputs, and work out the
 * auxiliaries. */
static svante_status watch_start(struct progress *progress)
{
    const struct systems *systems = progress->systems;
    int64_t failed = 0;

    crew_announce((struct step){.kind = STEP_INTEGRATE,
                                .start = systems->start,
                                .end = systems->start,
                                .length = progress->solve->step});
    CALL(progress->tool,
         svante_ode_integrate_steps(
             progress->solver->ode, systems->count, systems->start,
             systems->start, progress->solve->step, NULL, NULL, &failed));
    call_watcher(progress, systems->start);
    progress->watching_seconds = 0.0;
    return progress->watcher_status;
}

double farthest_end(const struct systems *systems)
{
    const struct column *ends = first_column(&systems->columns, KIND_END_TIME);
    const double start = systems->start;
    double farthest = ends->data ? start : ends->value;

    for (int64_t i = 0; ends->data && i < systems->count; i++) {
        const double end = column_value(ends, i);

        if (isfinite(end) && fabs(end - start) > fabs(farthest - start))
            farthest = end;
    }
    return farthest;
}

double even_step(const struct systems *systems, int count)
{
    const double span = fabs(farthest_end(systems) - systems->start);

    /* Any step covers no time, and a late start must not round one away. */
    return span > 0 ? fmax(span / count, LEAST_SHARE * fabs(systems->start))
                    : 1 + fabs(systems->start);
}

static svante_status call_solver(struct progress *progress, double end)
{
    const struct systems *systems = progress->systems;
    const struct solver *solver = progress->solver;
    struct solve *solve = progress->solve;

    if (solver->call)
        return solver->call(solver->user, systems, &solve->failed);
    crew_announce((struct step){.kind = STEP_INTEGRATE,
                                .start = systems->start,
                                .end = end,
                                .length = solve->step});
    if (solve->step > 0)
        return svante_ode_integrate_steps(
            solver->ode, systems->count, systems->start, end, solve->step,
            solve->watch ? call_watcher : NULL, progress, &solve->failed);
    return svante_ode_integrate(solver->ode, systems->count, systems->start,
                                end, &solve->failed);
}

static svante_status integrate(struct progress *progress)
{
    const double end = farthest_end(progress->systems);
    struct solve *solve = progress->solve;
    svante_ode *ode = progress->solver->ode;
    double setup_before = 0.0, setup_after = 0.0;

    CALL(progress->tool,
         svante_ode_get_figure(ode, SVANTE_ODE_SETUP_SECONDS, &setup_before));

    const double started = wall_seconds();
    const svante_status status = call_solver(progress, end);
    const double seconds = wall_seconds() - started;

    TRY(progress->watcher_status);
    CALL(progress->tool, status);
    CALL(progress->tool,
         svante_ode_get_figure(ode, SVANTE_ODE_SETUP_SECONDS, &setup_after));
    solve->seconds = fmax(0.0, seconds - (setup_after - setup_before) -
                                   progress->watching_seconds);
    return SVANTE_OK;
}

svante_status solve_systems(struct tool *tool, const struct solver *solver,
                            const struct systems *systems, struct solve *solve)
{
    struct progress progress = {
        .tool = tool, .solver = solver, .systems = systems, .solve = solve};

    TRY(solver->bind(tool, solver->user, &systems->columns));
    TRY(bind_own_columns(tool, solver->ode, &systems->columns));
    if (solve->watch)
        TRY(watch_start(&progress));
    return integrate(&progress);
}
