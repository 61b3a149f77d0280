/* Exact results for charges and dipoles with all their images, in any cell. The
 * sums share no code with the library. */
#ifndef SVANTE_TESTS_IMAGE_SUM_H
#define SVANTE_TESTS_IMAGE_SUM_H

#include "support/contract.h"

struct results exact_results(const struct system *system);

/* The potentials and fields at the positions of points, which are no sources.
 */
struct results exact_at_probes(const struct system *system,
                               const struct system *points);

/* The relative force error on so many particles, evenly spread. For millions
 * of particles the sums have only about eight digits. */
double sampled_force_error(const struct system *system, double (*force)[3],
                           int64_t samples);

/* check_contract against these sums. */
void check_exactly(const struct setup *setup, const struct system *system,
                   double accuracy, const char *name);

/* The potentials and fields of a solver at points, against the contract. */
void check_probes(svante_context *context, const struct setup *setup,
                  const struct system *system, const struct system *points,
                  double accuracy, const char *name);

#endif
