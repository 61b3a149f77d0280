/* A joint solver's life, its mode, and the course of its calls. */
#include "mpi/joint.h"

#include <stdlib.h>

/* With fewer charges an Ewald sum may win, and messages take the time. */
#define FEWEST_DISTRIBUTED 5000

/* One GPU has room for these, and beats the hosts' transform. */
#define MOST_FOR_ONE_GPU 20000000

svante_status lead_call(struct joint *joint, const struct solver_call *call,
                        struct remote *remote)
{
    svante_coulomb *solver = joint->solver;
    const struct exclusions own = solver->exclusions;
    svante_status status = SVANTE_OK;

    solver->delegate = NULL;
    solver->remote = remote;
    solver->particles = joint->stand_in;
    solver->exclusions = joint->all_exclusions;
    if (call->kind == CALL_COMPUTE)
        status = svante_coulomb_compute(solver, call->outputs);
    else if (call->kind == CALL_PROBE)
        status = svante_coulomb_probe(solver, call->probes, call->outputs);
    else if (call->kind == CALL_TUNE)
        status = svante_coulomb_tune(solver);
    else if (call->kind == CALL_MEASURE_ERROR)
        status = svante_coulomb_measure_error(solver, call->error);
    else
        status = svante_p3m_measure_error(solver, call->error);
    joint->all_exclusions = solver->exclusions;
    solver->exclusions = own;
    solver->particles = joint->owned.store;
    solver->remote = NULL;
    solver->delegate = &joint->delegate;
    return status;
}

/* Why the sum cannot be distributed, or NULL. */
static const char *obstacle(const struct joint *joint)
{
    const svante_coulomb *solver = joint->solver;

    if (joint->cell.periodic != ALL_PERIODIC)
        return "it needs three periodic axes";
    if (solver->sources == SVANTE_SOURCES_AUTO
            ? joint->is_set[SVANTE_DIPOLE]
            : solver->sources != SVANTE_SOURCES_CHARGES)
        return "it is for charges alone, but there are dipoles";
    if (solver->method != SVANTE_COULOMB_AUTO &&
        solver->method != SVANTE_COULOMB_P3M)
        return "its only method is P3M";
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (is_fixed(solver, i) &&
            !(CORE.parameters[i].methods >> SVANTE_COULOMB_P3M & 1))
            return "its only method is P3M, which lacks a fixed parameter";
    return NULL;
}

static svante_mpi_mode better_mode(const struct joint *joint)
{
    const svante_coulomb *solver = joint->solver;
    const bool is_loaded = solver->plan_loaded && solver->plan.method;

    if (!has_distributed_mode || obstacle(joint) || joint->ranks->size == 1 ||
        (is_loaded && solver->plan.method != CORE.p3m))
        return SVANTE_MPI_GATHERED;
    if (joint->leader_has_gpu)
        return joint->owned.total > MOST_FOR_ONE_GPU ? SVANTE_MPI_DISTRIBUTED
                                                     : SVANTE_MPI_GATHERED;
    return joint->owned.total >= FEWEST_DISTRIBUTED ||
                   solver->method == SVANTE_COULOMB_P3M
               ? SVANTE_MPI_DISTRIBUTED
               : SVANTE_MPI_GATHERED;
}

static void leave_mode(struct joint *joint)
{
    svante_coulomb *solver = joint->solver;

    release_distributed(joint);
    release_items(joint->ranks, &joint->staged);
    release_items(joint->ranks, &joint->returned);
    for (int i = 0; CORE.methods[i]; i++)
        CORE.methods[i]->release(solver);
    CORE.exclusions_release(&solver->context->backend, &joint->all_exclusions);
    joint->all_exclusions = (struct exclusions){0};
    svante_particles_destroy(joint->stand_in);
    joint->stand_in = NULL;
    joint->news = ALL_NEW;
    if (solver->plan.method && !solver->plan_loaded)
        solver->plan_missed = true;
}

static svante_status ready_stand_in(struct joint *joint)
{
    if (!joint->stand_in)
        TRY(svante_particles_create(joint->ranks->context, 0,
                                    &joint->stand_in));
    TRY(svante_particles_set_count(joint->stand_in, joint->owned.total));
    return svante_particles_set_cell(joint->stand_in, joint->cell.vector[0],
                                     joint->cell.periodic);
}

