/* Exact results by a plain sum over images in long double, and the accuracy
 * contract as a check. It shares no formula and no code with the library. */
#ifndef SVANTE_TESTS_IMAGE_SUM_H
#define SVANTE_TESTS_IMAGE_SUM_H

#include "support/system.h"

/* The field and potential at a point, without the charge skip (or -1). */
void exact_at(const struct system *system, const double point[3], int64_t skip,
              double field[3], double *potential);

/* In bulk, by ewald_sum.h. */
struct results exact_results(const struct system *system);

/* The relative force error on so many particles, evenly spread. */
double sampled_force_error(const struct system *system, double (*force)[3],
                           int64_t samples);

/* The rms over count elements of a - b, where b may be NULL. */
double rms(const void *a, const void *b, int64_t count, int width);

/* Each relative to its scale in the contract. */
struct errors {
    double force, field, potential, energy, virial;
};

struct errors contract_errors(const struct system *system,
                              const struct results *got,
                              const struct results *exact);

/* The largest, with all but the force divided by their allowance of ten. */
double worst_error(struct errors errors);

/* Computes everything, then the forces alone, and tests both against the
 * contract. */
void check_contract(const struct setup *setup, const struct system *system,
                    const struct results *exact, double accuracy,
                    const char *name);

#endif
