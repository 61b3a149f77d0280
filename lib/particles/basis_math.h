/* From a cell's vectors to its lattice, by way of the shortest basis. */
#ifndef SVANTE_PARTICLES_BASIS_MATH_H
#define SVANTE_PARTICLES_BASIS_MATH_H

#include "particles/lattice_math.h"

/* A vector is replaced only by one that is clearly shorter, so that a
 * hexagonal cell under a barostat does not flip between equal choices. */
#define CLEARLY_SHORTER 0.95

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

#endif
