/* Coordinates for a system with at most one periodic axis. In a wire's frame
 * that axis is z and its period is 1; an open system keeps its own axes. */
#ifndef SVANTE_PAIRS_FRAME_H
#define SVANTE_PAIRS_FRAME_H

#include "math/double_double.h"

struct frame {
    double period;     /* in the caller's unit; 0 if there is none */
    double axis[3][3]; /* unit vectors, in the caller's coordinates */
    double map[3][3];  /* axis / period */
    double mend[3][3]; /* added to map, it takes the period to (0, 0, 1) */
};

#ifndef __CUDACC__
/* periodic_vector is NULL for an open system. */
struct frame frame_along(const double *periodic_vector);
#endif

/* One coordinate of a position, z folded into [-1/2, 1/2]. The extra digits
 * keep close pairs apart however far they lie from the origin. */
SHARED struct double_double frame_coordinate(const struct frame *frame,
                                             const double position[3], int a)
{
    struct double_double u = {0.0, 0.0};

    for (int b = 0; b < 3; b++)
        if (frame->map[a][b] != 0.0 || frame->mend[a][b] != 0.0)
            u = dd_add_product(u, frame->map[a][b], frame->mend[a][b],
                               position[b]);
    /* Far out, the low part holds whole periods too. */
    while (a == 2 && frame->period > 0.0 && fabs(u.high) > 0.5)
        u = exact_sum(u.high - rint(u.high), u.low);
    return u;
}

#endif
