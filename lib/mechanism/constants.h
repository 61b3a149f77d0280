/* What the kernels share with the readers. */
#ifndef SVANTE_MECHANISM_CONSTANTS_H
#define SVANTE_MECHANISM_CONSTANTS_H

#define GAS_CONSTANT 8314.46261815324 /* J/(kmol K) */
#define STANDARD_PRESSURE 101325.0    /* Pa */

enum rate_form {
    RATE_ARRHENIUS,
    RATE_FALLOFF,   /* rate F Pr / (1 + Pr), where Pr = low [M] / rate */
    RATE_ACTIVATED, /* low F / (1 + Pr) */
    RATE_PLOG,
    RATE_CHEBYSHEV
};

#endif
