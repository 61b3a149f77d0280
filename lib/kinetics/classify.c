/* Which reactions suit the rounds. Those multiply the species' factors G, which
 * spares an exponential for each equilibrium, but can overflow in the cold. */
#include "kinetics/network.h"

#include <stdlib.h>

typedef double real;
#include "kinetics/nasa_math.h"

/* Leaves room for the concentrations, and for what lies between two trials. */
#define SAFE_POWER 900

/* Rounds have to serve between these. Trials go on outwards while they pass. */
#define USUAL_LOWEST 256
#define USUAL_HIGHEST 4096
#define LOWEST_TRIAL 16
#define HIGHEST_TRIAL 65536
#define TRIALS_PER_DOUBLING 8

/* Of the species' factors that are not padding. Too many for a fraction. */
static int width_of(const struct network *network, struct table_list list)
{
    int width = 0;

    for (int k = 0; k < list.count; k++) {
        const struct weighted factor = list_in(network, list)[k];

        width += factor.weight != 1
                     ? WIDE_SIDE + 1
                     : factor.species !=
                           ONE_AFTER(network->mechanism->species_count);
    }
    return width;
}

/* A round takes the equilibrium from the factors. */
static bool has_own_orders(const struct reaction *given)
{
    int matched = 0;

    for (int k = 0; k < given->orders.count; k++)
        for (int r = 0; r < given->reactants.count; r++)
            matched +=
                given->orders.list[k].species ==
                    given->reactants.list[r].species &&
                given->orders.list[k].amount == given->reactants.list[r].amount;
    return matched != given->orders.count || matched != given->reactants.count;
}

static enum round_kind kind_by_form(const struct network *network,
                                    const struct channel *channel)
{
    const struct reaction *given =
        &network->mechanism->reactions[channel->index];
    const struct general_reaction *general = &channel->general;
    const int64_t width = larger(width_of(network, general->forward),
                                 width_of(network, general->reverse));

    if (width > WIDE_SIDE || general->scales.count > 1 || general->sri ||
        (given->reversible && has_own_orders(given)))
        return ROUND_NONE;
    if (general->form != RATE_ARRHENIUS)
        return general->form == RATE_FALLOFF ? ROUND_FALLOFF : ROUND_NONE;
    if (general->has_third_body)
        return ROUND_THIRD_BODY;
    if (width > PLAIN_SIDE)
        return ROUND_WIDE;
    return general->rate.power == 0 && general->rate.barrier == 0
               ? ROUND_CONSTANT
               : ROUND_ARRHENIUS;
}

static struct temperature find_log_gibbs(const svante_mechanism *mechanism,
                                         double kelvin, double *log_gibbs)
{
    const struct temperature at = {kelvin, 1 / kelvin, log(kelvin)};

    for (int k = 0; k < mechanism->species_count; k++)
        log_gibbs[k] =
            evaluate_nasa(terms_at(&mechanism->species[k], kelvin), &at, true)
                .log_gibbs;
    return at;
}

static bool is_safe(const struct network *network,
                    const struct general_reaction *reaction,
                    const struct temperature *at, const double *log_gibbs)
{
    const struct table_list sides[] = {reaction->forward, reaction->reverse};
    double widest = fabs(log_constant(reaction->rate, at)), balance = 0;

    if (reaction->form == RATE_FALLOFF)
        widest = fmax(widest, fabs(log_constant(reaction->ratio, at)));
    for (int side = 0; side < 2; side++) {
        double positive = 0, negative = 0;

        for (int k = 0; k < sides[side].count; k++) {
            const double own =
                log_gibbs[list_in(network, sides[side])[k].species];

            *(own > 0 ? &positive : &negative) += own;
        }
        widest = fmax(widest, fmax(positive, -negative));
        balance = positive + negative - balance;
    }
    return fmax(widest, fabs(balance)) < SAFE_POWER;
}

/* Within the usual temperatures, takes unsafe reactions out of the rounds.
 * Returns whether all that remain are safe. */
static bool try_temperature(struct network *network, double kelvin,
                            double *log_gibbs)
{
    const struct temperature at =
        find_log_gibbs(network->mechanism, kelvin, log_gibbs);

    for (int c = 0; c < network->channel_count; c++) {
        struct channel *channel = &network->channels[c];

        if (channel->kind == ROUND_NONE ||
            is_safe(network, &channel->general, &at, log_gibbs))
            continue;
        if (kelvin < USUAL_LOWEST || kelvin > USUAL_HIGHEST)
            return false;
        channel->kind = ROUND_NONE;
    }
    return true;
}

/* The last temperature that passed. */
static int32_t try_outwards(struct network *network, int direction,
                            double *log_gibbs)
{
    double passed = USUAL_LOWEST;

    for (int trial = 0;; trial += direction) {
        const double kelvin =
            USUAL_LOWEST * exp2((double)trial / TRIALS_PER_DOUBLING);

        if (kelvin < LOWEST_TRIAL || kelvin > HIGHEST_TRIAL ||
            !try_temperature(network, kelvin, log_gibbs))
            return (int32_t)passed;
        passed = kelvin;
    }
}

svante_status classify_channels(struct network *network,
                                struct message *message)
{
    const size_t count =
        (size_t)ZERO_AFTER(network->mechanism->species_count) + 1;
    double *log_gibbs = calloc(count, sizeof *log_gibbs);

    if (!log_gibbs)
        return FAIL_HOST_MEMORY(message, count * sizeof *log_gibbs);
    for (int c = 0; c < network->channel_count; c++)
        network->channels[c].kind =
            kind_by_form(network, &network->channels[c]);
    network->hottest = try_outwards(network, 1, log_gibbs);
    network->coldest = try_outwards(network, -1, log_gibbs);
    free(log_gibbs);
    return SVANTE_OK;
}
