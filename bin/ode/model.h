/* A model's columns, and the solver that works on them. */
#ifndef SVANTE_BIN_ODE_MODEL_H
#define SVANTE_BIN_ODE_MODEL_H

#include "common/solve.h"

svante_status columns_of_model(struct tool *tool, svante_ode_model *model,
                               struct columns *columns);

/* The caller destroys its svante_ode. */
svante_status solver_of_model(struct tool *tool, svante_ode_model *model,
                              struct solver *solver);

#endif
