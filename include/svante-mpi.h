/* Svante over the ranks of a communicator. See svante_mpi(3).
 *
 * A collective call has to be made by every rank, and gives all of them the
 * same status and message. */
#ifndef SVANTE_MPI_H
#define SVANTE_MPI_H

#include <mpi.h>
#include <svante.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum svante_mpi_mode {
    SVANTE_MPI_AUTO = 0,
    SVANTE_MPI_GATHERED = 1,   /* any method, on one rank */
    SVANTE_MPI_DISTRIBUTED = 2 /* P3M of charges with three periodic axes */
} svante_mpi_mode;

/**
 * svante_mpi_context_create - make a context on each rank; collective
 * @communicator: is duplicated
 *
 * The ranks of a node share out its cores and, for the devices "auto" and
 * "cuda", its GPUs. Destroy the context before MPI is finalised.
 *
 * Return: SVANTE_ERROR_STATE if MPI is not running, or if libsvante is of
 * another version than this library.
 */
svante_status svante_mpi_context_create(MPI_Comm communicator,
                                        svante_context **context);

/** The same from a Fortran communicator. */
svante_status svante_mpi_context_create_fortran(MPI_Fint communicator,
                                                svante_context **context);

/**
 * svante_mpi_agree - make one rank's failure that of all; collective
 * @status: of calls that this rank has made alone, such as setting its arrays
 *
 * Return: the status of the lowest rank that failed, whose message every
 * context then has; or SVANTE_OK.
 */
svante_status svante_mpi_agree(svante_context *context, svante_status status);

/**
 * svante_mpi_coulomb_create - make one solver of all ranks' stores; collective
 * @particles: those that this rank owns, and no ghosts; it may have none
 *
 * The solver is used as any other. Computing, probing, tuning and measuring are
 * collective, and add each particle's results to its owner's store. Every rank
 * gets the energy, the virial, the figures and the plan of the whole system.
 * A setting is made alike on all ranks, or on one for all. The exclusions are
 * those that any rank has given.
 */
svante_status svante_mpi_coulomb_create(svante_particles *particles,
                                        svante_mpi_mode mode,
                                        svante_coulomb **solver);

/** The mode of the last collective call; before any, that of its creation. */
svante_status svante_mpi_coulomb_get_mode(svante_coulomb *solver,
                                          svante_mpi_mode *mode);

/**
 * svante_mpi_ode_balance - have the ranks share the work of their batches
 * @ode: on each rank, a solver of the same model or reactor
 *
 * From then on its calls that integrate are collective. They move systems
 * between the ranks by their measured cost, and return each to its owner's
 * arrays with the bits of a run on one rank.
 */
svante_status svante_mpi_ode_balance(svante_ode *ode);

#ifdef __cplusplus
}
#endif

#endif
