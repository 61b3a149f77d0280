#include "ode/team_lanes.h"

#include "ode/rk_math.h"

#define METHOD SVANTE_ODE_RK
#define METHOD_LANES OWN_KERNELS(rk_lanes)
#include "ode/method_loops.h"
