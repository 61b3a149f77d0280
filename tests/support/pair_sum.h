/* Sums over the images of pairs, in a cell with any periodic axes. */
#ifndef SVANTE_TESTS_PAIR_SUM_H
#define SVANTE_TESTS_PAIR_SUM_H

#include "support/multipole.h"

/* The periodic vectors come first, and unit vectors at right angles to them
 * complete the basis. Row i of reciprocal has a product of 1 with vector i. */
struct geometry {
    int periodic_axes;
    double vector[3][3], height[3], volume;
    long double reciprocal[3][3];
};

struct geometry geometry_of(const struct system *system);

/* to - from, less the periods that leave each of its fractions within 1/2. */
void fold(const struct geometry *geometry, const double to[3],
          const double from[3], double d[3], double fraction[3]);

/* erfc(alpha r) / r from all particles and images within the cutoff, with the
 * particle's own screening. */
void feel_neighbours(const struct system *system,
                     const struct geometry *geometry, int64_t i, double alpha,
                     double cutoff, struct felt *felt);

/* The distance to the nearest other particle or image, but for any on top of
 * it. */
double nearest_distance(const struct system *system, int64_t i);

/* Adds weight times erfc(alpha r) / r, for the nearest image of one pair. */
void add_pair(const struct system *system, int64_t i, int64_t j, double weight,
              double alpha, struct results *to);

/* Adds erfc(alpha r) / r for all pairs and images within the cutoff. */
void add_screened_pairs(const struct system *system, double alpha,
                        double cutoff, struct results *to);

/* Each pair folded, then shifted by all periods with n.n <= replicas^2. */
struct results replica_results(const struct system *system, int replicas);

#endif
