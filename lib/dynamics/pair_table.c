/* A pair term's coefficients, for each two of its species. */
#include "dynamics/pair_term.h"

#include <inttypes.h>

static const char *coefficient_fault(const double *p)
{
    return p[0] < 0.0 || p[1] < 0.0 || p[2] < 0.0
               ? "epsilon, sigma or the cutoff is negative"
               : NULL;
}

const struct list_shape species_pair_shape = {
    "species_pairs", "species pair", 2, 3, false, coefficient_fault};

static int compare_species(const void *a, const void *b)
{
    return compare_integers(*(const int64_t *)a, *(const int64_t *)b);
}

int32_t pair_kind(const struct pair_term *term, int64_t species)
{
    const int64_t *found = bsearch(&species, term->species, (size_t)term->kinds,
                                   sizeof species, compare_species);

    return found ? (int32_t)(found - term->species) : -1;
}

/* A species with no sigma of its own may still get one by mixing. */
static svante_status list_kinds(struct pair_term *term, struct message *message)
{
    const struct listed *given = &term->given;
    int64_t count = 0, kinds = 0;

    ALLOCATE(message, term->species, 2 * given->count);
    for (int64_t k = 0; k < 2 * given->count; k++)
        if (given->parameters[k / 2 * 3] > 0.0)
            term->species[count++] = given->ids[k];
    qsort(term->species, (size_t)count, sizeof *term->species, compare_species);
    for (int64_t k = 0; k < count; k++)
        if (k == 0 || term->species[k] != term->species[kinds - 1])
            term->species[kinds++] = term->species[k];
    if (kinds > MOST_KINDS)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "a pair term has %" PRId64 " species, but the most is %d",
                    kinds, MOST_KINDS);
    term->kinds = (int32_t)kinds;
    return SVANTE_OK;
}

/* Until it is listed or mixed, a pair's epsilon is NaN. */
static svante_status enter_listed(struct pair_term *term,
                                  struct message *message)
{
    const struct listed *given = &term->given;

    for (int32_t k = 0; k < term->kinds * term->kinds; k++)
        term->table[k].epsilon = NAN;
    for (int64_t k = 0; k < given->count; k++) {
        const int64_t *species = given->ids + 2 * k;
        const double *p = given->parameters + 3 * k;
        const struct coefficients pair = {p[0], p[1],
                                          p[2] > 0.0 ? p[2] : term->cutoff};
        const int32_t a = pair_kind(term, species[0]),
                      b = pair_kind(term, species[1]);

        if (a < 0 || b < 0)
            continue;

        struct coefficients *entry = term->table + a * term->kinds + b;

        if (!isnan(entry->epsilon) && !same_bytes(entry, &pair, sizeof pair))
            return FAIL(message, SVANTE_ERROR_DATA,
                        "species %" PRId64 " and %" PRId64
                        " are listed twice, with different parameters",
                        species[0], species[1]);
        if (pair.epsilon > 0.0 && pair.cutoff == 0.0 &&
            term->form != SVANTE_WCA)
            return FAIL(message, SVANTE_ERROR_ARGUMENT,
                        "species %" PRId64 " and %" PRId64 " have no cutoff",
                        species[0], species[1]);
        *entry = term->table[b * term->kinds + a] = pair;
    }
    return SVANTE_OK;
}

static void mix_the_rest(struct pair_term *term)
{
    const int32_t kinds = term->kinds;

    for (int32_t k = 0; k < kinds * kinds; k++) {
        const struct coefficients a = term->table[k / kinds * (kinds + 1)],
                                  b = term->table[k % kinds * (kinds + 1)];

        if (isnan(term->table[k].epsilon))
            term->table[k] = mix_coefficients(term->mixing, a, b);
    }
    for (int32_t k = 0; k < kinds * kinds; k++) {
        struct coefficients *pair = term->table + k;

        if (term->form == SVANTE_WCA)
            pair->cutoff = WCA_REACH * pair->sigma;
        if (!(pair->epsilon > 0.0 && pair->sigma > 0.0))
            *pair = (struct coefficients){0};
        term->largest =
            (struct coefficients){fmax(term->largest.epsilon, pair->epsilon),
                                  fmax(term->largest.sigma, pair->sigma),
                                  fmax(term->largest.cutoff, pair->cutoff)};
    }
}

svante_status pair_term_fill(struct pair_term *term, struct listed given,
                             struct message *message)
{
    TRY(listed_set(&term->given, &species_pair_shape, given, message));
    TRY(list_kinds(term, message));
    ALLOCATE(message, term->table, term->kinds * term->kinds);
    TRY(enter_listed(term, message));
    mix_the_rest(term);
    if (term->largest.epsilon == 0.0)
        term->kinds = 0;
    return SVANTE_OK;
}

double pair_shift(const struct pair_term *term, struct coefficients pair)
{
    double unused = 0.0;

    return pair.epsilon > 0.0 && (term->form == SVANTE_LENNARD_JONES_SHIFTED ||
                                  term->form == SVANTE_WCA)
               ? lennard_jones(pair.epsilon, pair.sigma, square(pair.cutoff),
                               &unused)
               : 0.0;
}
