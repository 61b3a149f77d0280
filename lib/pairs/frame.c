#include "pairs/frame.h"

#include "particles/cell.h"

/* Built from the coordinate axis that follows z's nearest, so that a wire along
 * x, y or z only has its coordinates permuted. */
static void complete_axes(double axis[3][3])
{
    const double *z = axis[2];
    int nearest = 0;

    for (int a = 1; a < 3; a++)
        if (fabs(z[a]) > fabs(z[nearest]))
            nearest = a;

    const int next = (nearest + 1) % 3;

    for (int a = 0; a < 3; a++)
        axis[0][a] = (a == next) - z[next] * z[a];

    const double length = vector_length(axis[0]);

    for (int a = 0; a < 3; a++)
        axis[0][a] /= length;
    for (int a = 0; a < 3; a++)
        axis[1][a] = z[(a + 1) % 3] * axis[0][(a + 2) % 3] -
                     z[(a + 2) % 3] * axis[0][(a + 1) % 3];
}

struct frame frame_along(const double *periodic_vector)
{
    struct frame frame = {0};

    if (!periodic_vector) {
        for (int a = 0; a < 3; a++)
            frame.axis[a][a] = frame.map[a][a] = 1.0;
        return frame;
    }
    frame.period = vector_length(periodic_vector);
    for (int b = 0; b < 3; b++)
        frame.axis[2][b] = periodic_vector[b] / frame.period;
    complete_axes(frame.axis);
    for (int a = 0; a < 3; a++) {
        struct double_double miss = {a == 2 ? -1.0 : 0.0, 0.0};

        for (int b = 0; b < 3; b++) {
            frame.map[a][b] = frame.axis[a][b] / frame.period;
            miss =
                dd_add_product(miss, frame.map[a][b], 0.0, periodic_vector[b]);
        }
        for (int b = 0; b < 3; b++)
            frame.mend[a][b] = -miss.high * frame.axis[2][b] / frame.period;
    }
    return frame;
}
