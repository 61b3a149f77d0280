/* The operations of a model's formulas. */
#ifndef SVANTE_ODE_OPERATIONS_MATH_H
#define SVANTE_ODE_OPERATIONS_MATH_H

#include "core/portable.h"

#define MAX_BESSEL_ORDER 1000

/* X(name, operands, cost in additions, value from a, b and c). A truth is 1 or
 * 0. No choice hides a NaN in what it goes by. */
#define FOR_EACH_OPERATION(X)                                               \
    X(ADD, 2, 1, a + b)                                                     \
    X(SUBTRACT, 2, 1, a - b)                                                \
    X(MULTIPLY, 2, 1, (a * b))                                              \
    X(MULTIPLY_ADD, 3, 1, (a * b) + c)                                      \
    X(DIVIDE, 2, 6, a / b)                                                  \
    X(NEGATE, 1, 1, -a)                                                     \
    X(POWER, 2, 80, pow(a, b))                                              \
    X(SQRT, 1, 8, sqrt(a))                                                  \
    X(EXP, 1, 20, exp(a))                                                   \
    X(LOG, 1, 30, log(a))                                                   \
    X(LOG10, 1, 30, log10(a))                                               \
    X(SIN, 1, 40, sin(a))                                                   \
    X(COS, 1, 40, cos(a))                                                   \
    X(TAN, 1, 50, tan(a))                                                   \
    X(ASIN, 1, 50, asin(a))                                                 \
    X(ACOS, 1, 50, acos(a))                                                 \
    X(ATAN, 1, 40, atan(a))                                                 \
    X(ATAN2, 2, 60, atan2(a, b))                                            \
    X(SINH, 1, 50, sinh(a))                                                 \
    X(COSH, 1, 40, cosh(a))                                                 \
    X(TANH, 1, 40, tanh(a))                                                 \
    X(ERF, 1, 50, erf(a))                                                   \
    X(ERFC, 1, 60, erfc(a))                                                 \
    X(BESSEL_J, 2, 200, is_order(a) ? bessel_j((int)a, b) : not_a_number()) \
    X(BESSEL_Y, 2, 200, is_order(a) ? bessel_y((int)a, b) : not_a_number()) \
    X(ABS, 1, 1, fabs(a))                                                   \
    X(FLOOR, 1, 1, floor(a))                                                \
    X(MOD, 2, 30, positive_remainder(a, b))                                 \
    X(LESS, 2, 2, a < b ? 1.0 : a >= b ? 0.0 : a + b)                       \
    X(EQUAL, 2, 2, a == b ? 1.0 : a < b || a > b ? 0.0 : a + b)             \
    X(SELECT, 3, 2, a == 0 ? c : isnan(a) ? a : b)

/* Those before OP_CONSTANT have operands. */
enum operation {
#define X(name, operands, cost, value) OP_##name,
    FOR_EACH_OPERATION(X)
#undef X
    OP_CONSTANT,
    OP_TIME,
    OP_VARIABLE,
    OP_PARAMETER
};

SHARED double not_a_number(void)
{
    return (double)NAN;
}

SHARED bool is_order(double order)
{
    return fabs(order) <= MAX_BESSEL_ORDER;
}

/* CUDA's functions take no negative order. */
SHARED double bessel_j(int order, double x)
{
    return (order < 0 && order % 2 ? -1 : 1) *
           jn(order < 0 ? -order : order, x);
}

SHARED double bessel_y(int order, double x)
{
    return (order < 0 && order % 2 ? -1 : 1) *
           yn(order < 0 ? -order : order, x);
}

SHARED double positive_remainder(double dividend, double divisor)
{
    const double remainder = fmod(dividend, divisor);

    return remainder < 0 ? remainder + divisor : remainder;
}

#define X(name, operands, cost, value)                         \
    SHARED double operate_##name(double a, double b, double c) \
    {                                                          \
        (void)b;                                               \
        (void)c;                                               \
        return value;                                          \
    }
FOR_EACH_OPERATION(X)
#undef X

/* A constant mask of the operations that can occur keeps the code short. */
SHARED double operate(int operation, uint64_t possible, double a, double b,
                      double c)
{
    switch (operation) {
#define X(name, operands, cost, value) \
    case OP_##name:                    \
        return possible >> OP_##name & 1 ? operate_##name(a, b, c) : 0;
        FOR_EACH_OPERATION(X)
#undef X
    default:
        return 0;
    }
}

#endif
