/* Times a mechanism on a table of states, host arrays in and out. */
#include "math/median.h"
#include "support/cells.h"
#include "timing.h"

#include <inttypes.h>
#include <stdlib.h>

struct options {
    const char *name, *dt;
    int method, constant, precision;
    int64_t count, lanes;
    double rtol, seconds;
    bool fastest;
};

#define OPTION(member) offsetof(struct options, member)

static const struct flag flags[] = {
    {"--mechanism", FLAG_TEXT, OPTION(name), "NAME",
     "NAME.yaml and NAME-states.csv (gri30)"},
    {"--dt", FLAG_TEXT, OPTION(dt), "X",
     "as in NAME-dtX.csv, the exact ends (1e-6)"},
    {"--constant", FLAG_CHOICE, OPTION(constant), "pressure|volume",
     "(pressure)"},
    {"--method", FLAG_CHOICE, OPTION(method),
     "auto|radau|rosenbrock|exp4|exprb43|rkc|rk", "(auto)"},
    {"--count", FLAG_COUNT, OPTION(count), "N", "cells (the table's)"},
    {"--rtol", FLAG_POSITIVE, OPTION(rtol), "X",
     "with 1e-4 of it as atol (1e-6)"},
    {"--gpu-lanes", FLAG_COUNT, OPTION(lanes), "N",
     "to a cell (those that suit)"},
    {"--precision", FLAG_CHOICE, OPTION(precision), "auto|double", "(auto)"},
    {"--fastest", FLAG_SWITCH, OPTION(fastest), "",
     "report the fastest call, not the median"},
    {"--seconds", FLAG_POSITIVE, OPTION(seconds), "X",
     "to spend on timing (0.5)"},
    {0}};

/* Only the calls are timed, not putting the states back. */
static double time_calls(const struct options *options,
                         const struct cells *cells, const struct rows *start,
                         double dt)
{
    double times[101], spent = 0.0;
    int runs = 0;

    for (svante_ode_array array = SVANTE_ODE_ACCEPTED;
         array <= SVANTE_ODE_REJECTED; array++)
        MUST(svante_ode_bind(cells->ode, array, NULL, SVANTE_INT32, SVANTE_HOST,
                             0, 0));
    while (runs < 3 || (runs < COUNT_OF(times) && spent < options->seconds)) {
        restart_cells(cells, start);

        const double started = wall_seconds();

        advance_cells(cells, dt);
        spent += times[runs++] = wall_seconds() - started;
    }

    const double middle = median(times, (size_t)runs); /* sorts them */

    return options->fastest ? times[0] : middle;
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;
    const double dt = strtod(options->dt, NULL);
    char part[80];

    if (!tool->file)
        return FAIL_USAGE(tool,
                          "name the folder of the mechanism and its tables");
    (void)snprintf(part, sizeof part, "%sdt%s",
                   options->constant ? "constvol-" : "", options->dt);
    TRY(start_benchmark(tool));

    svante_mechanism *mechanism =
        load_mechanism(tool->context, tool->file, options->name);
    const struct rows start =
        read_rows(mechanism, tool->file, options->name, "states", 0);
    const struct rows exact =
        read_rows(mechanism, tool->file, options->name, part, 0);
    struct cells cells =
        make_cells(mechanism, (svante_reactor_constant)options->constant,
                   SVANTE_MASS_FRACTIONS, &start, options->count);

    MUST(svante_ode_set_method(cells.ode, (svante_ode_method)options->method));
    MUST(svante_ode_set_tolerances(cells.ode, options->rtol,
                                   1e-4 * options->rtol));
    MUST(svante_ode_set_option(cells.ode, SVANTE_ODE_GPU_LANES,
                               (double)options->lanes));
    MUST(svante_ode_set_precision(cells.ode, options->precision
                                                 ? SVANTE_PRECISION_DOUBLE
                                                 : SVANTE_PRECISION_AUTO));

    const int64_t failed = advance_cells(&cells, dt);
    const double setup = cells_figure(&cells, SVANTE_ODE_SETUP_SECONDS),
                 steps = mean_steps(&cells);
    const double seconds = time_calls(options, &cells, &start, dt);

    printf("mechanism     dt    cells failed retaken  steps  worst E    drift "
           "setup,s        ms  states/s\n");
    printf("%-10s %5s %8" PRId64 " %6" PRId64
           " %7.0f %6.1f %8.2g %8.1g %7.2f %9.3f %9.3g\n",
           options->name, options->dt, cells.rows.count, failed,
           cells_figure(&cells, SVANTE_ODE_RETAKEN), steps,
           worst_row_error(&cells.rows, &exact),
           worst_drift(mechanism, &cells.rows, &start), setup, 1e3 * seconds,
           (double)cells.rows.count / seconds);
    free_cells(&cells);
    free(start.values);
    free(exact.values);
    svante_mechanism_destroy(mechanism);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {
        .name = "gri30", .dt = "1e-6", .rtol = 1e-6, .seconds = 0.5};
    const struct tool_spec spec = {.name = "chemistry",
                                   .manual = BENCHMARK_MANUAL,
                                   .usage = "[FLAG]... FOLDER",
                                   .purpose = "Time a batch of reactors.",
                                   .takes_file = true,
                                   .groups = {{flags, &options}},
                                   .run = run,
                                   .state = &options};

    return tool_main(argc, argv, &spec);
}
