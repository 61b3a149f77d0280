/* A cell in the basis and the frame that suit a sum: the shortest vectors that
 * span the same lattice, with c along z and b in the yz plane. Open axes come
 * first, and have vectors of their own at right angles to all others. */
#ifndef SVANTE_PARTICLES_LATTICE_MATH_H
#define SVANTE_PARTICLES_LATTICE_MATH_H

#include "math/double_double.h"

/* A vector is replaced only by one that is clearly shorter, so that a
 * hexagonal cell under a barostat does not flip between equal choices. */
#define CLEARLY_SHORTER 0.95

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

/* The order of a symmetric tensor's six components. */
enum {
    XX,
    YY,
    ZZ,
    XY,
    XZ,
    YZ,
    SYMMETRIC
};

SHARED double dot3(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

SHARED void cross3(const double a[3], const double b[3], double product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

SHARED int tensor_index(int row, int column)
{
    return row == column ? row : XY - 1 + row + column;
}

/* Component k, by rows, of a symmetric tensor. */
SHARED double tensor_entry(const double tensor[SYMMETRIC], int k)
{
    return tensor[tensor_index(k / 3, k % 3)];
}

/* The row and the column of a symmetric tensor's component. */
SHARED int row_of(int k)
{
    return k <= ZZ ? k : k == YZ;
}

SHARED int column_of(int k)
{
    return k <= ZZ ? k : k == XY ? 1 : 2;
}

/* tensor += weight v v */
SHARED void add_dyad(double tensor[SYMMETRIC], double weight, const double v[3])
{
    tensor[XX] += weight * v[0] * v[0];
    tensor[YY] += weight * v[1] * v[1];
    tensor[ZZ] += weight * v[2] * v[2];
    tensor[XY] += weight * v[0] * v[1];
    tensor[XZ] += weight * v[0] * v[2];
    tensor[YZ] += weight * v[1] * v[2];
}

/* tensor += the symmetric part of a b */
SHARED void add_outer(double tensor[SYMMETRIC], const double a[3],
                      const double b[3])
{
    tensor[XX] += a[0] * b[0];
    tensor[YY] += a[1] * b[1];
    tensor[ZZ] += a[2] * b[2];
    tensor[XY] += (a[0] * b[1] + a[1] * b[0]) / 2;
    tensor[XZ] += (a[0] * b[2] + a[2] * b[0]) / 2;
    tensor[YZ] += (a[1] * b[2] + a[2] * b[1]) / 2;
}

/* The virial of a force whose arm is known only along the open axes, and of
 * the field on a dipole. It completes that of the waves' own strain, under
 * which dipoles stretch as pairs of charges would. */
SHARED void add_open_virial(double virial[SYMMETRIC], int64_t open,
                            const double arm[3], const double force[3],
                            const double dipole[3], const double field[3])
{
    UNROLL
    for (int k = 0; k < SYMMETRIC; k++) {
        const int a = row_of(k), b = column_of(k);
        const double ab = dipole[a] * field[b], ba = dipole[b] * field[a];

        virial[k] += b < open   ? (arm[a] * force[b] + arm[b] * force[a]) / 2
                     : a < open ? arm[a] * force[b] + (ab - ba) / 2
                                : -(ab + ba) / 2;
    }
}

/* Shares what is missing among the diagonal entries from first on. */
SHARED void set_trace(double tensor[SYMMETRIC], int first, double trace)
{
    const double missing = trace - tensor[XX] - tensor[YY] - tensor[ZZ];

    UNROLL
    for (int k = XX; k <= ZZ; k++)
        if (k >= first)
            tensor[k] += missing / (3 - first);
}

/* Two words a component keep the digits that a large shear would cancel. */
struct basis {
    double high[3][3], low[3][3];
};

/* Takes whole multiples of the other two vectors from vector i, if it pays. */
SHARED bool try_shorter(struct basis *basis, int i, double of_next,
                        double of_last)
{
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    double high[3], low[3];

    for (int a = 0; a < 3; a++) {
        struct double_double sum = {basis->high[i][a], basis->low[i][a]};

        sum =
            dd_add_product(sum, basis->high[j][a], basis->low[j][a], -of_next);
        sum =
            dd_add_product(sum, basis->high[k][a], basis->low[k][a], -of_last);
        high[a] = sum.high;
        low[a] = sum.low;
    }
    if (!(dot3(high, high) <
          square(CLEARLY_SHORTER) * dot3(basis->high[i], basis->high[i])))
        return false;
    for (int a = 0; a < 3; a++) {
        basis->high[i][a] = high[a];
        basis->low[i][a] = low[a];
    }
    return true;
}

/* Tries the lattice points around vector i's foot on the others' plane. */
SHARED bool shorten(struct basis *basis, int i)
{
    const double *own = basis->high[i], *next = basis->high[(i + 1) % 3],
                 *last = basis->high[(i + 2) % 3];
    const double nn = dot3(next, next), ll = dot3(last, last),
                 nl = dot3(next, last);
    const double on = dot3(own, next), ol = dot3(own, last);
    const double area_sq = nn * ll - nl * nl;
    bool changed = try_shorter(basis, i, rint(on / nn), 0.0) ||
                   try_shorter(basis, i, 0.0, rint(ol / ll));

    for (int corner = 0; corner < 4 && !changed; corner++)
        changed = try_shorter(
            basis, i, floor((on * ll - ol * nl) / area_sq) + (corner & 1),
            floor((ol * nn - on * nl) / area_sq) + (corner >> 1));
    return changed;
}

SHARED void set_frame(struct lattice *lattice, const struct basis *basis)
{
    for (int i = 2; i >= 0; i--) {
        double *axis = lattice->axis[i];

        for (int a = 0; a < 3; a++)
            axis[a] = basis->high[i][a];
        for (int k = 2; k > i; k--) {
            lattice->edge[k][i] = dot3(axis, lattice->axis[k]);
            for (int a = 0; a < 3; a++)
                axis[a] -= lattice->edge[k][i] * lattice->axis[k][a];
        }
        lattice->edge[i][i] = sqrt(dot3(axis, axis));
        for (int a = 0; a < 3; a++)
            axis[a] /= lattice->edge[i][i];
        lattice->length[i] = sqrt(dot3(basis->high[i], basis->high[i]));
    }
    lattice->volume = 1.0;
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k <= i; k++) {
            double rest = i == k;

            for (int j = k; j < i; j++)
                rest -= lattice->edge[i][j] * lattice->inverse[j][k];
            lattice->inverse[i][k] = rest / lattice->edge[i][i];
        }
        lattice->height[i] =
            1 / sqrt(dot3(lattice->inverse[i], lattice->inverse[i]));
        lattice->volume *= lattice->edge[i][i];
    }
}

