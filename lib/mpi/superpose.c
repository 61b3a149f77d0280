/* Exact fields at a few points. Fields add up, so each rank takes those of its
 * own charges in the whole cell, with an ordinary solver. */
#include "mpi/distributed.h"

struct own_sum {
    struct distributed *on;
    svante_particles *store, *probes;
    svante_coulomb *solver;
    struct buffer values, points;
    struct index_map map;
};

static void close_sum(struct own_sum *sum)
{
    svante_coulomb_destroy(sum->solver);
    svante_particles_destroy(sum->store);
    svante_particles_destroy(sum->probes);
    release_items(sum->on->ranks, &sum->values);
    release_items(sum->on->ranks, &sum->points);
    release_items(sum->on->ranks, &sum->map.slots);
}

static svante_status set_reals(svante_particles *store,
                               svante_property property, const double *values)
{
    return svante_particles_set(store, property, values, SVANTE_DOUBLE,
                                SVANTE_HOST, 0, 0);
}

/* So many uncharged points follow the rank's own charges. */
static svante_status open_sum(struct own_sum *sum, int64_t extra,
                              const double *points)
{
    const struct distributed *on = sum->on;
    const struct cell *cell = &on->joint->cell;
    const int64_t count = on->owned->count;

    TRY(svante_particles_create(on->ranks->context, count, &sum->store));
    TRY(svante_particles_set_cell(sum->store, cell->vector[0], cell->periodic));
    TRY(set_reals(sum->store, SVANTE_CHARGE, on->charge));
    TRY(svante_particles_set_count(sum->store, count + extra));
    TRY(reserve_items(on->ranks, &sum->values, count + extra,
                      3 * sizeof(double)));

    double *position = sum->values.data;

    memcpy(position, on->position, 3 * (size_t)count * sizeof *position);
    if (extra > 0)
        memcpy(position + 3 * count, points,
               3 * (size_t)extra * sizeof *position);
    TRY(set_reals(sum->store, SVANTE_POSITION, position));
    TRY(svante_coulomb_create(sum->store, &sum->solver));
    return svante_coulomb_set_prefactor(sum->solver,
                                        on->joint->solver->contract.prefactor);
}

/* Counts the scaled pairs between own charges and the sample's stand-ins, and
 * lists them if there are lists. */
static int64_t list_pairs(const struct own_sum *sum, int64_t *ids,
                          double *scales)
{
    const struct partners links = sum->on->links;
    const int64_t count = sum->on->owned->count;
    int64_t pairs = 0;

    for (int64_t i = 0; i < count; i++)
        for (int64_t k = links.first[i]; k < links.first[i + 1]; k++) {
            const int64_t drawn =
                map_slot(&sum->map, links.partner[k].index)->index;

            if (drawn >= 0 && ids) {
                ids[2 * pairs] = i;
                ids[2 * pairs + 1] = count + drawn;
                scales[pairs] = 1.0 - links.partner[k].removed;
            }
            pairs += drawn >= 0;
        }
    return pairs;
}

static svante_status scale_pairs(struct own_sum *sum,
                                 const struct sample *sample)
{
    struct ranks *ranks = sum->on->ranks;

    TRY(map_reset(ranks, &sum->map, sample->count));
    for (int k = 0; k < sample->count; k++)
        *map_slot(&sum->map, sample->index[k]) =
            (struct named_index){sample->index[k], k};

    const int64_t pairs = list_pairs(sum, NULL, NULL);

    TRY(reserve_items(ranks, &sum->points, pairs, 3 * sizeof(double)));

    int64_t *ids = sum->points.data;
    double *scales = (double *)(ids + 2 * pairs);

    list_pairs(sum, ids, scales);
    return svante_coulomb_set_exclusions(sum->solver, pairs, ids, scales);
}

/* A stand-in feels nothing of a charge that it lies on, but its images. */
static svante_status sum_own_at(struct own_sum *sum, struct sample *sample)
{
    const int64_t count = sum->on->owned->count;
    int32_t index[MAX_SAMPLE];

    memset(sample->field, 0, sizeof sample->field);
    memset(sample->potential, 0, sizeof sample->potential);
    if (count == 0)
        return SVANTE_OK;
    TRY(open_sum(sum, sample->count, sample->position[0]));
    if (sum->on->links.first)
        TRY(scale_pairs(sum, sample));
    memcpy(index, sample->index, sizeof index);
    for (int k = 0; k < sample->count; k++)
        sample->index[k] = (int32_t)(count + k);

    const svante_status status = CORE.sum_exactly(sum->solver, sample);

    memcpy(sample->index, index, sizeof index);
    sample->has_exact = false;
    return status;
}

