/* Exact results in bulk by the textbook Ewald sum, to about 1e-14. It shares no
 * code with the library, and takes the cell as it is given. */
#ifndef SVANTE_TESTS_EWALD_SUM_H
#define SVANTE_TESTS_EWALD_SUM_H

#include "support/system.h"

struct results ewald_results(const struct system *system);

/* The distance to the nearest other particle or image, but for any on top of
 * it. */
double bulk_nearest(const struct system *system, int64_t i);

/* Adds weight times erfc(alpha r) / r, for the nearest image of one pair. */
void add_pair(const struct system *system, int64_t i, int64_t j, double weight,
              double alpha, struct results *to);

/* Adds erfc(alpha r) / r for all pairs and images within the cutoff. */
void add_screened_pairs(const struct system *system, double alpha,
                        double cutoff, struct results *to);

#endif
