/* The exponential Rosenbrock method of orders 4 and 3 of Hochbruck, Ostermann
 * and Schweitzer (SIAM J. Numer. Anal. 47, 786, 2009). */
#ifndef SVANTE_ODE_EXPRB43_MATH_H
#define SVANTE_ODE_EXPRB43_MATH_H

#include "ode/exponential_math.h"

HOT const struct exponential_method *exponential_method(void)
{
    static const struct exponential_method method = {
        {2, 1, 1},
        {0, 0.5, 1},
        {{0}, {0.5}, {0, 1, 0, 1}},
        {0, 1, 0, 0, 16, -48, 0, -2, 12},
        {0, 0, 0, 0, 0, -48, 0, 0, 12}};

    return &method;
}

#endif
