#include "ode/team_lanes.h"

#include "ode/radau_math.h"

#define METHOD SVANTE_ODE_RADAU
#define METHOD_LANES OWN_KERNELS(radau_lanes)
#include "ode/method_loops.h"