/* One step of Newton's iteration for an inverse gives the second word. */
SHARED void set_fractions(struct lattice *lattice, const struct basis *basis)
{
    for (int i = 0; i < 3; i++)
        for (int a = 0; a < 3; a++)
            for (int k = 0; k <= i; k++)
                lattice->to_fraction[i][a] +=
                    lattice->inverse[i][k] * lattice->axis[k][a];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            struct double_double miss = {i == j ? -1.0 : 0.0, 0.0};

            for (int a = 0; a < 3; a++)
                miss = dd_add_product(miss, basis->high[j][a], basis->low[j][a],
                                      lattice->to_fraction[i][a]);
            for (int a = 0; a < 3; a++)
                lattice->mend[i][a] -= miss.high * lattice->to_fraction[j][a];
        }
}

/* The three vectors in turn, which have to be independent. */
SHARED struct lattice lattice_of(const double vectors[9], bool reduced)
{
    struct lattice lattice = ALL_ZERO;
    struct basis basis = ALL_ZERO;

    for (int k = 0; k < 9; k++)
        basis.high[k / 3][k % 3] = vectors[k];
    for (int i = 0, unchanged = 0; reduced && unchanged < 3; i = (i + 1) % 3)
        unchanged = shorten(&basis, i) ? 0 : unchanged + 1;
    set_frame(&lattice, &basis);
    set_fractions(&lattice, &basis);
    return lattice;
}

SHARED double least_of(const double v[3])
{
    const double least = v[1] < v[2] ? v[1] : v[2];

    return v[0] < least ? v[0] : least;
}

SHARED double most_of(const double v[3])
{
    return fmax(v[0], fmax(v[1], v[2]));
}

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

/* Component a, in the caller's coordinates, of a vector in the frame. */
SHARED double from_frame(const double axis[3][3], const double vector[3], int a)
{
    return axis[0][a] * vector[0] + axis[1][a] * vector[1] +
           axis[2][a] * vector[2];
}

SHARED void tensor_from_frame(const double axis[3][3],
                              const double w[SYMMETRIC], double unit,
                              double tensor[9])
{
    const double rows[3][3] = {
        {w[XX], w[XY], w[XZ]}, {w[XY], w[YY], w[YZ]}, {w[XZ], w[YZ], w[ZZ]}};

    UNROLL
    for (int a = 0; a < 3; a++) {
        const double half_turned[3] = {from_frame(axis, rows[0], a),
                                       from_frame(axis, rows[1], a),
                                       from_frame(axis, rows[2], a)};

        for (int b = 0; b <= a; b++)
            tensor[3 * a + b] = tensor[3 * b + a] =
                unit * from_frame(axis, half_turned, b);
    }
}

#endif
