/* Plots, drawn by gnuplot. Labels reach its script only as plain text. */
#ifndef SVANTE_BIN_PLOT_H
#define SVANTE_BIN_PLOT_H

#include "common/tool.h"

#define MAX_SERIES 8 /* as many as gnuplot has colours */

struct series {
    const char *title;
    bool joined;
    int64_t count;
    const double *x,
        *y;        /* points that a logarithmic axis cannot show are left out */
    size_t stride; /* bytes from one point to the next */
};

struct plot {
    const char *x_label, *y_label;
    /* Unless NULL, the first series has a linear axis of its own. */
    const char *right_label;
    bool log_x, linear_y;
    bool x_fits; /* the points, instead of starting at 0 */
    /* If not 0, each series is a family of plain lines of this many points, and
     * the x axis fits them instead of starting at 0. */
    int64_t curve_points;
    int series_count;
    struct series series[MAX_SERIES];
};

/* Makes an axis logarithmic if its data are positive and span many decades, and
 * otherwise linear. A curve may start at 0. False if there is no point. */
bool plot_choose_scales(struct plot *plot);

/* Refuses a name that ends in neither .svg nor .png. NULL is no plot. */
svante_status plot_check_name(struct tool *tool, const char *path);

svante_status plot_draw(struct tool *tool, const char *path,
                        const struct plot *plot);

#endif
