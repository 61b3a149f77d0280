/* A pair term's members and jobs. */
#include "dynamics/pair_term.h"

#include "mesh/mesh.h"

#include <string.h>

/* A cube as wide as a column holds about so many members. */
#define MEMBERS_PER_CUBE 14

/* Among few members, a longer reach fills the clusters, up to so many cutoffs.
 */
#define LONGEST_REACH 2.0

/* In sigmas. With wider columns or a longer cell, a float loses digits. */
#define WIDEST_COLUMN 20.0
#define LONGEST_CELL 2000.0

/* The unit of energy, in epsilons, that suits the integer sums. */
#define ENERGY_UNIT 16.0

struct pair_control {
    struct alarms alarms;
    double one;
};

struct roll {
    int32_t *member_of; /* -1 for a particle that is none */
    int32_t *members;
    double *kinds, *population; /* of each member, and of each kind */
    struct growing partners;
};

static void add_tail(struct pair_term *term, const double *population)
{
    term->tail_energy = term->tail_virial = 0.0;
    for (int32_t k = 0; k < term->kinds * term->kinds; k++) {
        const struct coefficients pair = term->table[k];

        if (term->form != SVANTE_LENNARD_JONES_TAIL || pair.epsilon == 0.0)
            continue;

        const double third = pow(pair.sigma / pair.cutoff, 3);
        const double weight = 8 * M_PI / 3 * population[k / term->kinds] *
                              population[k % term->kinds] * pair.epsilon *
                              pow(pair.sigma, 3) * third;

        term->tail_energy += weight * (square(third) / 3 - 1);
        term->tail_virial += weight * (4 * square(third) / 3 - 2);
    }
}

/* The search leaves a scaled pair out, and a bonded term has what is left of
 * it.
 */
static svante_status scale_pair(const struct pair_term *term, struct roll *roll,
                                struct indexed_pair scaled,
                                struct growing *bonded_terms,
                                struct message *message)
{
    const int32_t a = roll->member_of[scaled.index[0]],
                  b = roll->member_of[scaled.index[1]];

    if (a < 0 || b < 0 || scaled.scale == 1.0)
        return SVANTE_OK;

    const struct coefficients pair =
        term->table[(int32_t)roll->kinds[a] * term->kinds +
                    (int32_t)roll->kinds[b]];
    const struct indexed_pair partners = {{a, b}, 0.0};
    const struct bonded_term rest = {
        .atom = {scaled.index[0], scaled.index[1]},
        .form = SCALED_PAIR,
        .parameter = {scaled.scale * pair.epsilon, pair.sigma, pair.cutoff,
                      scaled.scale * pair_shift(term, pair)}};

    TRY(growing_append(&roll->partners, &partners, sizeof partners, message));
    return rest.parameter[0] == 0.0
               ? SVANTE_OK
               : growing_append(bonded_terms, &rest, sizeof rest, message);
}

static svante_status call_roll(struct backend *backend, struct pair_term *term,
                               const struct census *census, struct roll *roll,
                               struct growing *bonded_terms)
{
    size_t members = 0;

    ALLOCATE(backend->message, roll->member_of, 2 * census->count);
    ALLOCATE(backend->message, roll->kinds, census->count + term->kinds);
    roll->members = roll->member_of + census->count;
    roll->population = roll->kinds + census->count;
    for (int32_t i = 0; i < census->count; i++) {
        const int32_t kind = pair_kind(term, census->species[i]);

        roll->member_of[i] = kind < 0 ? -1 : (int32_t)members;
        if (kind >= 0) {
            roll->members[members] = i;
            roll->kinds[members++] = kind;
            roll->population[kind]++;
        }
    }
    add_tail(term, roll->population);
    for (int64_t k = 0; k < census->pairs; k++)
        TRY(scale_pair(term, roll, census->pair[k], bonded_terms,
                       backend->message));
    term->members = (int32_t)members;
    term->has_partners = roll->partners.used > 0;
    if (members == 0)
        return SVANTE_OK;
    TRY(buffer_upload(backend, term->memory + PAIR_MEMBERS, roll->members,
                      members * sizeof *roll->members));
    TRY(buffer_upload(backend, term->memory + PAIR_KINDS, roll->kinds,
                      members * sizeof *roll->kinds));
    if (!term->has_partners)
        return SVANTE_OK;
    return partners_upload(
        backend, term->members,
        (const struct indexed_pair *)roll->partners.data,
        (int64_t)(roll->partners.used / sizeof(struct indexed_pair)),
        &term->partner_memory);
}

svante_status pair_term_enrol(struct backend *backend, struct pair_term *term,
                              const struct census *census,
                              struct growing *bonded_terms)
{
    struct roll roll = {0};
    const svante_status status =
        call_roll(backend, term, census, &roll, bonded_terms);

    free(roll.member_of);
    free(roll.kinds);
    free(roll.partners.data);
    return status;
}

static svante_status upload_table(struct backend *backend,
                                  struct pair_term *term, double reach)
{
    const bool wide = term->sort.to.wide;
    const int32_t entries = term->kinds * term->kinds;
    double *table = NULL;

