#include "ranks.h"

int own_rank, rank_count;

static svante_status (*run_benchmark)(struct tool *tool, void *state);

static svante_status run_on_ranks(struct tool *tool, void *state)
{
    svante_context *alone = tool->context;

    MUST(svante_mpi_context_create(MPI_COMM_WORLD, &tool->context));
    svante_context_destroy(alone);
    CALL(tool, svante_context_set_threads(tool->context, (int)tool->threads));
    CALL(tool, svante_mpi_agree(tool->context, tool_open_device(tool)));
    return run_benchmark(tool, state);
}

int ranks_main(int argc, char **argv, const struct tool_spec *spec)
{
    struct tool_spec on_ranks = *spec;
    int threading = 0;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    run_benchmark = spec->run;
    on_ranks.run = run_on_ranks;
    on_ranks.manual = "doc/performance.md";

    const int exit_status = tool_main(argc, argv, &on_ranks);

    MPI_Finalize();
    return exit_status;
}

double most_of_ranks(double value)
{
    double most = 0.0;

    MPI_Allreduce(&value, &most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return most;
}

double time_on_all(void (*run)(void *user), void *user, bool apart)
{
    MPI_Barrier(MPI_COMM_WORLD);

    const double started = wall_seconds();

    run(user);

    const double seconds = wall_seconds() - started, rate = 1 / seconds;
    double rates = 0.0;

    MPI_Allreduce(&rate, &rates, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return apart ? rank_count / rates : most_of_ranks(seconds);
}
