/* Species that never move. The kernels know them by a mass of zero. */
#include "dynamics/dynamics.h"

#include <inttypes.h>

static int compare_species(const void *a, const void *b)
{
    return compare_integers(*(const int64_t *)a, *(const int64_t *)b);
}

svante_status svante_dynamics_set_frozen(svante_dynamics *dynamics,
                                         int64_t count, const int64_t *species)
{
    struct growing sorted = {0};

    TRY(require_between_steps(dynamics));
    if (count < 0 || count > INT32_MAX || (count > 0 && !species))
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the number of frozen species, %" PRId64
                    ", is outside 0..%d, or their array is NULL",
                    count, INT32_MAX);
    if (count > 0) {
        TRY(growing_append(&sorted, species, (size_t)count * sizeof *species,
                           dynamics->message));
        qsort(sorted.data, (size_t)count, sizeof *species, compare_species);
    }
    free(dynamics->frozen_species.data);
    dynamics->frozen_species = sorted;
    note_new_terms(dynamics);
    return SVANTE_OK;
}

bool is_frozen(const svante_dynamics *dynamics, int64_t species)
{
    const struct growing *sorted = &dynamics->frozen_species;

    return sorted->used > 0 &&
           bsearch(&species, sorted->data, sorted->used / sizeof species,
                   sizeof species, compare_species);
}

svante_status hold_frozen(svante_dynamics *dynamics, const struct id_index *ids,
                          const double *mass)
{
    struct backend *backend = dynamics->backend;
    struct buffer *masses = dynamics->memory + DYNAMICS_MOVING_MASS;
    const int64_t *id = dynamics->constraints.ids;
    const size_t bytes = (size_t)dynamics->particles->count * sizeof *mass;

    if (dynamics->frozen == 0)
        return SVANTE_OK;
    for (int64_t n = 0; n < 2 * dynamics->constraints.count; n++) {
        int32_t i = 0;

        TRY(ids_find(ids, "a constraint", id + n, 1, &i));
        if (mass[i] == 0.0)
            return FAIL(dynamics->message, SVANTE_ERROR_UNSUPPORTED,
                        "the particle with id %" PRId64
                        " is frozen, and so cannot be in a constraint",
                        id[n]);
    }
    TRY(buffer_reserve(backend, masses, bytes));
    return backend->ops->copy(backend, masses->data, mass, bytes);
}
