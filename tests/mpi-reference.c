/* The reference files on 1, 2, 3 and 7 ranks, with lopsided and empty ones. */
#include "support/bulk_system.h"
#include "support/reference_file.h"
#include "support/references.h"
#include "support/spread.h"

#include <stdio.h>
#include <stdlib.h>

/* Only rank 0 has the exact results. */
static struct reference *references;

static bool is_in_bulk(const struct reference *reference)
{
    return reference->system.periodic == BULK && !reference->system.dipole;
}

static void check_file(svante_context *context, int n, enum ownership ownership,
                       svante_mpi_mode mode, double accuracy)
{
    const struct reference *reference = &references[n];
    struct spread spread =
        spread_new(context, &reference->system, ownership, mode, accuracy);
    char name[96];

    if (reference->replicas >= 0)
        MUST(svante_coulomb_fix_parameter(
            spread.setup.solver, SVANTE_DIRECT_REPLICAS, reference->replicas));
    (void)snprintf(name, sizeof name, "%s %s", reference_names[n],
                   ownership_words[ownership]);
    spread_check(&spread, &reference->system, &reference->exact, accuracy,
                 name);
    spread_free(&spread);
}

static void check_bulk(svante_context *context, svante_mpi_mode mode,
                       double accuracy)
{
    const int turn = party.size / 2 + (int)mode;

    for (int n = 0; n < reference_count; n++)
        if (is_in_bulk(&references[n]) && has_turn(n + turn))
            check_file(context, n,
                       (enum ownership)((n + party.size) % OWNED_IN_RUNS), mode,
                       accuracy);
}

static void distributed(svante_context *context)
{
    check_bulk(context, SVANTE_MPI_DISTRIBUTED, 1e-5);
}

static void tightly(svante_context *context)
{
    check_bulk(context, SVANTE_MPI_DISTRIBUTED, 1e-10);
}

static void gathered(svante_context *context)
{
    check_bulk(context, SVANTE_MPI_GATHERED, 1e-5);
}

static void any_solver(svante_context *context)
{
    for (int n = 0; n < reference_count; n++)
        if (!is_in_bulk(&references[n]) && has_turn(n))
            check_file(context, n, (enum ownership)(n % OWNERSHIPS),
                       SVANTE_MPI_AUTO, 1e-5);
}

int main(void)
{
    static const int counts[] = {1, 2, 3, 7};

    world_start(7);
    references = must_allocate(reference_count, sizeof *references);
    for (int n = 0; n < reference_count; n++) {
        struct reference_file file;

        if (party.rank == 0) {
            references[n] = load_reference(reference_names[n]);
            continue;
        }
        references[n].system =
            open_reference(&file, data_folder(), reference_names[n]);
        close_reference(&file);
    }
    for (int n = 0; n < reference_count; n++)
        MPI_Bcast(&references[n].replicas, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int n = 0; n < COUNT_OF(counts); n++) {
        ON_RANKS_OF_BOTH(counts[n], gathered);
        ON_RANKS_OF_BOTH(counts[n], distributed);
    }
    ON_RANKS_OF_BOTH(2, tightly);
    ON_RANKS_OF_BOTH(3, any_solver);
    ON_RANKS(3, "mixed", gathered);
    ON_RANKS(3, "mixed", distributed);
    for (int n = 0; n < reference_count; n++)
        reference_free(&references[n]);
    free(references);
    return world_done();
}
