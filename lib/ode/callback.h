/* A model of the caller's functions. */
#ifndef SVANTE_ODE_CALLBACK_H
#define SVANTE_ODE_CALLBACK_H

#include "ode/job.h"

struct callbacks {
    svante_ode_function rates, jacobian, event;
    void *user;
};

/* The parameters, then room for one system's arguments and a result. */
SHARED int64_t callback_reals(const struct ode_shape *shape, bool has_jacobian)
{
    return 2 * (int64_t)shape->parameters + shape->variables +
           (has_jacobian ? shape->entries : shape->variables);
}

#endif
