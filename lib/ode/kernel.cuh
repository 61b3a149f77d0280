// The end of a generated source, after its team, its model and its method.
#pragma once

#include "ode/course_math.h"

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, LEAST_BLOCKS)
    integrate(const __grid_constant__ ode_job job)
{
    MODEL_DESCRIPTION(model);
    team own = {&job, SHAPE};

    own.model = &model;
    own.tables = MODEL_TABLES(job);
    PLACE_MEMORY(own);
    integrate_systems(&own);
}
