/* From the ids and the species that the terms name to the particles' indices.
 */
#include "dynamics/dynamics.h"

#include "core/number.h"

#include <inttypes.h>
#include <string.h>

struct store_marks marks_of(const svante_particles *particles)
{
    struct store_marks marks = {.id_revision = particles->id_revision};

    memcpy(marks.times_set, particles->times_set, sizeof marks.times_set);
    return marks;
}

/* On the host, for as long as the terms are being resolved. */
struct resolving {
    struct id_index ids;
    void *mass, *species;
    struct indexed_pair *pairs;
    struct growing bonded_terms;
};

/* Leaves a frozen particle no mass. The species may be NULL if none is. */
static svante_status weigh_particles(svante_dynamics *dynamics,
                                     const int64_t *species, double *mass)
{
    dynamics->frozen = 0;
    dynamics->total_mass = 0.0;
    for (int64_t i = 0; i < dynamics->particles->count; i++) {
        if (!(mass[i] > 0.0)) {
            message_set(dynamics->message,
                        "the mass at index %" PRId64 ", %s, is not positive", i,
                        format_real(mass[i]).text);
            dynamics->message->culprit[0] = i;
            return SVANTE_ERROR_DATA;
        }
        if (species && is_frozen(dynamics, species[i])) {
            dynamics->frozen++;
            mass[i] = 0.0;
        }
        dynamics->total_mass += mass[i];
    }
    return SVANTE_OK;
}

static bool names_ids(const svante_dynamics *dynamics)
{
    int64_t named = dynamics->exclusions.count + dynamics->constraints.count;

    for (int form = 0; form < BONDED_FORMS; form++)
        named += dynamics->bonded[form].count;
    return named > 0;
}

static svante_status resolve_with(svante_dynamics *dynamics,
                                  struct resolving *host)
{
    svante_particles *particles = dynamics->particles;
    struct backend *backend = dynamics->backend;

    TRY(store_download(particles, SVANTE_MASS, &host->mass));
    if (dynamics->pair_terms || dynamics->frozen_species.used > 0)
        TRY(store_download(particles, SVANTE_SPECIES, &host->species));
    TRY(weigh_particles(dynamics, host->species, host->mass));
    if (names_ids(dynamics))
        TRY(ids_open(&host->ids, particles));
    TRY(hold_frozen(dynamics, &host->ids, host->mass));
    TRY(bonded_index(dynamics->bonded, &host->ids, &host->bonded_terms));
    if (dynamics->pair_terms)
        TRY(exclusions_index(&dynamics->exclusions, &host->ids, &host->pairs));

    const struct census census = {particles->count, dynamics->exclusions.count,
                                  host->species, host->pairs};

    for (struct pair_term *term = dynamics->pair_terms; term; term = term->next)
        TRY(pair_term_enrol(backend, term, &census, &host->bonded_terms));
    TRY(bonded_upload(backend, &host->bonded_terms, particles->count,
                      &dynamics->bonded_layout));
    return constraints_upload(backend, &dynamics->constraints, &host->ids,
                              host->mass, dynamics->ops->links_per_bundle,
                              &dynamics->constraint_layout);
}

svante_status resolve_terms(svante_dynamics *dynamics)
{
    const struct store_marks now = marks_of(dynamics->particles),
                             *then = &dynamics->at_resolving;
    struct resolving host = {.ids.message = dynamics->message};

    if (dynamics->resolved && now.id_revision == then->id_revision &&
        now.times_set[SVANTE_MASS] == then->times_set[SVANTE_MASS] &&
        now.times_set[SVANTE_SPECIES] == then->times_set[SVANTE_SPECIES])
        return SVANTE_OK;

    const svante_status status = resolve_with(dynamics, &host);

    ids_close(&host.ids);
    free(host.mass);
    free(host.species);
    free(host.pairs);
    free(host.bonded_terms.data);
    dynamics->resolved = status == SVANTE_OK;
    dynamics->at_resolving = now;
    dynamics->laid_out = false;
    return status;
}
