/* The walls that the flags describe. */
#include "integrate/model.h"

#include <string.h>

/* The first six are planes across the axes of the coordinates. */
#define WALL_NAMES "xlo|xhi|ylo|yhi|zlo|zhi|plane|cylinder|sphere"

enum {
    NAMED_PLANE = 6,
    NAMED_CYLINDER,
    NAMED_SPHERE
};

/* The radius, the centre and the axis. */
#define MOST_WALL_NUMBERS 7

/* Through the middle of the cell, along its periodic vector or else along z. */
static struct model_wall usual_tube(const struct model *model)
{
    const struct data_file *data = model->data;
    struct model_wall wall = {.direction = {0.0, 0.0, 1.0}};

    memcpy(wall.point, data->origin, sizeof wall.point);
    for (int n = 0; n < 9; n++) {
        wall.point[n % 3] += data->lattice[n] / 2;
        if (model->periodic >> n / 3 & 1)
            wall.direction[n % 3] = data->lattice[n];
    }
    return wall;
}

/* False if they are the wrong number of numbers. */
static bool shape_wall(const struct model *model, int name,
                       const double *numbers, int count,
                       struct model_wall *wall)
{
    if (name < NAMED_PLANE) {
        wall->point[name / 2] = numbers[0];
        wall->direction[name / 2] = name % 2 ? -1.0 : 1.0;
        return count == 1;
    }
    if (name > NAMED_PLANE) {
        *wall = usual_tube(model);
        wall->shape =
            name == NAMED_SPHERE ? SVANTE_WALL_SPHERE : SVANTE_WALL_CYLINDER;
        wall->radius = *numbers++;
        count--;
    }
    if (count >= 3)
        memcpy(wall->point, numbers, sizeof wall->point);
    if (count == 6)
        memcpy(wall->direction, numbers + 3, sizeof wall->direction);
    return count == 6 ? name != NAMED_SPHERE
                      : name != NAMED_PLANE && (count == 0 || count == 3);
}

static svante_status read_wall(struct tool *tool, const struct model *model,
                               const char *text, struct model_wall *wall)
{
    static const char *const forms[] = {"a coordinate", "X,Y,Z,NX,NY,NZ",
                                        "R[,X,Y,Z[,AX,AY,AZ]]", "R[,X,Y,Z]"};
    const struct assignment parts = split_assignment(text);
    const int name = choice_index(WALL_NAMES, parts.name);
    double numbers[MOST_WALL_NUMBERS] = {0};
    const int count = parse_numbers(parts.rest, MOST_WALL_NUMBERS, numbers);

    if (name < 0)
        return FAIL_USAGE(tool,
                          "--wall: \"%.80s\" is not one of %s, then = and "
                          "numbers, as in zlo=0 or cylinder=5",
                          text, WALL_NAMES);
    if (!shape_wall(model, name, numbers, count, wall))
        return FAIL_USAGE(tool, "--wall: in \"%.80s\", %.8s= needs %s", text,
                          parts.name, forms[larger(name + 1 - NAMED_PLANE, 0)]);
    wall->text = text;
    return SVANTE_OK;
}

static svante_status settle_strength(struct tool *tool, struct model *model)
{
    const bool has_pairs = model->largest_sigma > 0.0;
    const double unit = has_reduced_units(model) ? 1.0 : NAN;

    model->wall_epsilon = real_or(model->options->wall_epsilon,
                                  has_pairs ? model->largest_epsilon : unit);
    model->wall_sigma = real_or(model->options->wall_sigma,
                                has_pairs ? model->largest_sigma : unit);
    if (isnan(model->wall_epsilon + model->wall_sigma))
        return FAIL_USAGE(tool, "with no pair term to take them from, a wall "
                                "needs --wall-epsilon and --wall-sigma");
    return SVANTE_OK;
}

svante_status settle_walls(struct tool *tool, struct model *model)
{
    const struct model_options *options = model->options;

    while (flag_text(&options->walls, model->wall_count))
        model->wall_count++;
    if (model->wall_count == 0)
        return isnan(options->wall_epsilon) && isnan(options->wall_sigma)
                   ? SVANTE_OK
                   : FAIL_USAGE(tool, "--wall-epsilon and --wall-sigma need a "
                                      "--wall");
    ALLOCATE(&tool->message, model->walls, model->wall_count);
    for (int n = 0; n < model->wall_count; n++)
        TRY(read_wall(tool, model, flag_text(&options->walls, n),
                      model->walls + n));
    return settle_strength(tool, model);
}
