/* Checking a reaction and adding it to a mechanism. */
#ifndef SVANTE_MECHANISM_REACTION_H
#define SVANTE_MECHANISM_REACTION_H

#include "mechanism/equation.h"

/* A reaction as a reader collects it. Its arrays are scratch memory. */
struct draft {
    struct equation equation;
    struct side orders;
    bool has_orders; /* other than the reactants' amounts */
    bool duplicate;
    bool names_collider; /* a species on both sides is said to be one */
    bool is_elementary;  /* or said not to be */

    int efficiency_count;
    struct share *efficiencies;
    struct pressure_rate *pressures;
    double *chebyshev_terms; /* these alone are kept as they are */

    /* The reader sets the form, its numbers and the default efficiency. */
    struct reaction reaction;
};

/* What tells whether two reactions are the same. */
struct signature {
    struct place place;
    const char *text;
    int reaction;
    struct shares sides[2]; /* without the collider, in a standard order */
    bool turned;            /* the products come first */
    int32_t collider;
    enum rate_form form;
    enum broadening broadening;
    bool duplicate, has_partner;
};

svante_status draft_start(struct loader *loader, struct place place,
                          const char *equation, bool spaced,
                          struct draft *draft);

svante_status draft_set_order(struct loader *loader, struct draft *draft,
                              int32_t species, double order);

svante_status draft_size_chebyshev(struct loader *loader, struct draft *draft,
                                   double temperature_terms,
                                   double pressure_terms);

/* The species on both sides that Cantera takes for the third body of an
 * equation without M, or NO_COLLIDER. The efficiencies must be set. */
int32_t draft_written_collider(const struct draft *draft);

/* The order of the rate constant, or of the one at low pressure. The form and
 * the orders must be set. */
double draft_order(const struct draft *draft, bool low);

/* The draft's numbers must be in SI units. */
svante_status add_reaction(struct loader *loader, struct draft *draft);

svante_status check_balance(struct loader *loader,
                            const struct equation *equation);
svante_status check_duplicates(struct loader *loader);

static inline bool has_two_limits(enum rate_form form)
{
    return form == RATE_FALLOFF || form == RATE_ACTIVATED;
}

/* Checks the numbers of the rate, and puts PLOG's in order. */
svante_status check_rate(struct loader *loader, struct draft *draft);

#endif
