/* The methods' parameters, as flags and as output. */
#ifndef SVANTE_BIN_PARAMETERS_H
#define SVANTE_BIN_PARAMETERS_H

#include "common/json.h"
#include "common/tool.h"

enum {
    PLAN_PARAMETERS = SVANTE_DIRECT_REPLICAS + 1
};

/* NaN where not given, or not part of a plan. */
struct parameters {
    double value[PLAN_PARAMETERS];
};

struct parameters no_parameters(void);

/* Only a utility that sums dipoles takes the second. */
extern const struct flag parameter_flags[], replica_flags[];

/* Without its dashes. The three sides of the mesh share one. */
const char *parameter_flag(int parameter);
const char *parameter_label(int parameter);

/* Writes members, not a whole object. */
void json_parameters(struct json *json, const struct parameters *parameters);

/* A row of a summary, unless there is no parameter. */
void print_parameters(FILE *stream, const struct parameters *parameters,
                      const char *length_unit);

/* The cells of a table, for the parameters in a mask. NULL gives the titles. */
void print_parameter_cells(FILE *stream, unsigned mask,
                           const struct parameters *parameters);
unsigned parameter_mask(const struct parameters *parameters);

#endif
