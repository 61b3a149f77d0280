/* Systems joined into one store, for the batch call. */
#ifndef SVANTE_TESTS_BATCH_H
#define SVANTE_TESTS_BATCH_H

#include "support/system.h"

struct batch {
    int64_t count;
    int64_t *counts;
    double *cells, *energies, *virials;
    struct system all;
};

struct batch batch_of(const struct system *systems, int64_t count);
void batch_free(struct batch *batch);

svante_status compute_batch(const struct batch *batch,
                            const struct setup *setup, unsigned outputs);

/* One structure's part of the store's results. It owns no memory. */
struct results batch_part(const struct batch *batch, const struct results *all,
                          int64_t structure);

#endif
