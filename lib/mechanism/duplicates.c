/* Reactions that are in a mechanism twice, by Cantera's rules. */
#include "mechanism/reaction.h"

#include <stdlib.h>

#define MAX_ALIKE 1000 /* reactions of the same species, compared in pairs */
#define RATIO_TOLERANCE 1e-8

static int compare_species(struct shares a, struct shares b)
{
    for (int k = 0; k < a.count && k < b.count; k++)
        if (a.list[k].species != b.list[k].species)
            return a.list[k].species - b.list[k].species;
    return a.count - b.count;
}

static int compare_sides(const struct signature *a, const struct signature *b)
{
    const int order = compare_species(a->sides[0], b->sides[0]);

    return order ? order : compare_species(a->sides[1], b->sides[1]);
}

static int compare_signatures(const void *first, const void *second)
{
    const struct signature *a = first, *b = second;
    const int order = compare_sides(a, b);

    return order ? order : a->reaction - b->reaction;
}

static bool in_proportion(const struct signature *a, const struct signature *b)
{
    double first = 0;

    for (int side = 0; side < 2; side++)
        for (int k = 0; k < a->sides[side].count; k++) {
            const double ratio =
                a->sides[side].list[k].amount / b->sides[side].list[k].amount;

            if (first == 0)
                first = ratio;
            if (fabs(ratio - first) > RATIO_TOLERANCE * first)
                return false;
        }
    return true;
}

static struct reaction *reaction_of(const struct loader *loader,
                                    const struct signature *signature)
{
    return (struct reaction *)loader->reactions.data + signature->reaction;
}

/* The position that a species has, or would have, among the efficiencies. */
static int position_of(struct shares efficiencies, int32_t species)
{
    int k = 0;

    while (k < efficiencies.count && efficiencies.list[k].species < species)
        k++;
    return k;
}

/* Species must be asked for in rising order, with *next starting at 0. */
static bool collides(const struct loader *loader,
                     const struct signature *signature, int32_t species,
                     int *next)
{
    const struct reaction *reaction = reaction_of(loader, signature);
    const struct shares listed = reaction->efficiencies;

    if (*next < listed.count && listed.list[*next].species == species)
        return listed.list[(*next)++].amount != 0;
    return reaction->default_efficiency != 0;
}

static int32_t species_in(struct shares list, int position)
{
    return position < list.count ? list.list[position].species : INT32_MAX;
}

/* The species that neither reaction lists are all alike. */
static bool overlap_in_m(const struct loader *loader, const struct signature *a,
                         const struct signature *b)
{
    const struct reaction *first = reaction_of(loader, a),
                          *second = reaction_of(loader, b);
    int next[2] = {0, 0};

    for (int listed = 0; listed < loader->species_count; listed++) {
        const int32_t species =
            (int32_t)smaller(species_in(first->efficiencies, next[0]),
                             species_in(second->efficiencies, next[1]));
        const bool in_a = collides(loader, a, species, &next[0]);

        if (collides(loader, b, species, &next[1]) && in_a)
            return true;
        if (species == INT32_MAX)
            break;
    }
    return false;
}

static bool share_a_collider(const struct loader *loader,
                             const struct signature *a,
                             const struct signature *b)
{
    if (a->collider != ANY_COLLIDER && b->collider != ANY_COLLIDER)
        return a->collider == b->collider;
    if (a->collider == NO_COLLIDER || b->collider == NO_COLLIDER)
        return false;
    if (a->collider != b->collider) {
        const struct signature *general = a->collider < 0 ? a : b;
        const int32_t named = (general == a ? b : a)->collider;
        int next =
            position_of(reaction_of(loader, general)->efficiencies, named);

        return collides(loader, general, named, &next);
    }
    return overlap_in_m(loader, a, b);
}

