#include "ode/team_lanes.h"

#include "ode/rkc_math.h"

#define METHOD SVANTE_ODE_RKC
#define METHOD_LANES OWN_KERNELS(rkc_lanes)
#include "ode/method_loops.h"
