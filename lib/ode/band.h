/* An order of the variables that keeps the Jacobian near its diagonal. */
#ifndef SVANTE_ODE_BAND_H
#define SVANTE_ODE_BAND_H

#include "ode/derive.h"

/* Sets order[k] to the variable that comes k-th. That is k itself, unless
 * another order saves work. */
svante_status order_for_band(const struct derivative *entries, size_t count,
                             int variables, int32_t *order,
                             struct message *message);

#endif
