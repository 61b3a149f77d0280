/* The crew of svante-forces-mpi. Each rank owns an equal run of the rows. Only
 * the leader sets up the solvers, which the library lets it do for all. */
#include "common/solvers.h"
#include "world.h"

#include <stdlib.h>

const struct flag crew_sum_flags[] = {
    {"--mode", FLAG_CHOICE, 0, "auto|gathered|distributed",
     "sum on one rank, or by P3M on all (auto)"},
    {0}};
int crew_sum_mode;

struct frame_head {
    struct frame_share share;
    bool has_dipoles;
};

/* Of the last frame. */
static struct {
    int *counts, *firsts; /* for each rank */
    double *values;       /* of an assistant: 7 for each particle */
} parts;

struct assistant {
    svante_particles *store, *probes;
    svante_coulomb *solver[MAX_SOLVERS];
};

static svante_status cut_frame(struct tool *tool, int64_t count)
{
    free(parts.counts);
    free(parts.values);
    parts.values = NULL;
    ALLOCATE(&tool->message, parts.counts, 2 * world.size);
    parts.firsts = parts.counts + world.size;
    for (int rank = 0; rank < world.size; rank++) {
        parts.firsts[rank] = (int)(count * rank / world.size);
        parts.counts[rank] =
            (int)(count * (rank + 1) / world.size) - parts.firsts[rank];
    }
    if (world.rank != LEADER)
        ALLOCATE(&tool->message, parts.values,
                 7 * (int64_t)parts.counts[world.rank]);
    return SVANTE_OK;
}

/* The leader's own part stays where it is, at the start of the whole. */
static void move_parts(void *whole, void *own, int width, bool outwards)
{
    const int count = parts.counts[world.rank];
    MPI_Datatype row;

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): MPICH's constant is such. */
    own = world.rank == LEADER ? MPI_IN_PLACE : own;
    MPI_Type_contiguous(width, MPI_DOUBLE, &row);
    MPI_Type_commit(&row);
    if (outwards)
        MPI_Scatterv(whole, parts.counts, parts.firsts, row, own, count, row,
                     LEADER, MPI_COMM_WORLD);
    else
        MPI_Gatherv(own, count, row, whole, parts.counts, parts.firsts, row,
                    LEADER, MPI_COMM_WORLD);
    MPI_Type_free(&row);
}

svante_status crew_deal(struct tool *tool, struct frame_share *share)
{
    struct frame_head head = {*share, share->dipole != NULL};

    crew_announce((struct step){.kind = STEP_STORE});
    MPI_Bcast(&head, sizeof head, MPI_BYTE, LEADER, MPI_COMM_WORLD);

    const svante_status status = cut_frame(tool, head.share.count);

    TRY(crew_agree(tool, status));
    TRY(status);
    *share = head.share;
    share->count = parts.counts[world.rank];
    if (world.rank != LEADER) {
        share->position = parts.values;
        share->charge = share->position + 3 * share->count;
        share->dipole = head.has_dipoles ? share->charge + share->count : NULL;
    }
    move_parts((void *)share->position, (void *)share->position, 3, true);
    move_parts((void *)share->charge, (void *)share->charge, 1, true);
    if (head.has_dipoles)
        move_parts((void *)share->dipole, (void *)share->dipole, 3, true);
    return SVANTE_OK;
}

svante_status crew_collect(svante_particles *store, svante_property property,
                           double *to)
{
    crew_announce((struct step){.kind = STEP_COLLECT, .index = (int)property});
    TRY(svante_mpi_agree(world.context, read_doubles(store, property, to)));
    move_parts(to, to, property == SVANTE_POTENTIAL ? 1 : 3, false);
    return SVANTE_OK;
}

svante_status crew_make_solver(svante_particles *store, int index,
                               svante_coulomb **solver)
{
    crew_announce((struct step){.kind = STEP_MAKE_SOLVER, .index = index});
    return svante_mpi_coulomb_create(store, (svante_mpi_mode)crew_sum_mode,
                                     solver);
}

const char *crew_mode_of(svante_coulomb *solver)
{
    svante_mpi_mode mode = SVANTE_MPI_GATHERED;

    (void)svante_mpi_coulomb_get_mode(solver, &mode);
    return mode == SVANTE_MPI_DISTRIBUTED ? "distributed" : "gathered";
}

static svante_status store_part(struct tool *tool, struct assistant *own,
                                const struct frame_share *share)
{
    if (!own->probes)
        CALL(tool, svante_particles_create(tool->context, 0, &own->probes));
    return tool_check(tool, store_share(tool->context, share, &own->store));
}

static void take_step(struct tool *tool, void *state, const struct step *step)
{
    struct assistant *own = state;
    struct frame_share share = {0};

    switch (step->kind) {
    case STEP_STORE:
        if (crew_deal(tool, &share) == SVANTE_OK)
            (void)crew_agree(tool, store_part(tool, own, &share));
        break;
    case STEP_COLLECT:
        (void)crew_collect(own->store, (svante_property)step->index,
                           parts.values);
        break;
    case STEP_MAKE_SOLVER:
        svante_coulomb_destroy(own->solver[step->index]);
        own->solver[step->index] = NULL;
        (void)crew_make_solver(own->store, step->index,
                               &own->solver[step->index]);
        break;
    case STEP_COMPUTE:
        (void)svante_coulomb_compute(own->solver[step->index], step->outputs);
        break;
    default:
        (void)svante_coulomb_probe(own->solver[step->index], own->probes,
                                   step->outputs);
    }
}

svante_status crew_assist(struct tool *tool, void *state)
{
    struct assistant own = {0};

    (void)state;
    follow_steps(tool, take_step, &own);
    for (int index = 0; index < MAX_SOLVERS; index++)
        svante_coulomb_destroy(own.solver[index]);
    svante_particles_destroy(own.store);
    svante_particles_destroy(own.probes);
    return SVANTE_OK;
}
