#include "ode/team_lanes.h"

#include "ode/rosenbrock_math.h"

#define METHOD SVANTE_ODE_ROSENBROCK
#define METHOD_LANES OWN_KERNELS(rosenbrock_lanes)
#include "ode/method_loops.h"
