/* A solver with host arrays bound, each system's values side by side. Failures
 * bail out. */
#ifndef SVANTE_TESTS_ODE_CASE_H
#define SVANTE_TESTS_ODE_CASE_H

#include "support/ode_problem.h"
#include "support/tap.h"

#define FOR_EACH_METHOD(method)                       \
    for (svante_ode_method method = SVANTE_ODE_RADAU; \
         (method) <= SVANTE_ODE_RK; (method)++)

struct ode_case {
    svante_ode_model *model;
    svante_ode *ode;
    int64_t count, variables;
    double *state, *time;
    double *parameter; /* the first; the others keep the text's values */
    int32_t *status;
    int64_t *accepted, *rejected, *rate_calls;
};

struct ode_case case_of_text(svante_context *context, const char *text,
                             int64_t count);

/* Takes over the model. */
struct ode_case case_of_model(svante_ode_model *model, int64_t count);

/* With its parameter and tolerances set. */
struct ode_case case_of_problem(svante_context *context,
                                const struct ode_problem *problem,
                                int64_t count, double rtol);

/* Puts the states back to the text's start. */
void case_restart(const struct ode_case *batch);

/* From the text's start at time 0. Returns the number that failed. */
int64_t case_run(const struct ode_case *batch, svante_ode_method method,
                 double end);

/* Whether some systems of two cases ended alike, bit for bit. */
bool case_same(const struct ode_case *a, int64_t a_first,
               const struct ode_case *b, int64_t b_first, int64_t count);

double case_figure(const struct ode_case *batch, svante_ode_figure figure);

void case_free(struct ode_case *batch);

#endif
