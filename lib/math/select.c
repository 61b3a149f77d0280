#include "math/select.h"

#include "math/random.h"

void select_rank(const double *keys, int stride, int32_t *indices,
                 int64_t count, int64_t rank)
{
    uint64_t state = 0;
    int64_t first = 0, last = count - 1;

    while (first < last) {
        const int64_t chosen = first + random_below(&state, last - first + 1);
        const double pivot = keys[(int64_t)stride * indices[chosen]];
        int64_t up = first, down = last;

        while (up <= down) {
            while (keys[(int64_t)stride * indices[up]] < pivot)
                up++;
            while (keys[(int64_t)stride * indices[down]] > pivot)
                down--;
            if (up <= down) {
                const int32_t held = indices[up];

                indices[up++] = indices[down];
                indices[down--] = held;
            }
        }
        if (rank <= down)
            last = down;
        else if (rank >= up)
            first = up;
        else
            return;
    }
}
