/* A Coulomb plan as output. */
#ifndef SVANTE_BIN_PLAN_SUMMARY_H
#define SVANTE_BIN_PLAN_SUMMARY_H

#include "common/parameters.h"
#include "common/units.h"

/* A copy of a plan that outlives it. */
struct plan_summary {
    const char *method, *precision;
    struct parameters parameters;
    double estimated_error, measured_error, seconds;
};

struct plan_summary summarise_plan(const svante_coulomb_plan *plan);

/* Writes members, not a whole object. */
void json_plan(struct json *json, const struct plan_summary *plan);
void print_named_plan(FILE *stream, const char *label,
                      const struct plan_summary *plan,
                      const struct units *units);
void print_plan(FILE *stream, const struct plan_summary *plan,
                const struct units *units);

#endif
