/* Which method and precision a batch gets. Auto goes by the work that each does
 * on a sample. That runs on the CPU, and reads no clock, so the choice repeats.
 */
#ifndef SVANTE_ODE_CHOICE_H
#define SVANTE_ODE_CHOICE_H

#include "ode/batch.h"

struct method_choice {
    svante_ode_method method;
    double span;  /* of time, that it was made for */
    double steps; /* the most that one of the sample took over that span */
};

/* Sets them in a batch that will cover a span of time, in global steps or with
 * a step of 0. Auto may try the methods on a sample, and changes no system. */
svante_status settle_method(svante_ode *ode, double span, double step,
                            struct ode_batch *batch);

/* Has auto choose again if it had to take too many systems twice. */
void review_choice(svante_ode *ode, int64_t retaken);

#endif
