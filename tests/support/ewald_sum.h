/* The textbook Ewald sum, to about 1e-14. It shares no code with the library,
 * and takes the cell as it is given. */
#ifndef SVANTE_TESTS_EWALD_SUM_H
#define SVANTE_TESTS_EWALD_SUM_H

#include "support/pair_sum.h"

/* In bulk. The particles fill this share of the cell, which only tunes it. */
void feel_bulk(const struct system *system, double filled,
               const struct targets *targets);

/* slab_sum.c */
void feel_slab(const struct system *system, const struct targets *targets);

#endif
