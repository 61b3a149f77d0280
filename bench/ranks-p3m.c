/* Times the forces on a jittered lattice that the ranks own in parts. */
#include "common/solver_options.h"
#include "math/median.h"
#include "math/random.h"
#include "ranks.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define MOST_RUNS 101

enum {
    DISTRIBUTED,
    GATHERED,
    APART
};

struct options {
    int64_t sites, runs;
    int mode;
    bool scattered;
    struct solver_options solver;
};

static const struct flag flags[] = {
    {"--sites", FLAG_COUNT, offsetof(struct options, sites), "N",
     "along each edge (100)"},
    {"--mode", FLAG_CHOICE, offsetof(struct options, mode),
     "distributed|gathered|apart", "apart: each rank sums all, without MPI"},
    {"--scattered", FLAG_SWITCH, offsetof(struct options, scattered), "",
     "a rank owns sites at random, not a slab of them"},
    {"--runs", FLAG_COUNT, offsetof(struct options, runs), "N", "to time (9)"},
    {0}};

/* Returns how many it has, and sets them unless the system has no room. */
static int64_t own_sites(const struct options *options,
                         const struct system *system)
{
    const int64_t n = options->sites, total = n * n * n;
    int64_t count = 0;

    for (int64_t site = 0; site < total; site++) {
        const int64_t at[3] = {site / n / n, site / n % n, site % n};
        uint64_t state = random_keyed(1, (uint64_t)site);
        const int64_t anyone = random_below(&state, rank_count);

        if (options->mode != APART &&
            (options->scattered ? anyone : site * rank_count / total) !=
                own_rank)
            continue;
        if (count < system->count) {
            for (int a = 0; a < 3; a++)
                system->position[count][a] =
                    2.0 * (double)at[a] + random_uniform(&state) + 0.5;
            system->charge[count] = random_bits(&state) & 1 ? 1.0 : -1.0;
        }
        count++;
    }
    return count;
}

static svante_particles *make_store(svante_context *context,
                                    const struct options *options)
{
    struct system system =
        system_new(own_sites(options, &(struct system){0}), 0.0);
    svante_particles *store = NULL;

    own_sites(options, &system);
    system.periodic = SVANTE_PERIODIC_A | SVANTE_PERIODIC_B | SVANTE_PERIODIC_C;
    system.cell[0] = system.cell[4] = system.cell[8] =
        2.0 * (double)options->sites;
    MUST(svante_particles_create(context, 0, &store));
    store_system(store, &system);
    system_free(&system);
    return store;
}

static void compute(void *solver)
{
    MUST(svante_coulomb_compute(solver, SVANTE_OUTPUT_FORCE));
}

/* The log has each sum's milliseconds for the waves, among others. */
static void note_waves(void *milliseconds, svante_log_level level,
                       const char *line)
{
    static const char before[] = "for pairs, ";
    const char *found = strstr(line, before);

    (void)level;
    if (found)
        *(double *)milliseconds = strtod(found + strlen(before), NULL);
}

static svante_status run(struct tool *tool, void *state)
{
    const struct options *options = state;
    const size_t runs = (size_t)larger(1, smaller(options->runs, MOST_RUNS));
    struct setup setup = {.particles = make_store(tool->context, options)};
    double times[MOST_RUNS], waves[MOST_RUNS] = {0}, error = NAN;
    int64_t held = 0;
    struct rusage usage;

    MUST(options->mode == APART
             ? svante_coulomb_create(setup.particles, &setup.solver)
             : svante_mpi_coulomb_create(setup.particles,
                                         options->mode == GATHERED
                                             ? SVANTE_MPI_GATHERED
                                             : SVANTE_MPI_DISTRIBUTED,
                                         &setup.solver));
    TRY(configure_solver(tool, &options->solver, 1.0, setup.solver));
    CALL(tool, svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE));
    for (size_t n = 0; n < runs; n++) {
        MUST(svante_context_set_log(tool->context, SVANTE_LOG_DEBUG, note_waves,
                                    &waves[n]));
        times[n] = time_on_all(compute, setup.solver, options->mode == APART);
    }
    MUST(svante_context_set_log(tool->context, SVANTE_LOG_DEBUG, NULL, NULL));
    MUST(svante_context_get_memory(tool->context, &held));
    MUST(svante_coulomb_measure_error(setup.solver, &error));
    getrusage(RUSAGE_SELF, &usage);

    const double most_waves = most_of_ranks(median(waves, runs)),
                 most_held = most_of_ranks((double)held),
                 most_resident =
                     most_of_ranks(1024.0 * (double)usage.ru_maxrss);

    if (own_rank == 0)
        printf("ranks  device     charges  mesh order cutoff    error  tune,s  "
               "held,MB  peak,MB waves,ms        ms\n"
               "%5d %7s %11.0f %5g %5g %6.2f %8.1e %7.1f %8.1f %8.1f %8.2f "
               "%9.2f\n",
               rank_count, tool->device, pow((double)options->sites, 3),
               plan_parameter(setup.solver, SVANTE_P3M_MESH_A),
               plan_parameter(setup.solver, SVANTE_P3M_ORDER),
               plan_parameter(setup.solver, SVANTE_COULOMB_CUTOFF), error,
               solver_figure(setup.solver, SVANTE_COULOMB_TUNE_SECONDS),
               1e-6 * most_held, 1e-6 * most_resident, most_waves,
               1e3 * median(times, runs));
    setup_free(&setup);
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    struct options options = {
        .sites = 100, .runs = 9, .solver = SOLVER_DEFAULTS};
    const struct tool_spec spec = {
        .name = "ranks-p3m",
        .usage = "[FLAG]...",
        .purpose = "Time P3M over the ranks of mpirun.",
        .groups = {{flags, &options},
                   {solver_flags, &options.solver},
                   {parameter_flags, &options.solver.fixed}},
        .run = run,
        .state = &options};

    return ranks_main(argc, argv, &spec);
}
