/* The accuracy contract as a check. */
#ifndef SVANTE_TESTS_CONTRACT_H
#define SVANTE_TESTS_CONTRACT_H

#include "support/system.h"

/* The rms over count elements of a - b, where b may be NULL. */
double rms(const void *a, const void *b, int64_t count, int width);

/* Each relative to its scale in the contract. */
struct errors {
    double force, field, torque, potential, energy, virial;
};

struct errors contract_errors(const struct system *system,
                              const struct results *got,
                              const struct results *exact);

/* The largest, with all but the force divided by their allowance of ten. */
double worst_error(struct errors errors);

bool check_errors(struct errors errors, double accuracy, const char *name);

/* Of a sum of everything, and one of the forces alone. */
void check_both(const struct system *system, const struct results *all,
                const struct results *forces, const struct results *exact,
                double accuracy, const char *name);

/* Computes everything, then the forces alone, and tests both against the
 * contract. */
void check_contract(const struct setup *setup, const struct system *system,
                    const struct results *exact, double accuracy,
                    const char *name);

/* The same with a solver of its own. */
void check_method(svante_context *context, const struct system *system,
                  const struct results *exact, svante_coulomb_method method,
                  double accuracy, const char *name);

#endif
