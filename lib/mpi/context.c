/* A context for each rank, with its share of the node. */
#include "mpi/ranks.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void release_ranks(struct ranks *ranks)
{
    if (mpi_is_running())
        (void)MPI_Comm_free(&ranks->comm);
    free(ranks->collected);
    free(ranks);
}

/* A core that several ranks may run on counts in part for each. */
static int cores_to_itself(const cpu_set_t *own, const int users[CPU_SETSIZE])
{
    double cores = 0.0;

    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, own))
            cores += 1.0 / users[cpu];
    return (int)fmax(cores + 1e-6, 1.0);
}

static svante_status share_node(const struct ranks *ranks)
{
    svante_context *context = ranks->context;
    struct ranks node = *ranks;
    int users[CPU_SETSIZE];
    cpu_set_t own;

    CPU_ZERO(&own);
    (void)sched_getaffinity(0, sizeof own, &own);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        users[cpu] = CPU_ISSET(cpu, &own) != 0;
    TRY(ranks_check(ranks,
                    MPI_Comm_split_type(ranks->comm, MPI_COMM_TYPE_SHARED, 0,
                                        MPI_INFO_NULL, &node.comm)));
    (void)MPI_Comm_rank(node.comm, &context->first_gpu);

    const svante_status status =
        ranks_reduce(&node, users, CPU_SETSIZE, MPI_INT, MPI_SUM);

    (void)MPI_Comm_free(&node.comm);
    TRY(status);
    if (!getenv("OMP_NUM_THREADS"))
        context->default_threads = (int)smaller(context->default_threads,
                                                cores_to_itself(&own, users));
    return svante_context_set_threads(context, 0);
}

/* The caller frees what this has made, also after a failure. */
static svante_status make_context(struct ranks *early, svante_context **context,
                                  struct ranks **ranks)
{
    if (strcmp(svante_private_core.interface, PRIVATE_INTERFACE) != 0)
        return SVANTE_ERROR_STATE;
    TRY(svante_context_create(context));
    *ranks = malloc(sizeof **ranks);
    early->collected = malloc((size_t)early->size * MOST_COLLECTED_BYTES);
    return *ranks && early->collected ? SVANTE_OK : SVANTE_ERROR_MEMORY;
}

svante_status svante_mpi_context_create(MPI_Comm communicator,
                                        svante_context **context)
{
    struct message unheard = {0};
    struct ranks early = {.message = &unheard}, *ranks = NULL;
    svante_context *made = NULL;
    int is_inter = 0;

    if (!mpi_is_running())
        return SVANTE_ERROR_STATE;
    if (communicator == MPI_COMM_NULL ||
        MPI_Comm_test_inter(communicator, &is_inter) != MPI_SUCCESS || is_inter)
        return SVANTE_ERROR_ARGUMENT;
    TRY(ranks_check(&early, MPI_Comm_dup(communicator, &early.comm)));
    (void)MPI_Comm_set_errhandler(early.comm, MPI_ERRORS_RETURN);
    (void)MPI_Comm_rank(early.comm, &early.rank);
    (void)MPI_Comm_size(early.comm, &early.size);

    svante_status status =
        ranks_agree(&early, context ? make_context(&early, &made, &ranks)
                                    : SVANTE_ERROR_ARGUMENT);

    early.context = made;
    if (status == SVANTE_OK)
        status = share_node(&early);
    if (status != SVANTE_OK) {
        (void)MPI_Comm_free(&early.comm);
        free(early.collected);
        free(ranks);
        svante_context_destroy(made);
        return status;
    }
    *ranks = early;
    ranks->message = &made->message;
    made->ranks = ranks;
    made->release_ranks = release_ranks;
    *context = made;
    return SVANTE_OK;
}

svante_status svante_mpi_context_create_fortran(MPI_Fint communicator,
                                                svante_context **context)
{
    return mpi_is_running()
               ? svante_mpi_context_create(MPI_Comm_f2c(communicator), context)
               : SVANTE_ERROR_STATE;
}

svante_status svante_mpi_agree(svante_context *context, svante_status status)
{
    struct ranks *ranks = NULL;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    TRY(ranks_of(context, __func__, &ranks));
    return ranks_agree(ranks, status);
}
