/* A mechanism's reactions in the kernels' terms, for any team. */
#ifndef SVANTE_KINETICS_NETWORK_H
#define SVANTE_KINETICS_NETWORK_H

#include "core/growing.h"
#include "kinetics/layout.h"
#include "mechanism/mechanism.h"

/* Dearest first. A round of one kind can take reactions of the later ones. */
enum round_kind {
    ROUND_NONE,
    ROUND_FALLOFF,
    ROUND_THIRD_BODY,
    ROUND_WIDE,
    ROUND_ARRHENIUS,
    ROUND_CONSTANT,
    ROUND_KINDS
};

/* If it suits a round, each list of factors is padded to WIDE_SIDE. */
struct channel {
    struct general_reaction general; /* without its places in memory */
    struct table_list net;           /* of an irreversible one too */
    bool negative;
    enum round_kind kind;
    int index; /* in the mechanism */
};

/* All zeros is empty. */
struct network {
    const svante_mechanism *mechanism;
    int32_t *order; /* the mechanism's species at each place */
    int channel_count;
    struct channel *channels; /* sorted by kind */
    struct growing lists;     /* the start of any tables */
    int32_t coldest, hottest;
};

svante_status network_create(const svante_mechanism *mechanism,
                             struct network *network, struct message *message);
void network_free(struct network *network);

/* Sets the kinds, and the temperatures between which rounds are safe. */
svante_status classify_channels(struct network *network,
                                struct message *message);

static inline struct weighted *list_in(const struct network *network,
                                       struct table_list list)
{
    return (struct weighted *)((int32_t *)network->lists.data + list.at);
}

/* Its factors, then its colliders: the species whose concentrations it reads.
 * Those after the last species are padding. */
static inline int count_inputs(const struct general_reaction *reaction)
{
    return reaction->forward.count + reaction->reverse.count +
           reaction->colliders.count;
}

static inline int64_t input_of(const struct network *network,
                               const struct general_reaction *reaction, int k)
{
    const int factors = reaction->forward.count + reaction->reverse.count;

    if (k < reaction->forward.count)
        return list_in(network, reaction->forward)[k].species;
    return k < factors
               ? list_in(network,
                         reaction->reverse)[k - reaction->forward.count]
                     .species
               : list_in(network, reaction->colliders)[k - factors].species;
}

/* How many times a sum takes which of a reaction's scaled results, for a
 * species' net coefficient. */
#define MOST_REPEATS 4

static inline bool is_repeated(double amount)
{
    return fabs(amount) <= MOST_REPEATS && amount == floor(amount);
}

/* The offset of a table's next part, once it is aligned to some bytes. */
svante_status begin_part(struct growing *tables, size_t alignment, int32_t *at,
                         struct message *message);

#endif
