/* A Coulomb solver over the stores of all ranks.
 *
 * One rank leads: it makes the ordinary call, on a stand-in for the whole
 * system, so tuning and upkeep are those of one process and cannot diverge. In
 * the gathered mode the stand-in has the particles. In the distributed mode it
 * has only their count, and the other ranks carry out the leader's orders. */
#ifndef SVANTE_MPI_JOINT_H
#define SVANTE_MPI_JOINT_H

#include "mpi/owned.h"

/* What has changed on any rank, since a call last took it in. */
enum {
    NEW_IDS = 1, /* or counts */
    NEW_SOURCES = 2,
    NEW_EXCLUSIONS = 4,
    ALL_NEW = 7
};

struct joint {
    struct delegate delegate; /* stays first */
    svante_coulomb *solver;
    struct ranks *ranks;
    int leader;
    bool leader_has_gpu;
    svante_mpi_mode wish, mode;
    uint64_t shared_settings; /* their digest, after the last call */
    int64_t shared_tunings;

    struct owned owned;
    struct cell cell;
    bool is_set[PROPERTIES]; /* on any rank */
    bool has_exclusions;
    unsigned news;
    int64_t id_revision, charge_revision, exclusion_revision; /* as last seen */

    /* On the leader. */
    svante_particles *stand_in;
    struct exclusions all_exclusions;

    struct buffer staged, returned; /* of the gathered mode */
    struct distributed *distributed;
};

static inline bool leads(const struct joint *joint)
{
    return joint->ranks->rank == joint->leader;
}

/* The leader's call on the stand-in, which has any probes in its place. */
svante_status lead_call(struct joint *joint, const struct solver_call *call,
                        struct remote *remote);

/* The rest is collective. */

/* Checks that the ranks ask for the same, and finds out what they hold. */
svante_status take_roll(struct joint *joint, const struct solver_call *call);

/* Gives all ranks the settings and the plan of one. */
svante_status share_settings(struct joint *joint, int from);
uint64_t settings_digest(const svante_coulomb *solver);

/* The same with what the leader's call has found, even if it has failed. */
svante_status share_findings(struct joint *joint);

svante_status call_gathered(struct joint *joint,
                            const struct solver_call *call);
svante_status call_distributed(struct joint *joint,
                               const struct solver_call *call);

/* False in a build without FFTW-MPI. */
extern const bool has_distributed_mode;

/* Not collective. */
void release_distributed(struct joint *joint);

#endif
