/* Chooses a method by the work that each does on a sample of the batch. The
 * sample runs on the CPU, and no clock is read, so the choice repeats. */
#ifndef SVANTE_ODE_CHOICE_H
#define SVANTE_ODE_CHOICE_H

#include "ode/batch.h"

struct method_choice {
    svante_ode_method method;
    double span;  /* of time, that it was made for */
    double steps; /* the most that one of the sample took over that span */
};

/* The batch's job reaches from the start to the last end. */
svante_status choose_method(svante_ode *ode, const struct ode_batch *batch,
                            struct method_choice *choice);

#endif
