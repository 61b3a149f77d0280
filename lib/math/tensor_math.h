/* Vectors of three components, and symmetric tensors of six. */
#ifndef SVANTE_MATH_TENSOR_MATH_H
#define SVANTE_MATH_TENSOR_MATH_H

#include "core/portable.h"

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

SHARED double least_of(const double v[3])
{
    const double least = v[1] < v[2] ? v[1] : v[2];

    return v[0] < least ? v[0] : least;
}

SHARED double most_of(const double v[3])
{
    return fmax(v[0], fmax(v[1], v[2]));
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
