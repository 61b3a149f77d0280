/* The crew of svante-react-mpi. The leader owns all the systems, and the
 * library has the others integrate their shares. */
#include "react/react.h"
#include "mechanism/loader.h"
#include "world.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PIECE_BYTES 65536

svante_status crew_balance(svante_ode *ode)
{
    return svante_mpi_ode_balance(ode);
}

/* A copy that goes beyond the limit ends there, and the library refuses it. */
svante_status crew_share_input(struct tool *tool)
{
    const int copy = memfd_create("standard input", 0);
    int error = copy < 0 ? errno : 0;
    size_t total = 0;
    static struct {
        ssize_t bytes;
        char data[PIECE_BYTES];
    } piece;

    do {
        if (world.rank == LEADER)
            piece.bytes = read(STDIN_FILENO, piece.data, sizeof piece.data);
        if (world.rank == LEADER && piece.bytes < 0)
            error = errno;
        MPI_Bcast(&piece, sizeof piece, MPI_BYTE, LEADER, MPI_COMM_WORLD);
        if (!error && piece.bytes > 0 &&
            write(copy, piece.data, (size_t)piece.bytes) != piece.bytes)
            error = ENOSPC;
        total += (size_t)larger(piece.bytes, 0);
    } while (piece.bytes > 0 && total <= MAX_FILE_BYTES);
    if (!error &&
        (lseek(copy, 0, SEEK_SET) < 0 || dup2(copy, STDIN_FILENO) < 0))
        error = errno;
    if (copy > STDIN_FILENO)
        close(copy);
    return crew_agree(tool, error ? FAIL(&tool->message, SVANTE_ERROR_IO,
                                         "standard input: cannot read: %s",
                                         strerror(error))
                                  : SVANTE_OK);
}

static void take_step(struct tool *tool, void *state, const struct step *step)
{
    struct react *react = state;
    int64_t failed = 0;

    if (step->kind == STEP_MAKE_CHEMISTRY)
        (void)make_chemistry(tool, react);
    else if (step->kind == STEP_IGNITE)
        (void)svante_reactor_ignite(react->reactor, 0, step->rise, step->end,
                                    &failed);
    else if (step->length > 0)
        (void)svante_ode_integrate_steps(react->batch.solver.ode, 0,
                                         step->start, step->end, step->length,
                                         NULL, NULL, &failed);
    else
        (void)svante_ode_integrate(react->batch.solver.ode, 0, step->start,
                                   step->end, &failed);
}

svante_status crew_assist(struct tool *tool, void *state)
{
    follow_steps(tool, take_step, state);
    return SVANTE_OK;
}
