#include "ode/team_lanes.h"

#include "ode/exp4_math.h"

#define METHOD SVANTE_ODE_EXP4
#define METHOD_LANES OWN_KERNELS(exp4_lanes)
#include "ode/method_loops.h"
