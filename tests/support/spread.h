/* A system that every rank knows, of which each owns a part. */
#ifndef SVANTE_TESTS_SPREAD_H
#define SVANTE_TESTS_SPREAD_H

#include "support/contract.h"
#include "support/world.h"

/* Each rank has its particles in falling order. */
enum ownership {
    OWNED_AT_RANDOM,
    OWNED_LOPSIDEDLY, /* rank 0 has none unless alone, and the last has most */
    OWNED_BY_ONE,     /* the middle rank */
    OWNED_IN_RUNS,
    OWNERSHIPS
};

extern const char *const ownership_words[OWNERSHIPS];

struct spread {
    struct setup setup;
    int64_t count, total;
    int64_t *index; /* in the system, which is also the id */
};

/* The next four are collective. */
struct spread spread_new(svante_context *context, const struct system *system,
                         enum ownership ownership, svante_mpi_mode mode,
                         double accuracy);

/* A store's accumulators in the system's order, on all ranks. Their energy and
 * virial are NaN unless all ranks have the same. */
struct results spread_read(const struct spread *spread);
struct results spread_compute(const struct spread *spread, unsigned outputs);

/* Computes everything, then the forces alone, and tests both against the
 * contract. Only rank 0 needs the exact results. */
void spread_check(const struct spread *spread, const struct system *system,
                  const struct results *exact, double accuracy,
                  const char *name);

/* Gives the store this rank's part. */
void spread_store(struct spread *spread, const struct system *system,
                  enum ownership ownership);
void spread_free(struct spread *spread);

/* exact_results on rank 0, and room for none elsewhere. */
struct results exact_on_first(const struct system *system);

svante_mpi_mode mode_of(svante_coulomb *solver);

#endif
