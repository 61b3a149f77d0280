/* Positions, brought into the cell along its periodic vectors. */
#include "integrate/records.h"

void wrap_positions(int64_t count, double *position, const double lattice[9],
                    unsigned periodic)
{
    double vector[3][3], gram[3][3], dual[3][3] = {{0}};

    /* The duals lie in the span of the periodic vectors, so an open vector,
     * which may be zero or tilted, has no say. */
    for (int n = 0; n < 9; n++)
        vector[n / 3][n % 3] = periodic >> n / 3 & 1 ? lattice[n] : 0.0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            gram[i][j] =
                periodic >> i & 1 ? dot3(vector[i], vector[j]) : i == j;
    for (int i = 0; i < 3; i++) {
        double cofactor[3];

        cross3(gram[(i + 1) % 3], gram[(i + 2) % 3], cofactor);
        for (int n = 0; n < 9; n++)
            dual[i][n % 3] += cofactor[n / 3] / dot3(gram[i], cofactor) *
                              vector[n / 3][n % 3];
    }
    for (double *x = position; x < position + 3 * count; x += 3)
        for (int i = 0; i < 3; i++) {
            const double image = floor(dot3(dual[i], x));

            for (int k = 0; k < 3; k++)
                x[k] -= image * vector[i][k];
        }
}
