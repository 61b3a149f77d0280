/* Choosing the particles on which an error is measured. */
#include "coulomb/measure.h"
#include "math/random.h"
#include "math/select.h"
#include "pairs/nearest.h"

#include <stdlib.h>
#include <string.h>

#define CLOSEST 64
#define LARGEST 32

/* A sum over all pairs has a bound too, and a costlier yardstick. */
#define ALLPAIRS_SAMPLE 384

/* The median distance over a particle's own counts up to this. */
#define MOST_CLOSENESS 1e3

static double weight_of(const struct snapshot *all, int32_t i)
{
    return all->weight ? all->weight[i] : 1.0;
}

static svante_status download(struct backend *backend,
                              const struct buffer *from, int64_t count,
                              double *to)
{
    return from->data ? backend->ops->copy(backend, to, from->data,
                                           (size_t)count * sizeof *to)
                      : SVANTE_OK;
}

static void take(struct sample *sample, const struct snapshot *all, int32_t i,
                 double weight)
{
    weight *= weight_of(all, i);
    if (sample->count > 0 && sample->index[sample->count - 1] == i) {
        sample->weight[sample->count - 1] += weight;
        return;
    }

    const int k = sample->count++;

    sample->index[k] = i;
    sample->weight[k] = weight;
    sample->charge[k] = all->charge[i];
    memcpy(sample->position[k], all->position + 3 * (int64_t)i,
           sizeof sample->position[k]);
}

/* Turns the distances from first on into chances that add up to 1. Errors grow
 * with a particle's charge and with the density around it. */
static void weigh_chances(const struct snapshot *all, int64_t first,
                          double spacing)
{
    double rest = 0.0, charge_sq = 0.0, crowding = 0.0, total = 0.0;

    for (int64_t k = first; k < all->count; k++) {
        double *key = &all->distance[all->order[k]];
        const double weight = weight_of(all, all->order[k]);
        const double closeness =
            spacing < HUGE_VAL ? fmin(ratio(spacing, *key), MOST_CLOSENESS)
                               : 1.0;

        *key = square(all->charge[all->order[k]] * closeness) * closeness;
        rest += weight;
        crowding += weight * *key;
        charge_sq += weight * square(all->charge[all->order[k]]);
    }
    for (int64_t k = first; k < all->count; k++) {
        double *key = &all->distance[all->order[k]];
        const double favour =
            ratio(*key, crowding) +
            ratio(square(all->charge[all->order[k]]), charge_sq);

        *key = weight_of(all, all->order[k]) *
               (1 / rest + (isfinite(favour) ? favour : 0.0));
        total += *key;
    }
    for (int64_t k = first; k < all->count; k++)
        all->distance[all->order[k]] /= total;
}

/* The rest are drawn one from each equal stretch of their summed chances. */
static void choose(const struct snapshot *all, int size, struct sample *sample)
{
    const int draws = size - CLOSEST - LARGEST;
    int32_t *order = all->order;
    uint64_t state = 0;
    double reached = 0.0, next = random_uniform(&state);

    select_rank(all->distance, 1, order, all->count, CLOSEST);
    for (int64_t i = 0; i < all->count; i++)
        all->key[i] = -fabs(all->charge[i]);
    select_rank(all->key, 1, order + CLOSEST, all->count - CLOSEST, LARGEST);
    for (int k = 0; k < CLOSEST + LARGEST; k++)
        take(sample, all, order[k], 1.0);
    weigh_chances(all, CLOSEST + LARGEST, sample->spacing);
    for (int64_t k = CLOSEST + LARGEST, drawn = 0; k < all->count; k++) {
        const double expected = draws * all->distance[order[k]];

        for (reached += expected; drawn < draws && next < reached; drawn++) {
            take(sample, all, order[k], 1 / expected);
            next = (double)drawn + 1 + random_uniform(&state);
        }
    }
}

void choose_sample(const struct snapshot *all, int size, struct sample *sample)
{
    if (all->count > size)
        choose(all, size, sample);
    for (int32_t i = 0; i < all->count && all->count <= size; i++)
        take(sample, all, i, 1.0);
}

static svante_status find_neighbours(svante_coulomb *solver,
                                     const struct snapshot *all,
                                     struct sample *sample)
{
    struct backend *backend = &solver->context->backend;
    const struct cell *cell = &solver->particles->cell;

    TRY(nearest_distances(backend, cell, all->count, all->position,
                          all->distance));
    if (all->bulk) {
        struct lattice lattice;

        TRY(cell_lattice(cell, &lattice, backend->message));
        TRY(find_extent(&lattice, solver_replicas(solver), all->count,
                        all->count, all->position, &sample->extent,
                        backend->message));
        lattice = filled_lattice(&lattice, &sample->extent);
        TRY(check_lattice_range(&lattice, backend->message));
        sample->profile = measure_profile(&lattice, all->count, all->position);
    }
    select_rank(all->distance, 1, all->order, all->count, all->count / 2);
    sample->spacing = all->distance[all->order[all->count / 2]];
    return SVANTE_OK;
}

