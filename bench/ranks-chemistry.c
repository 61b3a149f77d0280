/* Times reactors when rank 0 owns all the cells that react. */
#include "math/median.h"
#include "ranks.h"
#include "support/cells.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_RUNS 101
#define COLD_KELVIN 300.0

struct options {
    const char *name, *dt;
    int64_t count, cold, runs;
    bool apart;
};

#define OPTION(member) offsetof(struct options, member)

static const struct flag flags[] = {
    {"--mechanism", FLAG_TEXT, OPTION(name), "NAME",
     "NAME.yaml and NAME-states.csv (gri30)"},
    {"--dt", FLAG_TEXT, OPTION(dt), "X",
     "as in NAME-dtX.csv, the exact ends (1e-4)"},
    {"--count", FLAG_COUNT, OPTION(count), "N", "hot cells (16384)"},
    {"--cold", FLAG_COUNT, OPTION(cold), "N",
     "cells at 300 K on each other rank (0)"},
    {"--runs", FLAG_COUNT, OPTION(runs), "N", "to time after the first (5)"},
    {"--apart", FLAG_SWITCH, OPTION(apart), "",
     "each rank solves all the hot cells, without MPI"},
    {0}};

struct call {
    struct cells cells;
    double dt;
};

static void advance(void *user)
{
    const struct call *call = user;

    advance_cells(&call->cells, call->dt);
}

/* A cold cell has only the first state's main species, and so does not react.
 */
static struct rows own_start(const struct options *options,
                             const struct rows *states, bool hot)
{
    const struct rows start =
        cycled_rows(states, hot ? options->count : options->cold);
    int64_t most = AT_SPECIES;

    for (int64_t k = AT_SPECIES; k < states->width; k++)
        most = states->values[k] > states->values[most] ? k : most;
    for (int64_t row = 0; row < start.count && !hot; row++) {
        row_at(&start, row)[AT_TEMPERATURE] = COLD_KELVIN;
        for (int64_t k = AT_SPECIES; k < start.width; k++)
            row_at(&start, row)[k] = k == most;
    }
    return start;
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;
    const size_t runs = (size_t)larger(1, smaller(options->runs, MOST_RUNS));
    double times[1 + MOST_RUNS];
    char part[80];

    if (!tool->file)
        return FAIL_USAGE(tool,
                          "name the folder of the mechanism and its tables");
    (void)snprintf(part, sizeof part, "dt%s", options->dt);

    svante_mechanism *mechanism =
        load_mechanism(tool->context, tool->file, options->name);
    const struct rows states = read_rows(mechanism, tool->file, options->name,
                                         "states", 0),
                      exact = read_rows(mechanism, tool->file, options->name,
                                        part, 0),
                      start = own_start(options, &states,
                                        own_rank == 0 || options->apart);
    struct call call = {make_cells(mechanism, SVANTE_CONSTANT_PRESSURE,
                                   SVANTE_MASS_FRACTIONS, &start, 0),
                        strtod(options->dt, NULL)};

    if (!options->apart)
        MUST(svante_mpi_ode_balance(call.cells.ode));
    for (size_t n = 0; n <= runs; n++) {
        restart_cells(&call.cells, &start);
        times[n] = time_on_all(advance, &call, options->apart);
    }
    if (own_rank == 0)
        printf("ranks  device mechanism     dt      hot     cold  worst E  "
               "first,ms        ms\n"
               "%5d %7s %-10s %5s %8" PRId64 " %8" PRId64
               " %8.2g %9.2f %9.2f\n",
               rank_count, tool->device, options->name, options->dt,
               options->count, options->cold * (rank_count - 1),
               worst_row_error(&call.cells.rows, &exact), 1e3 * times[0],
               1e3 * median(times + 1, runs));
    free_cells(&call.cells);
    free(states.values);
    free(start.values);
    free(exact.values);
    svante_mechanism_destroy(mechanism);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {
        .name = "gri30", .dt = "1e-4", .count = 16384, .runs = 5};
    const struct tool_spec spec = {
        .name = "ranks-chemistry",
        .usage = "[FLAG]... FOLDER",
        .purpose = "Time a balanced batch over the ranks of mpirun.",
        .takes_file = true,
        .groups = {{flags, &options}},
        .run = run,
        .state = &options};

    return ranks_main(argc, argv, &spec);
}
