/* The virial of pairs, over the type real. */
#ifndef SVANTE_PAIRS_VIRIAL_MATH_H
#define SVANTE_PAIRS_VIRIAL_MATH_H

#include "particles/lattice_math.h"

HOT void add_pair_virial(lane_sum virial[SYMMETRIC], real strength,
                         const real d[3])
{
    const real x = strength * d[0], y = strength * d[1], z = strength * d[2];

    virial[XX] = add_product(virial[XX], x, d[0]);
    virial[YY] = add_product(virial[YY], y, d[1]);
    virial[ZZ] = add_product(virial[ZZ], z, d[2]);
    virial[XY] = add_product(virial[XY], x, d[1]);
    virial[XZ] = add_product(virial[XZ], x, d[2]);
    virial[YZ] = add_product(virial[YZ], y, d[2]);
}

#endif
