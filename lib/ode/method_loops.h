/* A method's kernel for the CPU. A file includes team_lanes.h and its stepper,
 * and defines METHOD and METHOD_LANES, before this. */
#include "ode/course_math.h"

static void integrate(const struct ode_job *job, struct lane_queue *queue)
{
    struct team team = {.job = job,
                        .shape = *queue->shape,
                        .seats = {.queue = queue},
                        .model = queue->model,
                        .tables = job->tables,
                        .model_memory = queue->memory};

    team.jacobian = team.model_memory + queue->model_reals;
    team.algebra =
        team.jacobian + (uses_jacobian(METHOD) ? team.shape.entries : 0);
    team.unused = team.algebra + algebra_reals(&team.shape, METHOD);
    integrate_systems(&team);
}

const struct lane_method METHOD_LANES = {integrate};
