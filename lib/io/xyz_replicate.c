/* Repeating a frame, without repeating its text. */
#include "io/xyz.h"

#include <stdlib.h>

static svante_status check_copies(const struct xyz_frame *frame,
                                  const int64_t copies[3])
{
    double count = (double)frame->count;

    for (int i = 0; i < 3; i++) {
        const double *vector = frame->lattice + 3 * (ptrdiff_t)i;

        count *= (double)copies[i];
        if (copies[i] > 1 && vector[0] == 0.0 && vector[1] == 0.0 &&
            vector[2] == 0.0)
            return FAIL_IN_FRAME(frame, frame->comment_line,
                                 "the cell cannot be repeated along vector %c, "
                                 "which has no length",
                                 'a' + i);
    }
    if (count > MAX_PARTICLES)
        return FAIL_IN_FRAME(
            frame, frame->comment_line,
            "the copies would have %.3g particles, but the most is %d", count,
            MAX_PARTICLES);
    return SVANTE_OK;
}

svante_status xyz_replicate(struct xyz_frame *frame, const int64_t copies[3],
                            double **position)
{
    TRY(check_copies(frame, copies));

    const size_t bytes =
        (size_t)(3 * frame->count * copies[0] * copies[1] * copies[2] + 1) *
        sizeof(double);
    double *all = realloc(*position, bytes);

    if (!all)
        return FAIL_HOST_MEMORY(frame->message, bytes);
    frame->copied_positions = *position = all;
    for (int i = 0; i < 3; i++) {
        double *vector = frame->lattice + 3 * (ptrdiff_t)i;
        const int64_t values = 3 * frame->count;

        for (int64_t copy = 1; copy < copies[i] && values > 0; copy++)
            for (int64_t k = 0; k < values; k++)
                all[copy * values + k] = all[k] + (double)copy * vector[k % 3];
        for (int a = 0; a < 3; a++)
            vector[a] *= (double)copies[i];
        frame->count *= copies[i];
    }
    return SVANTE_OK;
}
