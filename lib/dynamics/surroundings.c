/* The walls and the field, as the host sees them. */
#include "dynamics/dynamics.h"
#include "dynamics/external_math.h"

#include <inttypes.h>

/* In radians; enough for a direction that was typed with seven digits. */
#define MOST_MISALIGNMENT 1e-6

static const char *const shape_names[] = {"plane", "cylinder", "sphere"};

static bool is_finite_vector(const double vector[3])
{
    return vector && isfinite(vector[0] + vector[1] + vector[2]);
}

svante_status check_wall(svante_dynamics *dynamics, const struct wall *wall)
{
    TRY(require_positive(dynamics, "wall's epsilon", wall->epsilon, false));
    TRY(require_positive(dynamics, "wall's sigma", wall->sigma, false));
    if (!is_finite_vector(wall->point) || !is_finite_vector(wall->direction))
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the wall's point or direction is not finite, or its "
                    "direction is zero");
    if (fabs(vector_length(wall->direction) -
             (wall->shape != SVANTE_WALL_SPHERE)) > MOST_MISALIGNMENT)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the wall's direction is too long or too short");
    if (wall->shape == SVANTE_WALL_PLANE)
        return SVANTE_OK;
    TRY(require_positive(dynamics, "wall's radius", wall->radius, false));
    /* Otherwise the force would jump in the middle. */
    if (wall->radius < WCA_REACH * wall->sigma)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the %s's radius, %g, is less than the wall's reach of %g",
                    shape_names[wall->shape], wall->radius,
                    WCA_REACH * wall->sigma);
    return SVANTE_OK;
}

svante_status svante_dynamics_add_wall(svante_dynamics *dynamics,
                                       svante_wall_shape shape,
                                       const double *point,
                                       const double *direction, double radius,
                                       double epsilon, double sigma)
{
    struct wall wall = {
        .shape = shape, .radius = radius, .epsilon = epsilon, .sigma = sigma};

    TRY(require_between_steps(dynamics));

    struct externals *around = &dynamics->around;

    if ((unsigned)shape > SVANTE_WALL_SPHERE)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown wall shape %d", (int)shape);
    if (!point || (!direction && shape != SVANTE_WALL_SPHERE))
        return FAIL_NULL(dynamics->message, the point or the direction);
    if (around->walls == MOST_WALLS)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "there may be no more than %d walls", MOST_WALLS);
    for (int k = 0; k < 3; k++) {
        wall.point[k] = point[k];
        if (shape != SVANTE_WALL_SPHERE)
            wall.direction[k] = direction[k] / vector_length(direction);
    }
    TRY(check_wall(dynamics, &wall));
    around->wall[around->walls++] = wall;
    note_new_terms(dynamics);
    return SVANTE_OK;
}

svante_status svante_dynamics_set_field(svante_dynamics *dynamics,
                                        const double *field)
{
    TRY(require_between_steps(dynamics));
    if (!is_finite_vector(field))
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the field is NULL, NaN or infinite");
    for (int k = 0; k < 3; k++)
        if (field[k] != dynamics->around.field[k]) {
            dynamics->around.field[k] = field[k];
            dynamics->laid_out = false;
            dynamics->stale = true;
        }
    return SVANTE_OK;
}

svante_status check_walls_in_cell(svante_dynamics *dynamics)
{
    static const char *const rules[] = {
        "its normal must be at right angles to every periodic vector",
        "its axis must lie along the only periodic vector",
        "it needs a cell with no periodic axis"};
    const struct cell *cell = &dynamics->particles->cell;

    for (int n = 0; n < dynamics->around.walls; n++)
        for (int i = 0; i < 3; i++) {
            const struct wall *wall = dynamics->around.wall + n;
            double across[3];

            across_wall(wall, cell->vector[i], across);
            if (cell->periodic >> i & 1 &&
                vector_length(across) >
                    MOST_MISALIGNMENT * vector_length(cell->vector[i]))
                return FAIL(dynamics->message, SVANTE_ERROR_UNSUPPORTED,
                            "wall %d, a %s, cuts the periodic vector %c: %s",
                            n + 1, shape_names[wall->shape], 'a' + i,
                            rules[wall->shape]);
        }
    return SVANTE_OK;
}

/* The rank of the sum of the projections onto what the surroundings push along.
 */
int directions_pushed(const struct externals *around)
{
    const double strength = vector_length(around->field);
    const double tiny = square(MOST_MISALIGNMENT);
    double sum[3][3] = {{0}}, cofactor[3][3];

    for (int i = 0; i < 3; i++) {
        const double axis[3] = {i == 0, i == 1, i == 2};

        for (int k = 0; k < 3 && strength > 0.0; k++)
            sum[i][k] =
                around->field[i] / strength * around->field[k] / strength;
        for (int n = 0; n < around->walls; n++) {
            double across[3];

            across_wall(around->wall + n, axis, across);
            for (int k = 0; k < 3; k++)
                sum[i][k] += across[k];
        }
    }
    for (int i = 0; i < 3; i++)
        cross3(sum[(i + 1) % 3], sum[(i + 2) % 3], cofactor[i]);
    return (sum[0][0] + sum[1][1] + sum[2][2] > tiny) +
           (cofactor[0][0] + cofactor[1][1] + cofactor[2][2] > tiny) +
           (dot3(sum[0], cofactor[0]) > tiny);
}

svante_status explain_escape(svante_dynamics *dynamics, int64_t id,
                             const double position[3])
{
    const struct wall *wall = dynamics->around.wall;
    double inward[3];
    int n = 0;

    while (n + 1 < dynamics->around.walls &&
           wall_gap(wall + n, position, inward) > 0.0)
        n++;
    return FAIL(
        dynamics->message,
        dynamics->started ? SVANTE_ERROR_UNSTABLE : SVANTE_ERROR_DATA,
        "the particle with id %" PRId64 " %s wall %d, a %s, by %.3g", id,
        dynamics->started ? "has crossed" : "starts on the wrong side of",
        n + 1, shape_names[wall[n].shape],
        fabs(wall_gap(wall + n, position, inward)));
}
