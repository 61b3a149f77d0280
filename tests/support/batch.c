#include "support/batch.h"

#include <stdlib.h>
#include <string.h>

struct batch batch_of(const struct system *systems, int64_t count)
{
    struct batch batch = {.count = count,
                          .counts = must_allocate(count, sizeof(int64_t)),
                          .cells = must_allocate(count, sizeof(double[9])),
                          .energies = must_allocate(count, sizeof(double)),
                          .virials = must_allocate(count, sizeof(double[9]))};
    int64_t particles = 0;

    for (int64_t n = 0; n < count; n++)
        particles += batch.counts[n] = systems[n].count;
    batch.all = system_new(particles, 0.0);
    for (int64_t n = 0, first = 0; n < count; first += batch.counts[n++]) {
        const size_t size = (size_t)systems[n].count;

        memcpy(batch.cells + 9 * n, systems[n].cell, sizeof systems[n].cell);
        memcpy(batch.all.position + first, systems[n].position,
               size * sizeof(double[3]));
        memcpy(batch.all.charge + first, systems[n].charge,
               size * sizeof(double));
    }
    return batch;
}

void batch_free(struct batch *batch)
{
    free(batch->counts);
    free(batch->cells);
    free(batch->energies);
    free(batch->virials);
    system_free(&batch->all);
}

svante_status compute_batch(const struct batch *batch,
                            const struct setup *setup, unsigned outputs)
{
    return svante_coulomb_compute_batch(setup->solver, batch->count,
                                        batch->counts, batch->cells, outputs,
                                        batch->energies, batch->virials);
}

struct results batch_part(const struct batch *batch, const struct results *all,
                          int64_t structure)
{
    int64_t first = 0;

    for (int64_t n = 0; n < structure; n++)
        first += batch->counts[n];

    struct results part = {.count = batch->counts[structure],
                           .force = all->force + first,
                           .field = all->field + first,
                           .potential = all->potential + first,
                           .energy = batch->energies[structure]};

    memcpy(part.virial, batch->virials + 9 * structure, sizeof part.virial);
    return part;
}
