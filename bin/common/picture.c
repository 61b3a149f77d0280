#include "common/picture.h"

#include <stdlib.h>

#define MOST_CURVES 8
#define MOST_POINTS 2001
#define OWN_STEPS 1000

/* The sweep that varies fastest, if the batch has two of its values. */
static const struct sweep *plotted_sweep(const struct systems *systems)
{
    for (int k = systems->sweep_count - 1; k >= 0; k--)
        if (systems->sweeps[k].range.count > 1 && systems->count > 1)
            return &systems->sweeps[k];
    return NULL;
}

static double *point_at(const struct picture *picture, int64_t curve,
                        int64_t point)
{
    return picture->points +
           (curve * picture->curve_points + point) * (1 + picture->variables);
}

static void take_point(const struct picture *picture,
                       const struct systems *systems, int64_t system, double x,
                       double *point)
{
    point[0] = x;
    for (int k = 0; k < picture->variables; k++)
        point[1 + k] =
            column_value(&systems->columns.list[picture->shown[k]], system);
}

static svante_status make_points(struct tool *tool, struct picture *picture)
{
    const size_t values = (size_t)(picture->curves * picture->curve_points *
                                   (1 + picture->variables));

    picture->points = malloc((values + 1) * sizeof(double));
    if (!picture->points)
        return FAIL_HOST_MEMORY(&tool->message, values * sizeof(double));
    for (size_t k = 0; k < values; k++)
        picture->points[k] = NAN;
    return SVANTE_OK;
}

svante_status picture_begin(struct tool *tool, struct picture *picture,
                            const struct systems *systems, double step)
{
    const double span = fabs(farthest_end(systems) - systems->start);
    const double steps = step > 0 ? ceil(span / step) : OWN_STEPS;

    picture->variables = (int)smaller(
        MAX_SERIES, count_columns(&systems->columns, KIND_VARIABLE));
    for (int k = 0; k < picture->variables; k++)
        picture->shown[k] = k;
    picture->sweep = plotted_sweep(systems);
    if (picture->sweep) {
        const int64_t run =
            smaller(picture->sweep->range.count, systems->count);

        picture->curves = smaller(MOST_CURVES, systems->count / run);
        picture->curve_points = smaller(MOST_POINTS, run);
        return make_points(tool, picture);
    }
    picture->curves = smaller(MOST_CURVES, systems->count);
    picture->curve_points = MOST_POINTS;
    picture->looks_per_point =
        (int64_t)fmin(fmax(1, ceil(steps / (MOST_POINTS - 1))), 1e18);
    if (step == 0)
        TRY(systems_sample(tool, systems, picture->curves, &picture->sample));
    return make_points(tool, picture);
}

bool picture_follows_solve(const struct picture *picture)
{
    return picture->points && !picture->sweep && !picture->sample.memory;
}

/* Looks that are thinned out overwrite each other, so the last one stays. */
void picture_look(struct picture *picture, const struct systems *systems)
{
    const struct column *times = first_column(&systems->columns, KIND_TIME);
    const int64_t point =
        smaller(divide_up(picture->looks++, picture->looks_per_point),
                picture->curve_points - 1);

    for (int64_t curve = 0; curve < picture->curves; curve++) {
        const int64_t system =
            spread_index(curve, picture->curves, systems->count);

        if (!has_failed(systems, system))
            take_point(picture, systems, system, column_value(times, system),
                       point_at(picture, curve, point));
    }
}

static svante_status watch_sample(struct tool *tool, void *user,
                                  const struct systems *sample)
{
    (void)tool;
    picture_look(user, sample);
    return SVANTE_OK;
}

static svante_status solve_sample(struct tool *tool, struct picture *picture,
                                  const struct solver *solver)
{
    struct solve solve = {.step = even_step(&picture->sample, OWN_STEPS),
                          .watch = watch_sample,
                          .user = picture};

    return solve_systems(tool, solver, &picture->sample, &solve);
}

/* A swept variable's array now holds its end, so x comes from the sweep. */
static void take_end_values(const struct picture *picture,
                            const struct systems *systems)
{
    const int64_t run = smaller(picture->sweep->range.count, systems->count);

    for (int64_t curve = 0; curve < picture->curves; curve++)
        for (int64_t point = 0; point < picture->curve_points; point++) {
            const int64_t along =
                spread_index(point, picture->curve_points, run);
            const int64_t system =
                along + run * spread_index(curve, picture->curves,
                                           systems->count / run);

            if (!has_failed(systems, system))
                take_point(picture, systems, system,
                           range_value(&picture->sweep->range, along),
                           point_at(picture, curve, point));
        }
}

svante_status picture_draw(struct tool *tool, struct picture *picture,
                           const struct solver *solver,
                           const struct systems *systems)
{
    const struct column *list = systems->columns.list;
    const struct sweep *sweep = picture->sweep;
    struct plot plot = {.x_label = sweep ? list[sweep->column].name : "t",
                        .y_label = sweep ? "end value" : "value",
                        .right_label = picture->right_label,
                        .curve_points = picture->curve_points,
                        .series_count = picture->variables};

    if (picture->time_label && !sweep)
        plot.x_label = picture->time_label;
    if (picture->value_label)
        plot.y_label = picture->value_label;
    if (sweep)
        take_end_values(picture, systems);
    else if (picture->sample.memory)
        TRY(solve_sample(tool, picture, solver));
    for (int k = 0; k < picture->variables; k++)
        plot.series[k] = (struct series){
            .title = list[picture->shown[k]].name,
            .count = picture->curves * picture->curve_points,
            .x = picture->points,
            .y = picture->points + 1 + k,
            .stride = (size_t)(1 + picture->variables) * sizeof(double)};
    if (plot_choose_scales(&plot))
        return plot_draw(tool, picture->path, &plot);
    tool_warn(tool, "--plot: there is nothing to draw");
    return SVANTE_OK;
}

void picture_free(struct picture *picture)
{
    systems_free(&picture->sample);
    free(picture->points);
}
