/* The picture of --plot: end values against a sweep, or else time courses. */
#ifndef SVANTE_BIN_ODE_PICTURE_H
#define SVANTE_BIN_ODE_PICTURE_H

#include "common/systems.h"

/* Zeros but for the path are a picture that has not begun. */
struct picture {
    const char *path;          /* NULL for none */
    const struct sweep *sweep; /* along the x axis; NULL for time */
    struct systems sample;     /* as it was at the start, if solved apart */
    int variables;
    int64_t curves, curve_points;
    int64_t looks, looks_per_point;
    double *points; /* x and the variables, for each point of each curve */
};

/* Comes before the solve, whose global steps are step long, or 0 if it has none
 * that were asked for. */
svante_status picture_begin(struct tool *tool, struct picture *picture,
                            svante_ode_model *model,
                            const struct systems *systems, double step);

/* Whether picture_look has to see the start and each global step. */
bool picture_follows_solve(const struct picture *picture);
void picture_look(struct picture *picture, const struct systems *systems);

/* Comes after the solve, and may use the solver for a small one of its own. */
svante_status picture_draw(struct tool *tool, struct picture *picture,
                           svante_ode *ode, const struct systems *systems);

void picture_free(struct picture *picture);

#endif
