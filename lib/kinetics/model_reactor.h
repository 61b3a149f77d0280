/* A reactor as a kind of ODE model. */
#ifndef SVANTE_KINETICS_MODEL_REACTOR_H
#define SVANTE_KINETICS_MODEL_REACTOR_H

#include "kinetics/network.h"
#include "ode/model.h"

/* It outlives its model. */
struct reactor_form {
    const struct network *network;
    bool constant_volume, by_density, has_sources, observes;
    int8_t
        narrow_by_lanes[33]; /* whether the sums fit: 1, -1, or 0 if untried */
};

/* Its variables are T and then the species. The columns are as in layout.h. */
svante_status reactor_model_create(svante_context *context,
                                   struct reactor_form *form,
                                   svante_ode_model **model);

#endif
