#include "mechanism/reaction.h"

#include <stdlib.h>

#define MAX_CHEBYSHEV_TERMS 32

svante_status draft_start(struct loader *loader, struct place place,
                          const char *equation, bool spaced,
                          struct draft *draft)
{
    *draft = (struct draft){.reaction.default_efficiency = 1};
    TRY(equation_read(loader, place, equation, spaced, &draft->equation));
    draft->orders = draft->equation.reactants;
    return SVANTE_OK;
}

svante_status draft_set_order(struct loader *loader, struct draft *draft,
                              int32_t species, double order)
{
    const double before = side_amount(&draft->orders, species);

    if (order == before)
        return SVANTE_OK;
    draft->has_orders = true;
    if (!side_add(&draft->orders, species, -before) ||
        !side_add(&draft->orders, species, order))
        return REFUSE_REACTION(loader, &draft->equation,
                               "more than %d species have an order", MAX_TERMS);
    return SVANTE_OK;
}

static bool is_term_count(double count)
{
    return count >= 1 && count <= MAX_CHEBYSHEV_TERMS && count == floor(count);
}

svante_status draft_size_chebyshev(struct loader *loader, struct draft *draft,
                                   double temperature_terms,
                                   double pressure_terms)
{
    struct chebyshev_rate *rate = &draft->reaction.chebyshev;

    if (!is_term_count(temperature_terms) || !is_term_count(pressure_terms))
        return REFUSE_REACTION(loader, &draft->equation,
                               "a Chebyshev rate needs 1 to %d terms each way",
                               MAX_CHEBYSHEV_TERMS);
    rate->temperature_terms = (int)temperature_terms;
    rate->pressure_terms = (int)pressure_terms;
    rate->terms = draft->chebyshev_terms =
        kept_array(loader, rate->temperature_terms * rate->pressure_terms,
                   sizeof *rate->terms);
    return TAKEN(rate->terms);
}

double draft_order(const struct draft *draft, bool low)
{
    const struct equation *equation = &draft->equation;
    const double order = side_total(&draft->orders);

    if (draft->reaction.form == RATE_FALLOFF)
        return order + low;
    if (draft->reaction.form == RATE_ACTIVATED)
        return order + low - 1;
    return order +
           (equation->collider == ANY_COLLIDER && !equation->in_parentheses);
}

static bool is_whole(const struct side *side)
{
    for (int k = 0; k < side->count; k++)
        if (side->list[k].amount != floor(side->list[k].amount))
            return false;
    return true;
}

int32_t draft_written_collider(const struct draft *draft)
{
    const struct side *left = &draft->equation.reactants;
    const struct side *right = &draft->equation.products;
    int32_t collider = NO_COLLIDER;
    int count = 0;

    if (draft->is_elementary || draft->equation.collider != NO_COLLIDER)
        return NO_COLLIDER;
    for (int k = 0; k < left->count; k++) {
        const int32_t species = left->list[k].species;
        const double fewer =
            fmin(left->list[k].amount, side_amount(right, species));

        if (fewer < 1)
            continue;
        if (draft->efficiency_count == 1 &&
            draft->efficiencies[0].species == species)
            return species;
        collider = species;
        count += 1 + (fewer > 1);
    }
    if (count == 1 && (draft->names_collider ||
                       (is_whole(left) && is_whole(right) &&
                        (side_total(left) == 3 || side_total(right) == 3))))
        return collider;
    return NO_COLLIDER;
}

static int compare_shares(const void *first, const void *second)
{
    const struct share *a = first, *b = second;

    return a->species - b->species;
}

static svante_status check_efficiencies(struct loader *loader,
                                        struct draft *draft)
{
    struct share *list = draft->efficiencies;
    int count = 0;

    if (draft->efficiency_count)
        qsort(list, (size_t)draft->efficiency_count, sizeof *list,
              compare_shares);
    for (int k = 0; k < draft->efficiency_count; k++) {
        const char *name = species_at(loader, list[k].species)->name;

        if (list[k].amount < 0)
            return REFUSE_REACTION(loader, &draft->equation,
                                   "the efficiency of %s is negative", name);
        if (!count || list[count - 1].species != list[k].species)
            list[count++] = list[k];
        else if (list[count - 1].amount != list[k].amount)
            return REFUSE_REACTION(loader, &draft->equation,
                                   "%s has two efficiencies", name);
    }
    draft->efficiency_count = count;
    if (draft->reaction.default_efficiency < 0)
        return REFUSE_REACTION(loader, &draft->equation, "%s",
                               "the default efficiency is negative");
    return SVANTE_OK;
}

/* In PLOG and Chebyshev rates a (+M) only says that pressure matters. */
static svante_status check_collider(struct loader *loader, struct draft *draft)
{
    struct equation *equation = &draft->equation;
    const enum rate_form form = draft->reaction.form;
    const char *fault = NULL;

    if (has_two_limits(form) && !equation->in_parentheses)
        fault = "a rate with two pressure limits needs (+M) or (+species)";
    else if (form == RATE_ARRHENIUS && equation->in_parentheses)
        fault = "a third body in parentheses needs a rate with two pressure "
                "limits";
    else if ((form == RATE_PLOG || form == RATE_CHEBYSHEV) &&
             (equation->in_parentheses ? equation->collider != ANY_COLLIDER
                                       : equation->collider == ANY_COLLIDER))
        fault = "PLOG and Chebyshev rates take no + M or (+species)";
    if (fault)
        return REFUSE_REACTION(loader, equation, "%s", fault);
    if (!has_two_limits(form) && equation->in_parentheses)
        equation->collider = NO_COLLIDER;
    return SVANTE_OK;
}