    ALLOCATE(backend->message, table, entries * LJ_VALUES);
    for (int32_t k = 0; k < entries; k++) {
        const struct coefficients pair = term->table[k];
        const double sixth = pow(pair.sigma / reach, 6),
                     attraction =
                         24 * pair.epsilon / term->job.energy_unit * sixth;
        const double value[LJ_VALUES] = {
            2 * attraction * sixth, attraction, square(pair.cutoff / reach),
            pair_shift(term, pair) / term->job.energy_unit};

        for (int v = 0; v < LJ_VALUES; v++)
            set_value(table, wide, k * LJ_VALUES + v, value[v]);
        memcpy(term->job.only_entry, value, sizeof value);
    }

    const svante_status status =
        buffer_upload(backend, term->memory + PAIR_TABLE, table,
                      (size_t)entries * LJ_VALUES * value_bytes(wide));

    free(table);
    term->job.table = term->memory[PAIR_TABLE].data;
    return status;
}

static svante_status lay_out_sort(struct backend *backend,
                                  const struct pair_ops *ops,
                                  struct pair_term *term,
                                  const struct pair_setting *setting,
                                  const struct lattice *lattice, double reach)
{
    const double width =
        cbrt(MEMBERS_PER_CUBE * lattice->volume / term->members);
    struct sorted *to = &term->sort.to;

    TRY(buffer_upload(backend, term->memory + PAIR_CONTROL,
                      &(struct pair_control){.one = 1.0},
                      sizeof(struct pair_control)));

    struct pair_control *control = term->memory[PAIR_CONTROL].data;

    term->sort = (struct sort_job){
        .to.count = term->members,
        .lattice = *lattice,
        .position = setting->position,
        .charge = term->kinds > 1 ? term->memory[PAIR_KINDS].data : NULL,
        .per_charge = &control->one,
        .per_length =
            setting->shrinking > 1.0 ? &setting->stage.books->per_scale : NULL,
        .members = term->memory[PAIR_MEMBERS].data,
        .alarms = &control->alarms};
    bins_of_width(lattice, fmin(fmax(width, reach / 3), 2 * reach),
                  term->members, to->bins);
    to->wide = setting->wide ||
               fmax(lattice->length[0] / to->bins[0],
                    lattice->length[1] / to->bins[1]) >
                   WIDEST_COLUMN * term->largest.sigma ||
               most_of(lattice->length) > LONGEST_CELL * term->largest.sigma;
    return sort_reserve(backend, ops->bins, &term->sort_memory, &term->sort);
}

static svante_status lay_out_search(struct backend *backend,
                                    const struct pair_ops *ops,
                                    struct pair_term *term,
                                    const struct lattice *in_reaches)
{
    const size_t members = (size_t)term->members;
    struct near_job *near = &term->job.near;

    TRY(buffer_reserve_zeroed(backend, term->memory + PAIR_NEAR_SUMS,
                              members * NEAR_ROWS * sizeof(double)));
    TRY(buffer_reserve(backend, term->memory + PAIR_GROUP_SUMS,
                       (members / CLUSTER + 1) * PAIR_SUMS * sizeof(double)));
    *near = (struct near_job){.sources = term->sort.to,
                              .targets = term->sort.to,
                              .own = true,
                              .sums = term->memory[PAIR_NEAR_SUMS].data,
                              .virials = term->memory[PAIR_GROUP_SUMS].data,
                              .alarms = term->sort.alarms};
    if (term->has_partners)
        near->partners = partners_in(&term->partner_memory);
    near_lay_out(near, ops->lj->counts, in_reaches);
    return SVANTE_OK;
}

svante_status pair_term_lay_out(struct backend *backend,
                                const struct pair_ops *ops,
                                struct pair_term *term,
                                const struct pair_setting *setting)
{
    const double cutoff = term->largest.cutoff * setting->shrinking;
    struct lj_job *job = &term->job;
    struct lattice lattice;

    *job = (struct lj_job){.stage = setting->stage,
                           .kinds = term->kinds,
                           .energy_unit = ENERGY_UNIT * term->largest.epsilon,
                           .members = term->memory[PAIR_MEMBERS].data,
                           .position = setting->position,
                           .fenced = setting->cell->periodic != ALL_PERIODIC};
    TRY(enclose(setting->cell, setting->room, cutoff, &lattice, job->fences,
                backend->message));

    const double spacing =
        job->fenced ? 0.0 : cbrt(lattice.volume / term->members);
    const double reach = fmax(cutoff, fmin(spacing, LONGEST_REACH * cutoff));
    const struct lattice in_reaches = lattice_in_unit(lattice, reach);

    if (!near_can_reach(&in_reaches, 1.0))
        return FAIL(backend->message, SVANTE_ERROR_UNSUPPORTED,
                    "a pair term's cutoff reaches more than 250 images of the "
                    "cell each way");
    job->force_unit = job->energy_unit / reach;
    job->nearest_sq = fmin(setting->stage.periods.safe_sq / square(reach), 4.0);
    memcpy(job->axis, lattice.axis, sizeof job->axis);
    TRY(lay_out_sort(backend, ops, term, setting, &lattice, reach));
    TRY(upload_table(backend, term, reach));
    return lay_out_search(backend, ops, term, &in_reaches);
}

void pair_term_destroy(struct backend *backend, struct pair_term *term)
{
    for (int n = 0; n < PAIR_BUFFERS; n++)
        buffer_release(backend, term->memory + n);
    partners_release(backend, &term->partner_memory);
    sort_release(backend, &term->sort_memory);
    listed_free(&term->given);
    free(term->species);
    free(term->table);
    free(term);
}
