#include "ode/team_lanes.h"

#include "ode/exprb43_math.h"

#define METHOD SVANTE_ODE_EXPRB43
#define METHOD_LANES OWN_KERNELS(exprb43_lanes)
#include "ode/method_loops.h"