/* A named collider is the whole of [M]. Outside parentheses it simply stays
 * among the reactants, unless it has an efficiency. */
static svante_status settle_collider(struct loader *loader, struct draft *draft,
                                     int32_t *collider)
{
    struct equation *equation = &draft->equation;
    struct reaction *reaction = &draft->reaction;

    TRY(check_collider(loader, draft));
    TRY(check_efficiencies(loader, draft));
    *collider = equation->collider == NO_COLLIDER
                    ? draft_written_collider(draft)
                    : equation->collider;
    reaction->has_third_body = equation->collider != NO_COLLIDER;
    if (*collider == ANY_COLLIDER)
        return SVANTE_OK;
    if (*collider == NO_COLLIDER && draft->names_collider)
        return REFUSE_REACTION(loader, equation, "%s",
                               "it needs M, or one collider on both sides");
    if (draft->efficiency_count > 1 ||
        (draft->efficiency_count && draft->efficiencies->species != *collider))
        return REFUSE_REACTION(loader, equation, "%s",
                               "efficiencies need M as the third body");
    reaction->default_efficiency = 0;
    if (!reaction->has_third_body && draft->efficiency_count) {
        reaction->has_third_body = true;
        (void)side_add(&equation->reactants, *collider, -1);
        (void)side_add(&equation->products, *collider, -1);
        (void)side_add(&draft->orders, *collider, -1);
    } else if (reaction->has_third_body && !draft->efficiency_count) {
        draft->efficiencies = scratch_array(loader, 1, sizeof(struct share));
        TRY(TAKEN(draft->efficiencies));
        draft->efficiencies[draft->efficiency_count++] =
            (struct share){*collider, 1};
    }
    return SVANTE_OK;
}

static svante_status keep_shares(struct loader *loader, struct pool **pool,
                                 const struct share *list, int count,
                                 struct shares *kept)
{
    kept->count = count;
    kept->list =
        pool_copy(pool, list, (size_t)count * sizeof *list, loader->message);
    return TAKEN(kept->list);
}

static svante_status keep_reaction(struct loader *loader,
                                   const struct draft *draft)
{
    const struct equation *equation = &draft->equation;
    struct reaction reaction = draft->reaction;
    struct pool **kept = &loader->kept;

    reaction.reversible = equation->reversible;
    TRY(keep_shares(loader, kept, equation->reactants.list,
                    equation->reactants.count, &reaction.reactants));
    TRY(keep_shares(loader, kept, equation->products.list,
                    equation->products.count, &reaction.products));
    TRY(keep_shares(loader, kept, draft->orders.list, draft->orders.count,
                    &reaction.orders));
    TRY(keep_shares(loader, kept, draft->efficiencies, draft->efficiency_count,
                    &reaction.efficiencies));
    reaction.pressures =
        pool_copy(kept, draft->pressures,
                  (size_t)reaction.pressure_count * sizeof *draft->pressures,
                  loader->message);
    TRY(TAKEN(reaction.pressures));
    /* Either limit of zero stops the reaction, and would leave Pr undefined. */
    if (has_two_limits(reaction.form) &&
        (reaction.rate.factor == 0 || reaction.low.factor == 0)) {
        reaction.form = RATE_ARRHENIUS;
        reaction.broadening = BROADENING_NONE;
        reaction.rate = reaction.low = (struct arrhenius){0};
    }
    loader->reaction_count++;
    return growing_append(&loader->reactions, &reaction, sizeof reaction,
                          loader->message);
}

static svante_status keep_signature(struct loader *loader,
                                    const struct draft *draft, int32_t collider)
{
    const struct equation *equation = &draft->equation;
    struct side sides[2] = {equation->reactants, equation->products};
    struct signature signature = {.place = equation->place,
                                  .text = equation->text,
                                  .reaction = loader->reaction_count,
                                  .collider = collider,
                                  .form = draft->reaction.form,
                                  .broadening = draft->reaction.broadening,
                                  .duplicate = draft->duplicate};

    for (int k = 0; k < 2; k++) {
        if (collider >= 0 && !draft->reaction.has_third_body)
            (void)side_add(&sides[k], collider, -1);
        TRY(keep_shares(loader, &loader->scratch, sides[k].list, sides[k].count,
                        &signature.sides[k]));
    }
    return growing_append(&loader->signatures, &signature, sizeof signature,
                          loader->message);
}

svante_status add_reaction(struct loader *loader, struct draft *draft)
{
    int32_t collider = NO_COLLIDER;

    TRY(carry_on(loader, check_balance(loader, &draft->equation)));
    if (draft->has_orders && draft->equation.reversible)
        return REFUSE_REACTION(loader, &draft->equation, "%s",
                               "orders need an irreversible reaction");
    TRY(settle_collider(loader, draft, &collider));
    TRY(carry_on(loader, check_rate(loader, draft)));
    TRY(keep_signature(loader, draft, collider));
    return keep_reaction(loader, draft);
}
