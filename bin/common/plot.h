/* Plots, drawn by gnuplot. No text from a user reaches its script. */
#ifndef SVANTE_BIN_PLOT_H
#define SVANTE_BIN_PLOT_H

#include "common/tool.h"

struct series {
    const char *title;
    bool joined;
    int64_t count;
    const double *x,
        *y;        /* points that a logarithmic axis cannot show are left out */
    size_t stride; /* bytes from one point to the next */
};

/* The y axis is logarithmic. */
struct plot {
    const char *x_label, *y_label;
    bool log_x;
    int series_count;
    struct series series[4];
};

/* Refuses a name that ends in neither .svg nor .png. NULL is no plot. */
svante_status plot_check_name(struct tool *tool, const char *path);

svante_status plot_draw(struct tool *tool, const char *path,
                        const struct plot *plot);

#endif
