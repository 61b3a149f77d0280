/* The results' way from the domains back to the particles' owners. */
#include "mpi/distributed.h"

static bool is_wide(const struct distributed *on)
{
    return on->sum.whole.near.targets.wide;
}

static svante_status bring_back(struct distributed *on)
{
    return route_return(&on->domains.route[TO_DOMAIN], on->sum.results,
                        on->returned.data,
                        MESH_ROWS * value_bytes(is_wide(on)));
}

/* Of the nth particle in the list that went to the domains. */
HOT void add_result(const struct distributed *on, int64_t n, bool wide,
                    const struct accumulators *to, int64_t i)
{
    const struct delivery *delivery = &on->sum.control.delivery;
    double row[MESH_ROWS];

    load_rows(on->returned.data, wide, n, row);
    add_field(to, i, on->domains.lattice.axis, row, delivery->field_unit,
              to->force ? on->charge[i] : 0.0);
    if (to->potential)
        to->potential[i] += delivery->potential_unit * row[POTENTIAL_ROW];
}

svante_status p3m_deliver(struct distributed *on, unsigned outputs)
{
    const struct delivery *delivery = &on->sum.control.delivery;
    const int32_t *list = on->domains.list[TO_DOMAIN].data;
    const struct accumulators to = {
        .force = owned_sums(on->owned, outputs, SVANTE_FORCE),
        .potential = owned_sums(on->owned, outputs, SVANTE_POTENTIAL),
        .field = owned_sums(on->owned, outputs, SVANTE_FIELD),
        .energy = owned_sums(on->owned, outputs, SVANTE_ENERGY),
        .virial = owned_sums(on->owned, outputs, SVANTE_VIRIAL)};

    TRY(bring_back(on));
    for (int64_t n = 0; n < on->owned->count; n++)
        add_result(on, n, is_wide(on), &to, list[n]);
    add_system_results(&to, delivery->energy, delivery->virial);
    return ranks_agree(on->ranks, owned_deliver(on->owned, outputs));
}

svante_status p3m_read_sample(struct distributed *on,
                              const struct sample *sample, double (*values)[4])
{
    const struct owned *owned = on->owned;
    const int32_t *list = on->domains.list[TO_DOMAIN].data;
    int32_t *place = on->domains.words.data; /* which has served its turn */

    TRY(bring_back(on));
    for (int32_t n = 0; n < owned->count; n++)
        place[list[n]] = n;
    memset(values, 0, (size_t)sample->count * sizeof *values);
    for (int k = 0; k < sample->count; k++) {
        const int64_t i = sample->index[k] - owned->first;
        const struct accumulators to = {.field = values[k],
                                        .potential = values[k] + POTENTIAL_ROW};

        if (i >= 0 && i < owned->count)
            add_result(on, place[i], is_wide(on), &to, 0);
    }
    return ranks_add(on->ranks, values[0], 4 * (int64_t)sample->count);
}