static svante_status exclude_collider(struct loader *loader,
                                      struct shares *efficiencies,
                                      int32_t species)
{
    const struct shares old = *efficiencies;
    const int at = position_of(old, species);
    const int after = at + (at < old.count && old.list[at].species == species);
    struct share *list = kept_array(loader, old.count + 1, sizeof *list);

    TRY(TAKEN(list));
    memcpy(list, old.list, (size_t)at * sizeof *list);
    list[at] = (struct share){species, 0};
    memcpy(list + at + 1, old.list + after,
           (size_t)(old.count - after) * sizeof *list);
    *efficiencies = (struct shares){at + 1 + old.count - after, list};
    return SVANTE_OK;
}

static svante_status settle_overlap(struct loader *loader,
                                    const struct signature *general,
                                    const struct signature *named)
{
    if (loader->overlap_rule == OVERLAP_EXCLUDE)
        return exclude_collider(loader,
                                &reaction_of(loader, general)->efficiencies,
                                named->collider);
    if (loader->overlap_rule == OVERLAP_WARN)
        WARN(loader, named->place,
             "reaction %.100s: its collider also counts in the M of %s:%d",
             named->text, general->place.file, general->place.line);
    return SVANTE_OK;
}

static svante_status compare_pair(struct loader *loader,
                                  struct signature *earlier,
                                  struct signature *later)
{
    if (earlier->duplicate && later->duplicate) {
        earlier->has_partner = later->has_partner = true;
        return SVANTE_OK;
    }
    if (earlier->form != later->form ||
        earlier->broadening != later->broadening ||
        !in_proportion(earlier, later))
        return SVANTE_OK;
    if (earlier->turned != later->turned &&
        !reaction_of(loader, earlier)->reversible &&
        !reaction_of(loader, later)->reversible)
        return SVANTE_OK;
    if (!share_a_collider(loader, earlier, later))
        return SVANTE_OK;
    earlier->has_partner = later->has_partner = true;
    if (earlier->collider != later->collider &&
        loader->overlap_rule != OVERLAP_REFUSE)
        return earlier->collider == ANY_COLLIDER
                   ? settle_overlap(loader, earlier, later)
                   : settle_overlap(loader, later, earlier);
    return REFUSE_REACTION(loader, later,
                           "it is an undeclared duplicate of %s:%d",
                           earlier->place.file, earlier->place.line);
}

static svante_status check_alike(struct loader *loader, struct signature *alike,
                                 int count)
{
    if (count > MAX_ALIKE)
        return REFUSE_REACTION(loader, &alike[MAX_ALIKE],
                               "more than %d reactions have these species",
                               MAX_ALIKE);
    for (int later = 1; later < count; later++) {
        svante_status status = SVANTE_OK;

        for (int k = 0; k < later && status == SVANTE_OK; k++)
            status = compare_pair(loader, &alike[k], &alike[later]);
        TRY(carry_on(loader, status));
    }
    /* After a refusal the partner may just be missing from the list. */
    for (int k = 0; k < count && !loader->problem_count; k++)
        if (alike[k].duplicate && !alike[k].has_partner)
            WARN(loader, alike[k].place,
                 "reaction %.100s: it is marked as a duplicate but has none",
                 alike[k].text);
    return SVANTE_OK;
}

svante_status check_duplicates(struct loader *loader)
{
    struct signature *list = (struct signature *)loader->signatures.data;
    const int count = loader->reaction_count;

    for (int k = 0; k < count; k++) {
        const struct shares left = list[k].sides[0], right = list[k].sides[1];

        list[k].turned = compare_species(left, right) > 0;
        list[k].sides[list[k].turned] = left;
        list[k].sides[!list[k].turned] = right;
    }
    if (count)
        qsort(list, (size_t)count, sizeof *list, compare_signatures);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_sides(&list[first], &list[end]) == 0)
            end++;
        TRY(carry_on(loader, check_alike(loader, list + first, end - first)));
    }
    return SVANTE_OK;
}
