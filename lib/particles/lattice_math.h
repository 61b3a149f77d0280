/* A cell in the basis and the frame that suit a sum: the shortest vectors that
 * span the same lattice, with c along z and b in the yz plane. Open axes come
 * first, and have vectors of their own at right angles to all others. */
#ifndef SVANTE_PARTICLES_LATTICE_MATH_H
#define SVANTE_PARTICLES_LATTICE_MATH_H

#include "math/double_double.h"
#include "math/tensor_math.h"

/* The sine of the angle below which a vector counts as dependent. */
#define FLAT_CELL 1e-10

/* Beyond these lengths, powers of them would leave the range of a double. */
#define SHORTEST_EDGE 1e-50
#define LONGEST_EDGE 1e50

struct lattice {
    double to_fraction[3][3], mend[3][3]; /* two words; caller's coordinates */
    double axis[3][3];                    /* the frame's unit vectors */
    /* In the frame. Both matrices are lower triangular. */
    double edge[3][3];    /* [k][i] is component k of vector i */
    double inverse[3][3]; /* [i][k]; row i is a reciprocal vector over 2 pi */
    double length[3], height[3], volume;
    int64_t open; /* the number of such axes */
};

SHARED bool lattice_in_range(const struct lattice *lattice)
{
    return least_of(lattice->height) >= SHORTEST_EDGE &&
           most_of(lattice->length) <= LONGEST_EDGE && lattice->volume > 0.0;
}

SHARED bool is_orthorhombic(const struct lattice *lattice)
{
    return lattice->edge[1][0] == 0.0 && lattice->edge[2][0] == 0.0 &&
           lattice->edge[2][1] == 0.0;
}

SHARED void resize_open_axis(struct lattice *lattice, int i, double length)
{
    const double factor = lattice->length[i] / length;

    for (int k = 0; k < 3; k++) {
        lattice->to_fraction[i][k] *= factor;
        lattice->mend[i][k] *= factor;
        lattice->edge[k][i] = lattice->edge[i][k] = k == i ? length : 0.0;
        lattice->inverse[k][i] = lattice->inverse[i][k] =
            k == i ? 1 / length : 0.0;
    }
    lattice->length[i] = lattice->height[i] = length;
    lattice->volume =
        lattice->edge[0][0] * lattice->edge[1][1] * lattice->edge[2][2];
}

/* The area of a slab, the period of a wire, or 1. */
SHARED double periodic_measure(const struct lattice *lattice)
{
    double measure = 1.0;

    for (int64_t i = lattice->open; i < 3; i++)
        measure *= lattice->edge[i][i];
    return measure;
}

/* Infinite if there is none. */
SHARED double shortest_period(const struct lattice *lattice)
{
    double least = HUGE_VAL;

    for (int64_t i = lattice->open; i < 3; i++)
        least = fmin(least, lattice->length[i]);
    return least;
}

/* The same lattice with its frame in another unit of length. */
SHARED struct lattice lattice_in_unit(struct lattice lattice, double unit)
{
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            lattice.edge[k][i] /= unit;
            lattice.inverse[i][k] *= unit;
        }
        lattice.length[i] /= unit;
        lattice.height[i] /= unit;
        lattice.volume /= unit;
    }
    return lattice;
}

/* A fraction of a cell vector as a word: the period is 2^64. Overflow then does
 * the periodic wrap, and the resolution is the same everywhere. */
SHARED uint64_t word_of(double fraction)
{
    const double folded = fraction - rint(fraction);

    return fabs(folded) <= 0.5 ? (uint64_t)(int64_t)(folded * 0x1p63) << 1 : 0;
}

SHARED double fraction_of(uint64_t word)
{
    return (double)(int64_t)word * 0x1p-64;
}

/* From b to a, the short way. At exactly half a period it is still the opposite
 * of that from a to b. */
SHARED double fraction_between(uint64_t a, uint64_t b)
{
    return a < b ? -fraction_of(b - a) : fraction_of(a - b);
}

/* A position along vector i. Unless wide, only the top 32 bits are right. */
SHARED uint64_t lattice_word(const struct lattice *lattice,
                             const double position[3], int i, bool wide)
{
    const double *row = lattice->to_fraction[i];
    const double term[3] = {row[0] * position[0], row[1] * position[1],
                            row[2] * position[2]};
    struct double_double sum = {0.0, 0.0};

    if (!wide && fabs(term[0]) + fabs(term[1]) + fabs(term[2]) < 1e4)
        return (uint64_t)(int64_t)((term[0] + term[1] + term[2]) * 0x1p48)
               << 16;
    for (int a = 0; a < 3; a++)
        sum = dd_add_product(sum, lattice->to_fraction[i][a],
                             lattice->mend[i][a], position[a]);
    return word_of(sum.high) + word_of(sum.low);
}

SHARED void lattice_vector(const struct lattice *lattice,
                           const double fraction[3], double vector[3])
{
    UNROLL
    for (int k = 0; k < 3; k++)
        vector[k] = dot3(lattice->edge[k], fraction);
}

/* Sums the reciprocal vectors over 2 pi, each times its factor. */
SHARED void reciprocal_vector(const struct lattice *lattice,
                              const double factor[3], double vector[3])
{
    for (int k = 0; k < 3; k++) {
        vector[k] = 0.0;
        for (int i = k; i < 3; i++)
            vector[k] += factor[i] * lattice->inverse[i][k];
    }
}

SHARED void try_other_images(const struct lattice *lattice,
                             const double fraction[3], double nearest[3])
{
    NO_UNROLL
    for (int n = 0; n < 27; n++) {
        const int shift[3] = {n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1};
        const double shifted[3] = {fraction[0] + shift[0],
                                   fraction[1] + shift[1],
                                   fraction[2] + shift[2]};
        double image[3];

        lattice_vector(lattice, shifted, image);
        if (dot3(image, image) < dot3(nearest, nearest))
            for (int k = 0; k < 3; k++)
                nearest[k] = image[k];
    }
}

/* The shortest image of a separation whose fractions lie within 1/2. */
HOT void nearest_image(const struct lattice *lattice, const double fraction[3],
                       double nearest[3])
{
    lattice_vector(lattice, fraction, nearest);
    if (4 * dot3(nearest, nearest) > square(least_of(lattice->height)))
        try_other_images(lattice, fraction, nearest);
}

#endif
