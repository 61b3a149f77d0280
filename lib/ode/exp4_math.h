/* The method exp4 of Hochbruck, Lubich and Selhofer (SIAM J. Sci. Comput. 19,
 * 1552, 1998), of order 4, with its embedded formula of order 3. */
#ifndef SVANTE_ODE_EXP4_MATH_H
#define SVANTE_ODE_EXP4_MATH_H

#include "ode/exponential_math.h"

HOT const struct exponential_method *exponential_method(void)
{
    static const struct exponential_method method = {
        {3, 3, 3},
        {0, 0.5, 1},
        {{0},
         {-7.0 / 300, 97.0 / 150, -37.0 / 300},
         {59.0 / 300, -7.0 / 75, 269.0 / 300, 2.0 / 3, 2.0 / 3, 2.0 / 3}},
        {0, 0, 1, 1, -4.0 / 3, 1, 1.0 / 6},
        {0, 0, 0, 1.5, -2.0 / 3, 0.5, -1.0 / 3}};

    return &method;
}

#endif
