/* A reactor on the CPU, a vector of cells at a time. */
#include "ode/team_lanes.h"

#include "kinetics/cell_math.h"

const struct lane_model OWN_KERNELS(reactor_lanes) = {
    .set_up = reactor_set_up,
    .rates = reactor_rates,
    .linearize = reactor_linearize,
    .event = reactor_event,
    .take = reactor_take,
    .give = reactor_give,
    .factor = reactor_factor,
    .solve = reactor_solve,
    .multiply = reactor_multiply};
