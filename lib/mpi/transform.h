/* A mesh in slabs, and its transform by FFTW-MPI. A rank has some planes along
 * a of the values, and a slice along b of the waves. */
#ifndef SVANTE_MPI_TRANSFORM_H
#define SVANTE_MPI_TRANSFORM_H

#include "mesh/mesh.h"
#include "mpi/route.h"

/* All zeros is an empty one. */
struct transform {
    struct mesh_shape shape;
    struct span planes, slice;
    struct buffer values, waves, spare_waves;
    void *forward, *backward;
};

/* The planes of any rank. */
static inline struct span planes_of(const struct ranks *ranks, int32_t points,
                                    int rank)
{
    const int64_t each = divide_up(points, ranks->size);
    const int64_t first = smaller(rank * each, points);

    return (struct span){(int32_t)first,
                         (int32_t)smaller(each, points - first)};
}

/* The next three are collective. The first keeps what still fits. */
svante_status transform_prepare(struct ranks *ranks,
                                struct transform *transform,
                                const int32_t points[3], bool wide, bool spare);

/* Neither is normalised, and each destroys what it starts from. */
void transform_forward(const struct transform *transform);
void transform_backward(const struct transform *transform, void *waves);

void transform_release(struct ranks *ranks, struct transform *transform);

#endif
