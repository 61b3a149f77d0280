/* Choosing the particles on which an error is measured. */
#include "coulomb/measure.h"
#include "math/random.h"
#include "math/select.h"
#include "pairs/nearest.h"

#include <stdlib.h>
#include <string.h>

#define CLOSEST 64
#define LARGEST 32

/* The particles on the host, in one allocation. */
struct snapshot {
    int64_t count;
    double *position, *charge, *key;
    int32_t *order;
};

static svante_status download(struct backend *backend,
                              const struct buffer *from, int64_t count,
                              double *to)
{
    return from->data ? backend->ops->copy(backend, to, from->data,
                                           (size_t)count * sizeof *to)
                      : SVANTE_OK;
}

/* Brings the sample to the front of the order. Keys are the distances to begin
 * with. */
static void choose(const struct snapshot *all)
{
    int32_t *order = all->order;
    uint64_t state = 0;

    select_rank(all->key, 1, order, all->count, CLOSEST);
    for (int64_t i = 0; i < all->count; i++)
        all->key[i] = -fabs(all->charge[i]);
    select_rank(all->key, 1, order + CLOSEST, all->count - CLOSEST, LARGEST);
    for (int k = CLOSEST + LARGEST; k < SAMPLE_SIZE; k++) {
        const int64_t drawn = k + random_below(&state, all->count - k);
        const int32_t held = order[k];

        order[k] = order[drawn];
        order[drawn] = held;
    }
}

static svante_status draw_from(svante_coulomb *solver,
                               const struct snapshot *all,
                               struct sample *sample)
{
    struct backend *backend = &solver->context->backend;
    const svante_particles *particles = solver->particles;
    const struct frame frame =
        frame_along(cell_periodic_vector(&particles->cell));
    const int64_t count = all->count, special = CLOSEST + LARGEST;
    double charge_sq = 0.0;

    TRY(download(backend, &particles->values[SVANTE_POSITION], 3 * count,
                 all->position));
    TRY(download(backend, &particles->values[SVANTE_CHARGE], count,
                 all->charge));
    TRY(nearest_distances(backend, &frame, count, all->position, all->key));
    for (int64_t i = 0; i < count; i++) {
        all->order[i] = (int32_t)i;
        charge_sq += square(all->charge[i]) / (double)count;
    }
    select_rank(all->key, 1, all->order, count, count / 2);
    sample->spacing = all->key[all->order[count / 2]];
    if (sample->spacing > 0.0)
        sample->force_floor = FORCE_FLOOR * fabs(solver->contract.prefactor) *
                              charge_sq / square(sample->spacing);
    if (count > SAMPLE_SIZE)
        choose(all);
    sample->count = (int)smaller(count, SAMPLE_SIZE);
    for (int k = 0; k < sample->count; k++) {
        const int64_t i = sample->index[k] = all->order[k];

        sample->weight[k] = k < special ? 1.0
                                        : (double)(count - special) /
                                              (double)(sample->count - special);
        sample->charge[k] = all->charge[i];
        memcpy(sample->position[k], all->position + 3 * i,
               sizeof sample->position[k]);
    }
    return SVANTE_OK;
}

svante_status draw_sample(svante_coulomb *solver, struct sample *sample)
{
    struct snapshot all = {.count = solver->particles->count};
    const size_t bytes =
        (size_t)all.count * (5 * sizeof(double) + sizeof(int32_t));

    *sample = (struct sample){0};
    TRY(solver_catch_up(solver));
    if (all.count == 0)
        return SVANTE_OK;
    all.position = calloc(bytes, 1);
    if (!all.position)
        return FAIL_HOST_MEMORY(&solver->context->message, bytes);
    all.charge = all.position + 3 * all.count;
    all.key = all.charge + all.count;
    all.order = (int32_t *)(all.key + all.count);

    const svante_status status = draw_from(solver, &all, sample);

    free(all.position);
    return status;
}