/* Turns the charges into sizes: those of charges that pull as hard at the
 * median distance. */
static svante_status add_dipoles(svante_coulomb *solver,
                                 const struct snapshot *all,
                                 struct sample *sample)
{
    const double weight = sample->spacing > 0.0 && sample->spacing < HUGE_VAL
                              ? sqrt(3.0) / sample->spacing
                              : 1.0;
    void *dipoles = NULL;

    TRY(store_download(solver->particles, SVANTE_DIPOLE, &dipoles));
    for (int64_t i = 0; i < all->count; i++) {
        const double size = vector_length((const double *)dipoles + 3 * i);

        sample->dipole_sq += square(size) / (double)all->count;
        all->charge[i] = hypot(all->charge[i], weight * size);
    }
    free(dipoles);
    return SVANTE_OK;
}

static void add_up_sizes(const struct snapshot *all, struct sample *sample)
{
    double size_sq = 0.0;

    for (int64_t i = 0; i < all->count; i++) {
        size_sq += square(all->charge[i]) / (double)all->count;
        sample->charge_abs += fabs(all->charge[i]);
    }
    sample->charge_rms = sqrt(size_sq);
}

void set_sample_scales(const struct contract *contract, struct sample *sample)
{
    const double prefactor = fabs(contract->prefactor);

    if (sample->spacing > 0.0)
        sample->force_floor =
            FORCE_FLOOR * prefactor *
            fmax(sample->charge_sq,
                 3 * sample->dipole_sq / square(sample->spacing)) /
            square(sample->spacing);
    /* Dipoles get the tightest yardstick, since the bound behind this is for
     * charges. */
    if (sample->force_floor > 0.0 && sample->dipole_sq == 0.0)
        sample->tolerance = YARDSTICK_SHARE *
                            allowed_error(contract, sample->force_floor) *
                            sample->force_floor / prefactor /
                            sample->charge_rms / sample->charge_abs;
}

static int sample_size(const svante_coulomb *solver, bool bulk)
{
    return !bulk                             ? ALLPAIRS_SAMPLE
           : solver->context->backend.module ? MAX_SAMPLE
                                             : MAX_SAMPLE / 2;
}

static svante_status draw_from(svante_coulomb *solver,
                               const struct snapshot *all,
                               struct sample *sample)
{
    struct backend *backend = &solver->context->backend;
    const svante_particles *particles = solver->particles;
    const svante_sources sources = solver_sources(solver);

    TRY(download(backend, &particles->values[SVANTE_POSITION], 3 * all->count,
                 all->position));
    if (sources != SVANTE_SOURCES_DIPOLES)
        TRY(download(backend, &particles->values[SVANTE_CHARGE], all->count,
                     all->charge));
    for (int64_t i = 0; i < all->count; i++) {
        all->order[i] = (int32_t)i;
        sample->charge_sq += square(all->charge[i]) / (double)all->count;
    }
    TRY(find_neighbours(solver, all, sample));
    if (sources != SVANTE_SOURCES_CHARGES)
        TRY(add_dipoles(solver, all, sample));
    add_up_sizes(all, sample);
    set_sample_scales(&solver->contract, sample);
    choose_sample(all, sample_size(solver, all->bulk), sample);
    return SVANTE_OK;
}

svante_status draw_sample(svante_coulomb *solver, const struct method *method,
                          struct sample **sample)
{
    struct snapshot all = {.count = solver->particles->count,
                           .bulk = is_bulk(method)};
    const size_t bytes =
        (size_t)all.count * (6 * sizeof(double) + sizeof(int32_t));

    *sample = calloc(1, sizeof **sample);
    if (!*sample)
        return FAIL_HOST_MEMORY(&solver->context->message, sizeof **sample);
    TRY(solver_catch_up(solver));
    if (all.count == 0)
        return SVANTE_OK;
    if (solver->remote)
        return solver->remote->draw_sample(solver->remote,
                                           sample_size(solver, true), *sample);
    all.position = calloc(bytes, 1);
    if (!all.position)
        return FAIL_HOST_MEMORY(&solver->context->message, bytes);
    all.charge = all.position + 3 * all.count;
    all.distance = all.charge + all.count;
    all.key = all.distance + all.count;
    all.order = (int32_t *)(all.key + all.count);

    const svante_status status = draw_from(solver, &all, *sample);

    free(all.position);
    return status;
}
