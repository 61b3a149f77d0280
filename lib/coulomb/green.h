/* The exact interaction of one pair and all its images, in a cell with open
 * axes or with a given number of replicas. It is an Ewald sum of its own, whose
 * waves are integrals over the widths of Gaussians. Lengths are the lattice's.
 */
#ifndef SVANTE_COULOMB_GREEN_H
#define SVANTE_COULOMB_GREEN_H

#include "particles/lattice_math.h"

#define GREEN_NODES 24

/* A reduced lattice has no more within the reach of its Gaussian. */
#define GREEN_WAVES 32

struct green_wave {
    double k[3];
    double weight[GREEN_NODES]; /* of each Gaussian, with the opposite wave */
};

struct green {
    double alpha;     /* 0 if the images are summed as they are */
    double reach_sq;  /* then in whole vectors, and otherwise a length */
    int32_t range[3]; /* of the images, each way */
    int32_t waves;
    double mean_weight, mean_constant; /* of the wave 0 */
    double decay[GREEN_NODES];         /* exp(-decay rho^2 / 2) */
    struct green_wave wave[GREEN_WAVES];
};

#ifndef __CUDACC__
/* replicas is negative for the converged sum, which needs an open axis. */
void tabulate_green(const struct lattice *lattice, int replicas,
                    struct green *green);

/* How many times as long as a bare pair that takes, at most. */
double green_price(const struct lattice *lattice, int replicas);
#endif

#endif
