/* The ranks of MPI_COMM_WORLD as a crew. */
#include "world.h"

#include <time.h>

/* While the leader reads and writes, the others should leave it the cores. */
#define EAGER_SECONDS 0.005
#define NAP_NANOSECONDS 100000

const char crew_suffix[] = "-mpi";
struct world world;

bool crew_start(void)
{
    int provided = 0;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    return world.rank == LEADER;
}

svante_status crew_create_context(svante_context **context)
{
    TRY(svante_mpi_context_create(MPI_COMM_WORLD, context));
    world.context = *context;
    return SVANTE_OK;
}

static void pass_step(struct step *step)
{
    const double started = wall_seconds();
    MPI_Request request;
    int done = 0;

    MPI_Ibcast(step, sizeof *step, MPI_BYTE, LEADER, MPI_COMM_WORLD, &request);
    while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) ==
               MPI_SUCCESS &&
           !done)
        if (wall_seconds() - started > EAGER_SECONDS)
            nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void crew_announce(struct step step)
{
    if (world.rank == LEADER)
        pass_step(&step);
}

void follow_steps(struct tool *tool,
                  void (*take)(struct tool *tool, void *state,
                               const struct step *step),
                  void *state)
{
    struct step step = {0};

    for (pass_step(&step); step.kind != STEP_END; pass_step(&step))
        if (step.kind == STEP_OPEN_DEVICE)
            (void)tool_open_device(tool);
        else
            take(tool, state, &step);
}

void crew_dismiss(void)
{
    crew_announce((struct step){.kind = STEP_END});
}

int crew_finish(int exit_status)
{
    MPI_Bcast(&exit_status, 1, MPI_INT, LEADER, MPI_COMM_WORLD);
    MPI_Finalize();
    return exit_status;
}

svante_status crew_agree(struct tool *tool, svante_status status)
{
    const int own = status == SVANTE_OK ? world.size : world.rank;
    struct {
        svante_status status;
        struct message message;
    } failure = {status, tool->message};
    int first = 0;

    MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == world.size)
        return status;
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, MPI_COMM_WORLD);
    if (first != LEADER)
        message_set(&tool->message, "rank %d: %.1000s", first,
                    failure.message.text);
    return failure.status;
}

void crew_json(struct json *json, const char *mode)
{
    json_number(json, "ranks", world.size);
    if (mode)
        json_text(json, "mode", mode);
}

void crew_print(FILE *stream, const char *mode)
{
    print_row(stream, "ranks", "%d%s%s", world.size, mode ? ", " : "",
              mode ? mode : "");
}
