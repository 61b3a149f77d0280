#include "support/spread.h"

#include "math/random.h"
#include "support/image_sum.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const ownership_words[] = {"at random", "lopsided", "on one rank",
                                       "in runs"};

static int owner_of(int64_t i, int64_t count, enum ownership ownership)
{
    uint64_t state = (uint64_t)i;
    const double chance = random_uniform(&state);

    switch (ownership) {
    case OWNED_AT_RANDOM:
        return (int)(chance * party.size);
    case OWNED_LOPSIDEDLY:
        return party.size - 1 - (int)(pow(chance, 6) * (party.size - 1));
    case OWNED_BY_ONE:
        return party.size / 2;
    default:
        return (int)(i * party.size / count);
    }
}

void spread_store(struct spread *spread, const struct system *system,
                  enum ownership ownership)
{
    struct system own = system_new(system->count, 0.0);

    free(spread->index);
    spread->index = must_allocate(system->count, sizeof *spread->index);
    spread->total = system->count;
    memcpy(own.cell, system->cell, sizeof own.cell);
    own.periodic = system->periodic;
    if (system->dipole)
        add_dipoles(&own, 0.0, 0);
    own.count = 0;
    for (int64_t i = system->count - 1; i >= 0; i--) {
        if (owner_of(i, system->count, ownership) != party.rank)
            continue;
        memcpy(own.position[own.count], system->position[i], sizeof(double[3]));
        if (system->dipole)
            memcpy(own.dipole[own.count], system->dipole[i], sizeof(double[3]));
        own.charge[own.count] = system->charge[i];
        spread->index[own.count++] = i;
    }
    spread->count = own.count;
    store_system(spread->setup.particles, &own);
    MUST(svante_particles_set(spread->setup.particles, SVANTE_ID, spread->index,
                              SVANTE_INT64, SVANTE_HOST, 0, 0));
    system_free(&own);
}

struct spread spread_new(svante_context *context, const struct system *system,
                         enum ownership ownership, svante_mpi_mode mode,
                         double accuracy)
{
    struct spread spread = {0};

    MUST(svante_particles_create(context, 0, &spread.setup.particles));
    spread_store(&spread, system, ownership);
    MUST(svante_mpi_coulomb_create(spread.setup.particles, mode,
                                   &spread.setup.solver));
    MUST(svante_coulomb_set_accuracy(spread.setup.solver, accuracy, 0.0));
    if (system->dipole && rms(system->charge, NULL, system->count, 1) > 0.0)
        MUST(svante_coulomb_set_sources(spread.setup.solver,
                                        SVANTE_SOURCES_BOTH));
    return spread;
}

void spread_free(struct spread *spread)
{
    setup_free(&spread->setup);
    free(spread->index);
}

static void join(const struct spread *spread, const void *own, void *all,
                 int width)
{
    double *placed = must_allocate(spread->total * width, sizeof *placed);

    for (int64_t n = 0; n < spread->count; n++)
        memcpy(placed + spread->index[n] * width,
               (const double *)own + n * width, (size_t)width * sizeof *placed);
    MPI_Allreduce(placed, all, (int)spread->total * width, MPI_DOUBLE, MPI_SUM,
                  party.comm);
    free(placed);
}

static double if_alike(double value)
{
    return on_all(value == most_on_any(value)) ? value : NAN;
}

struct results spread_read(const struct spread *spread)
{
    struct results own = read_results(spread->setup.particles),
                   all = results_new(spread->total);

    join(spread, own.force, all.force, 3);
    join(spread, own.field, all.field, 3);
    join(spread, own.torque, all.torque, 3);
    join(spread, own.potential, all.potential, 1);
    all.energy = if_alike(own.energy);
    for (int k = 0; k < 9; k++)
        all.virial[k] = if_alike(own.virial[k]);
    results_free(&own);
    return all;
}

struct results spread_compute(const struct spread *spread, unsigned outputs)
{
    MUST(svante_particles_clear(spread->setup.particles, SVANTE_OUTPUT_ALL));
    MUST(svante_coulomb_compute(spread->setup.solver, outputs));
    return spread_read(spread);
}

svante_mpi_mode mode_of(svante_coulomb *solver)
{
    svante_mpi_mode mode = SVANTE_MPI_AUTO;

    MUST(svante_mpi_coulomb_get_mode(solver, &mode));
    return mode;
}

void spread_check(const struct spread *spread, const struct system *system,
                  const struct results *exact, double accuracy,
                  const char *name)
{
    svante_coulomb *solver = spread->setup.solver;
    struct results all = spread_compute(spread, SVANTE_OUTPUT_ALL),
                   forces = spread_compute(spread, SVANTE_OUTPUT_FORCE);
    char full_name[256];

    (void)snprintf(full_name, sizeof full_name, "%s, %s %s %s", name,
                   mode_of(solver) == SVANTE_MPI_GATHERED ? "gathered"
                                                          : "distributed",
                   precision_word(solver), method_word(plan_method(solver)));
    if (party.rank == 0)
        check_both(system, &all, &forces, exact, accuracy, full_name);
    party_wait();
    results_free(&all);
    results_free(&forces);
}

struct results exact_on_first(const struct system *system)
{
    const struct results exact =
        party.rank == 0 ? exact_results(system) : results_new(0);

    party_wait();
    return exact;
}