static svante_status enter_mode(struct joint *joint)
{
    const svante_mpi_mode mode =
        joint->wish == SVANTE_MPI_AUTO ? better_mode(joint) : joint->wish;

    if (mode == SVANTE_MPI_DISTRIBUTED && obstacle(joint))
        return FAIL(joint->ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "the distributed mode does not fit: %s; the gathered one "
                    "does",
                    obstacle(joint));
    if (mode != joint->mode)
        leave_mode(joint);
    joint->mode = mode;
    return ranks_agree(joint->ranks,
                       leads(joint) ? ready_stand_in(joint) : SVANTE_OK);
}

static svante_status call_jointly(svante_coulomb *solver,
                                  const struct solver_call *given)
{
    struct joint *joint = (struct joint *)solver->delegate;
    struct solver_call call = *given;
    double error = 0.0;

    TRY(take_roll(joint, given));
    TRY(enter_mode(joint));
    call.error = &error;

    const svante_status status = joint->mode == SVANTE_MPI_GATHERED
                                     ? call_gathered(joint, &call)
                                     : call_distributed(joint, &call);

    TRY(share_findings(joint));
    if (status != SVANTE_OK || !given->error)
        return status;
    TRY(ranks_broadcast(joint->ranks, &error, sizeof error, joint->leader));
    *given->error = error;
    return SVANTE_OK;
}

static void release(svante_coulomb *solver)
{
    struct joint *joint = (struct joint *)solver->delegate;

    leave_mode(joint);
    owned_release(&joint->owned);
    free(joint);
}

static svante_status make_solver(svante_particles *particles,
                                 svante_mpi_mode mode, svante_coulomb **solver)
{
    struct ranks *ranks = particles->context->ranks;

    if ((unsigned)mode > SVANTE_MPI_DISTRIBUTED)
        return FAIL(ranks->message, SVANTE_ERROR_ARGUMENT, "unknown mode %d",
                    (int)mode);
    TRY(svante_coulomb_create(particles, solver));

    struct joint *joint = malloc(sizeof *joint);

    if (!joint)
        return FAIL_HOST_MEMORY(ranks->message, sizeof *joint);
    *joint = (struct joint){.delegate = {call_jointly, release},
                            .solver = *solver,
                            .ranks = ranks,
                            .wish = mode,
                            .mode = mode,
                            .shared_settings = settings_digest(*solver),
                            .owned = {.ranks = ranks, .store = particles},
                            .news = ALL_NEW};
    (*solver)->delegate = &joint->delegate;
    return SVANTE_OK;
}

/* The first rank that has a GPU leads, or else rank 0. */
static svante_status choose_leader(struct joint *joint)
{
    const struct ranks *ranks = joint->ranks;
    const struct offer {
        int mode, has_gpu;
    } own = {(int)joint->wish, ranks->context->backend.module != NULL},
      *offers = NULL;

    COLLECT(ranks, own, offers);
    for (int rank = ranks->size - 1; rank >= 0; rank--) {
        if (offers[rank].mode != offers->mode)
            return FAIL(ranks->message, SVANTE_ERROR_ARGUMENT,
                        "ranks 0 and %d ask for different modes", rank);
        if (offers[rank].has_gpu)
            joint->leader = rank;
    }
    joint->leader_has_gpu = offers[joint->leader].has_gpu;
    return SVANTE_OK;
}

svante_status svante_mpi_coulomb_create(svante_particles *particles,
                                        svante_mpi_mode mode,
                                        svante_coulomb **solver)
{
    struct ranks *ranks = NULL;
    svante_coulomb *made = NULL;

    if (!particles)
        return SVANTE_ERROR_ARGUMENT;
    TRY(ranks_of(particles->context, __func__, &ranks));

    if (!solver)
        return ranks_agree(ranks, FAIL_NULL(ranks->message, solver));

    svante_status status =
        ranks_agree(ranks, make_solver(particles, mode, &made));

    if (status == SVANTE_OK)
        status = choose_leader((struct joint *)made->delegate);
    if (status == SVANTE_OK)
        *solver = made;
    else
        svante_coulomb_destroy(made);
    return status;
}

svante_status svante_mpi_coulomb_get_mode(svante_coulomb *solver,
                                          svante_mpi_mode *mode)
{
    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!mode)
        return FAIL_NULL(&solver->context->message, mode);
    if (!solver->delegate)
        return FAIL(&solver->context->message, SVANTE_ERROR_ARGUMENT,
                    "%s needs a solver of svante_mpi_coulomb_create", __func__);
    *mode = ((const struct joint *)solver->delegate)->mode;
    return SVANTE_OK;
}
