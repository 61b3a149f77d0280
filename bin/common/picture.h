/* The picture of --plot: end values against a sweep, or else time courses. */
#ifndef SVANTE_BIN_PICTURE_H
#define SVANTE_BIN_PICTURE_H

#include "common/plot.h"
#include "common/solve.h"

/* Zeros but for the path and the labels are a picture that has not begun. */
struct picture {
    const char *path;          /* NULL for none */
    const struct sweep *sweep; /* along the x axis; NULL for time */
    struct systems sample;     /* as it was at the start, if solved apart */
    /* The first variables, unless the caller picks as many or fewer before a
     * point is taken. */
    int variables, shown[MAX_SERIES];
    /* Of the axes; NULL for the plain ones. The first variable has the right
     * axis to itself if that has a label. */
    const char *time_label, *value_label, *right_label;
    int64_t curves, curve_points;
    int64_t looks, looks_per_point;
    double *points; /* x and the variables, for each point of each curve */
};

/* Comes before the solve, whose global steps are step long, or 0 if it has none
 * that were asked for. */
svante_status picture_begin(struct tool *tool, struct picture *picture,
                            const struct systems *systems, double step);

/* Whether picture_look has to see the start and each global step. */
bool picture_follows_solve(const struct picture *picture);
void picture_look(struct picture *picture, const struct systems *systems);

/* Comes after the solve, and may use the solver for a small one of its own. */
svante_status picture_draw(struct tool *tool, struct picture *picture,
                           const struct solver *solver,
                           const struct systems *systems);

void picture_free(struct picture *picture);

#endif