svante_status sum_sample_jointly(struct distributed *on, struct sample *sample)
{
    struct own_sum sum = {.on = on};
    const svante_status status = sum_own_at(&sum, sample);

    close_sum(&sum);
    AGREE(on->ranks, status);
    TRY(ranks_add(on->ranks, sample->field[0], 3 * (int64_t)sample->count));
    return ranks_add(on->ranks, sample->potential, sample->count);
}

/* Gives the fields of all probes, and then their potentials. */
static svante_status probe_own(struct own_sum *sum, int64_t probes,
                               unsigned outputs)
{
    const struct distributed *on = sum->on;
    struct message *message = on->ranks->message;

    TRY(open_sum(sum, 0, NULL));
    TRY(svante_particles_create(on->ranks->context, probes, &sum->probes));
    TRY(set_reals(sum->probes, SVANTE_POSITION, sum->points.data));
    TRY(reserve_items(on->ranks, &sum->values, probes, 4 * sizeof(double)));

    const svante_status status =
        svante_coulomb_probe(sum->solver, sum->probes, outputs);

    if (status == SVANTE_ERROR_DATA && message->culprit[1] >= 0) {
        const struct fault fault =
            make_fault(FAULT_PROBE_ON_CHARGE, message->culprit[0],
                       on->owned->first + message->culprit[1]);

        return svante_private_core.fault_report(&fault, message);
    }
    TRY(status);
    TRY(svante_particles_get(sum->probes, SVANTE_FIELD, sum->values.data,
                             SVANTE_DOUBLE, SVANTE_HOST, 0, 0,
                             SVANTE_OVERWRITE));
    return svante_particles_get(
        sum->probes, SVANTE_POTENTIAL, (double *)sum->values.data + 3 * probes,
        SVANTE_DOUBLE, SVANTE_HOST, 0, 0, SVANTE_OVERWRITE);
}

static svante_status place_probes(struct own_sum *sum, struct owned *probes,
                                  unsigned outputs)
{
    const size_t bytes = 3 * sizeof(double);
    const double *position = NULL;

    TRY(owned_reals(probes, SVANTE_POSITION, &position));
    TRY(owned_expect(probes, outputs));
    TRY(reserve_items(probes->ranks, &sum->points, probes->total, bytes));
    memset(sum->points.data, 0, (size_t)probes->total * bytes);
    memcpy((double *)sum->points.data + 3 * probes->first, position,
           (size_t)probes->count * bytes);
    return SVANTE_OK;
}

static svante_status probe_all(struct own_sum *sum, struct owned *probes,
                               unsigned outputs)
{
    struct ranks *ranks = probes->ranks;

    TRY(owned_count(probes));
    if (4 * probes->total > INT32_MAX)
        return FAIL(ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "a distributed sum takes at most %d probes", INT32_MAX / 4);
    AGREE(ranks, place_probes(sum, probes, outputs));
    TRY(ranks_add(ranks, sum->points.data, 3 * probes->total));
    AGREE(ranks, probe_own(sum, probes->total, outputs));
    TRY(ranks_add(ranks, sum->values.data, 4 * probes->total));

    const double *values = sum->values.data;
    double *field = owned_sums(probes, outputs, SVANTE_FIELD),
           *potential = owned_sums(probes, outputs, SVANTE_POTENTIAL);

    for (int64_t k = 0; k < 3 * probes->count && field; k++)
        field[k] += values[3 * probes->first + k];
    for (int64_t k = 0; k < probes->count && potential; k++)
        potential[k] += values[3 * probes->total + probes->first + k];
    return ranks_agree(ranks, owned_deliver(probes, outputs));
}

svante_status probe_jointly(struct distributed *on,
                            const struct solver_call *call)
{
    struct own_sum sum = {.on = on};
    struct owned probes = {.ranks = on->ranks, .store = call->probes};

    if (on->joint->solver->part != SVANTE_COULOMB_WHOLE)
        return FAIL(on->ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "a distributed sum has no probes of the long-range part "
                    "alone; add them to the store as uncharged particles");

    const svante_status status = probe_all(&sum, &probes, call->outputs);

    close_sum(&sum);
    owned_release(&probes);
    return status;
}
