/* What the Bessel cutoff leaves out, in units of the period. */
#ifndef SVANTE_COULOMB_MMM1D_ERROR_H
#define SVANTE_COULOMB_MMM1D_ERROR_H

#include "core/message.h"

/* Bounds the force of the terms beyond the cutoff, at rho or farther. */
double bessel_tail(double rho, int64_t cutoff);

/* The smallest cutoff whose tail is at most error, or limit + 1. */
int64_t bessel_cutoff_for(double rho, double error, int64_t limit);

/* A distance beyond which that tail is at most error. */
double bessel_reach(int64_t cutoff, double error);

svante_status check_switch_radius(double switch_radius, double period,
                                  struct message *message);

#endif
