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
    /* A structured model's products of traces are often subnormal. */
    const unsigned before = STRUCTURED(&team) ? flush_subnormals() : 0;

    integrate_systems(&team);
    if (STRUCTURED(&team))
        restore_subnormals(before);
}

const struct lane_method METHOD_LANES = {integrate};
